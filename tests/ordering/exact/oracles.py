"""Slow and plain ways to the right answer, which share no code with the solver."""

from collections import defaultdict
from math import inf

import kenlm
import pytest

from regen_core.ordering import Bag, Search, order_bag
from regen_core.ordering.exact import ngrams, proof, shortlist
from regen_core.ordering.exact.automaton import Automaton
from regen_core.ordering.exact.bag import NumberedBag

LETTERS = "abcdefghijkl"
WITH_UNKNOWN = [*LETTERS, "x", "y"]


def close_to(expected):
    return pytest.approx(expected, abs=1e-4, rel=1e-6)


def solve(words, model, **options):
    found = order_bag(words, model, tokenised=True, **options)
    assert all(sorted(candidate.words) == sorted(words) for candidate in found.nbest)
    assert len({tuple(candidate.words) for candidate in found.nbest}) == len(found.nbest)
    return found


def scores(found):
    return [candidate.log10prob for candidate in found.nbest]


def best_by_subsets(words, model):
    """Held and Karp's dynamic program on KenLM's own states, with no bound and no pruning."""
    start = kenlm.State()
    model.kenlm.BeginSentenceWrite(start)
    layer = {(tuple(sorted(words)), start): 0.0}
    for _ in words:
        following = defaultdict(lambda: -inf)
        for (left, state), total in layer.items():
            for place in map(left.index, set(left)):
                score = total + model.kenlm.BaseScore(state, left[place], after := kenlm.State())
                key = left[:place] + left[place + 1 :], after
                following[key] = max(following[key], score)
        layer = following
    return max(
        total + model.kenlm.BaseScore(state, "</s>", kenlm.State()) for (_, state), total in layer.items()
    )


def start_proof(words, model, deadline=inf):
    bag = NumberedBag(Search(tokenised=True).pose(Bag(tuple(words)), model)[0], model.kenlm)
    graph = Automaton.of(ngrams.find_ngrams(bag.vocabulary, bag.counts, model.kenlm, inf)[0]).graph(
        bag.puzzle
    )
    return proof.Proof(graph, bag.puzzle.counts, shortlist.Shortlist(bag), deadline)
