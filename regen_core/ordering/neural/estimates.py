"""Cheap estimates from a table of word pairs, which decide what the neural model is asked to read.

In the table, the last row is the sentence's start and the last column is its end.
"""

from collections.abc import Sequence
from functools import cache
from itertools import combinations

import numpy as np

FORBIDDEN = -100.0
"""The score of a pair that a constraint rules out: finite, so that sums and ratios stay defined."""

TEMPERATURE = 0.5
SWEEPS = 8
MOST_CUTS = 24
"""A long sentence is cut only at this many of its least likely pairs."""


def estimate_completions(pairs: np.ndarray, last: np.ndarray, left: np.ndarray) -> np.ndarray:
    """Estimate, up to a shared constant, the score of finishing each of some beginnings of one length.

    `last` has their last words, and `left` marks the words that each has to place. A completion gives each
    word one successor and one predecessor, so this is the assignment relaxation of the travelling salesman's
    problem, softened and solved by Sinkhorn's scaling.
    """
    if not left.any():
        return pairs[last, -1]
    weights = np.exp(pairs / TEMPERATURE)
    columns = np.column_stack([left, np.ones(len(left))])
    onward = weights[last] * np.column_stack([left, np.zeros(len(left))])
    scale = columns
    for _ in range(SWEEPS):
        rows, head = left / (scale @ weights[:-1].T), 1 / (scale * onward).sum(1, keepdims=True)
        scale = columns / (rows @ weights[:-1] + head * onward).clip(1e-100, 1e100)
    factors = np.column_stack([rows, head, scale])
    return -TEMPERATURE * np.log(np.where(factors > 0, factors, 1)).sum(1)


def propose_swaps(pairs: np.ndarray, order: Sequence[int], count: int) -> list[tuple[float, tuple[int, ...]]]:
    """Return the most promising orders that swap two phrases, adjacent or not, with their estimated gains."""
    before, after = np.array([-1, *order]), np.array([*order, -1])
    joins = pairs[before, after]
    places = np.sort(np.argsort(joins, kind="stable")[:MOST_CUTS])
    a, b, c, d = places[_list_cuts(len(places))].T
    apart = pairs[before[d], after[b]] + pairs[before[c], after[a]] - joins[c]
    gains = np.where(b == c, pairs[before[d], after[a]], apart)
    gains += pairs[before[a], after[c]] + pairs[before[b], after[d]] - joins[a] - joins[b] - joins[d]
    best = np.argsort(-gains, kind="stable")[:count]
    return [
        (gain, (*order[:i], *order[k:m], *order[j:k], *order[i:j], *order[m:]))
        for gain, i, j, k, m in zip(gains[best], a[best], b[best], c[best], d[best], strict=True)
    ]


@cache
def _list_cuts(places: int) -> np.ndarray:
    """List the ways to mark two phrases, from a to b and from c to d, with a < b <= c < d."""
    return np.array([(a, b, c - 1, d - 1) for a, b, c, d in combinations(range(places + 1), 4)])
