"""The answer when the time limit is too short even to look up the bag's n-grams."""

import kenlm

from regen_core.ordering.exact.bag import Bag, Unit
from regen_core.ordering.exact.kernel import now


def order_greedily(bag: Bag, scorer: kenlm.Model, deadline: float) -> tuple[Unit, float]:
    """Keep adding the unit that gains most from its context; after the deadline, any unit."""
    puzzle = bag.puzzles[0]
    state, empty, out = kenlm.State(), kenlm.State(), kenlm.State()
    scorer.BeginSentenceWrite(state)
    scorer.NullContextWrite(empty)
    heads = [bag.vocabulary[unit[0]] for unit in puzzle.units]
    alone = [scorer.BaseScore(empty, word, out) for word in heads]
    state, total = _read(bag, scorer, state, puzzle.opening)
    left, order = dict(enumerate(puzzle.counts)), []
    while left:
        unit = next(iter(left))
        if now() < deadline:
            gains = {other: scorer.BaseScore(state, heads[other], out) - alone[other] for other in left}
            unit = max(gains, key=gains.__getitem__)
        state, score = _read(bag, scorer, state, puzzle.units[unit])
        total += score
        order.append(unit)
        left[unit] -= 1
        if not left[unit]:
            del left[unit]
    state, score = _read(bag, scorer, state, puzzle.closing)
    return puzzle.join(order), total + score + scorer.BaseScore(state, "</s>", out)


def _read(bag: Bag, scorer: kenlm.Model, state: kenlm.State, words: Unit) -> tuple[kenlm.State, float]:
    total = 0.0
    for word in words:
        before, state = state, kenlm.State()
        total += scorer.BaseScore(before, bag.vocabulary[word], state)
    return state, total
