"""Simulated studies of one pair of systems, for checking plans and the tests themselves.

An answer is a tie at a fixed rate. Otherwise b wins with log odds that add up the systems' difference, the
sentence's effect and the judge's taste; the last two are normal, with the given spreads.
"""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import brentq
from scipy.special import expit

from regen_core.stats.clustered import clustered_test
from regen_core.stats.judgements import Floats, Ints
from regen_core.stats.sign import sign_test

__all__ = ["Population", "SimulatedTests", "deal_judges", "simulate_tests"]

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
        """The difference between the systems that gives `preference` once the effects are averaged over."""
        effects = np.hypot(self.sentence_spread, self.judge_spread) * _NODES
        return brentq(lambda shift: _WEIGHTS @ expit(shift + effects) - self.preference, -100, 100)

    def covariances(self) -> tuple[float, float]:
        """Of two answers that share a sentence, and of two that share a judge."""
        chance = expit(
            self.log_odds() + np.add.outer(self.sentence_spread * _NODES, self.judge_spread * _NODES)
        )
        by_sentence, by_judge = chance @ _WEIGHTS - self.preference, _WEIGHTS @ chance - self.preference
        return float(_WEIGHTS @ by_sentence**2), float(_WEIGHTS @ by_judge**2)


@dataclass(frozen=True)
class SimulatedTests:
    """An entry for each simulated study. Both p-values are two-sided."""

    preference: Floats
    clustered_p: Floats
    sign_p: Floats
    covered: Floats
    """1 where the 95% interval held the population's preference."""


def deal_judges(sentences: int, judgements_per_pair: int, judges: int) -> Ints:
    """A row of different judges for each sentence, with the work spread evenly."""
    return (np.arange(sentences)[:, None] * judges // sentences + np.arange(judgements_per_pair)) % judges


def simulate_tests(population: Population, judge_of: Ints, *, runs: int, seed: int = 0) -> SimulatedTests:
    """Run the real tests on `runs` studies. `judge_of` has a row for each sentence: who answers it."""
    rng, shift = np.random.default_rng(seed), population.log_odds()
    (sentences, per_sentence), judge = judge_of.shape, judge_of.ravel()
    item = np.repeat(np.arange(sentences), per_sentence)
    at_once, parts = max(1, _ANSWERS_AT_ONCE // len(item)), []
    for done in range(0, runs, at_once):
        size = min(at_once, runs - done)
        effects = rng.normal(0, population.sentence_spread, (size, sentences))
        tastes = rng.normal(0, population.judge_spread, (size, judge.max() + 1))
        run, row = np.nonzero(rng.random((size, len(item))) >= population.tie_rate)
        won = rng.random(len(run)) < expit(shift + effects[run, item[row]] + tastes[run, judge[row]])
        test = clustered_test(won, judge[row], item[row], group=run, groups=size)
        wins = np.bincount(run, won, size)
        sign = 2 * np.minimum(sign_test(wins, test.answers - wins), sign_test(test.answers - wins, wins))
        covered = (test.low <= population.preference) & (population.preference <= test.high)
        parts.append([test.proportion, test.p, np.minimum(sign, 1), covered])
    return SimulatedTests(*np.hstack(parts))
