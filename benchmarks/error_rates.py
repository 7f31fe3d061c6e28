"""False positives, power and coverage of the verdict, in seeded simulation.

python -m benchmarks.error_rates [--runs 10000]
"""

import argparse

import numpy as np

from regen_core.stats.judgements import Ints
from regen_core.stats.planning import PlanRequest, plan_study
from regen_core.stats.simulation import Population, deal_judges, simulate_tests

SENTENCES, EACH = 100, 5


def lopsided_crowd(judges: int) -> Ints:
    """Workloads that follow Zipf's law, as on an open platform."""
    rng, weights = np.random.default_rng(0), 1 / np.arange(1, judges + 1)
    return np.array(
        [rng.choice(judges, EACH, replace=False, p=weights / weights.sum()) for _ in range(SENTENCES)]
    )


def verdicts(runs: int) -> None:
    designs = {
        "the sentence": (deal_judges(SENTENCES, EACH, SENTENCES * EACH), 0.0),
        "the sentence and 20 judges' tastes": (deal_judges(SENTENCES, EACH, 20), 0.5),
        "the sentence and 5 judges' tastes": (deal_judges(SENTENCES, EACH, 5), 0.5),
        "the sentence and 40 judges' tastes, uneven workloads": (lopsided_crowd(40), 0.5),
        "the sentence and 20 judges' strong tastes (1.5)": (deal_judges(SENTENCES, EACH, 20), 1.5),
    }
    print("| Answers depend on | Ties | Sign test | Verdict | Power at 55% | 60% | 65% | 70% | Coverage |")
    print("|---" * 9 + "|")
    for name, (judge_of, taste) in designs.items():
        for ties in (0.0, 0.3):
            equal, *unequal = (
                simulate_tests(
                    Population(preference=preference, tie_rate=ties, sentence_spread=1.5, judge_spread=taste),
                    judge_of,
                    runs=runs,
                )
                for preference in (0.5, 0.55, 0.6, 0.65, 0.7)
            )
            false = [f"{np.mean(p <= 0.05):.1%}" for p in (equal.sign_p, equal.clustered_p)]
            power = [
                f"{np.mean((each.clustered_p <= 0.05) & (each.preference > 0.5)):.0%}" for each in unequal
            ]
            print(
                "|",
                " | ".join([name, f"{ties:.0%}", *false, *power, f"{unequal[2].covered.mean():.1%}"]),
                "|",
            )


def plans(runs: int) -> None:
    print("\n| Systems | Preference | Sentences | Judgements | Power in fresh simulations |")
    print("|---" * 5 + "|")
    for systems, preference in ((2, 0.55), (2, 0.6), (3, 0.6), (3, 0.65), (5, 0.7)):
        plan = plan_study(PlanRequest(systems=systems, preference=preference))
        population = Population(preference=preference, tie_rate=0.3, sentence_spread=1.5, judge_spread=0.5)
        tests = simulate_tests(
            population, deal_judges(plan["sentences"], EACH, plan["judges"]), runs=runs, seed=1
        )
        power = np.mean(tests.clustered_p <= 0.05 / plan["system_pairs"])
        print(
            f"| {systems} | {preference:.0%} | {plan['sentences']} | {plan['judgements']:,} | {power:.1%} |"
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=10_000)
    count = parser.parse_args().runs
    verdicts(count)
    plans(count)
