"""The one kind of graph that is priced, searched and refined."""

from typing import NamedTuple

import numpy as np

TOLERANCE = 1e-5
"""Log10 probabilities closer than this are tied: KenLM holds them in single precision."""


class Arcs(NamedTuple):
    """The arcs out of node n are those from `first[n]` up to `first[n + 1]`."""

    first: np.ndarray
    unit: np.ndarray
    score: np.ndarray
    target: np.ndarray

    @classmethod
    def empty(cls, nodes: int, arcs: int) -> "Arcs":
        # Unsigned indices spare the kernels a test for negative ones at every step.
        first, unit, target = (np.empty(size, np.uint32) for size in (nodes + 1, arcs, arcs))
        first[0] = 0
        return cls(first, unit, np.empty(arcs), target)


class Graph(NamedTuple):
    """Every order of the units is a walk from `start`, scored by its arcs and its last node's `final`.

    Most walks are not orders, since they repeat some units and miss others. After t steps a walk
    is at a node in `range(*layers[t])`, and tables hold that node's entry at `t * stride + node`.

    In the automaton's graph, every layer has the same nodes and every node an arc for each unit,
    in order; but only the `listed` arcs differ from those of the node's `parent` by more than
    its `backoff`. In a lattice each layer has its own nodes, so `stride` is 0; no node has a parent,
    and all arcs are listed.
    """

    arcs: Arcs
    listed: Arcs
    parent: np.ndarray
    backoff: np.ndarray
    final: np.ndarray
    layers: np.ndarray
    stride: int
    start: int

    @property
    def steps(self) -> int:
        return len(self.layers) - 1

    @property
    def table_size(self) -> int:
        return self.steps * self.stride + int(self.layers[-1, 1])

    @property
    def size(self) -> int:
        """Return the number of arcs, counting those of each layer."""
        return len(self.arcs.unit) * (self.steps if self.stride else 1)
