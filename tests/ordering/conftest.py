import pytest

from tests.reference import FIXTURES, read_news, train_once


@pytest.fixture(scope="session")
def small_models(data, tmp_path_factory):
    """Models of orders 2, 3 and 4 of the small reference corpus."""
    return train_once(tmp_path_factory.getbasetemp(), data / "corpus/small.tok.gz", True)


@pytest.fixture(scope="session")
def toy_models(tmp_path_factory, compiled_solver):
    """Models of orders 2, 3 and 4 of the repository's own hundred sentences."""
    return train_once(tmp_path_factory.getbasetemp(), FIXTURES / "corpus.txt", False)


@pytest.fixture(scope="session")
def news(data):
    return read_news(data)
