"""An upper bound by Lagrangian relaxation: charge for each unit instead of counting its uses.

An order pays the same whatever the prices are, so the best walk after charges, plus the price of
the whole bag, bounds every order. Tuning the prices lowers that bound.
"""

from math import inf
from typing import NamedTuple

import numpy as np

from regen_core.ordering.exact.graph import TOLERANCE, Graph
from regen_core.ordering.exact.kernel import int64, is_past, kernel, subkernel, uint32, uint64

_ALWAYS_FINISHED = 500
"""With so few nodes to a layer, a pass is too quick to need the clock."""


class Relaxation(NamedTuple):
    """Prices, the bound that they give, and the best score after charges from each node onwards.

    `misuse` is how far each unit's count was from the bag's in the best walks, on average. `total` is the
    price of the whole bag. If the deadline passed during tuning, `future` is of no use.
    """

    prices: np.ndarray
    bound: float
    future: np.ndarray
    misuse: np.ndarray
    total: float


class _Scratch(NamedTuple):
    """The best unit at each node, the prices on trial, each unit's surplus, and its running average."""

    choice: np.ndarray
    trial: np.ndarray
    excess: np.ndarray
    direction: np.ndarray


def relax(
    graph: Graph, counts: np.ndarray, prices: np.ndarray, target: float, rounds: int, deadline: float
) -> Relaxation:
    """Tune `prices` for some rounds, or until the bound falls to `target`, the best order's score."""
    prices, future, misuse = prices.copy(), np.empty(graph.table_size), np.zeros(len(counts))
    scratch = _Scratch(
        np.empty(len(future), np.uint16), prices.copy(), np.empty(len(counts)), np.zeros(len(counts))
    )
    bound = _tune(graph, counts, prices, future, misuse, scratch, target, rounds, deadline)
    return Relaxation(prices, bound, future, misuse, float(counts.dot(prices)))


@kernel
def _tune(
    graph: Graph,
    counts: np.ndarray,
    prices: np.ndarray,
    future: np.ndarray,
    misuse: np.ndarray,
    scratch: _Scratch,
    target: float,
    rounds: int,
    deadline: float,
) -> float:
    """Subgradient descent with Polyak's step size, along a running average of the subgradients."""
    units = len(counts)
    choice, trial, excess, direction = scratch
    best, stalled, pace = inf, 0, 0.3
    for turn in range(rounds + 1):
        bound = _look_ahead(graph, trial, future, choice, deadline)
        if abs(bound) == inf:
            return min(best, bound)
        _count_uses(graph, choice, excess)
        norm = errors = 0.0
        for unit in range(units):
            bound += counts[unit] * trial[unit]
            excess[unit] -= counts[unit]
            errors += abs(excess[unit])
            misuse[unit] += 0.05 * (abs(excess[unit]) - misuse[unit])
            direction[unit] += (0.3 if turn else 1.0) * (excess[unit] - direction[unit])
            norm += direction[unit] * direction[unit]
        stalled += 1
        if bound < best:
            best, stalled = bound, 0
            for unit in range(units):
                prices[unit] = trial[unit]
        elif stalled >= 5:
            pace, stalled = pace * 0.7, 0
        if errors == 0 or best <= target + TOLERANCE or turn == rounds or is_past(deadline):
            break
        step = pace * (best - target) / (norm + 1e-3)
        for unit in range(units):
            trial[unit] += step * direction[unit]
    if bound > best:
        _look_ahead(graph, prices, future, choice, deadline)
    return best


@subkernel
def _look_ahead(
    graph: Graph, prices: np.ndarray, future: np.ndarray, choice: np.ndarray, deadline: float
) -> float:
    """Fill in each node's best score to the end and the unit that it starts with.

    Returns the start's score. A large graph gives up at the deadline, and returns inf.
    """
    first, unit, score, target = graph.listed
    all_scores, all_targets = graph.arcs.score, graph.arcs.target
    parent, backoff, layers, stride = graph.parent, graph.backoff, graph.layers, graph.stride
    steps, units = len(layers) - 1, len(prices)
    for node in range(layers[steps, 0], layers[steps, 1]):
        future[steps * stride + node] = graph.final[node - layers[steps, 0]]
    for step in range(steps - 1, -1, -1):
        if layers[step, 1] - layers[step, 0] > _ALWAYS_FINISHED and is_past(deadline):
            return inf
        here, ahead, chosen = future[step * stride :], future[(step + 1) * stride :], choice[step * stride :]
        for node in range(uint64(layers[step, 0]), uint64(layers[step, 1])):
            best, pick = -inf, uint32(0)
            for arc in range(first[node], first[uint32(node + uint64(1))]):
                value = score[arc] - prices[unit[arc]] + ahead[target[arc]]
                if value > best:
                    best, pick = value, unit[arc]
            if stride and node:
                above = uint64(parent[node])
                inherited = backoff[node] + here[above]
                if inherited > best:
                    # Nothing unlisted beats the parent's choice, so look further only if that is overridden.
                    best, pick = inherited, chosen[above]
                    row = int64(node) * units
                    value = all_scores[row + pick] - prices[pick] + ahead[all_targets[row + pick]]
                    if value < inherited - 1e-9:
                        best = -inf
                        for other in range(units):
                            value = all_scores[row + other] - prices[other] + ahead[all_targets[row + other]]
                            if value > best:
                                best, pick = value, uint32(other)
            here[node], chosen[node] = best, pick
    return future[graph.start]


@subkernel
def _count_uses(graph: Graph, choice: np.ndarray, uses: np.ndarray) -> None:
    """Count the units along the best walk."""
    for unit in range(len(uses)):
        uses[unit] = 0.0
    node = graph.start
    for step in range(len(graph.layers) - 1):
        unit = choice[step * graph.stride + node]
        uses[unit] += 1
        arc = int64(graph.arcs.first[node])
        while graph.arcs.unit[arc] != unit:
            arc += 1
        node = int64(graph.arcs.target[arc])
