"""From a bag of words to its best order, whichever solver does the work."""

import math
import os
import time
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from regen_core.errors import InputError
from regen_core.lm import LanguageModel
from regen_core.lm.model import score_keys
from regen_core.ordering.bags import Bag
from regen_core.ordering.posing import Candidate, own_words, pose
from regen_core.ordering.problem import Problem, Solution, Words
from regen_core.ordering.solvers import SOLVERS, check_size, check_solver, load_solver

if TYPE_CHECKING:
    from regen_core.ordering.neural.model import NeuralModel

__all__ = [
    "DEFAULT_BEAM",
    "DEFAULT_NEURAL_BUDGET",
    "DEFAULT_TIME_LIMIT",
    "Ordering",
    "Search",
    "order_bag",
    "rerank",
]

DEFAULT_TIME_LIMIT = 30.0
DEFAULT_BEAM = 30
DEFAULT_NEURAL_BUDGET = 30
MAX_LISTED = 10_000
MAX_TIME_LIMIT = 1_000_000.0

SEEDING_SHARE = 0.2
"""The part of the time limit in which the solver finds the orders that a neural search starts from."""

ALWAYS_LISTED = 2000
"""Scoring a list of this many words in all is too quick to need the clock."""


@dataclass(frozen=True)
class Ordering:
    """A solver's answer, in the user's own words.

    `optimal` is true only when it is proved that no order is more probable, and that none left out of
    `nbest` beats one in it. No order scores above `bound`, which is None if the solver knows no bound.
    `seconds` is what the time limit counts: searching and scoring, without loading or compiling.
    `nbest` starts with this order. `note` explains an unusual answer.
    """

    words: list[str]
    log10prob: float
    optimal: bool
    seconds: float
    bound: float | None
    nbest: list[Candidate]
    note: str = ""

    @property
    def gap(self) -> float | None:
        """Return how much more probable, in log10, the best order could be."""
        return None if self.bound is None else self.bound - self.log10prob


@dataclass(frozen=True, kw_only=True)
class Search:
    """The settings of `order_bag`, checked once for use on many bags.

    With `rerank`, the list is sorted by that model as the function `rerank` does, but within the time limit.
    """

    solver: str = "exact"
    time_limit: float = DEFAULT_TIME_LIMIT
    nbest: int = 1
    beam: int = DEFAULT_BEAM
    tokenised: bool = False
    neural: "NeuralModel | None" = None
    neural_budget: int = DEFAULT_NEURAL_BUDGET
    rerank: LanguageModel | None = None
    rerank_weight: float = 1.0

    def __post_init__(self) -> None:
        check_solver(self.solver)
        if math.isnan(self.time_limit) or self.time_limit < 0:
            raise InputError(f"The time limit is {self.time_limit}.", "Give a number of seconds, 0 or more.")
        for name, value in (("N-best list", self.nbest), ("beam", self.beam)):
            if not 1 <= value <= MAX_LISTED:
                raise InputError(f"The size of the {name} is {value}.", f"Give 1 to {MAX_LISTED:,}.")
        if not 1 <= self.neural_budget <= MAX_LISTED:
            raise InputError(
                f"The neural budget is {self.neural_budget}.", f"Give 1 to {MAX_LISTED:,} tokens a word."
            )
        if isinstance(self.neural, str | os.PathLike):
            raise TypeError("`neural` is a loaded model. Call load_neural_model(name) once, and pass that.")
        if self.neural and self.rerank:
            raise InputError("A neural model and a reranking model would each choose the order.", "Give one.")
        _check_weight(self.rerank_weight)
        if self.nbest > 1 and not SOLVERS[self.solver].lists:
            able = " or ".join(name for name, info in SOLVERS.items() if info.lists)
            raise InputError(f"The {self.solver} solver finds one order only.", f"For a list, use {able}.")

    def pose(self, bag: Bag, model: LanguageModel) -> tuple[Problem, list[Words]]:
        """Return the bag in the model's words, and the user's own words for each of its units.

        Raise `InputError` if no order can meet the constraints, or the bag is too large for the solver.
        """
        limit = min(self.time_limit, MAX_TIME_LIMIT)
        problem, own = pose(bag, model, self.tokenised, time_limit=limit, nbest=self.nbest, beam=self.beam)
        check_size(self.solver, problem, model.order)
        return problem, own

    def order(self, bag: Bag, model: LanguageModel) -> Ordering:
        problem, own = self.pose(bag, model)
        load_solver(self.solver).prepare(model)
        started = time.perf_counter()
        if self.neural and own:
            return self._order_neurally(problem, own, model, self.neural, started)
        solution = self._solve(self._leave_time_to_score(problem, own, model), model)
        nbest = []
        for order in solution.orders:
            nbest.append(self._score(order, problem, own, model))
            if len(nbest) * len(own) > ALWAYS_LISTED and time.perf_counter() > started + problem.time_limit:
                break
        optimal, note = solution.optimal and not self.neural, solution.note
        if len(nbest) < len(solution.orders):
            optimal, note = False, f"{note} Time ran out after scoring {len(nbest):,} of the orders.".strip()
        nbest.sort(key=lambda candidate: -candidate.log10prob)
        best = nbest[0]
        bound = None if solution.bound is None else max(solution.bound, best.log10prob)
        if solution.optimal:
            bound = best.log10prob
        found = Ordering(
            best.words, best.log10prob, optimal, time.perf_counter() - started, bound, nbest, note
        )
        return _sort_by_second_model(found, self.rerank_weight) if self.rerank else found

    def _solve(self, problem: Problem, model: LanguageModel) -> Solution:
        if len(problem.units) > 1:
            return load_solver(self.solver).solve(problem, model)
        return Solution(orders=[range(len(problem.units))], optimal=True)

    def _score(
        self, order: Sequence[int], problem: Problem, own: list[Words], model: LanguageModel
    ) -> Candidate:
        words = own_words(order, problem, own)
        second = self.rerank.score(words, tokenised=self.tokenised) if self.rerank else None
        return Candidate(words, score_keys(model, problem.spell(order)), second)

    def _leave_time_to_score(self, problem: Problem, own: list[Words], model: LanguageModel) -> Problem:
        """Shorten the solver's time by what scoring its list will take, but by no more than half."""
        if problem.nbest * len(own) <= ALWAYS_LISTED:
            return problem
        started = time.perf_counter()
        self._score(range(len(own)), problem, own, model)
        needed = 1.5 * problem.nbest * (time.perf_counter() - started)
        return replace(problem, time_limit=max(problem.time_limit - needed, problem.time_limit / 2))

    def _order_neurally(
        self, problem: Problem, own: list[Words], model: LanguageModel, neural: "NeuralModel", started: float
    ) -> Ordering:
        from regen_core.ordering.neural.search import SEEDS, improve  # It imports KenLM.

        listed = max(SEEDS, problem.nbest) if SOLVERS[self.solver].lists else 1
        seeds = self._solve(
            replace(problem, nbest=listed, time_limit=SEEDING_SHARE * problem.time_limit), model
        )
        found = improve(
            problem, seeds.orders, model, neural, self.neural_budget, started + problem.time_limit
        )
        nbest = [
            replace(self._score(order, problem, own, model), neural_log10prob=score)
            for order, score in found.orders
        ]
        seconds = time.perf_counter() - started
        return Ordering(nbest[0].words, nbest[0].log10prob, False, seconds, None, nbest, found.note)


def order_bag(
    words: Sequence[str],
    model: LanguageModel,
    solver: str = "exact",
    *,
    time_limit: float = DEFAULT_TIME_LIMIT,
    nbest: int = 1,
    phrases: Sequence[Sequence[str]] = (),
    first: str | None = None,
    last: str | None = None,
    beam: int = DEFAULT_BEAM,
    tokenised: bool = False,
    neural: "NeuralModel | None" = None,
    neural_budget: int = DEFAULT_NEURAL_BUDGET,
) -> Ordering:
    """Find the most probable order of `words` under `model`, or the best that `solver` can in the time.

    Words come back as they were given; unless `tokenised`, they are looked up in the case that the model
    knows. The order in which they are given never affects the answer. Each of `phrases` stays together, and
    the sentence starts with `first` and ends with `last`. `beam` is the K of the `nearest` solver.

    With `neural`, from `load_neural_model`, both models choose the order and nothing is proved. The neural
    model reads about `neural_budget` tokens for each word of the bag, or fewer if time is short.
    """
    if isinstance(words, str) or any(isinstance(phrase, str) for phrase in phrases):
        raise TypeError("A bag or a phrase is a list of words. Split text with model.tokenise(text).")
    search = Search(
        solver=solver,
        time_limit=time_limit,
        nbest=nbest,
        beam=beam,
        tokenised=tokenised,
        neural=neural,
        neural_budget=neural_budget,
    )
    bag = Bag(tuple(words), tuple(map(tuple, phrases)), (first,) if first else (), (last,) if last else ())
    return search.order(bag, model)


def rerank(
    ordering: Ordering, model: LanguageModel, *, weight: float = 1.0, tokenised: bool = False
) -> Ordering:
    """Sort an N-best list by `weight` times a second model's score plus the rest times the first's.

    Ties keep their places. `log10prob` and `bound` stay the first model's, so the result is `optimal` only if
    that model's proved best is still on top.
    """
    _check_weight(weight)
    nbest = [replace(c, rerank_log10prob=model.score(c.words, tokenised=tokenised)) for c in ordering.nbest]
    return _sort_by_second_model(replace(ordering, nbest=nbest), weight)


def _check_weight(weight: float) -> None:
    if not 0 <= weight <= 1:
        raise InputError(f"The reranking weight is {weight}.", "Give a number from 0 to 1.")


def _sort_by_second_model(ordering: Ordering, weight: float) -> Ordering:
    nbest = sorted(
        ordering.nbest, key=lambda c: -weight * (c.rerank_log10prob or 0.0) - (1 - weight) * c.log10prob
    )
    best = nbest[0]
    optimal = ordering.optimal and best.log10prob >= ordering.log10prob
    return replace(ordering, words=best.words, log10prob=best.log10prob, optimal=optimal, nbest=nbest)
