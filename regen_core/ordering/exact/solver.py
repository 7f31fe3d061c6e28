"""The entry point: from a problem to its best orders, within the time limit."""

import functools
from math import inf
from typing import TYPE_CHECKING

from regen_core.ordering.exact.automaton import Automaton
from regen_core.ordering.exact.bag import NumberedBag
from regen_core.ordering.exact.kernel import now
from regen_core.ordering.exact.lattice import Workspace, refine, unroll
from regen_core.ordering.exact.ngrams import compile_walk, find_ngrams
from regen_core.ordering.exact.proof import Proof
from regen_core.ordering.exact.sampling import plan
from regen_core.ordering.exact.shortlist import Shortlist
from regen_core.ordering.problem import Problem, Solution

if TYPE_CHECKING:
    from regen_core.lm import LanguageModel

_INCOMPLETE = (
    "There was not time or memory to weigh all the n-grams of this bag, so there is no useful bound."
)


def solve(problem: Problem, model: "LanguageModel") -> Solution:
    """Return the most probable orders. Scores within 1e-5 in log10 are tied, and the clock breaks no tie.

    Out of time or memory, these are the best orders found, and `optimal` is false.
    """
    started = now()
    deadline = started + problem.time_limit
    bag = NumberedBag(problem, model.kenlm)
    shortlist = Shortlist(bag)
    if len(bag.puzzle.units) <= 1:
        shortlist.offer([(bag.puzzle.any_order(), 0.0)])
        orders = shortlist.orders()
        return Solution(
            orders=orders, optimal=True, bound=model.score(problem.spell(orders[0]), tokenised=True)
        )
    ngrams, is_complete = find_ngrams(
        bag.vocabulary, bag.counts, model.kenlm, started + 0.5 * problem.time_limit
    )
    proof = Proof(Automaton.of(ngrams).graph(bag.puzzle), bag.puzzle.counts, shortlist, deadline)
    proof.run()
    if not is_complete or proof.bound == inf:
        # All that is known is that no probability exceeds 1.
        return Solution(orders=shortlist.orders(), optimal=False, bound=0.0, note=_INCOMPLETE)
    # A limit of 0 asks for no proof, even where the first quick search stumbles on one.
    optimal = proof.is_complete and problem.time_limit > 0
    return Solution(orders=shortlist.orders(), optimal=optimal, bound=max(proof.bound, shortlist.top))


def prepare(model: "LanguageModel") -> None:
    """Compile the kernels, which are the same for every model."""
    warm_up()


@functools.cache
def warm_up() -> None:
    """Compile the kernels, or load them from the cache, by ordering a phrase and a word."""
    unigrams = compile_walk()
    bag = NumberedBag(Problem(units=(("a", "b"), ("b",)), time_limit=inf), {"a", "b"})
    proof = Proof(Automaton.of(unigrams).graph(bag.puzzle), bag.puzzle.counts, Shortlist(bag), inf)
    proof.improve(1)
    if lattice := unroll(proof.graph, proof.relaxation, Workspace(), -inf, inf):
        units, prices = plan(lattice, proof.counts, inf)
        refine(lattice, proof.counts, prices, units, -inf, inf)
