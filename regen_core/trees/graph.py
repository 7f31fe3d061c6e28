"""What a model hands to a search: the paper's complete graph over a node's units."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]


@dataclass(frozen=True)
class PhraseGraph:
    """Scores for the orders of N units, of which `head` is the head. Higher is better.

    `follows[side, a, b]` is earned when b comes directly after a, and index N stands for the phrase's start
    and end. `precedes[side, a, b]` is earned when b comes anywhere after a. `side` is 1 if the head has been
    placed before the step that earns the score, which is placing b in the first case and a in the second.
    """

    follows: Floats
    precedes: Floats
    head: int

    @classmethod
    def of_bigrams(cls, scores: Sequence[Sequence[float]], head: int) -> "PhraseGraph":
        size = len(scores) - 1
        return cls(np.array([scores, scores]), np.zeros((2, size, size)), head)

    @property
    def size(self) -> int:
        return self.precedes.shape[1]

    def score(self, order: Sequence[int]) -> float:
        place, total = order.index(self.head), 0.0
        for step, (a, b) in enumerate(pairwise([self.size, *order, self.size])):
            total += self.follows[int(step > place), a, b]
        for step, a in enumerate(order):
            total += self.precedes[int(step > place), a, list(order[step + 1 :])].sum()
        return float(total)

    def twins(self) -> list[list[int]]:
        """Group the units that no score tells apart. A search need try only one order of each group."""
        follows, precedes, size = self.follows, self.precedes, self.size
        sides = [
            follows[:, :size],
            follows.transpose(0, 2, 1)[:, :size],
            precedes,
            precedes.transpose(0, 2, 1),
        ]
        groups: dict[bytes, list[int]] = {}
        for unit, scores in enumerate(np.concatenate(sides, axis=2).transpose(1, 0, 2)):
            groups.setdefault(b"" if unit == self.head else scores.tobytes(), []).append(unit)
        return list(groups.values())
