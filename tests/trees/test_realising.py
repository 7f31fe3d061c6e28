import random

import pytest

from regen_core.errors import InputError
from regen_core.trees import MODELS, read_treebank, train_realiser
from tests.trees.making import chain, disguise, make_tree, random_tree, star


def is_a_permutation(found, tree):
    in_place = found.words == [tree.words[index].lower() for index in found.order]
    return in_place and sorted(found.order) == list(range(len(tree.words)))


@pytest.mark.parametrize("beam", [1, 30, 0])
@pytest.mark.parametrize("model", MODELS)
def test_the_original_order_does_not_leak(realisers, held_out, model, beam):
    chance = random.Random(1)
    for seed, tree in enumerate([*held_out, *(random_tree(chance, 9) for _ in range(20))]):
        found = realisers[model].realise(tree, beam=beam)
        assert is_a_permutation(found, tree)
        recased = realisers[model].realise(disguise(tree, seed, recase=True), beam=beam)
        assert (recased.text, recased.score) == (found.text, found.score)
        shuffled = disguise(tree, seed)
        order = realisers[model].realise(shuffled, beam=beam).order
        assert [shuffled.words[index] for index in order] == [tree.words[index] for index in found.order]


def test_the_original_order_of_real_sentences_does_not_leak(data):
    trees = read_treebank(data / "treebanks" / "en_ewt-dev.conllu.gz")
    realiser = train_realiser(trees[300:500])
    for seed, tree in enumerate(trees[:300]):
        assert realiser.realise(disguise(tree, seed, recase=True)).text == realiser.realise(tree).text


def test_a_non_projective_tree_comes_out_projective(realisers):
    words = [
        "A DET 2 det",
        "man NOUN 3 nsubj",
        "came VERB 0 root",
        "who PRON 5 nsubj",
        "sang VERB 2 acl:relcl",
    ]
    tree = make_tree(*words)
    assert realisers["best"].realise(tree).text == "a man who sang came"
    assert train_realiser([tree] * 3).realise(tree).text == "a man who sang came"


def test_one_word_is_its_own_sentence(realisers):
    found = realisers["best"].realise(make_tree("Hello INTJ 0 root"))
    assert (found.text, found.order, found.optimal) == ("hello", [0], True)


@pytest.mark.parametrize("model", MODELS)
@pytest.mark.parametrize("shape", [chain, star])
@pytest.mark.slow
def test_a_very_deep_or_flat_tree_can_be_trained_on(shape, model):
    tree = make_tree("w1 NOUN 0 root", "w2 NOUN 1 nmod")
    assert is_a_permutation(train_realiser([shape(3000)], model).realise(tree), tree)


@pytest.mark.parametrize("model", ["best", "subtree-type"])
@pytest.mark.slow
def test_a_very_deep_tree_is_realised(realisers, model):
    tree = chain(3000)
    found = realisers[model].realise(tree)
    assert is_a_permutation(found, tree)
    assert found.optimal


@pytest.mark.parametrize("beam", [1, 0])
@pytest.mark.parametrize("size", [30, 210])
@pytest.mark.slow
def test_a_very_flat_tree_is_realised_without_claiming_a_proof(realisers, size, beam):
    tree = star(size)
    found = realisers["best"].realise(tree, beam=beam)
    assert is_a_permutation(found, tree)
    assert not found.optimal
    assert realisers["best"].realise(disguise(tree, 1), beam=beam).text == found.text


def test_a_flat_tree_of_like_tags_is_proved(realisers):
    tree = make_tree("saw VERB 0 root", *(f"w{n} {tag} 1 dep" for n in range(30) for tag in ("NOUN", "ADV")))
    assert realisers["head-marked-pos"].realise(tree, beam=0).optimal


def test_no_beam_beats_the_exact_search(realisers, held_out):
    realise = realisers["head-word"].realise
    gaps = [realise(tree, beam=0).score - realise(tree, beam=1).score for tree in held_out]
    assert min(gaps) > -1e-9
    assert max(gaps) > 0.1


def test_a_negative_beam_is_refused(realisers, held_out):
    with pytest.raises(InputError, match="beam"):
        realisers["pos"].realise(held_out[0], beam=-1)
