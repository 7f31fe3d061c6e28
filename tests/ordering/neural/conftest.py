import pytest

from regen_core.ordering import load_neural_model
from tests.ordering.neural.tiny import save_tiny_model


@pytest.fixture(scope="session")
def tiny_folder(tmp_path_factory):
    return save_tiny_model(tmp_path_factory.mktemp("tiny"))


@pytest.fixture(scope="session")
def tiny(tiny_folder):
    return load_neural_model(tiny_folder)
