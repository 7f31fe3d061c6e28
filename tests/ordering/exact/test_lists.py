"""N-best lists and constraints."""

from itertools import permutations
from random import Random

import pytest

from tests.ordering.exact.oracles import LETTERS, WITH_UNKNOWN, close_to, scores, solve
from tests.reference import every_order


def check_lists(model, random, sizes):
    for size in sizes:
        words, nbest = random.choices(WITH_UNKNOWN, k=size), random.choice([2, 5, 40, 1000])
        found = solve(words, model, nbest=nbest)
        assert found.optimal
        assert scores(found) == close_to(every_order(words, model)[:nbest]), (words, nbest)


def check_constraints(model, random, sizes):
    for size in sizes:
        units = [tuple(random.choices(LETTERS[:5], k=random.choice([1, 1, 1, 2, 3]))) for _ in range(size)]
        # The fixed words are in no phrase, so that there is one reading of the constraints.
        head, tail = random.choice([(), ("f",), ("x",)]), random.choice([(), ("g",), ("y",)])
        sentences = {head + sum(order, ()) + tail for order in permutations(units)}
        expected = sorted((model.kenlm.score(" ".join(words)) for words in sentences), reverse=True)
        nbest = random.choice([1, 1, 7, 100])
        found = solve(
            min(sentences),
            model,
            nbest=nbest,
            phrases=[unit for unit in units if len(unit) > 1],
            first="".join(head) or None,
            last="".join(tail) or None,
        )
        assert found.optimal
        assert {tuple(candidate.words) for candidate in found.nbest} <= sentences
        assert scores(found) == close_to(expected[:nbest]), (head, units, tail)


@pytest.mark.parametrize("order", [2, 3, 4])
@pytest.mark.parametrize("check", [check_lists, check_constraints])
def test_equals_brute_force(dense_models, check, order):
    check(dense_models[order], Random(order), [1, 2, 3, 4, 5, 6, 7] * 5)


@pytest.mark.parametrize("order", [2, 4])
@pytest.mark.parametrize("check", [check_lists, check_constraints])
def test_lattices_alone_equal_brute_force(dense_models, counted, check, order):
    check(dense_models[order], Random(order), [3, 6, 7, 7] * 6)
    assert counted


def test_unknown_words_are_told_apart_in_a_list(dense_models):
    found = solve(["x", "y", "z", "z"], dense_models[3], nbest=100)
    assert found.optimal and len(found.nbest) == 12


def test_a_longer_list_starts_with_the_shorter_one(dense_models):
    words = Random(0).choices(LETTERS, k=22)
    short, long = (solve(words, dense_models[4], nbest=nbest) for nbest in (20, 500))
    assert short.optimal and long.optimal
    assert len(long.nbest) == 500
    assert scores(long)[:20] == close_to(scores(short))
