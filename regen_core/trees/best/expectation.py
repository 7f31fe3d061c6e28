"""How often each score of a `PhraseGraph` is earned, on average over all orders, for a batch of nodes.

An order's probability is proportional to exp(its score). This is forward-backward over the states of the
exact search. Every node of a batch has the same number of units, and its head is unit 0.
"""

from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from regen_core.trees.graph import Floats

#: The work doubles with each unit.
MAX_TRAINED_UNITS = 9
# Two factors for each of ten steps cannot overflow a float at this size.
_LARGEST_SCORE = 33.0


class _Subsets(NamedTuple):
    """The sets of placed units of one size and side, and for each set and unit, the set with it added."""

    side: int
    sets: NDArray[np.int64]
    free: Floats
    added: NDArray[np.int64]


@cache
def _layers(size: int) -> list[_Subsets]:
    sets, bits = np.arange(1 << size), 1 << np.arange(size)
    layers = []
    for placed in range(size):
        for side in (0, 1):
            chosen = sets[(np.bitwise_count(sets) == placed) & (sets & 1 == side)]
            free = chosen[:, None] & bits == 0
            # Steps that cannot be taken lead to a spare row.
            layers.append(
                _Subsets(side, chosen, free * 1.0, np.where(free, chosen[:, None] | bits, 1 << size))
            )
    return layers


def expect(follows: Floats, precedes: Floats) -> tuple[Floats, Floats]:
    """Compute expectations from, and as, arrays shaped like a `PhraseGraph`'s, with a first axis of nodes."""
    nodes, _, size, _ = precedes.shape
    units, apart, full = np.arange(size), 1 - np.eye(size), (1 << size) - 1
    edges, precedes = _exp(follows), (precedes * apart).transpose(0, 1, 3, 2)
    forward, backward = np.zeros((2, nodes, full + 2, size + 1))
    forward[:, 0, size] = 1
    steps = []
    for side, sets, free, added in _layers(size):
        factors = _exp(free @ precedes[:, side]) * free
        forward[:, added, units] = reached = forward[:, sets] @ edges[:, side, :, :size] * factors
        steps.append((factors, reached))
    total = (forward[:, full] * edges[:, 1, :, size]).sum(axis=1, keepdims=True)
    backward[:, full] = edges[:, 1, :, size] / total
    followed, preceded = np.zeros_like(follows), np.zeros_like(precedes)
    followed[:, 1, :, size] = forward[:, full] / total
    for (side, sets, free, added), (factors, reached) in zip(_layers(size)[::-1], steps[::-1], strict=True):
        later = backward[:, added, units]
        onward = later * factors
        backward[:, sets] = onward @ edges[:, side, :, :size].transpose(0, 2, 1)
        followed[:, side, :, :size] += forward[:, sets].transpose(0, 2, 1) @ onward
        preceded[:, side] += (reached * later).transpose(0, 2, 1) @ free
    return followed * edges, preceded * apart


def observe(places: NDArray[np.int64]) -> tuple[Floats, Floats]:
    """Count as `expect` does when each node has one sure order: `places[node, unit]` is a position."""
    nodes, size = places.shape
    before, after = (np.column_stack([places, np.full(nodes, edge)]) for edge in (-1, size))
    head = places[:, :1]
    follows = before[:, :, None] + 1 == after[:, None, :]
    precedes = places[:, :, None] < places[:, None, :]
    return _by_side(follows, (after > head)[:, None, :]), _by_side(precedes, (places > head)[:, :, None])


def _by_side(earned: NDArray[np.bool_], side: NDArray[np.bool_]) -> Floats:
    return np.stack([earned & ~side, earned & side], axis=1).astype(float)


def _exp(scores: Floats) -> Floats:
    return np.exp(np.clip(scores, -_LARGEST_SCORE, _LARGEST_SCORE))
