"""Nearly the best prices at a fraction of the cost, by Sinkhorn's balancing.

Forget which step a walk is at, and weigh it by 10 ** (score / temperature). Scaling each unit's
weight until it is used as often as the bag holds it gives the prices of a smoothed flow problem.
As the temperature falls they approach the best ones, and a sweep costs one layer, not all of them.
"""

from math import inf
from typing import NamedTuple

import numpy as np

from regen_core.ordering.exact.graph import Graph
from regen_core.ordering.exact.kernel import is_past, kernel, subkernel

# Any colder, and the cancelling arcs below would lose all their digits.
_TEMPERATURES = (0.6, 0.3, 0.15, 0.08)
_TINY = 1e-250
_SWEEPS = 8


class _Weights(NamedTuple):
    """The weights of the arcs, and of backing off and ending at each node.

    A node has all its parent's arcs times `backoff`. So each listed arc comes with a second one, of
    negative weight, that cancels the arc that it overrides.
    """

    source: np.ndarray
    unit: np.ndarray
    target: np.ndarray
    arc: np.ndarray
    backoff: np.ndarray
    final: np.ndarray


class _Flow(NamedTuple):
    """The weight of the walks into and out of each node, and each unit's `scale`. The rest is scratch."""

    inward: np.ndarray
    outward: np.ndarray
    sums: np.ndarray
    scale: np.ndarray
    uses: np.ndarray


def estimate_prices(graph: Graph, counts: np.ndarray, deadline: float) -> np.ndarray:
    """Prices for the automaton's graph. Any prices give a valid bound, so rounding here does no harm."""
    nodes, arcs = graph.stride, 2 * int(graph.listed.first[-1]) - len(counts)
    source, unit, target = np.empty((3, arcs), np.uint32)
    weights = _Weights(source, unit, target, np.empty(arcs), np.empty(nodes), np.empty(nodes))
    flow = _Flow(*np.ones((3, nodes)), *np.ones((2, len(counts))))
    prices = graph.arcs.score[: len(counts)].copy()  # Each unit's score with no context.
    _balance(graph, counts, weights, flow, prices, deadline)
    return prices


@kernel
def _balance(
    graph: Graph, counts: np.ndarray, weights: _Weights, flow: _Flow, prices: np.ndarray, deadline: float
) -> None:
    ending, warmer = 1.0, _TEMPERATURES[0]
    for temperature in _TEMPERATURES:
        _weigh(graph, prices, np.log(10.0) / temperature, weights)
        ending **= warmer / temperature
        for node in range(graph.stride):
            flow.inward[node] **= warmer / temperature
            flow.outward[node] **= warmer / temperature
        for _ in range(_SWEEPS):
            _sweep_back(graph, weights, flow, ending)
            _rescale(weights, flow, counts)
            ending = _sweep_on(graph, weights, flow)
            _rescale(weights, flow, counts)
        for unit in range(len(prices)):
            if not 0.0 < flow.scale[unit] < inf:
                return
        for unit in range(len(prices)):
            prices[unit] -= temperature * np.log10(flow.scale[unit])
            flow.scale[unit] = 1.0
        if is_past(deadline):
            return
        warmer = temperature


@subkernel
def _weigh(graph: Graph, prices: np.ndarray, sharpness: float, weights: _Weights) -> None:
    first, unit, score, target = graph.listed
    best_final = -inf
    for node in range(graph.stride):
        best_final = max(best_final, graph.final[node])
    made = 0
    for node in range(graph.stride):
        weights.backoff[node] = np.exp(sharpness * graph.backoff[node])
        weights.final[node] = np.exp(sharpness * (graph.final[node] - best_final))
        for arc in range(first[node], first[node + 1]):
            weights.source[made], weights.unit[made], weights.target[made] = node, unit[arc], target[arc]
            weights.arc[made] = np.exp(sharpness * (score[arc] - prices[unit[arc]]))
            made += 1
            if node:
                hidden = graph.parent[node] * len(prices) + unit[arc]
                gain = graph.backoff[node] + graph.arcs.score[hidden] - prices[unit[arc]]
                weights.source[made], weights.unit[made] = node, unit[arc]
                weights.target[made], weights.arc[made] = graph.arcs.target[hidden], -np.exp(sharpness * gain)
                made += 1


@subkernel
def _sweep_back(graph: Graph, weights: _Weights, flow: _Flow, ending: float) -> None:
    """Lengthens the walks out of each node by a step. `ending` scales the weight of stopping."""
    source, unit, target, weight, backoff, final = weights
    _, outward, sums, scale, _ = flow
    for node in range(len(sums)):
        sums[node] = 0.0
    for arc in range(len(weight)):
        sums[source[arc]] += weight[arc] * scale[unit[arc]] * outward[target[arc]]
    for node in range(1, len(sums)):
        sums[node] = max(sums[node] + backoff[node] * sums[graph.parent[node]], 0.0)
    for node in range(len(sums)):
        outward[node] = sums[node] + final[node] * ending + _TINY


@subkernel
def _sweep_on(graph: Graph, weights: _Weights, flow: _Flow) -> float:
    """Lengthens the walks into each node by a step. Returns the scale at which exactly one walk stops."""
    source, unit, target, weight, backoff, final = weights
    inward, outward, sums, scale, _ = flow
    for node in range(len(sums)):
        sums[node] = 0.0
    for arc in range(len(weight)):
        sums[target[arc]] += inward[source[arc]] * weight[arc] * scale[unit[arc]]
    sums[graph.start] += 1.0 / outward[graph.start]
    stopping = 0.0
    for node in range(len(sums)):
        inward[node] = max(sums[node], 0.0)
        stopping += inward[node] * final[node]
    for node in range(len(sums) - 1, 0, -1):
        inward[graph.parent[node]] += backoff[node] * inward[node]
    return 1.0 / stopping


@subkernel
def _rescale(weights: _Weights, flow: _Flow, counts: np.ndarray) -> None:
    """Scales each unit so that its flow equals its count."""
    source, unit, target, weight, _, _ = weights
    inward, outward, _, scale, uses = flow
    for index in range(len(uses)):
        uses[index] = 0.0
    for arc in range(len(weight)):
        uses[unit[arc]] += inward[source[arc]] * weight[arc] * outward[target[arc]]
    for index in range(len(uses)):
        if uses[index] > 0:
            scale[index] = counts[index] / uses[index]
