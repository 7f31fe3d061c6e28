"""A system's way from a sentence to its output. Only workers import this module, and the solvers with it."""

import hashlib
import json
import tempfile
from collections import OrderedDict
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from django.db import IntegrityError

from evaluation.generation.casing import study_casing
from evaluation.models import Item, Study, StudyFile, System
from evaluation.studies.config import SystemConfig, parse_config
from evaluation.studies.storage import open_file, open_files, store_file
from regen_core.lm import load_model, train_model
from regen_core.ordering import DEFAULT_BEAM, DEFAULT_TIME_LIMIT, check_solver, order_bag
from regen_core.text.files import Source, Upload
from regen_core.text.tokenise import split_spaces

DEFAULT_ORDER = 3
MODELS_KEPT = 6

_models: OrderedDict[str, Any] = OrderedDict()


@dataclass(frozen=True)
class Generator:
    """`make` gives a sentence's output as judges will see it, and the details of how it was found."""

    make: Callable[[Item], tuple[str, dict[str, Any]]]
    warnings: list[str] = field(default_factory=list)


def load_generator(system: System) -> Generator:
    """Trains the system's model if nobody has yet, and loads it if this process has not."""
    config = parse_config(system.study.config)
    options, tokenised = config.system(system.name), config.sentences.tokenised
    if options.original:
        casing = study_casing(system.study)
        return Generator(lambda item: (casing.show(casing.bag(item.text, tokenised)), {}))
    return _order_bags(system.study, options, tokenised)


def _order_bags(study: Study, options: SystemConfig, tokenised: bool) -> Generator:
    solver, seconds = options.solver or "exact", options.time_limit or DEFAULT_TIME_LIMIT
    beam = options.beam or DEFAULT_BEAM
    check_solver(solver)
    order, notes = options.order or DEFAULT_ORDER, []

    def train(corpora: list[Source], output: Path) -> None:
        notes.extend(train_model(corpora, order, output, tokenised=tokenised).warnings)

    if options.lm:
        stored = study.files.get(name=options.lm)
    else:
        stored = _trained(study, options.file_names(), ["arpa", order, tokenised], train)
    model, casing = _loaded(stored, load_model), study_casing(study)

    def make(item: Item) -> tuple[str, dict[str, Any]]:
        bag = casing.uncapitalise(split_spaces(item.text) if tokenised else model.tokenise(item.text))
        found = order_bag(bag, model, solver=solver, time_limit=seconds, beam=beam)
        details = {"log10prob": found.log10prob, "optimal": found.optimal, "seconds": round(found.seconds, 4)}
        return casing.show(found.words), details

    return Generator(make, notes + model.warnings)


def _trained(
    study: Study, names: list[str], recipe: list[Any], train: Callable[[list[Source], Path], None]
) -> StudyFile:
    """The stored model for these files and this recipe. Systems that differ only in their search share it."""
    digests = dict(study.files.values_list("name", "sha256"))
    key = hashlib.sha256(json.dumps([recipe, [digests[name] for name in names]]).encode()).hexdigest()
    name = f"trained-{key[:16]}"
    if stored := study.files.filter(name=name).first():
        return stored
    with tempfile.TemporaryDirectory(prefix="regen-") as folder, open_files(study) as files:
        output = Path(folder, "model")
        train([files[each] for each in names], output)
        try:
            return store_file(study, name, output, StudyFile.TRAINED)
        except IntegrityError:  # Another worker got there first.
            return study.files.get(name=name)


def _loaded(stored: StudyFile, load: Callable[[Upload], Any]) -> Any:
    if stored.sha256 not in _models:
        with open_file(stored) as source:
            _models[stored.sha256] = load(source)
    _models.move_to_end(stored.sha256)
    if len(_models) > MODELS_KEPT:
        _models.popitem(last=False)
    return _models[stored.sha256]
