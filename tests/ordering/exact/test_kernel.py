import os
import tempfile
from random import Random

import pytest

from regen_core.ordering.exact import (
    anneal,
    automaton,
    balance,
    beam,
    kernel,
    lattice,
    ngrams,
    prices,
    sampling,
    warm_up,
)
from tests.ordering.exact.oracles import LETTERS, solve


def test_nothing_is_compiled_on_the_clock(dense_models, counted):
    modules = (anneal, automaton, balance, beam, lattice, ngrams, prices, sampling)
    kernels = [item for module in modules for item in vars(module).values() if hasattr(item, "signatures")]
    cached = [item for item in kernels if item.targetoptions.get("nogil")]
    warm_up.cache_clear()
    warm_up()
    assert cached and all(item.signatures for item in cached)
    words = [*Random(0).choices(LETTERS, k=18), "x", "y"]
    solve(words, dense_models[4], nbest=3, first="x", phrases=[words[:2]], time_limit=20)
    assert counted
    assert all(len(item.signatures) == 1 for item in cached)


@pytest.fixture
def find_folder(tmp_path, monkeypatch):
    """Neither of the usual folders can be made, since a file is in the way."""
    (tmp_path / "file").touch()
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path / "file/numba"))
    monkeypatch.setattr(kernel.platformdirs, "user_cache_path", lambda name: tmp_path / "file" / name)
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    return kernel.cache_folder.__wrapped__


def test_the_cache_goes_where_the_user_says(find_folder, tmp_path, monkeypatch):
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path / "chosen"))
    assert find_folder() == tmp_path / "chosen"


def test_without_a_home_the_cache_is_a_private_temporary_folder(find_folder, tmp_path):
    spare = tmp_path / f"regen-numba-{os.getuid()}"
    assert find_folder() == spare
    spare.chmod(0o777)
    assert find_folder() is None
