"""The K-best nearest-neighbour search of Gali, Venkatapathy and Rama. K = 1 is plain nearest neighbour."""

from itertools import pairwise
from operator import itemgetter, sub
from typing import NamedTuple

from regen_core.trees.graph import PhraseGraph


class _Path(NamedTuple):
    """`ahead[side * N + a]` is what unit a would earn by preceding all the units not yet placed."""

    score: float
    placed: int
    order: tuple[int, ...]
    ahead: list[float]


def search_nearest(graph: PhraseGraph, beam: int) -> tuple[list[int], bool]:
    """Return the best order found by keeping `beam` paths at each step, and whether none had to be dropped.

    It takes K x N^2 steps. Of two paths over the same units that end alike only the better can win, so
    only that one takes a place in the beam. Ties go to the path found first.
    """
    size, follows = graph.size, graph.follows.tolist()
    # Row b holds what every unit stops earning once b is placed.
    behind = graph.precedes.transpose(2, 0, 1).reshape(size, -1)
    own = graph.precedes.diagonal(axis1=1, axis2=2).ravel()
    paths, lost = [_Path(0.0, 0, (size,), (behind.sum(axis=0) - own).tolist())], behind.tolist()
    moves, complete = _list_moves(graph), True
    for _ in range(size):
        steps = sorted(_extend(paths, moves, follows, graph.head), key=itemgetter(0), reverse=True)
        complete = complete and len(steps) <= beam
        paths = [
            _Path(score, path.placed | 1 << unit, (*path.order, unit), list(map(sub, path.ahead, lost[unit])))
            for score, path, unit in steps[:beam]
        ]
    best = max(paths, key=lambda path: path.score + follows[1][path.order[-1]][size])
    return list(best.order[1:]), complete


def _list_moves(graph: PhraseGraph) -> list[tuple[int, int, int]]:
    """List each unit's bits of `placed` and what they must be: itself free, its twin taken."""
    waits_for = {later: 1 << earlier for group in graph.twins() for earlier, later in pairwise(group)}
    return [(unit, 1 << unit | waits_for.get(unit, 0), waits_for.get(unit, 0)) for unit in range(graph.size)]


def _extend(
    paths: list[_Path], moves: list[tuple[int, int, int]], follows: list[list[list[float]]], head: int
) -> list[tuple[float, _Path, int]]:
    steps: dict[tuple[int, int], tuple[float, _Path, int]] = {}
    for path in paths:
        so_far, placed, order, ahead = path
        side = placed >> head & 1
        edges, offset = follows[side][order[-1]], side * len(moves)
        for unit, mask, wanted in moves:
            if placed & mask == wanted:
                score = so_far + edges[unit] + ahead[offset + unit]
                rival = steps.get((placed, unit))
                if rival is None or score > rival[0]:
                    steps[placed, unit] = score, path, unit
    return list(steps.values())
