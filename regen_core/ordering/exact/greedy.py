"""The answer when the time limit is too short even to look up the bag's n-grams."""

import kenlm

from regen_core.ordering.exact.bag import Bag, Order, Unit
from regen_core.ordering.exact.kernel import now


def order_greedily(bag: Bag, scorer: kenlm.Model, deadline: float) -> Order:
    """Keeps adding the unit that gains most from its context. Past the deadline, adds the rest as they are."""
    puzzle = bag.puzzle
    state, empty, out = kenlm.State(), kenlm.State(), kenlm.State()
    scorer.BeginSentenceWrite(state)
    scorer.NullContextWrite(empty)
    heads = [bag.vocabulary[unit[0]] for unit in puzzle.units]
    alone = [scorer.BaseScore(empty, word, out) for word in heads]
    state = _read(bag, scorer, state, puzzle.opening)
    left, order = puzzle.any_order(), []
    while left and now() < deadline:
        gains = {unit: scorer.BaseScore(state, heads[unit], out) - alone[unit] for unit in left}
        order.append(max(gains, key=gains.__getitem__))
        left.remove(order[-1])
        state = _read(bag, scorer, state, puzzle.units[order[-1]])
    return order + left


def _read(bag: Bag, scorer: kenlm.Model, state: kenlm.State, words: Unit) -> kenlm.State:
    for word in words:
        before, state = state, kenlm.State()
        scorer.BaseScore(before, bag.vocabulary[word], state)
    return state
