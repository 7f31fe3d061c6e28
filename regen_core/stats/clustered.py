"""A t test of a proportion against one half, clustered on sentence and judge.

The variance is the largest of four: by sentence, by judge, two-way (Cameron, Gelbach and Miller 2011) and
that of independent answers. Cluster sums get the bias correction and the degrees of freedom of Bell and
McCaffrey (2002). With clusters of one size these are G / (G - 1) and G - 1; when one judge does most of the
work they fall towards what one judge is worth. The caller leaves ties out.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import stdtr, stdtrit

from regen_core.stats.columns import Floats, Ints, Mask, crossed

__all__ = ["ClusteredTest", "clustered_test"]


@dataclass(frozen=True)
class ClusteredTest:
    """One entry a group. Figures that need two judges and two sentences are NaN without them."""

    answers: Ints
    judges: Ints
    items: Ints
    proportion: Floats
    variance: Floats
    df: Floats
    p: Floats
    """Two-sided."""
    low: Floats
    high: Floats


def clustered_test(
    success: Mask, judge: Ints, item: Ints, *, group: Ints | None = None, groups: int = 1, alpha: float = 0.05
) -> ClusteredTest:
    """Test each of `groups` sets of answers at once. The interval holds the proportions not rejected."""
    group = np.zeros(len(success), dtype=np.int64) if group is None else group
    answers = np.bincount(group, minlength=groups)
    with np.errstate(divide="ignore", invalid="ignore"):
        proportion = np.bincount(group, success, groups) / answers
        residual = success - proportion[group]
        by_judge, by_item, by_both = (
            Clusters(group, cluster, groups) for cluster in (judge, item, crossed(judge, item))
        )
        one_way = by_judge.variance(residual), by_item.variance(residual)
        testable = (by_judge.count > 1) & (by_item.count > 1)
        variance = np.maximum.reduce([*one_way, sum(one_way) - by_both.variance(residual)])
        variance = np.where(testable, variance, np.nan)
        df = np.where(testable, np.minimum(by_judge.df(), by_item.df()), np.nan)
        # The floor keeps a handful of unanimous answers, whose variance is zero, from giving p = 0.
        t = (proportion - 0.5) / np.sqrt(np.maximum(variance, 0.25 / answers))
        low, high = _interval(proportion, variance, answers, stdtrit(df, 1 - alpha / 2))
    p = 2 * stdtr(df, -np.abs(t))
    return ClusteredTest(answers, by_judge.count, by_item.count, proportion, variance, df, p, low, high)


class Clusters:
    """The clusters of answers within each group."""

    def __init__(self, group: Ints, cluster: Ints, groups: int) -> None:
        self.cell = crossed(group, cluster)
        self.size = np.bincount(self.cell)
        self.group = np.zeros(len(self.size), dtype=np.int64)
        self.group[self.cell] = group
        self.answers = np.bincount(group, minlength=groups)
        self.count = np.bincount(self.group, minlength=groups)
        self.share = self.size / self.answers[self.group]

    def variance(self, residual: Floats) -> Floats:
        """Of each group's mean."""
        return self._total(np.bincount(self.cell, residual) ** 2 / (1 - self.share)) / self.answers**2

    def df(self) -> Floats:
        with np.errstate(divide="ignore", invalid="ignore"):
            leverage = self.share**2 / (1 - self.share)
            return 1 / (self._total(self.share**2) + self._total(leverage) ** 2 - self._total(leverage**2))

    def _total(self, values: Floats) -> Floats:
        return np.bincount(self.group, values, len(self.answers)).astype(float)


def _interval(proportion: Floats, variance: Floats, answers: Ints, t: Floats) -> tuple[Floats, Floats]:
    """Inverting the test gives the wider, on each side, of the clustered interval and Wilson's."""
    shrink = 1 + t**2 / answers
    centre = (proportion + t**2 / (2 * answers)) / shrink
    wilson = t * np.sqrt(proportion * (1 - proportion) / answers + t**2 / (4 * answers**2)) / shrink
    margin = t * np.sqrt(variance)
    low, high = (
        np.minimum(centre - wilson, proportion - margin),
        np.maximum(centre + wilson, proportion + margin),
    )
    return np.clip(low, 0, 1), np.clip(high, 0, 1)
