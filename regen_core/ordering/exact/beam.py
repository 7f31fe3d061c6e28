"""Dynamic programming over (units left, node), a layer at a time, guided and pruned by the bound.

With room for every hypothesis that might beat the floor, this beam search is exhaustive.
"""

import heapq
from collections.abc import Iterator
from math import inf
from typing import NamedTuple

import numpy as np

from regen_core.ordering.exact.graph import TOLERANCE, Graph
from regen_core.ordering.exact.kernel import (
    MIX,
    int64,
    is_past,
    kernel,
    subkernel,
    trailing_zeros,
    uint32,
    uint64,
)
from regen_core.ordering.exact.prices import Relaxation

MAX_MOVES = 8_000_000
"""The most moves that one search may record, at 18 bytes each."""

_NONE = -1


class Tally(NamedTuple):
    """The bag's counts, packed as bit fields in the 64-bit limbs of `full`.

    Unit u has the bits `field[u]` of limb `limb[u]`, of which `one[u]` is the lowest.
    `owner` gives the unit of each bit in use, in turn.
    """

    full: np.ndarray
    limb: np.ndarray
    field: np.ndarray
    one: np.ndarray
    owner: np.ndarray

    @classmethod
    def of(cls, counts: tuple[int, ...]) -> "Tally":
        full, limb, field, one, owner, shift = [0], [], [], [], [], 0
        for unit, count in enumerate(counts):
            bits = count.bit_length()
            if shift + bits > 64:
                full.append(0)
                shift = 0
            full[-1] |= count << shift
            limb.append(len(full) - 1)
            field.append((1 << bits) - 1 << shift)
            one.append(1 << shift)
            owner += [unit] * bits
            shift += bits
        return cls(*[np.array(column, np.uint64) for column in (full, limb, field, one, owner)])


class Trail(NamedTuple):
    """Every move that the search kept: the `unit` placed, the move before it, and the `value` reached.

    Moves that reach the same hypothesis are chained through `rival`, the best one first.
    """

    unit: np.ndarray
    previous: np.ndarray
    rival: np.ndarray
    value: np.ndarray


class _Layer(NamedTuple):
    """Hypotheses: the node, the packed counts left, and the best move that leads there."""

    node: np.ndarray
    left: np.ndarray
    move: np.ndarray

    @classmethod
    def empty(cls, width: int, limbs: int) -> "_Layer":
        return cls(np.empty(width, np.uint32), np.empty((width, limbs), np.uint64), np.empty(width, np.int32))


class _Moves(NamedTuple):
    """Candidates: an arc out of a hypothesis, and the most that an order through it could score."""

    source: np.ndarray
    arc: np.ndarray
    promise: np.ndarray
    scratch: np.ndarray


class Pass(NamedTuple):
    """What one search found. Any order above the floor that it missed scores at most `missed`."""

    trail: Trail
    winner: int
    missed: float

    def orders(self) -> Iterator[tuple[list[int], float]]:
        """Yield the orders found, best first: each is an earlier one with a move swapped for a rival."""
        if self.winner == _NONE:
            return
        unit, previous, rival, value = (column.item for column in self.trail)
        queue: list[tuple[float, int, tuple[int, ...]]] = [(-value(self.winner), self.winner, ())]
        while queue:
            cost, move, ending = heapq.heappop(queue)
            moves = [move]
            while (earlier := previous(moves[-1])) != _NONE:
                moves.append(earlier)
            backwards = (*ending, *map(unit, moves[:-1]))
            yield list(reversed(backwards)), -cost
            # Only the first of these can be a rival itself, and its chain is already in the queue.
            for depth, best in enumerate(moves):
                other = rival(best) if depth or move == self.winner else _NONE
                while other != _NONE:
                    loss = value(best) - value(other)
                    heapq.heappush(queue, (cost + loss, other, backwards[: len(ending) + depth]))
                    other = rival(other)


def search(
    graph: Graph, tally: Tally, relaxation: Relaxation, floor: float, width: int, deadline: float
) -> Pass:
    """Look for orders that beat `floor`, keeping the `width` most promising moves at each step."""
    width = min(width, MAX_MOVES // graph.steps)
    size = graph.steps * width + 1
    trail = Trail(
        np.empty(size, np.uint16), np.empty(size, np.int32), np.empty(size, np.int32), np.empty(size)
    )
    layer, spare = _Layer.empty(width, len(tally.full)), _Layer.empty(width, len(tally.full))
    room = 2 * width + len(tally.one)
    moves = _Moves(np.empty(room, np.uint32), np.empty(room, np.uint32), np.empty(room), np.empty(room))
    layer.node[0], layer.left[0], layer.move[0] = graph.start, tally.full, 0
    # Values start with the price of the whole bag, so that they end as true scores.
    trail.value[0] = relaxation.total
    trail.previous[0] = trail.rival[0] = _NONE
    winner, missed = _search(
        graph,
        tally,
        relaxation.prices,
        relaxation.future,
        floor + TOLERANCE,
        deadline,
        trail,
        layer,
        spare,
        moves,
        np.empty(8 * width, np.int32),
    )
    return Pass(trail, winner, missed)


@kernel
def _search(
    graph: Graph,
    tally: Tally,
    prices: np.ndarray,
    future: np.ndarray,
    floor: float,
    deadline: float,
    trail: Trail,
    layer: _Layer,
    spare: _Layer,
    moves: _Moves,
    slots: np.ndarray,
) -> tuple[int, float]:
    steps = len(graph.layers) - 1
    size, recorded, missed = int64(1), int64(1), -inf
    for step in range(1, steps + 1):
        ahead = future[step * graph.stride :]
        count, cut = _expand(graph, tally, prices, ahead, floor, deadline, trail, layer, size, moves)
        if cut > floor and cut > missed:
            missed = cut
        if count == 0:
            return _NONE, missed
        size = _merge(graph, tally, ahead, step == steps, trail, recorded, layer, moves, count, spare, slots)
        recorded += count
        layer, spare = spare, layer
    return layer.move[0], missed


@subkernel
def _expand(
    graph: Graph,
    tally: Tally,
    prices: np.ndarray,
    ahead: np.ndarray,
    floor: float,
    deadline: float,
    trail: Trail,
    layer: _Layer,
    size: int,
    moves: _Moves,
) -> tuple[int, float]:
    """Collect the best moves out of a layer. Return their number and the promise at which it cut off."""
    first, unit, score, target = graph.arcs
    limb, field, left = tally.limb, tally.field, layer.left
    lower = uint64(0)  # All the bits of each field but its highest.
    for bits in field:
        lower |= bits & bits >> uint64(1)
    sources, arcs, promises, _ = moves
    width, count, cut = uint64(len(layer.node)), uint64(0), floor
    for source in range(uint32(size)):
        if source & 1023 == 31 and is_past(deadline):
            return 0, inf
        node, value = layer.node[source], trail.value[uint32(layer.move[source])]
        held = left[source]
        if graph.stride and len(held) == 1:
            # Here a node has an arc for each unit in turn, so only the units that are left need be tried.
            # Carrying leaves one bit for each, so that finding the next does not wait on any table.
            bits, row = ((held[0] & lower) + lower | held[0]) & ~lower, first[node]
            while bits:
                tried = tally.owner[uint64(trailing_zeros(bits))]
                bits &= bits - uint64(1)
                arc = uint32(row + tried)
                promise = value + score[arc] - prices[tried] + ahead[target[arc]]
                sources[count], arcs[count], promises[count] = source, arc, promise
                count += uint64(promise > cut)
        else:
            for arc in range(first[node], first[node + 1]):
                promise = value + score[arc] - prices[unit[arc]] + ahead[target[arc]]
                # Always writing, and counting only the keepers, avoids a branch that cannot be predicted.
                sources[count], arcs[count], promises[count] = source, arc, promise
                count += uint64((promise > cut) & (held[limb[unit[arc]]] & field[unit[arc]] != 0))
        if count >= width + width or (count > width and source == size - 1):
            cut, count = _keep_best(moves, int64(count), int64(width)), width
    return int64(count), cut


@subkernel
def _keep_best(moves: _Moves, count: int, width: int) -> float:
    """Shrink the list to its `width` best moves, in their order. Return the best promise dropped."""
    sources, arcs, promises, scratch = moves
    for move in range(uint64(count)):
        scratch[move] = promises[move]
    cut = _select(scratch, count, width)
    ties = width
    for move in range(uint64(count)):
        ties -= promises[move] > cut
    kept = uint64(0)
    for move in range(uint64(count)):
        promise = promises[move]
        sources[kept], arcs[kept], promises[kept] = sources[move], arcs[move], promise
        is_tied = promise == cut and ties > 0
        ties -= is_tied
        kept += uint64((promise > cut) | is_tied)
    return cut


@subkernel
def _select(values: np.ndarray, count: int, rank: int) -> float:
    """Return the value at `rank` in falling order, by a quickselect with few branches to mispredict."""
    size, wanted = uint64(count), uint64(rank)
    while True:
        pivot, above, below, kept = values[size >> uint64(1)], uint64(0), uint64(0), uint64(0)
        for place in range(size):
            above += uint64(values[place] > pivot)
            below += uint64(values[place] < pivot)
        if above <= wanted < size - below:
            return pivot
        side = 1.0 if wanted < above else -1.0
        for place in range(size):
            values[kept] = value = values[place]
            kept += uint64(side * value > side * pivot)
        if side < 0:
            wanted -= size - below
        size = kept


@subkernel
def _merge(
    graph: Graph,
    tally: Tally,
    ahead: np.ndarray,
    is_last: bool,
    trail: Trail,
    recorded: int,
    old: _Layer,
    moves: _Moves,
    count: int,
    new: _Layer,
    slots: np.ndarray,
) -> int:
    """Record the moves and make the next layer of them, one hypothesis per key. Return its size."""
    mask = 1
    while mask + 1 < 4 * count:
        mask += mask + 1
    for slot in range(mask + 1):
        slots[slot] = _NONE
    units, targets, old_left, left = graph.arcs.unit, graph.arcs.target, old.left, new.left
    limbs, size = uint64(len(tally.full)), uint64(0)
    for index in range(uint64(count)):
        source, arc, move = moves.source[index], moves.arc[index], uint64(recorded) + index
        unit, node, value = units[arc], targets[arc], moves.promise[index]
        if is_last:
            node = uint32(0)  # Whole orders all compete, whichever node they end in.
        else:
            value -= ahead[node]
        trail.unit[move], trail.previous[move], trail.value[move] = unit, old.move[source], value

        key = uint64(node) * MIX
        for limb in range(limbs):
            left[size, limb] = bits = old_left[source, limb] - tally.one[unit] * uint64(
                limb == tally.limb[unit]
            )
            key = (key ^ bits) * MIX
            key ^= key >> uint64(32)
        slot = key * MIX >> uint64(32) & uint64(mask)
        while slots[slot] != _NONE:
            held = uint32(slots[slot])
            same = new.node[held] == node
            for limb in range(limbs):
                same &= left[held, limb] == left[size, limb]
            if same:
                break
            slot = slot + uint64(1) & uint64(mask)

        if slots[slot] == _NONE:
            slots[slot], new.node[size], new.move[size], trail.rival[move] = size, node, move, _NONE
            size += uint64(1)
            continue
        best = uint32(new.move[uint32(slots[slot])])
        if value > trail.value[best]:
            trail.rival[move], new.move[uint32(slots[slot])] = best, move
        else:
            trail.rival[move], trail.rival[best] = trail.rival[best], move
    return int64(size)
