"""Tightening the relaxation itself, by deleting hopeless arcs and counting a unit in the nodes.

This is decremental state-space relaxation. Counting a unit can multiply the nodes, but it lowers
the bound, which rules out more arcs. Every order that beats the floor survives.
"""

from math import inf
from typing import NamedTuple

import numpy as np

from regen_core.ordering.exact.graph import TOLERANCE, Arcs, Graph
from regen_core.ordering.exact.kernel import is_past, kernel
from regen_core.ordering.exact.prices import Relaxation

MAX_ARCS = 16_000_000
"""At 16 bytes each, with two lattices alive while one is made from the other."""

_NO_PARENTS = np.empty(0, np.int64)
_NO_BACKOFFS = np.empty(0)


class _Scratch(NamedTuple):
    """For two layers, each new node's key and best score from the start; and the node that a key has made."""

    keys: np.ndarray
    past: np.ndarray
    node_of: np.ndarray


def refine(
    graph: Graph, relaxation: Relaxation, floor: float, deadline: float, unit: int = -1, count: int = 0
) -> Graph | None:
    """Build the lattice of arcs that might beat `floor`, whose walks use `unit` exactly `count` times.

    None if it would be too large, or if the deadline passes.
    """
    size = min(MAX_ARCS, graph.size * (count + 1)) + len(relaxation.prices) + 1
    arcs, layers = Arcs.empty(size, size), np.zeros((graph.steps + 1, 2), np.int64)
    widest = int(np.diff(graph.layers).max()) * (count + 1)
    final, node_of = np.empty(widest), np.full(widest, -1, np.int64)
    scratch = _Scratch(np.empty((2, widest), np.int64), np.empty((2, widest)), node_of)
    margin = floor + TOLERANCE - relaxation.total
    made = _refine(
        graph,
        relaxation.prices,
        relaxation.future,
        margin,
        unit,
        count,
        deadline,
        arcs,
        layers,
        final,
        scratch,
    )
    if made < 0:
        return None
    arcs = Arcs(arcs.first, arcs.unit[:made], arcs.score[:made], arcs.target[:made])
    return Graph(arcs, arcs, _NO_PARENTS, _NO_BACKOFFS, final, layers, stride=0, start=0)


@kernel
def _refine(
    graph: Graph,
    prices: np.ndarray,
    future: np.ndarray,
    margin: float,
    counted: int,
    count: int,
    deadline: float,
    arcs: Arcs,
    layers: np.ndarray,
    final: np.ndarray,
    scratch: _Scratch,
) -> int:
    """Fill `arcs`, `layers` and `final` going forwards. Return the number of arcs, or -1 on giving up.

    A new node is a key, `old node * (count + 1) + uses`, with the old node numbered within its layer.
    """
    first, unit, score, target = graph.arcs
    new_first, new_unit, new_score, new_target = arcs
    steps, radix, node_of = len(layers) - 1, count + 1, scratch.node_of
    keys, next_keys, past, next_past = scratch.keys[0], scratch.keys[1], scratch.past[0], scratch.past[1]
    keys[0], past[0], layers[0, 1] = graph.start * radix, 0.0, 1
    made = 0
    for step in range(steps):
        ahead, offset = future[(step + 1) * graph.stride :], graph.layers[step + 1, 0]
        start, end = layers[step, 0], layers[step, 1]
        fewest, nodes = count - (steps - step - 1), end
        for place in range(end - start):
            if made + len(prices) >= len(new_unit) or (place & 4095 == 0 and is_past(deadline)):
                return -1
            old, uses = graph.layers[step, 0] + keys[place] // radix, keys[place] % radix
            for arc in range(first[old], first[old + 1]):
                value = past[place] + score[arc] - prices[unit[arc]]
                used = uses + (unit[arc] == counted)
                if value + ahead[target[arc]] <= margin or used > count or used < fewest:
                    continue
                key = (target[arc] - offset) * radix + used
                if node_of[key] < end:
                    node_of[key], next_keys[nodes - end], next_past[nodes - end] = nodes, key, -inf
                    nodes += 1
                if value > next_past[node_of[key] - end]:
                    next_past[node_of[key] - end] = value
                new_unit[made], new_score[made], new_target[made] = unit[arc], score[arc], node_of[key]
                made += 1
            new_first[start + place + 1] = made
        layers[step + 1, 0], layers[step + 1, 1] = end, nodes
        keys, next_keys, past, next_past = next_keys, keys, next_past, past
    for place in range(layers[steps, 1] - layers[steps, 0]):
        final[place] = graph.final[keys[place] // radix]
    return made
