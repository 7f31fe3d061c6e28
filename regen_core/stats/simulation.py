"""Simulated studies, for checking plans and the tests themselves.

A choice is a tie at a fixed rate. Otherwise b wins with log odds that add up the systems' difference, the
sentence's effect and the judge's taste; the last two are normal, with the given spreads.
"""

from dataclasses import dataclass
from itertools import combinations
from typing import NamedTuple

import numpy as np
from scipy.optimize import brentq
from scipy.special import expit

from regen_core.stats.common.clustered import bound_weights, clustered_share
from regen_core.stats.common.columns import Floats, Ints
from regen_core.stats.common.design import Design
from regen_core.stats.preference.sign import sign_test
from regen_core.stats.scores.pairs import ScoreTests
from regen_core.stats.scores.table import Score, ScoreTable

__all__ = [
    "Population",
    "Raters",
    "SimulatedTests",
    "deal_judges",
    "deal_screens",
    "simulate_ratings",
    "simulate_tests",
]

_NODES, _WEIGHTS = np.polynomial.hermite_e.hermegauss(61)
_WEIGHTS = _WEIGHTS / _WEIGHTS.sum()
_ANSWERS_AT_ONCE = 200_000


@dataclass(frozen=True, kw_only=True)
class Population:
    preference: float = 0.5
    """b's share of the answers other than ties, over all sentences and judges."""
    tie_rate: float = 0.0
    sentence_spread: float = 0.0
    judge_spread: float = 0.0

    def log_odds(self) -> float:
        """Return the difference between the systems that gives `preference` over all effects."""
        effects = np.hypot(self.sentence_spread, self.judge_spread) * _NODES
        return brentq(lambda shift: _WEIGHTS @ expit(shift + effects) - self.preference, -100, 100)

    def panel_log_odds(self, tastes: Floats, shares: Floats) -> Floats:
        """Return, for each row of judges' tastes, the difference that gives that panel `preference`."""
        grid = np.linspace(-40, 40, 4001)
        chance = expit(np.add.outer(grid, self.sentence_spread * _NODES)) @ _WEIGHTS
        shift = np.zeros((len(tastes), 1))
        for step in 20 / 2.0 ** np.arange(24):
            shift -= (
                step * np.sign(np.interp(shift + tastes, grid, chance) @ shares - self.preference)[:, None]
            )
        return shift

    def covariances(self) -> tuple[float, float]:
        """Return the covariance of two answers that share a sentence, and of two that share a judge."""
        chance = expit(
            self.log_odds() + np.add.outer(self.sentence_spread * _NODES, self.judge_spread * _NODES)
        )
        by_sentence, by_judge = chance @ _WEIGHTS - self.preference, _WEIGHTS @ chance - self.preference
        return float(_WEIGHTS @ by_sentence**2), float(_WEIGHTS @ by_judge**2)


@dataclass(frozen=True)
class SimulatedTests:
    """An entry for each simulated study. Both p-values are two-sided."""

    preference: Floats
    p: Floats
    sign_p: Floats
    covered: Floats
    """1 where the 95% interval held the true preference."""


def deal_judges(sentences: int, judgements_per_pair: int, judges: int) -> Ints:
    """Return a row of different judges for each sentence, with the work spread evenly."""
    return (np.arange(sentences)[:, None] * judges // sentences + np.arange(judgements_per_pair)) % judges


def simulate_tests(
    population: Population, judge_of: Ints, *, runs: int, seed: int = 0, panel: bool = False
) -> SimulatedTests:
    """Run the real tests on `runs` studies. `judge_of` has a row for each sentence: who answers it, or -1.

    With `panel`, the test is the panel's, and the true preference is that of each study's own judges.
    """
    rng, shift = np.random.default_rng(seed), population.log_odds()
    item, judge = np.nonzero(judge_of >= 0)[0], judge_of[judge_of >= 0]
    weights = np.ones(len(judge)) if panel else bound_weights(judge)
    at_once, parts = max(1, _ANSWERS_AT_ONCE // len(item)), []
    for done in range(0, runs, at_once):
        size = min(at_once, runs - done)
        effects = rng.normal(0, population.sentence_spread, (size, len(judge_of)))
        tastes = rng.normal(0, population.judge_spread, (size, judge.max() + 1))
        tastes += population.panel_log_odds(tastes, np.bincount(judge) / len(judge)) if panel else shift
        run, row = np.nonzero(rng.random((size, len(item))) >= population.tie_rate)
        won = rng.random(len(run)) < expit(effects[run, item[row]] + tastes[run, judge[row]])
        test = clustered_share(
            won, None if panel else judge[row], item[row], group=run, groups=size, weights=weights[row]
        )
        wins, losses = np.bincount(run, won, size), np.bincount(run, ~won, size)
        sign = 2 * np.minimum(sign_test(wins, losses), sign_test(losses, wins))
        low, high = test.interval()
        covered = (low <= population.preference) & (population.preference <= high)
        parts.append([test.mean, test.p, np.minimum(sign, 1), covered])
    return SimulatedTests(*np.hstack(parts))


class Raters(NamedTuple):
    """The second system's lead over the others, and standard deviations, all in points of the scale."""

    difference: float
    #: Of a system's true quality from one item to the next, apart from the item's own difficulty.
    output_spread: float
    #: Of one rating, apart from its judge's leniency and taste.
    rating_spread: float
    #: Of a judge's liking for a system.
    taste_spread: float


def deal_screens(items: int, systems: int, size: int, seed: int) -> tuple[Ints, Ints]:
    """Return the item and the systems of each screen, in a random order."""
    rng = np.random.default_rng(seed)
    if size == 2:
        shown = np.tile(list(combinations(range(systems), 2)), (items, 1))
    else:
        orders = np.argsort(rng.random((items, systems)))
        shown = np.hstack([orders, orders[:, : -systems % size]]).reshape(-1, size)
    order = rng.permutation(len(shown))
    return order // (len(shown) // items), shown[order]


def simulate_ratings(
    raters: Raters,
    items: Ints,
    systems: Ints,
    judge_of: Ints,
    *,
    runs: int,
    seed: int = 0,
    panel: bool = False,
) -> Floats:
    """Return the real test's p-value for the first two systems in each study, or 1 if it has them reversed.

    The arrays have a row for each screen. Leniency and difficulty are left out, since the test cancels them.
    """
    rng = np.random.default_rng(seed)
    columns = np.broadcast_arrays(judge_of[:, :, None], items[:, None, None], systems[:, None, :])
    judge, item, system = (column.ravel() for column in columns)
    rows = zip(judge.tolist(), item.tolist(), system.tolist(), strict=True)
    table = ScoreTable.from_rows(Score(str(j), str(i), str(s), 0) for j, i, s in rows)
    tests, count, p = ScoreTests(table, Design()), len(table.systems), np.ones(runs)
    for run in range(runs):
        scores = rng.normal(raters.difference * (table.system == 1), raters.rating_spread)
        scores += rng.normal(0, raters.output_spread, (item.max() + 1, count))[item, system]
        scores += rng.normal(0, raters.taste_spread * (not panel), (judge.max() + 1, count))[judge, system]
        means, [pair, *_] = tests.run(scores, np.zeros(count), ["a", "b"])
        if means[1] > means[0]:
            p[run] = (pair.panel if panel else pair.general).p
    return p
