"""Nearly the best prices at a fraction of the cost, by Sinkhorn's balancing.

Forget which step a walk is at, and weigh it by 10 ** (score / temperature). Scaling each unit's
weight until it is used as often as the bag holds it gives the prices of a smoothed flow problem.
As the temperature falls they approach the best ones, and a sweep costs one layer, not all of them.
"""

from math import inf
from typing import NamedTuple

import numpy as np

from regen_core.ordering.exact.graph import Graph
from regen_core.ordering.exact.kernel import is_past, kernel, subkernel, uint32

# Each is half the last. Any colder, and taking away the hidden arcs would lose all the digits.
_TEMPERATURES = (0.6, 0.3, 0.15, 0.075)
_TINY = 1e-250


class _Weights(NamedTuple):
    """The weights of the arcs, and of backing off and ending at each node.

    A node has all its parent's arcs times `backoff`. So a listed arc adds its own weight, and takes
    away that of the `hidden` arc that it overrides.
    """

    source: np.ndarray
    hidden_target: np.ndarray
    arc: np.ndarray
    hidden: np.ndarray
    backoff: np.ndarray
    final: np.ndarray


class _Flow(NamedTuple):
    """The weight of the walks into and out of each node, and each unit's `scale`.

    `onward` is the weight of the walks that start with each arc, before scaling. The rest is scratch.
    """

    inward: np.ndarray
    outward: np.ndarray
    sums: np.ndarray
    scale: np.ndarray
    uses: np.ndarray
    onward: np.ndarray


def estimate_prices(graph: Graph, counts: np.ndarray, sweeps: int, deadline: float) -> np.ndarray:
    """Estimate prices for the automaton's graph. Any give a valid bound, so rounding does no harm."""
    nodes, arcs, units = graph.stride, int(graph.listed.first[-1]), len(counts)
    source, hidden_target = np.empty(arcs, np.uint32), np.zeros(arcs, np.uint32)
    weights = _Weights(
        source, hidden_target, np.empty(arcs), np.zeros(arcs), np.empty(nodes), np.empty(nodes)
    )
    flow = _Flow(*map(np.empty, (nodes, nodes, nodes, units, units, arcs)))
    prices = graph.arcs.score[:units].copy()  # Each unit's score with no context.
    _balance(graph, counts, weights, flow, prices, sweeps, deadline)
    return prices


@kernel
def _balance(
    graph: Graph,
    counts: np.ndarray,
    weights: _Weights,
    flow: _Flow,
    prices: np.ndarray,
    sweeps: int,
    deadline: float,
) -> None:
    ending = 1.0
    for node in range(graph.stride):
        flow.inward[node] = flow.outward[node] = 1.0
    _weigh(graph, prices, np.log(10.0) / _TEMPERATURES[0], weights)
    for temperature in _TEMPERATURES:
        for unit in range(len(prices)):
            flow.scale[unit] = 1.0
        _weigh_onward(graph, weights, flow)
        for _ in range(sweeps):
            _sweep_back(graph, weights, flow, ending)
            _weigh_onward(graph, weights, flow)
            _rescale(graph, weights, flow, counts)
            ending = _sweep_on(graph, weights, flow)
            _rescale(graph, weights, flow, counts)
        for unit in range(len(prices)):
            if not 0.0 < flow.scale[unit] < inf:
                return
        for unit in range(len(prices)):
            prices[unit] -= temperature * np.log10(flow.scale[unit])
        if is_past(deadline):
            return
        _halve_temperature(graph, weights, flow)
        ending *= ending


@subkernel
def _halve_temperature(graph: Graph, weights: _Weights, flow: _Flow) -> None:
    """Move the units' scales into the weights, and square everything."""
    for arc in range(len(weights.arc)):
        scale = flow.scale[graph.listed.unit[arc]]
        own, hidden = weights.arc[arc] * scale, weights.hidden[arc] * scale
        weights.arc[arc], weights.hidden[arc] = own * own, hidden * hidden
    for column in (weights.backoff, weights.final, flow.inward, flow.outward):
        for node in range(graph.stride):
            column[node] *= column[node]


@subkernel
def _weigh(graph: Graph, prices: np.ndarray, sharpness: float, weights: _Weights) -> None:
    first, unit, score, _ = graph.listed
    best_final = -inf
    for node in range(graph.stride):
        best_final = max(best_final, graph.final[node])
    for node in range(graph.stride):
        weights.backoff[node] = np.exp(sharpness * graph.backoff[node])
        weights.final[node] = np.exp(sharpness * (graph.final[node] - best_final))
        for arc in range(first[node], first[node + 1]):
            weights.source[arc], weights.arc[arc] = node, np.exp(sharpness * (score[arc] - prices[unit[arc]]))
            if node:
                hidden = graph.parent[node] * len(prices) + unit[arc]
                gain = graph.backoff[node] + graph.arcs.score[hidden] - prices[unit[arc]]
                weights.hidden_target[arc], weights.hidden[arc] = (
                    graph.arcs.target[hidden],
                    np.exp(sharpness * gain),
                )


@subkernel
def _weigh_onward(graph: Graph, weights: _Weights, flow: _Flow) -> None:
    _, hidden_target, weight, hidden, _, _ = weights
    target, outward = graph.listed.target, flow.outward
    for arc in range(len(weight)):
        flow.onward[arc] = weight[arc] * outward[target[arc]] - hidden[arc] * outward[hidden_target[arc]]


@subkernel
def _sweep_back(graph: Graph, weights: _Weights, flow: _Flow, ending: float) -> None:
    """Lengthen the walks out of each node by a step. `ending` scales the weight of stopping."""
    source, _, _, _, backoff, final = weights
    unit, (_, outward, sums, scale, _, onward) = graph.listed.unit, flow
    for node in range(len(sums)):
        sums[node] = 0.0
    for arc in range(len(onward)):
        sums[source[arc]] += scale[unit[arc]] * onward[arc]
    for node in range(1, len(sums)):
        sums[node] = max(sums[node] + backoff[node] * sums[uint32(graph.parent[node])], 0.0)
    for node in range(len(sums)):
        outward[node] = sums[node] + final[node] * ending + _TINY


@subkernel
def _sweep_on(graph: Graph, weights: _Weights, flow: _Flow) -> float:
    """Lengthen the walks into each node by a step. Return the scale at which exactly one walk stops."""
    source, hidden_target, weight, hidden, backoff, final = weights
    _, unit, _, target = graph.listed
    inward, outward, sums, scale, _, _ = flow
    for node in range(len(sums)):
        sums[node] = 0.0
    for arc in range(len(weight)):
        arriving = inward[source[arc]] * scale[unit[arc]]
        sums[target[arc]] += arriving * weight[arc]
        sums[hidden_target[arc]] -= arriving * hidden[arc]
    sums[graph.start] += 1.0 / outward[graph.start]
    stopping = 0.0
    for node in range(len(sums)):
        inward[node] = max(sums[node], 0.0)
        stopping += inward[node] * final[node]
    for node in range(len(sums) - 1, 0, -1):
        inward[uint32(graph.parent[node])] += backoff[node] * inward[node]
    return 1.0 / stopping


@subkernel
def _rescale(graph: Graph, weights: _Weights, flow: _Flow, counts: np.ndarray) -> None:
    """Scale each unit so that its flow equals its count."""
    source, unit, (inward, _, _, scale, uses, onward) = weights.source, graph.listed.unit, flow
    for index in range(len(uses)):
        uses[index] = 0.0
    for arc in range(len(onward)):
        uses[unit[arc]] += inward[source[arc]] * onward[arc]
    for index in range(len(uses)):
        if uses[index] > 0:
            scale[index] = counts[index] / uses[index]
