"""Improving an order by simulated annealing, for bags too long for the beam to see far enough.

A move cuts the sentence in three places and swaps the two middle pieces. Nothing is reversed,
so only the few words after each cut need scoring again.
"""

from math import inf
from typing import NamedTuple

import numpy as np

from regen_core.ordering.exact.bag import Order
from regen_core.ordering.exact.graph import TOLERANCE, Graph
from regen_core.ordering.exact.kernel import MIX, int64, is_past, kernel, shuffle_bits, subkernel, uint64
from regen_core.ordering.exact.prices import Relaxation

_HOT, _COLD = 0.26, 0.08
"""The first and last temperatures, in log10."""

_FOLLOWERS = 16
_UNRANKED = -1


class _Walk(NamedTuple):
    """An order, with the node and the score reached before each of its places.

    The places that hold unit u are `places[copies[u]:copies[u + 1]]`.
    """

    order: np.ndarray
    node: np.ndarray
    past: np.ndarray
    copies: np.ndarray
    places: np.ndarray
    scratch: np.ndarray


class _Guide(NamedTuple):
    """The units most worth placing after each node, by the relaxation. Nodes are ranked when first met."""

    followers: np.ndarray
    prices: np.ndarray
    ahead: np.ndarray
    promises: np.ndarray


def anneal(
    graph: Graph, relaxation: Relaxation, order: Order, moves: int, deadline: float
) -> tuple[Order, float]:
    """Return the best order met in so many moves from `order`, and its score. `graph` is the automaton's."""
    steps, units = graph.steps, len(relaxation.prices)
    best = np.array(order, np.int64)
    node, places, scratch = np.empty((3, steps + 1), np.int64)
    walk = _Walk(best.copy(), node, np.empty(steps + 1), np.cumsum([0, *np.bincount(best)]), places, scratch)
    followers = np.full((graph.stride, min(_FOLLOWERS, units)), _UNRANKED, np.int16)
    midway = relaxation.future[steps // 2 * graph.stride :]
    guide = _Guide(followers, relaxation.prices, midway, np.empty(units))
    score = _anneal(graph, guide, walk, best, moves, deadline)
    return best.tolist(), score


@kernel
def _anneal(graph: Graph, guide: _Guide, walk: _Walk, best: np.ndarray, moves: int, deadline: float) -> float:
    order, node, _, copies, places, _ = walk
    steps, followers = len(order), guide.followers
    top = current = _retrace(graph, guide, walk)
    # Each run has a different length, which serves as its seed.
    state, temperature = uint64(moves + 1) * MIX, _HOT
    for move in range(moves):
        if move & 4095 == 0:
            if is_past(deadline):
                break
            temperature = _HOT * (_COLD / _HOT) ** (move / moves)
        state = shuffle_bits(state)  # Each choice below takes its own bits of the one number.
        bits = int64(state >> uint64(1))

        # The swap puts the unit at b after cut a, and the unit at c after cut b.
        a = (bits & 65535) * (steps + 1) >> 16
        b = _pick_place(followers, copies, places, node[a], bits >> 16)
        if bits >> 48 & 3:
            c = _pick_place(followers, copies, places, node[b], bits >> 32)
        elif bits >> 50 & 1:
            c = min(b + 1 + (bits >> 32 & 3), steps)
        else:
            c = (bits >> 32 & 65535) * (steps + 1) >> 16
        if b < c < a:
            a, b, c = b, c, a
        elif c < a < b:
            a, b, c = c, a, b
        elif not a < b < c:
            continue

        loss = (current - _score_swap(graph, walk, a, b, c)) / temperature
        if loss > 8 or (loss > 0 and loss > -np.log(((bits >> 51) + 0.5) / 4096)):
            continue
        _swap(order, walk.scratch, a, b, c)
        current = _retrace(graph, guide, walk)
        if current > top + TOLERANCE:
            top = current
            for place in range(steps):
                best[place] = order[place]
    return top


@subkernel
def _pick_place(followers: np.ndarray, copies: np.ndarray, places: np.ndarray, node: int, bits: int) -> int:
    """Return where one of the node's followers stands, chosen by 16 random bits and favouring the best."""
    unit = followers[node, (bits & 255) * (bits & 255) * followers.shape[1] >> 16]
    return places[copies[unit] + ((bits >> 8 & 255) * (copies[unit + 1] - copies[unit]) >> 8)]


@subkernel
def _score_swap(graph: Graph, walk: _Walk, a: int, b: int, c: int) -> float:
    """Score the order with a:b and b:c swapped. A piece scores as before once it reaches its old node."""
    order, node, past, copies, _, _ = walk
    score, target, units = graph.arcs.score, graph.arcs.target, len(copies) - 1
    here, total = node[a], past[a]
    for place, end in ((b, c), (a, b), (c, len(order))):
        while place < end and here != node[place]:
            arc = here * units + order[place]
            here, total, place = int64(target[arc]), total + score[arc], place + 1
        if place < end:
            here, total = node[end], total + past[end] - past[place]
    return total + graph.final[here]


@subkernel
def _swap(order: np.ndarray, scratch: np.ndarray, a: int, b: int, c: int) -> None:
    for place in range(a, c):
        scratch[place + (c - b if place < b else a - b)] = order[place]
    for place in range(a, c):
        order[place] = scratch[place]


@subkernel
def _retrace(graph: Graph, guide: _Guide, walk: _Walk) -> float:
    """Bring the rest of `walk` up to date with its order, and return the score."""
    order, node, past, copies, places, filled = walk
    steps, units = len(order), len(copies) - 1
    for unit in range(units):
        filled[unit] = copies[unit]
    node[0], past[0] = graph.start, 0.0
    for place in range(steps):
        unit = order[place]
        arc = node[place] * units + unit
        node[place + 1], past[place + 1] = graph.arcs.target[arc], past[place] + graph.arcs.score[arc]
        places[filled[unit]] = place
        filled[unit] += 1
    for place in range(steps + 1):
        if guide.followers[node[place], 0] == _UNRANKED:
            _rank_followers(graph, guide, node[place])
    return past[steps] + graph.final[node[steps]]


@subkernel
def _rank_followers(graph: Graph, guide: _Guide, node: int) -> None:
    followers, prices, ahead, promises = guide
    for unit in range(len(prices)):
        arc = node * len(prices) + unit
        promises[unit] = graph.arcs.score[arc] - prices[unit] + ahead[graph.arcs.target[arc]]
    for rank in range(followers.shape[1]):
        leader = 0
        for unit in range(len(prices)):
            if promises[unit] > promises[leader]:
                leader = unit
        followers[node, rank], promises[leader] = leader, -inf
