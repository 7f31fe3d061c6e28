"""The experiment of Horvat and Byrne (2014, section 4.3): their Table 3 and Figure 3, on any data."""

import random
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from regen_core.errors import InputError
from regen_core.lm import LanguageModel
from regen_core.ordering.parallel import map_in_order
from regen_core.ordering.solvers import load_solver
from regen_core.ordering.solving import DEFAULT_NEURAL_BUDGET, DEFAULT_TIME_LIMIT
from regen_core.ordering.systems import LONG_WORDS, Regenerated, Step, System
from regen_core.text.bleu import BleuScore, score_bleu
from regen_core.text.chop import MAX_PIECE, SHORT_PIECE

if TYPE_CHECKING:
    from regen_core.ordering.neural.model import NeuralModel

__all__ = ["ORDERS", "Outcome", "choose_examples", "paper_systems", "run_systems"]

ORDERS = (2, 3, 4)


@dataclass(frozen=True)
class Outcome:
    """What one system made of a test set.

    Of its `pieces`, `kept` were too short to order, `long` were past the system's `long_words`, `proved`
    were ordered with proof, and `noted` were not the named solver's own answer, or came with another note.
    """

    outputs: list[Regenerated]
    bleu: BleuScore
    pieces: int
    kept: int
    long: int
    proved: int
    noted: int


def paper_systems(
    models: Mapping[int, LanguageModel],
    *,
    solver: str = "exact",
    heuristic: str = "nearest",
    time_limit: float = DEFAULT_TIME_LIMIT,
    tokenised: bool = False,
    unchopped: bool = False,
    neural: "NeuralModel | None" = None,
    neural_budget: int = DEFAULT_NEURAL_BUDGET,
) -> dict[str, System]:
    """Build the paper's four systems and ours, from models of orders 2, 3 and 4.

    `solver` finds the paper's optimal orders, and `heuristic` stands in past 18 words: "lkh" is the paper's.
    `unchopped` adds a system that orders each sentence whole, and `neural` one that joins the 4-gram.
    """
    if sorted(models) != list(ORDERS):
        raise InputError("The experiment needs three models.", "Give one each of orders 2, 3 and 4.")
    four = System(models[4], solver, time_limit=time_limit, chop=MAX_PIECE, tokenised=tokenised)
    systems = {
        "2g": replace(four, model=models[2]),
        "3g": replace(four, model=models[3]),
        "4g+heur": replace(four, long_solver=heuristic),
        "4g+3g": replace(four, long_model=models[3]),
        "4g": replace(four, solver="exact"),
    }
    if neural:
        systems["neural"] = replace(systems["4g"], neural=neural, neural_budget=neural_budget)
    if unchopped:
        systems["4g-whole"] = replace(four, solver="exact", chop=None)
    return systems


def run_systems(
    systems: Mapping[str, System],
    sentences: Sequence[Sequence[str]],
    *,
    jobs: int = 1,
    progress: Callable[[int, int], None] | None = None,
) -> dict[str, Outcome]:
    """Regenerate tokenised sentences with each system, and score them against themselves as they were.

    A piece that several systems treat alike is solved once. `progress` is told the pieces done and in all.
    An `InputError` about a sentence has its position, from 1, as its `line`.
    """
    plans = {name: [system.plan(words) for words in sentences] for name, system in systems.items()}
    steps = _check_steps(list(plans.values()))
    answers = {}
    for step, ordering in zip(steps, map_in_order(Step.run, steps, jobs), strict=True):
        answers[step] = ordering
        if progress:
            progress(len(answers), len(steps))
    references, outcomes = [" ".join(words) for words in sentences], {}
    for name, system in systems.items():
        outputs = [
            system.join([answers[p] if isinstance(p, Step) else p for p in plan]) for plan in plans[name]
        ]
        pieces = [piece for plan in plans[name] for piece in plan]
        ordered = [answers[piece] for piece in pieces if isinstance(piece, Step)]
        outcomes[name] = Outcome(
            outputs=outputs,
            bleu=score_bleu([" ".join(output.words) for output in outputs], references),
            pieces=len(pieces),
            kept=len(pieces) - len(ordered),
            long=sum(len(ordering.words) > system.long_words for ordering in ordered),
            proved=sum(ordering.optimal for ordering in ordered),
            noted=sum(bool(ordering.note) for ordering in ordered),
        )
    return outcomes


def _check_steps(plans: Sequence[Sequence[Sequence[Step | list[str]]]]) -> list[Step]:
    """Return the distinct steps, each known to be within its solver's limits before any is run."""
    lines = {
        step: line
        for sentences in plans
        for line, plan in enumerate(sentences, 1)
        for step in plan
        if isinstance(step, Step)
    }
    for step, line in lines.items():
        try:
            step.search.pose(step.bag, step.model)
        except InputError as error:
            raise InputError(error.cause, error.mend, line=line) from None
        load_solver(step.search.solver).prepare(step.model)
    return list(lines)


def choose_examples(
    sentences: Sequence[Sequence[str]], outcomes: Mapping[str, Outcome], count: int = 3, *, seed: int = 0
) -> list[int]:
    """Return the indices of a random few sentences, whatever their scores.

    Those that were not chopped and on which the systems differ are taken first.
    """

    def shows_little(index: int) -> tuple[bool, bool]:
        versions = {tuple(outcome.outputs[index].words) for outcome in outcomes.values()}
        return not SHORT_PIECE < len(sentences[index]) <= LONG_WORDS, len(versions) == 1

    indices = [index for index, words in enumerate(sentences) if words]
    random.Random(seed).shuffle(indices)
    return sorted(sorted(indices, key=shows_little)[:count])
