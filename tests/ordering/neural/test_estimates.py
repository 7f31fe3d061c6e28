from itertools import pairwise, permutations

import numpy as np
import pytest

from regen_core.ordering.neural.estimates import estimate_completions, propose_swaps
from regen_core.ordering.neural.spelling import list_forms, write_after

PAIRS = np.random.default_rng(0).normal(-8, 4, (7, 7)) - 200 * np.eye(7)


def total(words):
    return sum(PAIRS[pair] for pair in pairwise(words))


def test_a_swap_gains_what_its_pairs_do():
    order = (3, 0, 5, 1, 4, 2)
    swaps = propose_swaps(PAIRS, order, 1000)
    assert len({swapped for _, swapped in swaps}) == 70  # two phrases, from 8 choose 4
    for gain, swapped in swaps:
        assert sorted(swapped) == sorted(order)
        assert gain == pytest.approx(total([-1, *swapped, -1]) - total([-1, *order, -1]))


def test_estimates_follow_the_best_completions():
    beginnings = list(permutations(range(6), 2))
    left = np.array([[word not in placed for word in range(6)] for placed in beginnings], float)
    best = [
        max(total([placed[-1], *rest, -1]) for rest in permutations(np.flatnonzero(row)))
        for placed, row in zip(beginnings, left, strict=True)
    ]
    estimates = estimate_completions(PAIRS, np.array(beginnings)[:, -1], left)
    assert np.corrcoef(estimates, best)[0, 1] > 0.85


def test_words_are_written_as_running_text_whatever_their_case():
    opening, closing = list_forms('"')
    forms = [opening, list_forms("dO")[1], *(list_forms(word)[0] for word in ("n't", "GO", ",")), closing]
    forms.append(list_forms("us")[2])
    assert "".join(write_after(*pair) for pair in pairwise([None, *forms])) == '"Don\'t go," US'
