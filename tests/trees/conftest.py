import pytest

from regen_core.trees import MODELS, read_treebank, train_realiser
from tests.trees.making import TEST, TRAIN


@pytest.fixture(scope="session")
def realisers():
    trees = read_treebank(TRAIN)
    return {model: train_realiser(trees, model) for model in MODELS}


@pytest.fixture(scope="session")
def held_out():
    return read_treebank(TEST)
