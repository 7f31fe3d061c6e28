"""False positives, power and coverage of the verdict, the ranking and the planner, in seeded simulation.

python -m benchmarks.error_rates [--runs 10000]
"""

import argparse
from itertools import combinations

import numpy as np
from scipy.special import expit

from regen_core.stats import Design, Judgement, Judgements
from regen_core.stats.judgements import Ints
from regen_core.stats.pairs import compare_pairs
from regen_core.stats.planning import PlanRequest, plan_study
from regen_core.stats.ranking import rank_systems
from regen_core.stats.simulation import Population, deal_judges, simulate_tests

SENTENCES, EACH, ALPHA = 100, 5, 0.05
SENTENCE_SPREAD, JUDGE_SPREAD, TIE_RATE = 1.5, 0.5, 0.3
PREFERENCES = (0.55, 0.6, 0.65, 0.7)


def print_row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def print_head(*headings: str) -> None:
    print()
    print_row(*headings)
    print("|---" * len(headings) + "|")


def population(preference: float, ties: float = TIE_RATE, taste: float = JUDGE_SPREAD) -> Population:
    return Population(
        preference=preference, tie_rate=ties, sentence_spread=SENTENCE_SPREAD, judge_spread=taste
    )


def lopsided_crowd(judges: int) -> Ints:
    """Workloads that follow Zipf's law, as on an open platform."""
    rng, weights = np.random.default_rng(0), 1 / np.arange(1, judges + 1)
    return np.array(
        [rng.choice(judges, EACH, replace=False, p=weights / weights.sum()) for _ in range(SENTENCES)]
    )


def one_pair(runs: int) -> None:
    designs = {
        "No tastes": (deal_judges(SENTENCES, EACH, SENTENCES * EACH), 0.0),
        "20 judges": (deal_judges(SENTENCES, EACH, 20), JUDGE_SPREAD),
        "5 judges": (deal_judges(SENTENCES, EACH, 5), JUDGE_SPREAD),
        "40 judges, uneven workloads": (lopsided_crowd(40), JUDGE_SPREAD),
        "20 judges, strong tastes (1.5)": (deal_judges(SENTENCES, EACH, 20), 1.5),
        "5 judges, strong tastes (1.5)": (deal_judges(SENTENCES, EACH, 5), 1.5),
        "3 judges, each on every sentence": (deal_judges(SENTENCES, 3, 3), JUDGE_SPREAD),
        "10 judges, only 20 sentences": (deal_judges(20, EACH, 10), JUDGE_SPREAD),
    }
    powers = [f"Power at {preference:.0%}" for preference in PREFERENCES]
    print_head("Design", "Ties", "False: sign test", "False: verdict", *powers, "Coverage at 65%")
    for at, (name, (judge_of, taste)) in enumerate(designs.items()):
        for ties in (0.0, TIE_RATE) if at < 3 else (0.0,):
            equal = simulate_tests(population(0.5, ties, taste), judge_of, runs=runs)
            unequal = [
                simulate_tests(population(preference, ties, taste), judge_of, runs=runs // 4)
                for preference in PREFERENCES
            ]
            false = [f"{np.mean(p <= ALPHA):.1%}" for p in (equal.sign_p, equal.clustered_p)]
            power = [
                f"{np.mean((each.clustered_p <= ALPHA) & (each.preference > 0.5)):.0%}" for each in unequal
            ]
            print_row(name, f"{ties:.0%}", *false, *power, f"{unequal[2].covered.mean():.1%}")


def equal_systems(rng: np.random.Generator, systems: int, judges: int) -> Judgements:
    """Each sentence and each judge has an effect on each system, so pairs that share a system are linked."""
    by_item = rng.normal(0, SENTENCE_SPREAD / np.sqrt(2), (SENTENCES, systems))
    by_judge = rng.normal(0, JUDGE_SPREAD / np.sqrt(2), (judges, systems))
    item, rows = np.repeat(np.arange(SENTENCES), EACH), []
    for a, b in combinations(range(systems), 2):
        judge = np.argsort(rng.random((SENTENCES, judges)))[:, :EACH].ravel()
        felt = by_item[item] + by_judge[judge]
        choice = np.where(rng.random(len(item)) < expit(felt[:, b] - felt[:, a]), "2", "1")
        choice = np.where(rng.random(len(item)) < TIE_RATE, "tie", choice)
        answers = zip(judge.tolist(), item.tolist(), choice.tolist(), strict=True)
        rows += [Judgement(str(who), str(what), str(a), str(b), how) for who, what, how in answers]
    return Judgements.from_rows(rows)


def whole_studies(runs: int) -> None:
    print_head("Equal systems", "Judges", "Any false verdict", "Strength's coverage", "Rank range is full")
    for systems, judges in ((3, 30), (3, 5), (5, 30)):
        rng, false, covered, full = np.random.default_rng(0), [], [], []
        for _ in range(runs):
            table = equal_systems(rng, systems, judges)
            false.append(any(pair["verdict"].endswith("_better") for pair in compare_pairs(table, Design())))
            for system in rank_systems(table)["systems"]:
                covered.append(system["interval"][0] <= 0 <= system["interval"][1])
                full.append(system["rank_range"] == [1, systems])
        print_row(systems, judges, *(f"{np.mean(each):.1%}" for each in (false, covered, full)))


def plans(runs: int) -> None:
    print_head("Systems", "Preference", "Sentences", "Judgements", "Power in fresh simulations")
    for systems, preference in ((2, 0.55), (2, 0.6), (3, 0.6), (3, 0.65), (5, 0.7)):
        plan = plan_study(PlanRequest(systems=systems, preference=preference))
        judge_of = deal_judges(plan["sentences"], EACH, min(plan["judges"], plan["sentences"] * EACH))
        tests = simulate_tests(population(preference), judge_of, runs=runs, seed=1)
        power = np.mean(tests.clustered_p <= ALPHA / plan["system_pairs"])
        print_row(systems, f"{preference:.0%}", plan["sentences"], f"{plan['judgements']:,}", f"{power:.1%}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=10_000)
    count = parser.parse_args().runs
    one_pair(count)
    whole_studies(count // 5)
    plans(count)
