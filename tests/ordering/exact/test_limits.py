"""What is left when time or memory runs out. The clock is replaced, so nothing here depends on speed."""

from itertools import count
from math import inf
from random import Random

import pytest

from regen_core.ordering.exact import lattice, ngrams, prices, proof, sampling, shortlist
from tests.ordering.exact.oracles import LETTERS, close_to, solve, start_proof

WORDS = Random(3).choices(LETTERS, k=20)


def stop_after(monkeypatch, module, readings):
    ticks = count()
    monkeypatch.setattr(module, "now", lambda: 0.0 if next(ticks) < readings else inf)


def test_wherever_it_stops_the_optimum_is_within_the_gap(dense_models, counted, monkeypatch):
    optimum, gaps = solve(WORDS, dense_models[4]).log10prob, []
    for readings in [*range(0, 40, 3), 10_000]:
        stop_after(monkeypatch, proof, readings)
        found = solve(WORDS, dense_models[4])
        assert found.log10prob - 1e-4 <= optimum <= found.bound + 1e-4
        assert found.optimal == (found.gap == 0)
        gaps.append(round(found.gap, 4))
    assert gaps == sorted(gaps, reverse=True)
    assert len(set(gaps)) > 3 and gaps[-1] == 0


def test_kernels_that_are_cut_short_prove_nothing(dense_models):
    late = start_proof(WORDS, dense_models[4])
    bound, late.deadline = late.bound, 0.0
    late._search(late.graph, late.relaxation, 100_000, late.deadline)
    late.improve(10**15)
    assert lattice.unroll(late.graph, late.relaxation, lattice.Workspace(), -inf, late.deadline) is None
    whole = lattice.unroll(late.graph, late.relaxation, lattice.Workspace(), -inf, inf)
    units, guess = sampling.plan(whole, late.counts, late.deadline)
    assert lattice.refine(whole, late.counts, guess, units, -inf, late.deadline) is None
    assert late.bound == bound and not late.is_complete


@pytest.mark.parametrize("time_limit", [0, 0.3])
def test_a_long_bag_comes_back_unproved_with_a_gap(dense_models, time_limit):
    words = Random(0).choices(LETTERS, k=400)
    found = solve(words, dense_models[6], time_limit=time_limit)
    assert not found.optimal and found.gap > 0
    assert found.log10prob > dense_models[6].score(words) + 50


def test_more_than_64_distinct_words(toy_models):
    model = toy_models[3]
    unigrams = model.path.read_text().split("\\1-grams:")[1].splitlines()
    words = [line.split("\t")[1] for line in unigrams[4:104]]
    found = solve(words, model, time_limit=0.3)
    assert found.bound >= found.log10prob >= model.score(words)


def test_a_list_that_there_is_no_time_to_read_is_not_optimal(dense_models, monkeypatch):
    stop_after(monkeypatch, shortlist, 10)
    stop_after(monkeypatch, proof, 1)
    found = solve(list(LETTERS[:5]), dense_models[3], nbest=100)
    assert not found.optimal and len(found.nbest) < 100


@pytest.mark.parametrize(("cap", "size"), [("MAX_ARCS", 300), ("MAX_CELLS", 300)])
def test_lattices_that_outgrow_memory_leave_a_true_bound(dense_models, counted, monkeypatch, cap, size):
    optimum, unaided = solve(WORDS, dense_models[4]).log10prob, start_proof(WORDS, dense_models[4]).bound
    monkeypatch.setattr(lattice, cap, size)
    stop_after(monkeypatch, proof, 60)
    found = solve(WORDS, dense_models[4], time_limit=1)
    assert not found.optimal
    assert optimum < found.bound <= unaided


def test_with_no_time_to_look_ahead_the_prices_alone_give_an_order(dense_models):
    model, words = dense_models[6], Random(0).choices(LETTERS, k=60)
    late = start_proof(words, model, deadline=0.0)
    late.run()
    assert late.graph.stride > prices._ALWAYS_FINISHED
    assert late.bound == inf and not late.is_complete
    assert model.score(sorted(words)[place] for place in late.shortlist.orders()[0]) > model.score(words) + 10


def test_a_bag_with_too_many_ngrams_is_ordered_by_the_shorter_ones(dense_models, monkeypatch):
    monkeypatch.setattr(ngrams, "MAX_CELLS", 1000)
    found = solve(WORDS, dense_models[4], time_limit=1)
    assert not found.optimal and found.bound == 0 and "n-grams" in found.note
    assert found.log10prob > dense_models[4].score(WORDS)


def test_annealing_improves_an_order_and_scores_it_truly(dense_models):
    model, words = dense_models[4], Random(0).choices(LETTERS, k=60)
    started = start_proof(words, model)
    before = started.shortlist.top
    started.improve(200_000)
    sentence = [sorted(words)[place] for place in started.shortlist.orders()[0]]
    assert started.shortlist.top > before + 0.1
    assert started.shortlist.top == close_to(model.score(sentence))
