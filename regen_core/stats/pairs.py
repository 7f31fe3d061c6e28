"""Counts, tests and a verdict for each pair of systems."""

from dataclasses import dataclass
from itertools import combinations

import numpy as np

from regen_core.stats.clustered import ClusteredTest, clustered_test
from regen_core.stats.design import Design
from regen_core.stats.figures import Row, figure, interval
from regen_core.stats.holm import holm
from regen_core.stats.judgements import Floats, Ints, Judgements
from regen_core.stats.sequential import EARLY_SHARE, SequentialTest, sequential_test, settle
from regen_core.stats.sign import sign_test

__all__ = ["PairCounts", "compare_pairs", "count_pairs", "describe_pairs"]

FEW = 5
"""With fewer judges or sentences than this, a test that finds nothing says little."""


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
    """Every pair that was judged, and those whose codes are in `also`."""
    pair = table.pair
    codes = np.unique(pair if also is None else np.concatenate([pair, also]))
    of_row = np.searchsorted(codes, pair)
    a_wins, ties, b_wins = (
        np.bincount(of_row * 3 + table.outcome + 1, minlength=3 * len(codes)).reshape(-1, 3).T
    )
    a, b = np.divmod(codes, max(len(table.systems), 1))
    return PairCounts(codes, a, b, a_wins, ties, b_wins, of_row)


def describe_pairs(table: Judgements, alpha: float) -> list[Row]:
    """Counts, preference and clustered test, with no verdict: for looking at a part of the data."""
    counts = count_pairs(table)
    return _rows(table, counts, _test(table, counts, alpha))


def compare_pairs(table: Judgements, design: Design) -> list[Row]:
    """The `pairs` of the results document."""
    unshown = table.pair_codes((a, b) for a, b, _ in design.identical)
    identical = {int(code): entry[2] for code, entry in zip(unshown, design.identical, strict=True)}
    planned = table.pair_codes(combinations(design.systems, 2) if design.pairs is None else design.pairs)
    counts = count_pairs(table, np.append(planned, unshown))
    test = _test(table, counts, design.alpha)
    rows = _rows(table, counts, test)
    sign_a, sign_b = sign_test(counts.a_wins, counts.b_wins), sign_test(counts.b_wins, counts.a_wins)
    holm_p = holm(test.p)
    for at, row in enumerate(rows):
        row |= {
            "identical": identical.get(int(counts.codes[at]), 0),
            "sign_p_a_better": figure(sign_a[at]),
            "sign_p_b_better": figure(sign_b[at]),
            "holm_p": figure(holm_p[at]),
            "df": figure(test.df[at]),
            "judges": int(test.judges[at]),
            "items": int(test.items[at]),
            "expected": _expected(row, design),
            "sequential": None,
        }
        row["planned_p"] = row[f"sign_p_{row['expected']}_better"] if row["expected"] else None
    verdict_p, direction = holm_p, np.sign(counts.b_wins - counts.a_wins)
    tests = ["clustered"] * len(rows)
    if design.stopping is not None:
        early = sequential_test(table, design.stopping.judges, counts.codes)
        verdict_p, tests = _after_stopping(rows, early, test.p, design)
        direction = np.where(np.array(tests) == "sequential", [each.direction for each in early], direction)
    for row, p, towards, name in zip(rows, verdict_p, direction, tests, strict=True):
        row |= {"test": name, "verdict_p": figure(p), "verdict": _verdict(row, p, towards, design.alpha)}
        row["tests_disagree"] = _disagree(row, design.alpha)
    return rows


def _test(table: Judgements, counts: PairCounts, alpha: float) -> ClusteredTest:
    outcome = table.outcome
    decisive = outcome != 0
    return clustered_test(
        outcome[decisive] > 0,
        table.judge_cluster[decisive],
        table.item_cluster[decisive],
        group=counts.of_row[decisive],
        groups=len(counts.codes),
        alpha=alpha,
    )


def _rows(table: Judgements, counts: PairCounts, test: ClusteredTest) -> list[Row]:
    return [
        {
            "a": table.systems[counts.a[at]],
            "b": table.systems[counts.b[at]],
            "a_wins": int(counts.a_wins[at]),
            "ties": int(counts.ties[at]),
            "b_wins": int(counts.b_wins[at]),
            "b_preference": figure(test.proportion[at]),
            "b_preference_interval": interval(test.low[at], test.high[at]),
            "clustered_p": figure(test.p[at]),
        }
        for at in range(len(counts.codes))
    ]


def _expected(row: Row, design: Design) -> str | None:
    order = list(design.expected_order)
    if row["a"] not in order or row["b"] not in order:
        return None
    return "b" if order.index(row["b"]) > order.index(row["a"]) else "a"


def _after_stopping(
    rows: list[Row], early: list[SequentialTest], clustered_p: Floats, design: Design
) -> tuple[Floats, list[str]]:
    """Each pair has two chances, so each gets a share of alpha: at any time, and once at its full quota."""
    settled = np.array(settle(early, design.alpha), dtype=bool)
    for row, test, stopped in zip(rows, early, settled.tolist(), strict=True):
        row["sequential"] = {
            "p": figure(test.p),
            "settled": stopped,
            "judges": test.judges,
            "answers": test.answers,
        }
    anytime = np.array([test.p for test in early]) / EARLY_SHARE
    at_quota = clustered_p / (1 - EARLY_SHARE)
    full = ~settled & (at_quota < anytime) & (design.status == "finished" and not design.extended)
    p = holm(np.minimum(1, np.where(full, at_quota, anytime)))
    return p, ["clustered" if each else "sequential" for each in full]


def _verdict(row: Row, p: float, direction: int, alpha: float) -> str:
    if p <= alpha:
        return "b_better" if direction > 0 else "a_better"
    if not row["a_wins"] + row["b_wins"]:
        return "all_ties" if row["ties"] else "no_data"
    if row["judges"] < FEW and row["judges"] <= row["items"]:
        return "too_few_judges"
    return "too_few_items" if row["items"] < FEW else "no_difference_shown"


def _disagree(row: Row, alpha: float) -> bool:
    """Whether a reader of the sign tests alone would conclude something else."""
    if row["sign_p_a_better"] is None:
        return False
    by_sign = [side for side in ("a_better", "b_better") if row[f"sign_p_{side}"] <= alpha]
    return row["verdict"] not in by_sign if by_sign else row["verdict"].endswith("_better")
