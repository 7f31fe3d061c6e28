"""An upper bound by Lagrangian relaxation: charge for each unit instead of counting its uses.

An order pays the same whatever the prices are, so the best walk after charges, plus the price of
the whole bag, bounds every order.
"""

from math import inf
from typing import NamedTuple

import numpy as np

from regen_core.ordering.exact.graph import Graph
from regen_core.ordering.exact.kernel import is_past, kernel, uint32, uint64

_ALWAYS_FINISHED = 500
"""With so few nodes to a layer, a pass is too quick to need the clock."""


class Relaxation(NamedTuple):
    """Prices, the bound that they give, and the best score after charges from each node onwards.

    `total` is the price of the whole bag. If time ran out, `bound` is inf and `future` is of no use.
    """

    prices: np.ndarray
    bound: float
    future: np.ndarray
    total: float


def relax(graph: Graph, counts: np.ndarray, prices: np.ndarray, deadline: float) -> Relaxation:
    """Bound the orders of the automaton's graph at these prices."""
    future, total = np.empty(graph.table_size), float(counts.dot(prices))
    best = _look_ahead(graph, prices, future, np.empty(graph.stride, np.uint32), deadline)
    return Relaxation(prices, best + total, future, total)


@kernel
def _look_ahead(
    graph: Graph, prices: np.ndarray, future: np.ndarray, chosen: np.ndarray, deadline: float
) -> float:
    """Fill in each node's best score to the end. Return the start's, or inf if a large graph is late."""
    first, unit, score, target = graph.listed
    all_scores, all_targets = graph.arcs.score, graph.arcs.target
    parent, backoff, nodes = graph.parent, graph.backoff, graph.stride
    steps, units = len(graph.layers) - 1, uint64(len(prices))
    for node in range(nodes):
        future[steps * nodes + node] = graph.final[node]
    for step in range(steps - 1, -1, -1):
        if nodes > _ALWAYS_FINISHED and is_past(deadline):
            return inf
        here, ahead = future[step * nodes :], future[(step + 1) * nodes :]
        for node in range(uint64(nodes)):
            best, pick = -inf, uint32(0)
            for arc in range(first[node], first[uint32(node + uint64(1))]):
                value = score[arc] - prices[unit[arc]] + ahead[target[arc]]
                if value > best:
                    best, pick = value, unit[arc]
            if node:
                above = uint64(parent[node])
                inherited = backoff[node] + here[above]
                if inherited > best:
                    # Nothing unlisted beats the parent's choice, so look further only if that is overridden.
                    best, pick = inherited, chosen[above]
                    row = node * units
                    value = all_scores[row + pick] - prices[pick] + ahead[all_targets[row + pick]]
                    if value < inherited - 1e-9:
                        best = -inf
                        for other in range(units):
                            value = all_scores[row + other] - prices[other] + ahead[all_targets[row + other]]
                            if value > best:
                                best, pick = value, uint32(other)
            here[node], chosen[node] = best, pick
    return future[graph.start]
