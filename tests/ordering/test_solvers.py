"""Every solver against brute force, and so against each other."""

import random

import pytest

from regen_core.errors import InputError
from regen_core.ordering import check_solver, order_bag
from tests.reference import FIXTURES, every_order

EXACT = ["exact", "tsp", pytest.param("concorde", marks=pytest.mark.concorde)]
ALL = [*EXACT, "lkh", "nearest"]
WORDS = (FIXTURES / "corpus.txt").read_text().lower().replace(".", " .").replace(",", " ,").split()


@pytest.fixture
def solver(request):
    try:
        check_solver(request.param)
    except InputError as error:
        pytest.skip(error.cause)
    return request.param


def bags(order):
    """Bags of 0 to 6 words of running text, some with repeated and unknown words."""
    chance = random.Random(order)
    for size in (0, 1, 2, 3, 4, 5, 6):
        start = chance.randrange(len(WORDS) - size)
        yield WORDS[start : start + size]
    yield from (["the", "the"], ["zz", "yy", "zz"], ["the", "zz", "cat", "the", "yy"])


@pytest.mark.parametrize("order", [2, 3, 4])
@pytest.mark.parametrize("solver", EXACT, indirect=True)
def test_exact_solvers_equal_brute_force(toy_models, solver, order):
    model = toy_models[order]
    for words in bags(order):
        found = order_bag(words, model, solver)
        assert sorted(found.words) == sorted(words)
        assert found.log10prob == pytest.approx(model.kenlm.score(" ".join(found.words)), abs=1e-4)
        assert found.log10prob == pytest.approx(every_order(words, model)[0], abs=0.005)
        assert (found.optimal, found.gap) == (True, 0)


@pytest.mark.parametrize(("order", "size"), [(2, 20), (3, 10), (4, 6)])
@pytest.mark.parametrize("solver", EXACT, indirect=True)
def test_exact_solvers_reach_the_reference_optimum(small_models, news, solver, order, size):
    for row in [row for row in news if row["words"] == size][:3]:
        found = order_bag(row["tokens"], small_models[order], solver, tokenised=True)
        assert found.optimal
        assert found.log10prob == pytest.approx(row[f"small{order}_best"], abs=0.01)


@pytest.mark.parametrize("solver", EXACT[1:], indirect=True)
def test_tsp_solvers_agree_with_the_exact_search_on_forty_words(toy_models, solver):
    found, expected = (order_bag(WORDS[:40], toy_models[2], name) for name in (solver, "exact"))
    assert (found.optimal, expected.optimal) == (True, True)
    assert found.log10prob == pytest.approx(expected.log10prob, abs=0.005)


@pytest.mark.parametrize("order", [2, 3, 4])
@pytest.mark.parametrize("solver", ["lkh"], indirect=True)
def test_lkh_finds_easy_optima_but_never_claims_proof(toy_models, solver, order):
    for words in (["sat", "cat"], WORDS[:4]):
        found = order_bag(words, toy_models[order], solver)
        assert found.log10prob == pytest.approx(every_order(words, toy_models[order])[0], abs=0.005)
        assert (found.optimal, found.note) == (False, "")


@pytest.mark.parametrize("solver", ["lkh"], indirect=True)
def test_lkh_can_work_from_the_candidate_edges_that_large_graphs_get(toy_models, solver, monkeypatch):
    monkeypatch.setattr("regen_core.ordering.tsp.lkh._MAX_UNAIDED_NODES", 0)
    found = order_bag(WORDS[7:12], toy_models[3], solver)
    assert found.note == ""
    assert found.log10prob == pytest.approx(every_order(WORDS[7:12], toy_models[3])[0], abs=0.005)


@pytest.mark.parametrize("order", [2, 3, 4])
@pytest.mark.parametrize("solver", ALL, indirect=True)
def test_constraints_give_the_best_order_that_meets_them(toy_models, solver, order):
    words, model = ["the", "cat", "sat", "on", "the", "mat"], toy_models[order]

    def allowed(order):
        return order[0] == "on" and order[-1] == "the" and "mat cat" in " ".join(order)

    found = order_bag(words, model, solver, phrases=[["mat", "cat"]], first="on", last="the")
    assert allowed(found.words)
    assert found.log10prob == pytest.approx(every_order(words, model, allowed)[0], abs=0.005)


@pytest.mark.parametrize("solver", ALL, indirect=True)
def test_the_order_of_the_input_never_reaches_the_output(toy_models, solver):
    words = ["The", "the", "Zz", "yy", "xx", "sat"]
    found = [
        order_bag(random.Random(seed).sample(words, 6), toy_models[2], solver).words for seed in range(3)
    ]
    assert found[0] == found[1] == found[2]
    assert sorted(found[0]) == sorted(words)


@pytest.mark.parametrize("solver", ALL, indirect=True)
def test_with_no_time_there_is_still_an_order_and_no_claim(toy_models, solver):
    found = order_bag(WORDS[:14], toy_models[3], solver, time_limit=0)
    assert sorted(found.words) == sorted(WORDS[:14])
    assert not found.optimal
    assert ("nearest-neighbour" in found.note) == (solver in ("tsp", "concorde", "lkh"))
    assert found.bound is None or found.bound >= order_bag(WORDS[:14], toy_models[3]).log10prob - 1e-4


def test_nearest_with_a_beam_of_one_takes_the_likeliest_next_word(toy_models):
    model, left, expected = toy_models[3], sorted(WORDS[7:19]), []
    while left:
        expected.append(max(left, key=lambda word: model.kenlm.score(" ".join([*expected, word]), eos=False)))
        left.remove(expected[-1])
    found = order_bag(WORDS[7:19], model, "nearest", beam=1)
    assert (found.words, found.optimal, found.bound) == (expected, False, None)


@pytest.mark.parametrize("order", [2, 3, 4])
@pytest.mark.parametrize(("name", "beam"), [("exact", 1), ("nearest", 720)])
def test_nbest_lists_are_the_top_distinct_sentences(toy_models, name, beam, order):
    words = ["the", "cat", "sat", "on", "the", "mat"]
    found = order_bag(words, toy_models[order], name, nbest=25, beam=beam)
    assert len({tuple(candidate.words) for candidate in found.nbest}) == 25
    scores = [candidate.log10prob for candidate in found.nbest]
    assert scores == pytest.approx(every_order(words, toy_models[order])[:25], abs=1e-4)
    assert len(order_bag(["the", "the", "cat"], toy_models[order], name, nbest=25).nbest) == 3
