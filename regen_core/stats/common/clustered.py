"""The t test of a mean, clustered on item and judge, or on item alone.

The variance is the largest of four: by item, by judge, two-way (Cameron, Gelbach and Miller 2011) and that
of independent answers. Cluster sums get the bias correction and the degrees of freedom of Bell and
McCaffrey (2002). With clusters of one size these are G / (G - 1) and G - 1; when one cluster holds most of
the weight they fall towards what one is worth.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy.sparse import csr_array
from scipy.special import stdtr, stdtrit

from regen_core.stats.common.columns import Floats, Ints, Mask, crossed

__all__ = [
    "ClusteredMean",
    "ClusteredShare",
    "Clusters",
    "bound_weights",
    "clustered_mean",
    "clustered_share",
    "critical_t",
    "indicators",
    "inflation",
    "spreads",
    "t_test",
]

#: A judge counts for at most this many times the median judge's answers, or for LOWEST_BOUND if that is more.
HEAVIEST, LOWEST_BOUND = 2, 10
#: The variance of the anytime test's prior on the standardised effect. It is tightest near 30 clusters.
PRIOR_VARIANCE = 0.3


@dataclass(frozen=True)
class ClusteredMean:
    """One entry a group. Figures that need two clusters are NaN without them."""

    answers: Floats
    """Kish's effective number, which is the number itself under equal weights."""
    judges: Ints
    items: Ints
    mean: Floats
    variance: Floats
    df: Floats

    def interval(self, alpha: float = 0.05, anytime: ArrayLike = False) -> tuple[Floats, Floats]:
        margin = critical_t(self.df, alpha, anytime) * np.sqrt(self.variance)
        return self.mean - margin, self.mean + margin


@dataclass(frozen=True)
class ClusteredShare(ClusteredMean):
    """A proportion, tested against one half."""

    smallest_p: Floats

    @property
    def p(self) -> Floats:
        """Return the two-sided p-value."""
        # The floor keeps a handful of unanimous answers, whose variance is zero, from giving p = 0.
        error = np.sqrt(np.maximum(self.variance, 0.25 / self.answers))
        return np.maximum(t_test((self.mean - 0.5) / error, self.df), self.smallest_p)

    def interval(self, alpha: float = 0.05, anytime: ArrayLike = False) -> tuple[Floats, Floats]:
        """Return the proportions not rejected: on each side, the clustered bound or Wilson's if wider."""
        t, share, size = critical_t(self.df, alpha, anytime), self.mean, self.answers
        with np.errstate(invalid="ignore"):
            shrink = 1 + t**2 / size
            centre = (share + t**2 / (2 * size)) / shrink
            wilson = t * np.sqrt(share * (1 - share) / size + t**2 / (4 * size**2)) / shrink
            margin = t * np.sqrt(self.variance)
        low, high = np.minimum(centre - wilson, share - margin), np.maximum(centre + wilson, share + margin)
        unbounded = np.isinf(t) | (self.smallest_p > alpha) & np.isfinite(t)
        return np.where(unbounded, 0, np.clip(low, 0, 1)), np.where(unbounded, 1, np.clip(high, 0, 1))


def clustered_mean(
    values: Floats | Mask,
    judge: Ints | None,
    item: Ints,
    *,
    group: Ints | None = None,
    groups: int = 1,
    weights: Floats | None = None,
) -> ClusteredMean:
    """Estimate the mean of each of `groups` sets of answers. With no `judge`, cluster on item alone."""
    group = np.zeros(len(item), dtype=np.int64) if group is None else group
    weights = np.ones(len(item)) if weights is None else weights
    total = np.bincount(group, weights, groups)
    with np.errstate(divide="ignore", invalid="ignore"):
        mean = np.bincount(group, weights * values, groups) / total
        residual = weights * (values - mean[group])
        by_item = Clusters(group, item, groups, weights)
        variance, df, judges = by_item.variance(residual), by_item.df(), np.zeros(groups, dtype=np.int64)
        if judge is not None:
            by_judge = Clusters(group, judge, groups, weights)
            of_judges = by_judge.variance(residual)
            of_both = Clusters(group, crossed(judge, item), groups, weights).variance(residual)
            variance = np.maximum.reduce([variance, of_judges, variance + of_judges - of_both])
            df, judges = np.minimum(df, by_judge.df()), by_judge.count
        answers = total**2 / np.bincount(group, weights**2, groups)
    return ClusteredMean(answers, judges, by_item.count, mean, np.where(np.isnan(df), np.nan, variance), df)


def clustered_share(
    success: Mask,
    judge: Ints | None,
    item: Ints,
    *,
    group: Ints | None = None,
    groups: int = 1,
    weights: Floats | None = None,
) -> ClusteredShare:
    """Estimate a proportion as `clustered_mean` does a mean. The caller leaves ties out."""
    found = clustered_mean(success, judge, item, group=group, groups=groups, weights=weights)
    # Judges who always agree make each item one toss, and nothing else would limit a test of a few items.
    smallest_p = np.exp2(1.0 - found.items) if judge is None else np.zeros(groups)
    return ClusteredShare(**vars(found), smallest_p=smallest_p)


def bound_weights(judge: Ints, group: Ints | None = None) -> Floats:
    """Weight each answer so that no judge outweighs the rest of a group. Only workloads decide it."""
    group = np.zeros(len(judge), dtype=np.int64) if group is None else group
    loads = Clusters(group, judge, group.max(initial=-1) + 1)
    ordered = np.append(loads.size[np.lexsort((loads.size, loads.group))], 0)
    median = ordered[np.cumsum(loads.count) - loads.count + (loads.count - 1) // 2]
    bound = np.maximum(HEAVIEST * median, LOWEST_BOUND)
    return np.minimum(1, bound[loads.group] / loads.size)[loads.cell]


def t_test(t: Floats, df: Floats, anytime: bool = False) -> Floats:
    """Return the two-sided p-value; with `anytime`, one that allows for stopping on the evidence.

    That is one over the likelihood ratio of the t statistic under a normal prior on the standardised effect,
    which is a martingale.
    """
    if not anytime:
        return 2 * stdtr(df, -np.abs(t))
    spread = 1 + PRIOR_VARIANCE * (df + 1)
    return np.minimum(1, np.sqrt(spread) * ((df + t**2 / spread) / (df + t**2)) ** ((df + 1) / 2))


def critical_t(df: Floats, alpha: float, anytime: ArrayLike = False) -> Floats:
    """Return the t at which `t_test` gives `alpha`. It is infinite where no t would."""
    spread = 1 + PRIOR_VARIANCE * (df + 1)
    ratio = (np.sqrt(spread) / alpha) ** (2 / (df + 1))
    with np.errstate(divide="ignore"):
        at_any_time = np.sqrt(df * (ratio - 1) / np.maximum(1 - ratio / spread, 0))
    return np.where(anytime, at_any_time, stdtrit(df, 1 - alpha / 2))


def indicators(codes: Ints, values: Floats | None = None) -> csr_array:
    """Return a row for each answer, with 1 or its value in the column of its code."""
    return csr_array((np.ones(len(codes)) if values is None else values, codes, np.arange(len(codes) + 1)))


def inflation(df: Floats) -> Floats:
    """Return the correction to a sandwich variance: G / (G - 1) for G equal clusters."""
    return 1 + 1 / df


def spreads(covariance: Floats) -> Floats:
    """Return the variance of each estimate on the diagonal, and of each difference off it."""
    own = np.diag(covariance)
    variances = own[:, None] + own[None, :] - 2 * covariance
    np.fill_diagonal(variances, own)
    return variances


class Clusters:
    """The clusters of answers within each group."""

    def __init__(self, group: Ints, cluster: Ints, groups: int, weights: Floats | None = None) -> None:
        self.cell = crossed(group, cluster)
        self.size = np.bincount(self.cell, weights)
        self.group = np.zeros(len(self.size), dtype=np.int64)
        self.group[self.cell] = group
        self.weight = np.bincount(self.group, self.size, groups)
        self.count = np.bincount(self.group, minlength=groups)
        self.share = self.size / self.weight[self.group]

    def variance(self, residual: Floats) -> Floats:
        """Return the variance of each group's mean, from weighted residuals."""
        return self._total(np.bincount(self.cell, residual) ** 2 / (1 - self.share)) / self.weight**2

    def df(self) -> Floats:
        """Return each group's degrees of freedom; NaN with fewer than two clusters."""
        with np.errstate(divide="ignore", invalid="ignore"):
            leverage = self.share**2 / (1 - self.share)
            df = 1 / (self._total(self.share**2) + self._total(leverage) ** 2 - self._total(leverage**2))
        return np.where(self.count > 1, df, np.nan)

    def effective(self) -> Floats:
        """Return the number of equal clusters that each group's are worth; 0 for an empty group."""
        return np.divide(1, self._total(self.share**2), out=np.zeros(len(self.count)), where=self.count > 0)

    def _total(self, values: Floats) -> Floats:
        return np.bincount(self.group, values, len(self.count)).astype(float)
