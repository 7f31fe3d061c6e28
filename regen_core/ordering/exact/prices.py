"""An upper bound by Lagrangian relaxation: charge for each unit instead of counting its uses.

An order pays the same whatever the prices are, so the best walk after charges, plus the price of
the whole bag, bounds every order. Tuning the prices lowers that bound.
"""

from math import inf
from typing import NamedTuple

import numpy as np

from regen_core.ordering.exact.graph import TOLERANCE, Graph
from regen_core.ordering.exact.kernel import is_past, kernel, subkernel


class Relaxation(NamedTuple):
    """Prices, the bound that they give, and the best score after charges from each node onwards.

    `misuse` is how far each unit's count was from the bag's in the best walks, on average.
    """

    prices: np.ndarray
    bound: float
    future: np.ndarray
    misuse: np.ndarray


def opening_prices(graph: Graph) -> np.ndarray:
    """Price each unit between its score with no context and its score in its best one."""
    scores = graph.arcs.score.reshape(graph.stride, -1)
    return 0.5 * (scores[0] + scores.max(axis=0))


def relax(
    graph: Graph,
    counts: np.ndarray,
    prices: np.ndarray,
    target: float,
    rounds: int,
    deadline: float,
    pace: float = 1.0,
) -> Relaxation:
    """Tune `prices` for some rounds, or until the bound falls to `target`, the best order's score."""
    prices, future, misuse = prices.copy(), np.empty(graph.table_size), np.zeros(len(counts))
    bound = _tune(graph, counts, prices, future, misuse, target, rounds, pace, deadline, P)
    return Relaxation(prices, bound, future, misuse)


P = np.array([0.3, 0.7, 1.1, 5.0])


@kernel
def _tune(
    graph: Graph,
    counts: np.ndarray,
    prices: np.ndarray,
    future: np.ndarray,
    misuse: np.ndarray,
    target: float,
    rounds: int,
    pace: float,
    deadline: float,
    P: np.ndarray,
) -> float:
    """Subgradient descent with Polyak's step size, along a running average of the subgradients."""
    units = len(counts)
    choice = np.empty(len(future), np.uint32)
    trial, excess, direction = (
        np.empty(units, np.float64),
        np.empty(units, np.float64),
        np.empty(units, np.float64),
    )
    for unit in range(units):
        trial[unit], direction[unit] = prices[unit], 0.0
    best, stalled = inf, 0
    for turn in range(rounds + 1):
        bound = _look_ahead(graph, trial, future, choice)
        if bound == -inf:
            return bound
        _count_uses(graph, choice, excess)
        norm = errors = 0.0
        for unit in range(units):
            bound += counts[unit] * trial[unit]
            excess[unit] -= counts[unit]
            errors += abs(excess[unit])
            misuse[unit] += 0.05 * (abs(excess[unit]) - misuse[unit])
            direction[unit] += (P[0] if turn else 1.0) * (excess[unit] - direction[unit])
            norm += direction[unit] * direction[unit]
        stalled += 1
        if bound < best:
            best, stalled = bound, 0
            for unit in range(units):
                prices[unit] = trial[unit]
        elif stalled >= P[3]:
            pace, stalled = pace * P[1], 0
        if errors == 0 or best <= target + TOLERANCE or turn == rounds or is_past(deadline):
            break
        step = pace * (best - target) / (norm + 1e-3)
        for unit in range(units):
            trial[unit] += step * direction[unit]
    if bound > best:
        _look_ahead(graph, prices, future, choice)
    return best


@subkernel
def _look_ahead(graph: Graph, prices: np.ndarray, future: np.ndarray, choice: np.ndarray) -> float:
    """Fill in each node's best score to the end and the unit that it starts with; return the start's."""
    first, unit, score, target = graph.listed
    all_scores, all_targets = graph.arcs.score, graph.arcs.target
    parent, backoff, layers, stride = graph.parent, graph.backoff, graph.layers, graph.stride
    steps, units = len(layers) - 1, len(prices)
    for node in range(layers[steps, 0], layers[steps, 1]):
        future[steps * stride + node] = graph.final[node - layers[steps, 0]]
    for step in range(steps - 1, -1, -1):
        here, ahead, chosen = future[step * stride :], future[(step + 1) * stride :], choice[step * stride :]
        for node in range(np.uint64(layers[step, 0]), np.uint64(layers[step, 1])):
            best, pick = -inf, np.uint32(0)
            for arc in range(first[node], first[np.uint32(node + np.uint64(1))]):
                value = score[arc] - prices[unit[arc]] + ahead[target[arc]]
                if value > best:
                    best, pick = value, unit[arc]
            if stride and node:
                above = np.uint64(parent[node])
                inherited = backoff[node] + here[above]
                if inherited > best:
                    # Nothing unlisted beats the parent's choice, so look further only if that is overridden.
                    best, pick = inherited, chosen[above]
                    row = np.int64(node) * units
                    value = all_scores[row + pick] - prices[pick] + ahead[all_targets[row + pick]]
                    if value < inherited - 1e-9:
                        best = -inf
                        for other in range(units):
                            value = all_scores[row + other] - prices[other] + ahead[all_targets[row + other]]
                            if value > best:
                                best, pick = value, np.uint32(other)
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
        arc = np.int64(graph.arcs.first[node])
        while graph.arcs.unit[arc] != unit:
            arc += 1
        node = np.int64(graph.arcs.target[arc])
