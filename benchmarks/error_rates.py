"""False positives, power and coverage of the verdicts on preferences, the ranking and the planner.

python -m benchmarks.error_rates [--runs 10000] [TABLE ...]
"""

import argparse
from bisect import bisect_left
from collections.abc import Sequence
from functools import partial
from itertools import combinations

import numpy as np
from scipy.special import expit

from regen_core.report.prose.finding import describe_finding
from regen_core.stats import Design, Judgement, Judgements, Stopping, analyse
from regen_core.stats.common.columns import Ints
from regen_core.stats.common.figures import Row
from regen_core.stats.common.verdicts import decide
from regen_core.stats.planning import PlanRequest, plan_study
from regen_core.stats.preference.pairs import compare_pairs
from regen_core.stats.preference.ranking import rank_systems
from regen_core.stats.preference.sequential import settle, weigh_batches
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
    """Deal workloads that follow Zipf's law, as on an open platform."""
    rng, weights = np.random.default_rng(0), 1 / np.arange(1, judges + 1)
    return np.array(
        [rng.choice(judges, EACH, replace=False, p=weights / weights.sum()) for _ in range(SENTENCES)]
    )


def designs() -> dict[str, tuple[Ints, float]]:
    """Return who judges each sentence, and the spread of the judges' tastes."""
    return {
        "No tastes": (deal_judges(SENTENCES, EACH, SENTENCES * EACH), 0.0),
        "20 judges": (deal_judges(SENTENCES, EACH, 20), JUDGE_SPREAD),
        "5 judges": (deal_judges(SENTENCES, EACH, 5), JUDGE_SPREAD),
        "40 judges, uneven workloads": (lopsided_crowd(40), JUDGE_SPREAD),
        "20 judges, strong tastes (1.5)": (deal_judges(SENTENCES, EACH, 20), 1.5),
        "5 judges, strong tastes (1.5)": (deal_judges(SENTENCES, EACH, 5), 1.5),
        "3 judges, each on every sentence": (deal_judges(SENTENCES, 3, 3), JUDGE_SPREAD),
        "10 judges, only 20 sentences": (deal_judges(20, EACH, 10), JUDGE_SPREAD),
    }


def one_pair(runs: int) -> None:
    powers = [f"Power at {preference:.0%}" for preference in PREFERENCES]
    print_head("Design", "Ties", "False: sign test", "False: verdict", *powers, "Coverage at 65%")
    for at, (name, (judge_of, taste)) in enumerate(designs().items()):
        for ties in (0.0, TIE_RATE) if at < 3 else (0.0,):
            equal = simulate_tests(population(0.5, ties, taste), judge_of, runs=runs)
            unequal = [
                simulate_tests(population(preference, ties, taste), judge_of, runs=runs // 4)
                for preference in PREFERENCES
            ]
            false = [f"{np.mean(p <= ALPHA):.1%}" for p in (equal.sign_p, equal.p)]
            power = [f"{np.mean((each.p <= ALPHA) & (each.preference > 0.5)):.0%}" for each in unequal]
            print_row(name, f"{ties:.0%}", *false, *power, f"{unequal[2].covered.mean():.1%}")


def with_heavy_judge(judge_of: Ints, *, own_sentences: bool) -> Ints:
    """Add a judge who gives four times as many answers as all the others together."""
    (sentences, each), judge = judge_of.shape, judge_of.max() + 1
    if not own_sentences:
        return np.hstack([judge_of, np.full((sentences, 4 * each), judge)])
    own = np.full((4 * judge_of.size, each), -1)
    own[:, 0] = judge
    return np.vstack([judge_of, own])


def heavy_judge(runs: int) -> None:
    print_head(
        "Design",
        "False, with a heavy judge: same sentences",
        "new sentences",
        "Power at 65%: without",
        "same sentences",
        "new sentences",
    )
    for name, (judge_of, taste) in designs().items():
        heavy = [with_heavy_judge(judge_of, own_sentences=own) for own in (False, True)]
        equal = [simulate_tests(population(0.5, 0, taste), each, runs=runs) for each in heavy]
        unequal = [
            simulate_tests(population(0.65, 0, taste), each, runs=runs // 2) for each in (judge_of, *heavy)
        ]
        power = [np.mean((each.p <= ALPHA) & (each.preference > 0.5)) for each in unequal]
        print_row(
            name, *(f"{share:.1%}" for share in [*(np.mean(each.p <= ALPHA) for each in equal), *power])
        )


def panels(runs: int) -> None:
    cases = [(100, 0.0, 0.5), (100, TIE_RATE, 0.5), (100, TIE_RATE, 1.5), (20, TIE_RATE, 0.5), (10, 0.0, 0.5)]
    headings = [f"False: {size} sentences, {ties:.0%} ties, tastes {taste}" for size, ties, taste in cases]
    print_head("Judges", *headings, "Power at 75%, six pairs")
    for judges in range(1, 5):
        equal = [
            simulate_tests(
                population(0.5, ties, taste), deal_judges(size, judges, judges), runs=runs, panel=True
            )
            for size, ties, taste in cases
        ]
        unequal = simulate_tests(population(0.75), deal_judges(100, judges, judges), runs=runs, panel=True)
        shares = [*(np.mean(each.p <= ALPHA) for each in equal), np.mean(unequal.p <= ALPHA / 6)]
        print_row(judges, *(f"{share:.1%}" for share in shares))


def study(
    rng: np.random.Generator,
    strengths: Sequence[float],
    judges: int,
    *,
    sentences: int = SENTENCES,
    taste: float = JUDGE_SPREAD,
) -> Judgements:
    """Give each sentence and judge an effect on each system, which links pairs that share a system."""
    by_item = rng.normal(strengths, SENTENCE_SPREAD / np.sqrt(2), (sentences, len(strengths)))
    by_judge, each = rng.normal(0, taste / np.sqrt(2), (judges, len(strengths))), min(EACH, judges)
    item, rows = np.repeat(np.arange(sentences), each), []
    for a, b in combinations(range(len(strengths)), 2):
        judge = np.argsort(rng.random((sentences, judges)))[:, :each].ravel()
        felt = by_item[item] + by_judge[judge]
        choice = np.where(rng.random(len(item)) < expit(felt[:, b] - felt[:, a]), "2", "1")
        choice = np.where(rng.random(len(item)) < TIE_RATE, "tie", choice)
        answers = zip(judge.tolist(), item.tolist(), choice.tolist(), strict=True)
        rows += [Judgement(str(who), str(what), str(a), str(b), how) for who, what, how in answers]
    return Judgements.from_rows(rows)


def verdicts(table: Judgements, design: Design) -> list[Row]:
    pairs = compare_pairs(table, design)
    decide(pairs, design.alpha)
    return [pair.row for pair in pairs]


def whole_studies(runs: int) -> None:
    print_head("Equal systems", "Judges", "Any false verdict", "Strength's coverage", "Rank range is full")
    for systems, judges in ((3, 30), (3, 5), (5, 30), (4, 3)):
        rng, false, covered, full, panel = np.random.default_rng(0), [], [], [], judges < 5
        for _ in range(runs // 5):
            table = study(rng, [0] * systems, judges, taste=0 if panel else JUDGE_SPREAD)
            key = "panel_verdict" if panel else "verdict"
            false.append(any(pair[key].endswith("_better") for pair in verdicts(table, Design())))
            for system in rank_systems(table, panel=panel)["systems"]:
                covered.append(system["interval"][0] <= 0 <= system["interval"][1])
                full.append(system["rank_range"] == [1, systems])
        shares = (f"{np.mean(each):.1%}" for each in (false, covered, full))
        print_row(systems, f"{judges}{', as a panel' * panel}", *shares)


def first_place(runs: int) -> None:
    rng = np.random.default_rng(0)
    findings = [describe_finding(analyse(study(rng, [0] * 12, 30, sentences=12))) for _ in range(runs // 25)]
    print_head("Studies of 12 equal systems", "One is called first")
    print_row(len(findings), sum(" first of " in text or "each of the other" in text for text in findings))


def is_settled(a_wins: Ints, b_wins: Ints, judges: int) -> bool:
    return settle([weigh_batches(a_wins[:judges], b_wins[:judges])])[0]


def stopped_intervals(runs: int) -> None:
    """Look after each of 40 judges, who answer 12 new sentences each, and stop once the pair is settled."""
    print_head("Preference", "Stopped early", "Coverage", "Coverage with no allowance")
    for preference in (0.5, 0.6, 0.7):
        rng, shift, outcomes = np.random.default_rng(0), population(preference).log_odds(), []
        for _ in range(runs // 10):
            odds = rng.normal(shift, SENTENCE_SPREAD, (40, 12)) + rng.normal(0, JUDGE_SPREAD, (40, 1))
            choice = np.where(
                rng.random(odds.shape) < TIE_RATE, "tie", np.where(rng.logistic(odds) > 0, "2", "1")
            )
            wins = (choice == "1").sum(axis=1), (choice == "2").sum(axis=1)
            judges = bisect_left(range(40), True, key=partial(is_settled, *wins))
            answers = np.ndenumerate(choice[:judges])
            table = Judgements.from_rows(
                Judgement(f"{j}", f"{j}.{n}", "a", "b", str(c)) for (j, n), c in answers
            )
            stopping = Stopping(judges=[f"{judge}" for judge in range(judges)])
            ends = [
                verdicts(table, Design(stopping=each))[0]["b_preference_interval"]
                for each in (stopping, None)
            ]
            outcomes.append([judges < 40, *(low <= preference <= high for low, high in ends)])
        print_row(f"{preference:.0%}", *(f"{share:.1%}" for share in np.mean(outcomes, axis=0)))


def plans(runs: int) -> None:
    print_head("Systems", "Preference", "Panel", "Sentences", "Judgements", "Power in fresh simulations")
    crowds = [(2, 0.55, None), (2, 0.6, None), (3, 0.6, None), (3, 0.65, None), (5, 0.7, None)]
    for systems, preference, judges in [*crowds, (2, 0.6, 3), (4, 0.65, 1)]:
        plan = plan_study(PlanRequest(systems=systems, preference=preference, judges=judges))
        sentences, each = plan["sentences"], plan["request"]["judgements_per_pair"]
        judge_of = deal_judges(sentences, each, min(plan["judges"], sentences * each))
        tests = simulate_tests(population(preference), judge_of, runs=runs, seed=1, panel=bool(judges))
        power = np.mean(tests.p <= ALPHA / plan["system_pairs"])
        print_row(
            systems, f"{preference:.0%}", judges or "", sentences, f"{plan['judgements']:,}", f"{power:.1%}"
        )


TABLES = {
    table.__name__: table
    for table in (one_pair, heavy_judge, panels, whole_studies, first_place, stopped_intervals, plans)
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=10_000)
    parser.add_argument("tables", nargs="*", help=f"any of {', '.join(TABLES)}; by default all")
    options = parser.parse_args()
    for name in options.tables or TABLES:
        TABLES[name](options.runs)
