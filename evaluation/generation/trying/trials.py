"""A typed bag, ordered by each word-ordering system of a study."""

import time
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from evaluation.config.study import parse_config
from evaluation.config.systems import DEFAULT_ORDER, SystemConfig
from evaluation.generation.neural import open_neural_model
from evaluation.generation.training import find_corpus_model, uploaded_model
from evaluation.models import Study
from evaluation.storage.progress import begin_step
from regen_core.errors import InputError
from regen_core.lm import LanguageModel
from regen_core.ordering import DEFAULT_BEAM, SOLVERS, Bag, Search
from regen_core.ordering.solving import DEFAULT_NEURAL_BUDGET
from regen_core.ordering.systems import LONG_WORDS
from regen_core.text.tokenise import tokenise

MAX_WORDS = 60
SOLVE_SECONDS = 5.0
# No search is begun after this, since other users' jobs may be waiting.
BAG_SECONDS = 120.0
NOT_READY = "Its model is not ready. Try again once the study's outputs have been generated."
OVERRAN = "The time for this bag ran out. Try again, with fewer words or solvers."


@dataclass(frozen=True, kw_only=True)
class Typed:
    bag: str
    phrases: str = ""
    first: str = ""
    last: str = ""
    solvers: Sequence[str] = ()
    nbest: int | None = None


@dataclass(frozen=True)
class Trial:
    """`answer` has the orders found, or only an `error`. `neural` names the neural model that took part."""

    system: str
    solver: str
    neural: str | None
    answer: dict[str, Any]


def try_bag(study: Study, typed: Typed) -> list[Trial]:
    """Run a trial for each system, with its own solver or with each of those asked for.

    A bag has no order to chop, so it is solved whole. A long one still backs off as the system says.
    """
    words, config = len(tokenise(typed.bag)), parse_config(study.config)
    trials, deadline = [], time.monotonic() + BAG_SECONDS
    for system in (_for_length(each, words) for each in config.systems if each.kind == "ordering"):
        begin_step(f"Ordering it as “{system.name}” does")
        for solver in dict.fromkeys(typed.solvers or [system.solver or "exact"]):
            try:
                if time.monotonic() > deadline:
                    raise InputError(OVERRAN)
                model = _load_model(study, system, config.sentences.tokenised)
                answer = _order(typed, model, _search(system, solver, typed.nbest or 1))
            except InputError as error:
                answer = {"error": f"{error.cause} {error.mend}".strip()}
            trials.append(Trial(system.name, solver, system.neural, answer))
    return trials


def _for_length(system: SystemConfig, words: int) -> SystemConfig:
    if words <= (system.long_words or LONG_WORDS):
        return system
    long = {"lm": system.long_lm, "order": system.long_order, "solver": system.long_solver}
    return system.model_copy(update={key: value for key, value in long.items() if value})


def _load_model(study: Study, system: SystemConfig, tokenised: bool) -> LanguageModel:
    """Load the system's model. Training one is left to generation, as it may take hours."""
    if system.lm:
        return uploaded_model(study, system.lm)
    if trained := find_corpus_model(study, system.corpus or [], system.order or DEFAULT_ORDER, tokenised):
        return uploaded_model(study, trained.name)
    raise InputError(NOT_READY)


def _search(system: SystemConfig, solver: str, nbest: int) -> Search:
    return Search(
        solver=solver,
        time_limit=min(system.time_limit or SOLVE_SECONDS, SOLVE_SECONDS),
        beam=system.beam or DEFAULT_BEAM,
        nbest=nbest if SOLVERS[solver].lists else 1,
        neural=open_neural_model(system.neural) if system.neural else None,
        neural_budget=system.neural_budget or DEFAULT_NEURAL_BUDGET,
    )


def _order(typed: Typed, model: LanguageModel, search: Search) -> dict[str, Any]:
    bag = Bag.from_text(typed.bag, model)
    for phrase in filter(str.strip, typed.phrases.splitlines()):
        bag = bag.with_phrase(model.tokenise(phrase))
    found = search.order(bag.with_ends(model.tokenise(typed.first), model.tokenise(typed.last)), model)
    return {
        "orders": [
            {"text": bag.show(each.words), "log10prob": each.log10prob, "neural": each.neural_log10prob}
            for each in found.nbest
        ],
        "optimal": found.optimal,
        "gap": found.gap,
        "milliseconds": 1000 * found.seconds,
        "note": found.note,
        "typed_log10prob": model.score(bag.words),
        "unknown": [word for word in bag.words if model.key(word) not in model],
    }
