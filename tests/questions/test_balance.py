"""Screen orders and lineups, counted by brute force."""

from collections import Counter
from itertools import combinations, pairwise, permutations

import pytest

from regen_core.questions.blocks import balanced_rounds
from regen_core.questions.orders import screen_orders


@pytest.mark.parametrize("size", range(2, 8))
def test_each_output_takes_each_place_and_follows_each_other_equally_often(size):
    orders, outputs = screen_orders(size), "0123456"[:size]
    assert all(sorted(order) == list(outputs) for order in orders)
    places = Counter(each for order in orders for each in enumerate(order))
    neighbours = Counter(each for order in orders for each in pairwise(order))
    assert len(places) == size**2 and set(neighbours) == set(permutations(outputs, 2))
    assert set(places.values()) == set(neighbours.values()) == {len(orders) // size}


@pytest.mark.parametrize(
    ("systems", "size", "spread"),
    [(4, 3, 0), (5, 4, 0), (6, 3, 0), (8, 4, 0), (9, 3, 0), (7, 3, 2), (20, 5, 2)],
)
def test_rounds_are_balanced_however_many_are_used(systems, size, spread):
    shown, met = Counter(), Counter(dict.fromkeys(combinations(range(systems), 2), 0))
    for blocks in balanced_rounds(systems, size):
        here = Counter(system for block in blocks for system in block)
        assert len(blocks) == -(-systems // size) and {len(set(block)) for block in blocks} == {size}
        assert len(here) == systems and max(here.values()) <= 2
        shown += here
        met.update(pair for block in blocks for pair in combinations(block, 2))
        assert max(shown.values()) - min(shown.values()) <= 1
        assert max(met.values()) - min(met.values()) <= 3
    assert max(met.values()) - min(met.values()) <= spread
