"""The best order of a node's units, by the dynamic programme of Held and Karp (1962).

A state is how many units of each kind have been placed, and the kind of the last. With N distinct units
that takes 2^N x N^2 steps in place of N!, and far fewer when units are alike, as tags often are.
"""

import math

import numpy as np
from numpy.typing import NDArray

from regen_core.trees.graph import Floats, PhraseGraph

#: Enough for 20 distinct units, which take about 200 MB.
MAX_STATES = 21 << 20
_CHUNK = 1 << 10


def search_exact(graph: PhraseGraph) -> list[int] | None:
    """Return the order with the highest score, or None if that needs more than `MAX_STATES` states."""
    groups = graph.twins()
    if math.prod(len(group) + 1 for group in groups) * (len(groups) + 1) > MAX_STATES:
        return None
    table = _Table(graph, groups)
    table.fill()
    waiting = [iter(group) for group in groups]
    return [next(waiting[kind]) for kind in table.trace()]


class _Table:
    """`rest[code, kind]` is the most that can still be earned. A code's digits count each kind's units."""

    def __init__(self, graph: PhraseGraph, groups: list[list[int]]) -> None:
        units = [group[0] for group in groups]
        self.head = units.index(graph.head)
        self.kinds = np.arange(len(groups))
        self.counts = np.array([len(group) for group in groups])
        self.strides = np.cumprod(self.counts + 1) // (self.counts + 1)
        self.follows = graph.follows[:, [*units, -1]][:, :, [*units, -1]]
        self.precedes = graph.precedes[:, units][:, :, units]
        self.rest = np.empty((math.prod(self.counts + 1), len(groups) + 1))

    def fill(self) -> None:
        placed = np.zeros(1, dtype=np.int64)
        for count in self.counts:
            placed = np.add.outer(np.arange(count + 1), placed).ravel()
        self.rest[-1] = self.follows[1, :, -1]
        for step in reversed(range(1, placed[-1])):
            layer = np.flatnonzero(placed == step)
            for start in range(0, len(layer), _CHUNK):
                codes = layer[start : start + _CHUNK]
                self.rest[codes] = self._gains(codes).max(axis=1)

    def trace(self) -> list[int]:
        code, order = 0, [-1]
        for _ in range(self.counts.sum()):
            order.append(int(self._gains(np.array([code]))[0, :, order[-1]].argmax()))
            code += self.strides[order[-1]]
        return order[1:]

    def _gains(self, codes: NDArray[np.int64]) -> Floats:
        """Return the most that can be earned from here, by code, next kind and last kind."""
        left = self.counts - codes[:, None] // self.strides % (self.counts + 1)
        side = 1 - left[:, self.head]
        precedes = self.precedes[side]
        ahead = np.einsum("sab,sb->sa", precedes, left) - precedes.diagonal(axis1=1, axis2=2)
        later = self.rest[np.where(left > 0, codes[:, None] + self.strides, -1), self.kinds]
        gains = np.where(left > 0, ahead + later, -np.inf)
        return self.follows[:, :, :-1].transpose(0, 2, 1)[side] + gains[:, :, None]
