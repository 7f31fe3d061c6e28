"""Counts and tests for each pair of systems."""

from dataclasses import dataclass
from itertools import combinations

import numpy as np

from regen_core.stats.common.clustered import ClusteredShare, bound_weights, clustered_share
from regen_core.stats.common.columns import Floats, Ints, Mask, first_rows, renumber
from regen_core.stats.common.design import Design, tests_a_pair
from regen_core.stats.common.figures import Row, figure, interval
from regen_core.stats.common.verdicts import Claim, PairTests, explain_no_verdict
from regen_core.stats.preference.sequential import EARLY_SHARE, sequential_test, settle
from regen_core.stats.preference.sign import sign_test
from regen_core.stats.preference.table import Judgements

__all__ = ["PairCounts", "compare_pairs", "count_pairs", "describe_pairs", "sign_tests_disagree"]


@dataclass(frozen=True)
class PairCounts:
    codes: Ints
    a: Ints
    b: Ints
    a_wins: Ints
    ties: Ints
    b_wins: Ints
    of_row: Ints
    """The position in these arrays of each judgement's pair."""


def count_pairs(table: Judgements, also: Ints | None = None) -> PairCounts:
    """Count every pair that was judged, and those whose codes are in `also`."""
    pairs = table.pair if also is None else np.concatenate([table.pair, also])
    numbers = renumber(pairs)
    codes, of_row = pairs[first_rows(numbers)], numbers[: len(table)]
    a_wins, ties, b_wins = (
        np.bincount(of_row * 3 + table.outcome + 1, minlength=3 * len(codes)).reshape(-1, 3).T
    )
    a, b = np.divmod(codes, max(len(table.systems), 1))
    return PairCounts(codes, a, b, a_wins, ties, b_wins, of_row)


def describe_pairs(
    table: Judgements, alpha: float, *, panel: bool = False, anytime: bool = False
) -> list[Row]:
    """Give counts, preference and one test, with no verdict: for looking at a part of the data."""
    counts = count_pairs(table)
    test = estimate_preference(table, counts, panel=panel)
    return _rows(table, counts, test, test.interval(alpha, anytime))


def estimate_preference(table: Judgements, counts: PairCounts, *, panel: bool) -> ClusteredShare:
    """Estimate b's share of each pair's answers other than ties, for these judges or for new ones."""
    outcome, judge = table.outcome, table.judge_cluster
    decisive = outcome != 0
    return clustered_share(
        outcome[decisive] > 0,
        None if panel and table.identified else judge[decisive],
        table.item_cluster[decisive],
        group=counts.of_row[decisive],
        groups=len(counts.codes),
        weights=None if panel else bound_weights(judge, counts.of_row)[decisive],
    )


def compare_pairs(table: Judgements, design: Design) -> list[PairTests]:
    """Test the `pairs` of the results document. `verdicts.decide` completes their rows."""
    unshown = table.pair_codes((a, b) for a, b, _ in design.identical)
    identical = {int(code): entry[2] for code, entry in zip(unshown, design.identical, strict=True)}
    planned = table.pair_codes(combinations(design.systems, 2) if design.pairs is None else design.pairs)
    counts = count_pairs(table, np.append(planned, unshown))
    early = _test_early(table, counts, design)
    general, panel = (_conclude(estimate_preference(table, counts, panel=p), early) for p in (False, True))
    rows = _rows(table, counts, general.test, general.ends)
    sign_a, sign_b = sign_test(counts.a_wins, counts.b_wins), sign_test(counts.b_wins, counts.a_wins)
    both_bad = np.bincount(counts.of_row[table.both_bad], minlength=len(rows))
    weighted = np.bincount(counts.of_row, bound_weights(table.judge_cluster, counts.of_row) < 1, len(rows))
    clustered_p, panel_p, pairs = general.test.p, panel.test.p, []
    knows_judges, knows_items = table.knows_judges, table.knows_items
    for at, row in enumerate(rows):
        judges, items = int(general.test.judges[at]), int(general.test.items[at])
        row |= {
            "both_bad": int(both_bad[at]),
            "identical": identical.get(int(counts.codes[at]), 0),
            "weighted": bool(weighted[at]),
            "sign_p_a_better": figure(sign_a[at]),
            "sign_p_b_better": figure(sign_b[at]),
            "df": figure(general.test.df[at]),
            "judges": judges if knows_judges else None,
            "items": items if knows_items else None,
            "expected": _expected(row, design),
            "sequential": early.rows[at] if early.rows else None,
            "test": "sequential" if general.sequential[at] else "clustered",
            "panel_p": figure(panel_p[at]),
            "panel_interval": interval(panel.ends[0][at], panel.ends[1][at]),
        }
        row["planned_p"] = row[f"sign_p_{row['expected']}_better"] if row["expected"] else None
        untested = _untested(row)
        claims = (
            general.claim(at, untested or explain_no_verdict(items, judges)),
            panel.claim(at, untested or explain_no_verdict(items)),
        )
        pairs.append(PairTests(row, clustered_p[at], *claims))
    return pairs


def sign_tests_disagree(row: Row, verdict: str, alpha: float) -> bool:
    """Tell whether a reader of the sign tests alone would conclude something else."""
    if row["sign_p_a_better"] is None or verdict == "unidentified":
        return False
    by_sign = [side for side in ("a_better", "b_better") if row[f"sign_p_{side}"] <= alpha]
    return verdict not in by_sign if by_sign else verdict.endswith("_better")


@dataclass(frozen=True)
class _Early:
    """What optional stopping adds to each pair. Without it there are no `rows`."""

    alpha: float
    rows: list[Row]
    p: Floats
    direction: Floats
    at_quota: Mask


@dataclass(frozen=True)
class _Conclusion:
    """For each pair, the p-value before correction that a verdict rests on, and the interval."""

    test: ClusteredShare
    p: Floats
    direction: Floats
    sequential: Mask
    ends: tuple[Floats, Floats]

    def claim(self, at: int, otherwise: str) -> Claim:
        return Claim(self.p[at], "b_better" if self.direction[at] > 0 else "a_better", otherwise)


def _test_early(table: Judgements, counts: PairCounts, design: Design) -> _Early:
    tests = sequential_test(table, design.stopping.judges, counts.codes) if design.stopping else []
    settled = settle(tests, design.alpha, tests_a_pair(design.questions))
    rows = [
        {"p": figure(test.p), "settled": stopped, "judges": test.judges, "answers": test.answers}
        for test, stopped in zip(tests, settled, strict=True)
    ]
    # An aim takes the share of alpha that a pair would have at its quota.
    ran_out = design.status == "finished" and not design.extended and not design.aim
    at_quota = ~np.array(settled, dtype=bool) & ran_out
    p, direction = np.array([test.p for test in tests]), np.array([test.direction for test in tests], float)
    return _Early(design.alpha, rows, p, direction, at_quota)


def _conclude(test: ClusteredShare, early: _Early) -> _Conclusion:
    """Share alpha between the two chances that stopping gives a pair: at any time, and at its full quota."""
    if not early.rows:
        return _Conclusion(
            test, test.p, test.mean - 0.5, np.zeros(len(test.p), bool), test.interval(early.alpha)
        )
    anytime, at_quota = early.p / EARLY_SHARE, test.p / (1 - EARLY_SHARE)
    full = early.at_quota & (at_quota < anytime)
    ends = np.where(
        early.at_quota,
        test.interval(early.alpha * (1 - EARLY_SHARE)),
        test.interval(early.alpha * EARLY_SHARE, anytime=True),
    )
    p, direction = np.where(full, at_quota, anytime), np.where(full, test.mean - 0.5, early.direction)
    return _Conclusion(test, np.minimum(1, p), direction, ~full, (ends[0], ends[1]))


def _rows(
    table: Judgements, counts: PairCounts, test: ClusteredShare, ends: tuple[Floats, Floats]
) -> list[Row]:
    with np.errstate(invalid="ignore"):
        preference, p = counts.b_wins / (counts.a_wins + counts.b_wins), test.p
    return [
        {
            "a": table.systems[counts.a[at]],
            "b": table.systems[counts.b[at]],
            "a_wins": int(counts.a_wins[at]),
            "ties": int(counts.ties[at]),
            "b_wins": int(counts.b_wins[at]),
            "b_preference": figure(preference[at]),
            "b_weighted_preference": figure(test.mean[at]),
            "b_preference_interval": interval(ends[0][at], ends[1][at]),
            "clustered_p": figure(p[at]),
        }
        for at in range(len(counts.codes))
    ]


def _expected(row: Row, design: Design) -> str | None:
    order = list(design.expected_order)
    if row["a"] not in order or row["b"] not in order:
        return None
    return "b" if order.index(row["b"]) > order.index(row["a"]) else "a"


def _untested(row: Row) -> str:
    """Name the verdict of a pair on which no test can be made, if this is one."""
    if not row["a_wins"] + row["b_wins"]:
        return "all_ties" if row["ties"] else "no_data"
    return "unidentified" if row["judges"] is None or row["items"] is None else ""
