import gzip
import io
import json
import pickle

import numpy as np
import pytest

from regen_core.errors import InputError
from regen_core.text.files import Upload
from regen_core.trees import MODELS, load_realiser, read_treebank, save_realiser, train_realiser
from regen_core.trees.best.features import encode_node, hash_features
from regen_core.trees.phrases import original_nodes
from regen_core.trees.saving import VERSION
from tests.trees.making import TRAIN


@pytest.fixture
def saved(realisers, tmp_path):
    save_realiser(realisers["best"], tmp_path / "best.realiser")
    return tmp_path / "best.realiser"


@pytest.mark.parametrize("model", MODELS)
def test_a_loaded_model_gives_the_same_orders_and_scores(realisers, held_out, tmp_path, model):
    save_realiser(realisers[model], tmp_path / "saved")
    loaded = load_realiser(Upload("upload", io.BytesIO((tmp_path / "saved").read_bytes())))
    assert loaded == realisers[model]
    assert list(map(loaded.realise, held_out)) == list(map(realisers[model].realise, held_out))
    assert [path.name for path in tmp_path.iterdir()] == ["saved"]


def test_training_again_gives_the_same_file(saved, tmp_path):
    save_realiser(train_realiser(read_treebank(TRAIN)), tmp_path / "again")
    assert (tmp_path / "again").read_bytes() == saved.read_bytes()


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"version": 2}, "version 2"),
        ({"model": "neural"}, "damaged"),
        ({"tags": "form"}, "damaged"),
        ({"columns": ["id"]}, "damaged"),
        ({"rows": 3}, "damaged"),
        ({"rows": -1}, "damaged"),
        ({"counts": []}, "damaged"),
        ({"counts": {"": {"a": {"b": 0}}}}, "damaged"),
    ],
)
def test_a_changed_header_is_refused(saved, change, cause):
    line, weights = gzip.decompress(saved.read_bytes()).split(b"\n", 1)
    saved.write_bytes(json.dumps(json.loads(line) | change).encode() + b"\n" + weights)
    with pytest.raises(InputError, match=cause):
        load_realiser(saved)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda content: content[: len(content) // 2], "cut short"),
        (lambda content: gzip.decompress(content)[:-2], "damaged"),
        (lambda content: gzip.decompress(content)[:-2] + b"\xff\xff", "damaged"),
        (lambda content: b"", "not a saved realiser"),
        (lambda content: pickle.dumps({"format": "regen-realiser"}), "not a saved realiser"),
    ],
)
def test_other_files_are_refused(saved, change, cause):
    saved.write_bytes(change(saved.read_bytes()))
    with pytest.raises(InputError, match=cause) as caught:
        load_realiser(saved)
    assert caught.value.file == str(saved)


def test_a_place_that_cannot_be_written_is_refused(realisers, saved):
    for path in (saved.parent, saved / "inside"):
        with pytest.raises(InputError):
            save_realiser(realisers["pos"], path)
    assert load_realiser(saved).model == "best"


def test_the_features_are_those_that_saved_models_of_this_version_were_trained_on(held_out):
    """If this fails, old files would load and order words badly: raise VERSION, then renew the checksum."""
    nodes = (node for tree in held_out for node in original_nodes(tree, "upos"))
    rows = np.concatenate([hash_features(encode_node(node)[None], 22).ravel() for node in nodes])
    assert (VERSION, int(rows.sum())) == (1, 214094348234)
