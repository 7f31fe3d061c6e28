import platform
import sys
from collections import Counter
from math import inf
from random import Random

import kenlm
import pytest

from regen_core.ordering.exact import lookup, ngrams
from tests.ordering.exact.oracles import LETTERS


def columns(bag, model):
    found, is_complete = ngrams.find_ngrams(list(bag), list(bag.values()), model.kenlm, inf)
    assert is_complete
    return [column.tolist() for column in found[:3]] + [
        column[: found.first[-1]].tolist() for column in found[3:]
    ]


@pytest.mark.parametrize("order", [2, 3, 4, 5, 6])
def test_direct_calls_find_just_what_the_binding_does(dense_models, monkeypatch, order):
    model, bag = dense_models[order], Counter([*Random(order).choices(LETTERS, k=30), "<unk>"])
    assert lookup.is_direct(model.kenlm) == ((sys.platform, platform.machine()) == ("linux", "x86_64"))
    direct = columns(bag, model)
    monkeypatch.setattr(ngrams, "is_direct", lambda scorer: False)
    assert columns(bag, model) == direct


def test_an_object_laid_out_otherwise_is_not_called_directly(dense_models):
    class Extended(kenlm.Model):
        pass

    assert not lookup.is_direct(Extended(str(dense_models[2].path)))
