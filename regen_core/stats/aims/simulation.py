"""Simulated studies with an aim, which call the real test and the real choice of pairs.

As in a real study, the open pair with the fewest answers is handed out first, each pair meets an item once,
and the choice is made again whenever a judge finishes. An item's effect and a judge's taste belong to a
system, so all of that system's pairs share them.
"""

from collections.abc import Callable
from dataclasses import dataclass
from heapq import heapify, heappop, heappush

import numpy as np
from scipy.special import expit

from regen_core.stats.aims.choosing import Evidence
from regen_core.stats.common.columns import Floats, Ints, Mask
from regen_core.stats.preference.sequential import STAKES, log_factors, mix_stakes
from regen_core.stats.simulation import Population

__all__ = ["Contest", "SimulatedStudy", "evenly_spaced"]

#: Gives the pairs to hand out, from the evidence and the pairs that have items left.
Rule = Callable[[Evidence, Mask], Mask]


def evenly_spaced(systems: int, population: Population) -> Floats:
    """Return the log odds of each row beating each column, where each has `preference` over the next."""
    place = np.arange(systems)
    return (place - place[:, None]) * population.log_odds()


@dataclass(frozen=True)
class SimulatedStudy:
    evidence: Evidence
    answers: Ints
    """Of each pair, in the upper triangle."""
    judges: int


@dataclass(frozen=True)
class Contest:
    """The systems, by the log odds of each row beating each column, and how they are judged."""

    log_odds: Floats
    population: Population
    items: int
    pairs_per_judge: int
    judges_at_once: int = 5
    most_judges: int = 100_000

    def run(self, rule: Rule, rng: np.random.Generator) -> SimulatedStudy:
        """Judge until `rule` leaves nothing to hand out."""
        size, people = len(self.log_odds), self.population
        effects = rng.normal(0, people.sentence_spread / np.sqrt(2), (self.items, size))
        starts, answers = rng.integers(self.items, size=(size, size)), np.zeros((size, size), np.int64)
        evidence = Evidence(np.zeros((size, size)), np.zeros((size, size)))
        wealth, chosen = np.zeros((size, size, len(STAKES))), ~np.eye(size, dtype=bool)
        working: list[Floats] = []
        judges = 0
        while (dealt := self._deal(chosen & (judges < self.most_judges), answers, rng)).size or working:
            if dealt.size:
                a, b, turn = dealt
                item = (starts[a, b] + turn) % self.items
                working.append(self._judge(a, b, effects[item, a] - effects[item, b], rng))
                judges += 1
            # On average, those at work are half of the way through their sessions.
            if len(working) > self.judges_at_once // 2 or not dealt.size:
                wins = working.pop(0)
                met = np.nonzero(wins + wins.T)
                wealth[met] += log_factors(wins.T[met], wins[met])
                evidence.log_evidence[met] = np.maximum(evidence.log_evidence[met], mix_stakes(wealth[met]))
                evidence.wins[:] += wins
                chosen = rule(evidence, (answers + answers.T < self.items) & ~np.eye(size, dtype=bool))
        return SimulatedStudy(evidence, answers, judges)

    def _deal(self, chosen: Mask, answers: Ints, rng: np.random.Generator) -> Ints:
        """Count one judge's pairs in `answers`, and return rows of their a, their b and their turn."""
        a, b = np.nonzero(np.triu(chosen & (answers < self.items)))
        queue = list(zip(answers[a, b].tolist(), rng.random(len(a)), a.tolist(), b.tolist(), strict=True))
        heapify(queue)
        dealt: list[tuple[int, int, int]] = []
        while queue and len(dealt) < self.pairs_per_judge:
            turn, shuffle, one, other = heappop(queue)
            dealt.append((one, other, turn))
            answers[one, other] = turn + 1
            if turn + 1 < self.items:
                heappush(queue, (turn + 1, shuffle, one, other))
        return np.array(dealt, np.int64).T

    def _judge(self, a: Ints, b: Ints, effects: Floats, rng: np.random.Generator) -> Floats:
        """Return one judge's wins."""
        size = len(self.log_odds)
        tastes = rng.normal(0, self.population.judge_spread / np.sqrt(2), size)
        a_won = rng.random(len(a)) < expit(self.log_odds[a, b] + effects + tastes[a] - tastes[b])
        decisive = rng.random(len(a)) >= self.population.tie_rate
        wins = np.bincount(np.where(a_won, a * size + b, b * size + a), decisive, size**2)
        return wins.astype(float).reshape(size, size)
