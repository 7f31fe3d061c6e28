"""Choosing a lattice's next units to count, and its next prices, from a sample of its good walks.

Walks are drawn with weight 10 ** (score after charges / temperature). The prices that make the total
weight least leave the fewest walks near the bound, and at those prices the average walk uses each unit
as often as the bag holds it. Reweighting the sample finds them without another pass over the lattice,
as in Monte Carlo maximum likelihood. Any prices give a true bound, so chance can only cost time.
"""

from math import inf, log

import numpy as np

from regen_core.ordering.exact.graph import Graph
from regen_core.ordering.exact.kernel import MIX, int64, is_past, kernel, shuffle_bits, uint64
from regen_core.ordering.exact.lattice import MAX_CELLS, Lattice

_SHARPNESS = log(10) / 0.12
"""Weights are e ** (score * this), which is a temperature of 0.12 in log10."""

# A sample says little of prices far from its own, so their change, in nats, is penalised and capped.
# The cap also keeps the weights finite: a walk of 400 units is wrong by at most 800 uses.
_RIDGE, _REACH = 0.25, 0.6
_SWEEPS = 6

_FEWEST_WALKS, _MOST_WALKS, _ARCS_PER_WALK = 500, 10_000, 150

# Several units are counted at once while their counter stays small, and enough walks are left to price.
_MOST_STATES, _FEWEST_LEFT = 24, 70


def plan(lattice: Lattice, counts: np.ndarray, deadline: float) -> tuple[list[int], np.ndarray]:
    """Return the units that the good walks misuse most, and prices for the walks that use those rightly."""
    units, excess = _choose_units(lattice, counts, _sample(lattice, counts, deadline))
    change = np.zeros(len(counts))
    _fit(excess, np.ones(excess.shape[1]), change)
    return units, lattice.relaxation.prices + change / _SHARPNESS


def _sample(lattice: Lattice, counts: np.ndarray, deadline: float) -> np.ndarray:
    """Return `excess[unit, walk]`, the uses beyond the bag's count. A large lattice repays a large sample."""
    graph, relaxation, workspace, _ = lattice
    walks = min(_FEWEST_WALKS + graph.size // _ARCS_PER_WALK, _MOST_WALKS)
    excess = np.repeat(-counts.astype(np.int16)[:, None], walks, axis=1)
    table = workspace.lend("table", graph.table_size + graph.size)
    scratch = table[: graph.table_size], table[graph.table_size :], np.zeros(walks, np.uint32)
    _draw(graph, relaxation.prices, relaxation.future, deadline, *scratch, excess)
    return excess


def _choose_units(lattice: Lattice, counts: np.ndarray, excess: np.ndarray) -> tuple[list[int], np.ndarray]:
    """Return units to count, as many as the sample can price, and the walks that use them rightly."""
    units: list[int] = []
    room = min(_MOST_STATES, MAX_CELLS // lattice.graph.table_size - 1)
    while len(lattice.counted) + len(units) < len(counts):
        is_right = excess == 0
        # The fewer walks are left the better, but a unit with many copies makes more nodes.
        cost = (is_right.sum(axis=1) + 1) * np.sqrt(counts + 1)
        cost[[*lattice.counted, *units]] = inf
        unit = int(cost.argmin())
        room //= int(counts[unit]) + 1
        if units and (room < 1 or is_right[unit].sum() < _FEWEST_LEFT):
            break
        units.append(unit)
        excess = excess.compress(is_right[unit], axis=1)
    return units, excess


@kernel
def _draw(
    graph: Graph,
    prices: np.ndarray,
    future: np.ndarray,
    deadline: float,
    weight: np.ndarray,
    running: np.ndarray,
    places: np.ndarray,
    uses: np.ndarray,
) -> None:
    """Add up `uses[unit, walk]` for random walks, unless the deadline passes.

    `weight` is that of all the walks from a node, over its best one's. `running` sums it arc by arc.
    """
    first, unit, score, target = graph.arcs
    for node in range(len(weight) - 1, -1, -1):
        if node & 16383 == 0 and is_past(deadline):
            return
        total = 1.0
        if node < graph.layers[-1, 0]:
            total = 0.0
            for arc in range(first[node], first[node + 1]):
                loss = score[arc] - prices[unit[arc]] + future[target[arc]] - future[node]
                total += weight[target[arc]] * (1.0 if loss > -1e-9 else np.exp(_SHARPNESS * loss))
                running[arc] = total
        weight[node] = total
    state = MIX
    # The walks go in step, so that they wait for memory together.
    for _ in range(len(graph.layers) - 1):
        if is_past(deadline):
            return
        for walk in range(len(places)):
            node, state = places[walk], shuffle_bits(state)
            chosen = weight[node] * int64(state >> uint64(11)) / 2.0**53
            arc, end = uint64(first[node]), uint64(first[node + 1])
            while arc + uint64(1) < end and running[arc] <= chosen:
                arc += uint64(1)
            if arc < end:
                uses[unit[arc], walk] += 1
                places[walk] = target[arc]


@kernel
def _fit(excess: np.ndarray, weights: np.ndarray, change: np.ndarray) -> None:
    """Find the `change` of prices, in nats, that balances the walks, by Newton steps on a unit at a time."""
    units, walks = excess.shape
    for turn in range(_SWEEPS * units if walks else 0):
        unit = turn % units
        total = mean = square = 0.0
        for walk in range(walks):
            total += weights[walk]
            mean += weights[walk] * excess[unit, walk]
            square += weights[walk] * excess[unit, walk] * excess[unit, walk]
        mean, square = mean / total, square / total
        step = (mean - _RIDGE * change[unit]) / (square + _RIDGE)
        step = min(max(change[unit] + step, -_REACH), _REACH) - change[unit]
        change[unit] += step
        factor = np.exp(-step)
        for walk in range(walks):
            weights[walk] *= factor ** int64(excess[unit, walk])
