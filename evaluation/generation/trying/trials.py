"""A typed bag, ordered by each word-ordering system of a study."""

import threading
import time
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any

from evaluation.config.study import parse_config
from evaluation.config.systems import DEFAULT_ORDER, SystemConfig
from evaluation.generation.training import find_corpus_model
from evaluation.generation.trying.process import SolvingProcess
from evaluation.models import Study, StudyFile
from regen_core.errors import InputError
from regen_core.ordering import DEFAULT_BEAM, SOLVERS
from regen_core.ordering.systems import LONG_WORDS
from regen_core.text.tokenise import tokenise

MAX_WORDS = 60
SOLVE_SECONDS = 5.0
# Under the minute after which most proxies give up. It includes loading the models.
REQUEST_SECONDS = 55.0
# Waiting holds one of the threads that serve judges, so it is kept short.
WAIT_SECONDS = 2.0
NOT_READY = "Its model is not ready. Try again once the study's outputs have been generated."
NOT_NEURAL = "Neural models are too heavy for this page. Use the command regen order --neural."

_process, _turn = SolvingProcess(), threading.Lock()


class Busy(Exception):
    """This web process is already ordering a bag."""


@dataclass(frozen=True, kw_only=True)
class Typed:
    bag: str
    phrases: Sequence[str] = ()
    first: str = ""
    last: str = ""


@dataclass(frozen=True)
class Trial:
    """`answer` is what `child.answer` returns, or has only an `error`."""

    system: str
    solver: str
    answer: dict[str, Any]


def try_bag(study: Study, typed: Typed, *, solvers: Sequence[str] = (), nbest: int = 1) -> list[Trial]:
    """Run a trial for each system, with its own solver or with each of `solvers`.

    A bag has no order to chop, so it is solved whole. A long one still backs off as the system says.
    """
    words, config = len(tokenise(typed.bag)), parse_config(study.config)
    if words > MAX_WORDS:
        cause = f"The bag has {words:,} words, and this page takes {MAX_WORDS}."
        raise InputError(cause, "For longer ones, use the command regen order.")
    if not _turn.acquire(timeout=WAIT_SECONDS):
        raise Busy
    try:
        trials, deadline = [], time.monotonic() + REQUEST_SECONDS
        for system in (_for_length(each, words) for each in config.systems if each.kind == "ordering"):
            if system.neural:
                trials.append(Trial(system.name, "neural", {"error": NOT_NEURAL}))
                continue
            model = _find_model(study, system, config.sentences.tokenised)
            for solver in solvers or [system.solver or "exact"]:
                answer = {"error": NOT_READY}
                if model:
                    options = _options(system, solver, nbest)
                    question = {"path": model.file.path, "typed": asdict(typed), "options": options}
                    answer = _process.ask(question, deadline)
                trials.append(Trial(system.name, solver, answer))
        return trials
    finally:
        _turn.release()


def _for_length(system: SystemConfig, words: int) -> SystemConfig:
    if words <= (system.long_words or LONG_WORDS):
        return system
    long = {"lm": system.long_lm, "order": system.long_order, "solver": system.long_solver}
    return system.model_copy(update={key: value for key, value in long.items() if value})


def _find_model(study: Study, system: SystemConfig, tokenised: bool) -> StudyFile | None:
    if system.lm:
        return study.files.filter(name=system.lm).first()
    return find_corpus_model(study, system.corpus or [], system.order or DEFAULT_ORDER, tokenised)


def _options(system: SystemConfig, solver: str, nbest: int) -> dict[str, Any]:
    return {
        "solver": solver,
        "time_limit": min(system.time_limit or SOLVE_SECONDS, SOLVE_SECONDS),
        "beam": system.beam or DEFAULT_BEAM,
        "nbest": nbest if SOLVERS[solver].lists else 1,
    }
