"""K-best nearest neighbour (Gali, Venkatapathy and Rama): a quick heuristic that proves nothing.

From `<s>`, each of the K most probable beginnings is extended by every unused word, and the K best of
those go on. Ties go to the beginning that was ahead, and then to the alphabet.
"""

import heapq
import time
from functools import cache, partial
from typing import Any, NamedTuple

import kenlm

from regen_core.lm import LanguageModel
from regen_core.lm.vocabulary import END
from regen_core.ordering.problem import Problem, Solution, Words


class _Beginning(NamedTuple):
    log10prob: float
    state: Any
    order: tuple[int, ...]
    unused: tuple[int, ...]


def prepare(model: LanguageModel) -> None:
    """Do nothing, since there is nothing to compile."""


def solve(problem: Problem, model: LanguageModel) -> Solution:
    orders, hurried = _search(problem, model, max(problem.beam, problem.nbest))
    distinct = {tuple(problem.spell(order)): order for order in orders}
    note = "Time ran out, so the search finished with a beam of 1." if hurried else ""
    return Solution(orders=list(distinct.values())[: problem.nbest], optimal=False, note=note)


def best_order(problem: Problem, model: LanguageModel, beam: int) -> tuple[int, ...]:
    return _search(problem, model, beam)[0][0]


def advance(model: LanguageModel, state: Any, words: Words) -> tuple[float, Any]:
    """Return the log10 probability of the words after a KenLM state, and the state after them."""
    total = 0.0
    for word in words:
        before, state = state, kenlm.State()
        total += model.kenlm.BaseScore(before, word, state)
    return total, state


def _search(problem: Problem, model: LanguageModel, beam: int) -> tuple[list[tuple[int, ...]], bool]:
    """Return up to `beam` orders of the units, best first, and whether the time limit narrowed the beam."""
    deadline, hurried = time.perf_counter() + problem.time_limit, False
    step = cache(partial(advance, model))
    start = kenlm.State()
    model.kenlm.BeginSentenceWrite(start)
    beginnings = [_Beginning(0.0, start, (), tuple(range(len(problem.units))))]
    for left in reversed(range(len(problem.units))):
        steps = []
        for rank, beginning in enumerate(beginnings):
            if rank and time.perf_counter() > deadline:
                hurried, beam = True, 1
                break
            for unit in _choices(problem, beginning):
                gain, state = step(beginning.state, problem.units[unit] + (() if left else (END,)))
                steps.append((-beginning.log10prob - gain, rank, unit, state))
        beginnings = [
            _extend(beginnings[rank], unit, -cost, state)
            for cost, rank, unit, state in heapq.nsmallest(beam, steps)
        ]
    return [beginning.order for beginning in beginnings], hurried


def _choices(problem: Problem, beginning: _Beginning) -> list[int]:
    """Return the units that may come next, with one copy of each that repeats."""
    if problem.first is not None and not beginning.order:
        return [problem.first]
    free = {problem.units[unit]: unit for unit in beginning.unused if unit != problem.last}
    return list(free.values() or beginning.unused)


def _extend(beginning: _Beginning, unit: int, log10prob: float, state: Any) -> _Beginning:
    unused = tuple(other for other in beginning.unused if other != unit)
    return _Beginning(log10prob, state, (*beginning.order, unit), unused)
