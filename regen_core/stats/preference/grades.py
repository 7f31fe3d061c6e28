"""How strongly one system of each pair was preferred, where judges graded their choices."""

import math

import numpy as np

from regen_core.stats.common.clustered import clustered_mean
from regen_core.stats.common.design import Criterion, Design
from regen_core.stats.common.figures import Row, figure, interval
from regen_core.stats.preference.pairs import count_pairs
from regen_core.stats.preference.table import TIE, Judgements

__all__ = ["describe_grades"]

#: With more different grades than this they are weights, not points of a scale, and are not counted.
MOST_GRADES = 11


def describe_grades(
    table: Judgements, criterion: Criterion, design: Design, *, panel: bool
) -> dict[tuple[str, str], Row]:
    """Return the `grades` of each pair that has any. They are positive where b won, and a tie is 0."""
    graded = np.isfinite(table.grade) & (table.choice != TIE)
    table = table.where(np.isin(table.pair, table.pair[graded]) & (graded | (table.choice == TIE)))
    if not len(table):
        return {}
    counts, grade = count_pairs(table), np.nan_to_num(table.grade) * table.outcome + 0.0
    top = max(math.ceil(np.abs(grade).max()), criterion.scale[1] if criterion.scale else 1)
    judge, size = None if panel else table.judge_cluster, len(counts.codes)
    found = clustered_mean(grade, judge, table.item_cluster, group=counts.of_row, groups=size)
    low, high = np.clip(found.interval(design.alpha, bool(design.stopping)), -top, top)
    points = np.unique(np.concatenate([grade, -grade, [0]])) + 0.0
    tally = None
    if len(points) <= MOST_GRADES and np.all(points == np.round(points)):
        cell = counts.of_row * len(points) + np.searchsorted(points, grade)
        tally = np.bincount(cell, minlength=size * len(points)).reshape(size, -1).tolist()
    return {
        (table.systems[counts.a[at]], table.systems[counts.b[at]]): {
            "counts": tally and [[int(point), n] for point, n in zip(points, tally[at], strict=True)],
            "mean": figure(found.mean[at]),
            "interval": interval(low[at], high[at]),
            "b_win_rate": figure(0.5 + found.mean[at] / (2 * top)),
        }
        for at in range(size)
    }
