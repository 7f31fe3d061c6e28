"""The entry point: from a problem to its best orders, within the time limit."""

import functools
from math import inf
from typing import TYPE_CHECKING

from regen_core.ordering.exact.automaton import Automaton
from regen_core.ordering.exact.bag import Bag, Puzzle
from regen_core.ordering.exact.graph import TOLERANCE
from regen_core.ordering.exact.greedy import order_greedily
from regen_core.ordering.exact.kernel import now
from regen_core.ordering.exact.ngrams import Ngrams, find_ngrams
from regen_core.ordering.exact.proof import Proof
from regen_core.ordering.exact.shortlist import Incumbent, Shortlist
from regen_core.ordering.problem import Problem, Solution

if TYPE_CHECKING:
    from regen_core.lm import LanguageModel


def solve(problem: Problem, model: "LanguageModel") -> Solution:
    """The most probable orders. Scores within 1e-5 in log10 are tied, and the clock breaks no tie.

    Out of time or memory, these are the best orders found, and `optimal` is false.
    """
    started = now()
    deadline = started + problem.time_limit
    bag = Bag(problem, model.kenlm)
    shortlist = Shortlist(bag)
    if len(bag.puzzle.units) <= 1:
        shortlist.offer([(bag.puzzle.any_order(), 0.0)])
        orders = shortlist.orders()
        return Solution(
            orders=orders, optimal=True, bound=model.score(problem.spell(orders[0]), tokenised=True)
        )
    ngrams = find_ngrams(bag.vocabulary, bag.counts, model.kenlm, started + 0.7 * problem.time_limit)
    if ngrams is None:
        # All that is known without the n-grams is that no probability exceeds 1.
        order = order_greedily(bag, model.kenlm, deadline)
        return Solution(orders=list(bag.expand(order, 1)), optimal=False, bound=0.0)
    proof = Proof(Automaton.of(ngrams), bag.puzzle, shortlist, deadline)
    proof.run()
    return Solution(
        orders=shortlist.orders(),
        optimal=proof.bound <= shortlist.floor + TOLERANCE,
        bound=max(proof.bound, shortlist.top),
    )


def prepare(model: "LanguageModel") -> None:
    """Compiles the kernels, which are the same for every model."""
    warm_up()


@functools.cache
def warm_up() -> None:
    """Compiles the kernels, or loads them from the cache, by ordering two words."""
    unigrams = Ngrams([-1, 0, 0, 0], [0.0] * 4, [0, 3, 3, 3, 3], [0, 1, 2], [-1.0] * 3, [1, 2, -1])
    proof = Proof(Automaton.of(unigrams), Puzzle(((0,), (1,)), (1, 1)), Incumbent(), inf)
    proof.search(1)
