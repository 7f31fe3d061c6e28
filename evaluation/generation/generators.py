"""A system's way from a sentence to its output. Only workers import this module, and the solvers with it."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from evaluation.config.systems import DEFAULT_ORDER, SystemConfig
from evaluation.generation.neural import open_neural_model
from evaluation.generation.training import corpus_model, tree_model, uploaded_model
from evaluation.models import Item, Study, System
from evaluation.storage.casing import study_casing
from evaluation.storage.proposed import working_config
from regen_core import trees
from regen_core.lm import LanguageModel
from regen_core.ordering import check_solver, systems
from regen_core.text.tokenise import split_spaces, tokenise

TREES_CHECKED = 25

Made = tuple[str, dict[str, Any]]


@dataclass(frozen=True)
class Generator:
    """`make` gives a sentence's output as judges will see it, and the details of how it was found."""

    make: Callable[[Item], Made]
    warnings: list[str] = field(default_factory=list)


def load_generator(system: System) -> Generator:
    """Train the system's model if nobody has yet, and load it if this process has not."""
    config = working_config(system.study)
    options, tokenised = config.system(system.name), config.sentences.tokenised
    if options.treebank:
        return _realise_trees(system.study, options.treebank, options)
    if options.original:
        casing = study_casing(system.study)
        return Generator(lambda item: (casing.show(casing.uncapitalise(_tokens(item, tokenised))), {}))
    return _order_bags(system.study, options, tokenised)


def _tokens(item: Item, tokenised: bool, split: Callable[[str], list[str]] | None = None) -> list[str]:
    """Return a tree's own words, unless a model has its own way to `split` raw text."""
    if item.tree and (tokenised or not split):
        return trees.parse_tree(item.tree).words
    return split_spaces(item.text) if tokenised else (split or tokenise)(item.text)


def _order_bags(study: Study, options: SystemConfig, tokenised: bool) -> Generator:
    for solver in filter(None, (options.solver, options.long_solver)):
        check_solver(solver)  # Before any training, which may take minutes.
    neural = open_neural_model(options.neural) if options.neural else None
    notes: list[str] = []

    def load(name: str | None, order: int) -> LanguageModel:
        if name:
            model = uploaded_model(study, name)
        else:
            model, trained = corpus_model(study, options.corpus or [], order, tokenised)
            notes.extend(trained)
        notes.extend(model.warnings)
        return model

    model, casing = load(options.lm, options.order or DEFAULT_ORDER), study_casing(study)
    keys = {"solver", "time_limit", "beam", "chop", "long_words", "long_solver", "neural_budget"}
    search = options.model_dump(include=keys, exclude_none=True)
    if options.long_lm or options.long_order:
        search["long_model"] = load(options.long_lm, options.long_order or DEFAULT_ORDER)
    system = systems.System(model, neural=neural, **search)

    def make(item: Item) -> Made:
        found = system.regenerate(casing.uncapitalise(_tokens(item, tokenised, model.tokenise)))
        details = {"log10prob": found.log10prob, "optimal": found.optimal, "seconds": round(found.seconds, 4)}
        return casing.show(found.words), details | ({"note": found.note} if found.note else {})

    return Generator(make, list(dict.fromkeys(notes)))


def _realise_trees(study: Study, treebank: str, options: SystemConfig) -> Generator:
    realiser = tree_model(study, treebank, options.model or trees.DEFAULT_MODEL, options.tags)
    beam, casing = trees.DEFAULT_BEAM if options.beam is None else options.beam, study_casing(study)

    def make(item: Item) -> Made:
        tree = trees.parse_tree(item.tree)
        words, found = casing.uncapitalise(tree.words), realiser.realise(tree, beam=beam)
        details = {"score": found.score, "optimal": found.optimal}
        return casing.show([words[index] for index in found.order]), details

    first = (
        study.items.filter(sampled=True).order_by("position").values_list("tree", flat=True)[:TREES_CHECKED]
    )
    missing = realiser.missing_columns([trees.parse_tree(tree) for tree in first])
    warning = f"The model learnt from columns that the sentences lack: {', '.join(missing)}."
    return Generator(make, [warning] if missing else [])
