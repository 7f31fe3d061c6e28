"""The models that systems generate with. Each is trained once for a study, and loaded once by a worker."""

import hashlib
import json
import tempfile
from collections import OrderedDict
from collections.abc import Callable
from pathlib import Path
from typing import Any

from django.db import IntegrityError

from evaluation.models import Study, StudyFile
from evaluation.storage.files import open_file, open_files, store_file
from regen_core import trees
from regen_core.lm import LanguageModel, load_model, train_model
from regen_core.text.files import Source, Upload, name_of

MODELS_KEPT = 6

_models: OrderedDict[str, Any] = OrderedDict()


def uploaded_model(study: Study, name: str) -> LanguageModel:
    return _loaded(study.files.get(name=name), load_model)


def corpus_model(
    study: Study, names: list[str], order: int, tokenised: bool
) -> tuple[LanguageModel, list[str]]:
    """Return the model, and the warnings of its training if that was done just now."""
    notes: list[str] = []

    def train(sources: list[Source], output: Path) -> None:
        corpora = [
            _as_corpus(source, output.with_name(f"corpus-{number}"), tokenised)
            for number, source in enumerate(sources)
        ]
        notes.extend(train_model(corpora, order, output, tokenised=tokenised).warnings)

    return _loaded(_trained(study, names, ["arpa", order, tokenised], train), load_model), notes


def find_corpus_model(study: Study, names: list[str], order: int, tokenised: bool) -> StudyFile | None:
    """Return the file of a model that has already been trained."""
    return study.files.filter(name=_trained_name(study, names, ["arpa", order, tokenised])).first()


def tree_model(study: Study, name: str, model: str, tags: str | None) -> trees.Realiser:
    def train(sources: list[Source], output: Path) -> None:
        treebank = trees.read_treebank(sources[0])
        trees.save_realiser(trees.train_realiser(treebank, model, tags=tags), output)

    return _loaded(_trained(study, [name], ["realiser", model, tags], train), trees.load_realiser)


def _as_corpus(source: Source, scratch: Path, tokenised: bool) -> Source:
    if not trees.is_treebank(name_of(source)):
        return source
    with scratch.open("w", encoding="utf-8") as file:
        for tree in trees.iter_treebank(source):
            file.write(f"{' '.join(tree.words) if tokenised else tree.text}\n")
    return scratch


def _trained(
    study: Study, names: list[str], recipe: list[Any], train: Callable[[list[Source], Path], None]
) -> StudyFile:
    """Return the stored model for these files and this recipe, training it if no system has yet."""
    name = _trained_name(study, names, recipe)
    if stored := study.files.filter(name=name).first():
        return stored
    with tempfile.TemporaryDirectory(prefix="regen-") as folder, open_files(study) as files:
        output = Path(folder, "model")
        train([files[each] for each in names], output)
        try:
            return store_file(study, name, output, StudyFile.TRAINED)
        except IntegrityError:  # Another worker got there first.
            return study.files.get(name=name)


def _trained_name(study: Study, names: list[str], recipe: list[Any]) -> str:
    digests = dict(study.files.values_list("name", "sha256"))
    key = hashlib.sha256(json.dumps([recipe, [digests[name] for name in names]]).encode()).hexdigest()
    return f"trained-{key[:16]}"


def _loaded(stored: StudyFile, load: Callable[[Upload], Any]) -> Any:
    if stored.sha256 not in _models:
        with open_file(stored) as source:
            _models[stored.sha256] = load(source)
    _models.move_to_end(stored.sha256)
    if len(_models) > MODELS_KEPT:
        _models.popitem(last=False)
    return _models[stored.sha256]
