"""Estimates of what people would say of every item, from a model on all of them and people on a random part.

This is prediction-powered inference with a tuned weight (Angelopoulos, Duchi and Zrnic 2023, "PPI++"). The
people's mean is moved by `weight` times the gap between the model's mean on all units and its mean on theirs.
That gap is zero on average whatever the model says, so a bad model costs precision and never truth.

Variances sum each item's whole influence on the estimate, so they hold where answers share items, and where
the people's part is much of the whole. They allow for the weight being fitted, as a jackknife would.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from regen_core.stats.common.clustered import Clusters, critical_t
from regen_core.stats.common.columns import Floats, Ints, crossed

__all__ = ["Assisted", "Mean", "MeanEstimate", "assist"]

#: With fewer degrees of freedom than this, a weight cannot be fitted well enough to trust.
FEWEST_DF = 13.5


class Mean(NamedTuple):
    """People's answers about one pair or system, and the model's predictions."""

    values: Floats
    weights: Floats
    judge: Ints
    cluster: Ints
    predicted: Floats
    """For each of the people's answers; NaN where the model gave none."""
    all_predicted: Floats
    """For each unit that the model judged, those of the people included."""
    all_cluster: Ints


class MeanEstimate(NamedTuple):
    value: float
    variance: float
    df: float

    def margin(self, alpha: float, anytime: bool = False) -> float:
        return float(critical_t(np.array(self.df), alpha, anytime) * np.sqrt(self.variance))


@dataclass(frozen=True)
class Assisted:
    """`people` and `assisted` speak for these judges, and the two that end in `_new` for new judges."""

    people: MeanEstimate
    assisted: MeanEstimate
    people_new: MeanEstimate
    assisted_new: MeanEstimate
    weight: float
    imbalance: float
    """By how many standard errors the model finds the people's part unlike the whole."""


def assist(terms: Sequence[tuple[int, Mean]], *, step: float, alpha: float = 0.05) -> Assisted:
    """Estimate a sum of means, each with its sign. If the model cannot narrow the interval, its weight is 0.

    No variance is less than one answer that differed by `step` would give: a few answers that all agree,
    with each other or with the model, do not show that every answer would.
    """
    sums = _Sums(terms)
    people, people_new = sums.estimate(0, step)
    weight, assisted, assisted_new = 0.0, people, people_new
    if sums.spread > 1e-9 * sums.scale and people.df >= FEWEST_DF:
        fitted = float(
            np.sum(sums.own * sums.shift * sums.inflation) / np.sum(sums.shift**2 * sums.inflation)
        )
        found = sums.estimate(fitted, step)
        if found[0].margin(alpha) < people.margin(alpha):
            weight, (assisted, assisted_new) = fitted, found
    imbalance = sums.gap / np.sqrt(sums.spread) if sums.spread > 1e-9 * sums.scale else 0.0
    return Assisted(people, assisted, people_new, assisted_new, weight, float(imbalance))


class _Sums:
    """Each answer's and each cluster's influence on the people's estimate, and on the model's gap."""

    def __init__(self, terms: Sequence[tuple[int, Mean]]) -> None:
        self.value, self.gap = 0.0, 0.0
        parts = [self._add(sign, mean) for sign, mean in terms]
        self.weights, self.residual, self.predicted, everywhere = map(
            np.concatenate, zip(*parts, strict=True)
        )
        judge = np.concatenate([mean.judge for _, mean in terms])
        clusters = [mean.cluster for _, mean in terms] + [mean.all_cluster for _, mean in terms]
        codes = np.unique(np.concatenate(clusters), return_inverse=True)[1]
        cluster, size = codes[: len(judge)], codes.max() + 1
        self.by_item, self.by_judge, self.by_both = (
            Clusters(np.zeros_like(judge), each, 1, self.weights)
            for each in (cluster, judge, crossed(judge, cluster))
        )
        self.own = np.bincount(cluster, self.residual, size)
        self.whole = np.bincount(codes[len(judge) :], everywhere, size)
        self.shift = np.bincount(cluster, self.predicted, size) - self.whole
        self.spread, self.scale = float(self.shift @ self.shift), float(self.predicted @ self.predicted)
        with np.errstate(divide="ignore"):
            self.inflation = 1 / (1 - np.bincount(cluster, self.weights, size) / self.weights.sum())

    def _add(self, sign: int, mean: Mean) -> tuple[Floats, Floats, Floats, Floats]:
        """Add a term. A missing prediction is taken to be the model's mean, which moves nothing."""
        weights, known = mean.weights / mean.weights.sum(), np.isfinite(mean.predicted)
        centre = mean.all_predicted.mean() if len(mean.all_predicted) else 0.0
        predicted = np.where(known, mean.predicted - centre, 0)
        value, gap = weights @ mean.values, weights @ predicted
        self.value, self.gap = self.value + sign * value, self.gap + sign * gap
        everywhere = (mean.all_predicted - centre) * weights[known].sum() / max(len(mean.all_predicted), 1)
        signed = sign * weights
        return weights, signed * (mean.values - value), signed * (predicted - gap), sign * everywhere

    def estimate(self, weight: float, step: float) -> tuple[MeanEstimate, MeanEstimate]:
        """Return the estimate under this weight, for these judges and for new ones."""
        influence, df = self.own - weight * self.shift, float(self.by_item.df()[0])
        residual = (self.residual - weight * self.predicted) * self.weights.sum()
        with np.errstate(divide="ignore", invalid="ignore"):
            if weight:
                leverage = self.shift / self.spread
                influence, df = influence * (1 - self.gap * leverage) / (1 - self.shift * leverage), df - 1
            least = (step * self.weights.max()) ** 2 + weight**2 * float(self.whole @ self.whole)
            variance = float(np.maximum(np.sum(influence**2 * self.inflation), least))
            of_judges = np.maximum(self.by_judge.variance(residual) - self.by_both.variance(residual), 0)[0]
        value = float(self.value - weight * self.gap)
        new = MeanEstimate(value, variance + of_judges, float(np.minimum(df, self.by_judge.df()[0])))
        return MeanEstimate(value, variance, df), new
