"""Tightening the relaxation itself, by deleting hopeless arcs and counting units in the nodes.

This is decremental state-space relaxation. Counting a unit can multiply the nodes, but it lowers
the bound, which rules out more arcs. Every order that beats the floor survives.
"""

from math import inf, prod
from typing import NamedTuple

import numpy as np

from regen_core.ordering.exact.graph import TOLERANCE, Arcs, Graph
from regen_core.ordering.exact.kernel import int64, is_past, kernel, uint32, uint64
from regen_core.ordering.exact.prices import Relaxation

MAX_ARCS = 12_000_000
"""At 16 bytes each and 12 a node, with two lattices alive while one is made from the other."""

MAX_CELLS = 32_000_000
"""The most that a lattice's nodes times a counter's states may come to, at 8 bytes each."""

_NO_PARENTS = np.empty(0, np.int64)
_NO_BACKOFFS = np.empty(0)


class Workspace:
    """Arrays that one lattice after another reuses, since touching fresh memory costs as much as the work.

    It holds two lattices, so making a third overwrites the first.
    """

    def __init__(self) -> None:
        self._arrays: dict[str, np.ndarray] = {}
        self._side = 0

    def lend(self, name: str, size: int, dtype: type = np.float64) -> np.ndarray:
        """Return an array that is good until the same name is asked for again."""
        if name not in self._arrays or len(self._arrays[name]) < size:
            self._arrays[name] = np.empty(2 * size, dtype)  # Memory that is never touched costs nothing.
        return self._arrays[name][:size]

    def lend_lattice(self, size: int) -> tuple[Arcs, np.ndarray]:
        """Return room for a lattice's arcs, and for its nodes' futures."""
        self._side = side = 1 - self._side
        first, unit, target = (
            self.lend(f"{name} {side}", size + 1, np.uint32) for name in ("first", "unit", "target")
        )
        first[0] = 0
        return Arcs(first, unit, self.lend(f"score {side}", size), target), self.lend(f"future {side}", size)


class Lattice(NamedTuple):
    """A graph whose layers have their own nodes, its bound, and the units that its walks all use rightly."""

    graph: Graph
    relaxation: Relaxation
    workspace: Workspace
    counted: tuple[int, ...] = ()


class _Scratch(NamedTuple):
    """A layer's keys, the best score from the start to each of its nodes and arcs, and each key's node."""

    keys: np.ndarray
    past: np.ndarray
    values: np.ndarray
    node_of: np.ndarray


def unroll(
    graph: Graph, relaxation: Relaxation, workspace: Workspace, floor: float, deadline: float
) -> Lattice | None:
    """Build the lattice of the automaton's arcs that might beat `floor`.

    None if it would be too large, or if the deadline passes.
    """
    counter = np.zeros((len(relaxation.prices), 1), np.uint32)
    return _build(graph, relaxation, counter, workspace, floor, deadline)


def refine(
    lattice: Lattice, counts: np.ndarray, prices: np.ndarray, units: list[int], floor: float, deadline: float
) -> Lattice | None:
    """Build the lattice of the walks that use `units` rightly, and might beat `floor` at the new `prices`.

    None if it would be too large, or if the deadline passes.
    """
    graph, workspace, counter = lattice.graph, lattice.workspace, _make_counter(counts, units)
    if (cells := graph.table_size * counter.shape[1]) > MAX_CELLS:
        return None
    future, total = workspace.lend("table", cells), float(counts.dot(prices))
    bound = total + _look_ahead(graph, prices, counter, deadline, future)
    finer = _build(graph, Relaxation(prices, bound, future, total), counter, workspace, floor, deadline)
    return finer and finer._replace(counted=(*lattice.counted, *units))


def _make_counter(counts: np.ndarray, units: list[int]) -> np.ndarray:
    """Return `counter[unit, state]`, the next state of an automaton that counts the uses of `units`.

    It starts in state 0. The last state is for walks that use one too often, and the one before for
    those that have used them all.
    """
    states = np.arange(prod(int(counts[unit]) + 1 for unit in units) + 1, dtype=np.uint32)
    counter, place = np.tile(states, (len(counts), 1)), 1
    for unit in units:
        radix = int(counts[unit]) + 1
        counter[unit, :-1] = np.where(states // place % radix < radix - 1, states + place, states[-1])[:-1]
        place *= radix
    return counter


def _build(
    graph: Graph,
    relaxation: Relaxation,
    counter: np.ndarray,
    workspace: Workspace,
    floor: float,
    deadline: float,
) -> Lattice | None:
    """Keep the arcs that might beat `floor`. The relaxation's `future` is by node and counter's state."""
    prices, bound, future, total = relaxation
    if bound == inf:
        return None
    size = min(MAX_ARCS, graph.size * counter.shape[1]) + len(prices) + 1
    widest = int(np.diff(graph.layers).max()) * counter.shape[1] + 1
    (arcs, kept), layers = workspace.lend_lattice(size), np.zeros((graph.steps + 1, 2), np.int64)
    keys, node_of = np.zeros((2, widest), np.uint32)
    scratch = _Scratch(keys, np.empty(widest), workspace.lend("values", size), node_of)
    margin = floor + TOLERANCE - total
    made = _prune(graph, prices, future, margin, counter, deadline, arcs, layers, kept, scratch)
    if made < 0:
        return None
    arcs = Arcs(arcs.first, arcs.unit[:made], arcs.score[:made], arcs.target[:made])
    finer = Graph(arcs, arcs, _NO_PARENTS, _NO_BACKOFFS, kept[layers[-1, 0] :], layers, stride=0, start=0)
    return Lattice(finer, Relaxation(prices, bound, kept, total), workspace)


@kernel
def _look_ahead(
    graph: Graph, prices: np.ndarray, counter: np.ndarray, deadline: float, future: np.ndarray
) -> float:
    """Fill in the best score to the end from each `node * states + state`.

    Returns the start's score, or inf at the deadline.
    """
    first, unit, score, target = graph.arcs
    states, inner = uint64(counter.shape[1]), graph.layers[-1, 0]
    for node in range(graph.layers[-1, 1] - 1, -1, -1):
        if node & 4095 == 0 and is_past(deadline):
            return inf
        here = uint64(node) * states
        for state in range(states):
            future[here + state] = -inf
        if node >= inner:
            future[here + states - uint64(2)] = graph.final[node - inner]
            continue
        for arc in range(first[node], first[node + 1]):
            placed, there = unit[arc], target[arc] * states
            value = score[arc] - prices[placed]
            for state in range(states - uint64(1)):
                onward = value + future[there + counter[placed, state]]
                future[here + state] = max(future[here + state], onward)
    return future[0]


@kernel
def _prune(
    graph: Graph,
    prices: np.ndarray,
    future: np.ndarray,
    margin: float,
    counter: np.ndarray,
    deadline: float,
    arcs: Arcs,
    layers: np.ndarray,
    kept: np.ndarray,
    scratch: _Scratch,
) -> int:
    """Fill `arcs` and `layers` going forwards, and `kept` with each new node's future.

    Returns the number of arcs, or -1 on giving up. A new node is a key, `old node * states + state`,
    with the old node numbered within its layer.
    """
    first, unit, score, target = graph.arcs
    new_first, new_unit, new_score, new_target = arcs
    keys, past, values, node_of = scratch
    states, made = uint32(counter.shape[1]), uint64(0)
    keys[0], past[0], kept[0], layers[0, 1] = graph.start, 0.0, future[graph.start], 1
    for step in range(len(layers) - 1):
        offset, start, end = uint64(graph.layers[step + 1, 0]), layers[step, 0], layers[step, 1]
        ahead = future[((step + 1) * graph.stride + int64(offset)) * states :]
        rows, ends, opened = first[graph.layers[step, 0] :], new_first[start + 1 :], made
        for place in range(uint64(end - start)):
            if int64(made) + len(prices) >= len(new_score) or (place & 4095 == 0 and is_past(deadline)):
                return -1
            old = uint32(keys[place] // states)
            state = keys[place] - old * states
            for arc in range(rows[old], rows[uint32(old + 1)]):
                value = past[place] + score[arc] - prices[unit[arc]]
                key = (target[arc] - offset) * states + counter[unit[arc], state]
                # Always writing, and counting only the keepers, avoids a branch that cannot be predicted.
                new_unit[made], new_score[made], new_target[made] = unit[arc], score[arc], key
                values[made - opened] = value
                made += uint64(value + ahead[key] > margin)
            ends[place] = made
        nodes = uint64(0)
        for arc in range(opened, made):
            key = new_target[arc]
            keys[nodes], past[nodes], kept[uint64(end) + nodes] = key, -inf, ahead[key]
            is_new = node_of[key] < end
            node = uint64(end) + nodes if is_new else uint64(node_of[key])
            node_of[key] = new_target[arc] = node
            past[node - uint64(end)] = max(past[node - uint64(end)], values[arc - opened])
            nodes += uint64(is_new)
        layers[step + 1, 0], layers[step + 1, 1] = end, end + int64(nodes)
    return int64(made)
