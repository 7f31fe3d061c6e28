"""From a bag of words to its best order, whichever solver does the work."""

import math
import time
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

from regen_core.errors import InputError
from regen_core.lm import LanguageModel
from regen_core.lm.model import score_keys
from regen_core.ordering.bags import Bag
from regen_core.ordering.problem import Problem, Solution, Words
from regen_core.ordering.solvers import SOLVERS, check_size, check_solver, load_solver

__all__ = ["DEFAULT_BEAM", "DEFAULT_TIME_LIMIT", "Candidate", "Ordering", "Search", "order_bag", "rerank"]

DEFAULT_TIME_LIMIT = 30.0
DEFAULT_BEAM = 30
MAX_LISTED = 10_000
MAX_TIME_LIMIT = 1_000_000.0


@dataclass(frozen=True)
class Candidate:
    """An order and its log10 probability, with `<s>` and `</s>`; after `rerank`, the second model's too."""

    words: list[str]
    log10prob: float
    rerank_log10prob: float | None = None


@dataclass(frozen=True)
class Ordering:
    """A solver's answer, in the user's own words.

    `optimal` is true only when it is proved that no order is more probable, and that none left out of
    `nbest` beats one in it. No order scores above `bound`, which is None if the solver knows no bound.
    `seconds` is solving alone. `nbest` starts with this order. `note` explains an unusual answer.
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
        """How much more probable, in log10, the best order could be."""
        return None if self.bound is None else self.bound - self.log10prob


@dataclass(frozen=True, kw_only=True)
class Search:
    """The settings of `order_bag`, checked once for use on many bags."""

    solver: str = "exact"
    time_limit: float = DEFAULT_TIME_LIMIT
    nbest: int = 1
    beam: int = DEFAULT_BEAM
    tokenised: bool = False

    def __post_init__(self) -> None:
        check_solver(self.solver)
        if math.isnan(self.time_limit) or self.time_limit < 0:
            raise InputError(f"The time limit is {self.time_limit}.", "Give a number of seconds, 0 or more.")
        for name, value in (("N-best list", self.nbest), ("beam", self.beam)):
            if not 1 <= value <= MAX_LISTED:
                raise InputError(f"The size of the {name} is {value}.", f"Give 1 to {MAX_LISTED:,}.")
        if self.nbest > 1 and not SOLVERS[self.solver].lists:
            able = " or ".join(name for name, info in SOLVERS.items() if info.lists)
            raise InputError(f"The {self.solver} solver finds one order only.", f"For a list, use {able}.")

    def pose(self, bag: Bag, model: LanguageModel) -> tuple[Problem, list[Words]]:
        """The bag in the model's words, and the user's own words for each of its units.

        Raises `InputError` if no order can meet the constraints, or the bag is too large for the solver.
        """
        keys = {word: model.key(word, tokenised=self.tokenised) for word in set(bag.words)}
        keyed = sorted([(tuple(map(keys.__getitem__, unit)), unit) for unit in bag.units()])
        own = [unit for _, unit in keyed]
        first, last = bag.find_ends(own)
        problem = Problem(
            units=tuple([unit for unit, _ in keyed]),
            time_limit=min(self.time_limit, MAX_TIME_LIMIT),
            nbest=self.nbest,
            first=first,
            last=last,
            beam=self.beam,
        )
        check_size(self.solver, problem, model.order)
        return problem, own

    def order(self, bag: Bag, model: LanguageModel) -> Ordering:
        solver, (problem, own) = load_solver(self.solver), self.pose(bag, model)
        solver.prepare(model)
        started = time.perf_counter()
        if len(own) > 1:
            solution = solver.solve(problem, model)
        else:
            solution = Solution(orders=[range(len(own))], optimal=True)
        seconds = time.perf_counter() - started
        nbest = [
            Candidate(own_words(order, problem, own), score_keys(model, problem.spell(order)))
            for order in solution.orders
        ]
        nbest.sort(key=lambda candidate: -candidate.log10prob)
        best = nbest[0]
        bound = None if solution.bound is None else max(solution.bound, best.log10prob)
        if solution.optimal:
            bound = best.log10prob
        return Ordering(best.words, best.log10prob, solution.optimal, seconds, bound, nbest, solution.note)


def own_words(order: Sequence[int], problem: Problem, own: Sequence[Words]) -> list[str]:
    """Where several of the user's words are one word to the model, as The and the are, capitals go first."""
    if tuple(own) == problem.units:
        return list(problem.spell(order))
    ends = (problem.first, problem.last)
    forms = defaultdict(list)
    for unit in reversed(range(len(own))):
        if unit not in ends:
            forms[problem.units[unit]].append(own[unit])
    opening = [] if problem.first is None else [own[problem.first]]
    closing = [] if problem.last is None or problem.last == problem.first else [own[problem.last]]
    middle = [forms[problem.units[unit]].pop() for unit in order[len(opening) : len(order) - len(closing)]]
    return [word for unit in opening + middle + closing for word in unit]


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
) -> Ordering:
    """The most probable order of `words` under `model`, or the best that `solver` finds in the time.

    Words come back as they were given; unless `tokenised`, they are looked up in the case that the model
    knows. The order in which they are given never affects the answer. Each of `phrases` stays together, and
    the sentence starts with `first` and ends with `last`. `beam` is the K of the `nearest` solver.
    """
    if isinstance(words, str) or any(isinstance(phrase, str) for phrase in phrases):
        raise TypeError("A bag or a phrase is a list of words. Split text with model.tokenise(text).")
    search = Search(solver=solver, time_limit=time_limit, nbest=nbest, beam=beam, tokenised=tokenised)
    bag = Bag(tuple(words), tuple(map(tuple, phrases)), (first,) if first else (), (last,) if last else ())
    return search.order(bag, model)


def rerank(
    ordering: Ordering, model: LanguageModel, *, weight: float = 1.0, tokenised: bool = False
) -> Ordering:
    """Sorts an N-best list by `weight` times a second model's score plus the rest times the first's.

    Ties keep their places. `log10prob` and `bound` stay the first model's, so the result is `optimal` only if
    that model's proved best is still on top.
    """
    if not 0 <= weight <= 1:
        raise InputError(f"The reranking weight is {weight}.", "Give a number from 0 to 1.")
    scored = [(c, model.score(c.words, tokenised=tokenised)) for c in ordering.nbest]
    scored.sort(key=lambda pair: -(weight * pair[1] + (1 - weight) * pair[0].log10prob))
    nbest = [replace(candidate, rerank_log10prob=score) for candidate, score in scored]
    best = nbest[0]
    optimal = ordering.optimal and best.log10prob >= ordering.log10prob
    return replace(ordering, words=best.words, log10prob=best.log10prob, optimal=optimal, nbest=nbest)
