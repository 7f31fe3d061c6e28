"""The graphs of Horvat and Byrne (2014): equation 2 for bigrams, and equations 3 to 5 above them.

A vertex is a tuple of N-1 distinct symbols, and belongs to the district of its first. An edge shifts the
tuple along by one symbol, and costs that symbol's negated log10 probability. A tour that enters each
district once spells a sentence. With bigrams each district is one vertex: a plain asymmetric TSP.

Only the vertices and edges that some sentence can use are built.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

import kenlm
import numpy as np
from numpy.typing import NDArray

from regen_core.lm import LanguageModel
from regen_core.lm.vocabulary import END
from regen_core.ordering import nearest
from regen_core.ordering.problem import Problem
from regen_core.ordering.tsp.sizes import context_width

Symbols = tuple[int, ...]
Indices = NDArray[np.int64]

_GUESS_BEAM = 30


@dataclass(frozen=True)
class TourGraph:
    """Symbols number the problem's units, and then `<s>` and `</s>`. Vertices are sorted, so by district.

    Every tour pays for each symbol once, so the least that each can cost is taken off its edges and kept in
    `offset`: a tour's log10 probability is minus the sum of `offset` and its costs. `guess` is a good order
    of the units, and `guess_cost` its tour's cost, which no shortest tour exceeds.
    """

    problem: Problem
    vertices: list[Symbols]
    district: Indices
    source: Indices
    target: Indices
    cost: NDArray[np.float64]
    offset: float
    guess: Sequence[int]
    guess_cost: float

    @property
    def districts(self) -> int:
        return len(self.problem.units) + 2

    def read_order(self, districts: Sequence[int]) -> list[int]:
        """Return the units in the order in which a tour first enters their districts, starting from `<s>`.

        A heuristic's tour may break the graph's rules, so any fixed ends are put in their places.
        """
        units, visits = len(self.problem.units), list(districts)
        at = visits.index(units)
        order = [unit for unit in dict.fromkeys(visits[at:] + visits[:at]) if unit < units]
        return sorted(order, key=lambda unit: (unit == self.problem.last) - (unit == self.problem.first))


def build_graph(problem: Problem, model: LanguageModel) -> TourGraph:
    start = len(problem.units)
    vertices: list[Symbols] = [(symbol,) for symbol in range(start + 2)]
    for _ in range(context_width(start, model.order) - 1):
        vertices = [(*vertex, symbol) for vertex in vertices for symbol in _successors(problem, vertex)]
    number, cost_of = {vertex: index for index, vertex in enumerate(vertices)}, _pricer(problem, model)
    edges = np.array(
        [
            (index, number[(*vertex[1:], symbol)], symbol, cost_of(vertex, symbol))
            for index, vertex in enumerate(vertices)
            for symbol in _successors(problem, vertex)
        ]
    )
    source, target, paid_for = edges[:, :3].T.astype(np.int64)
    least = np.full(start + 2, np.inf)
    np.minimum.at(least, paid_for, edges[:, 3])
    offset, guess = float(least.sum()), nearest.best_order(problem, model, _GUESS_BEAM)
    guess_cost = max(0.0, -model.score(problem.spell(guess), tokenised=True) - offset)
    district = np.array([vertex[0] for vertex in vertices])
    cost = edges[:, 3] - least[paid_for]
    return TourGraph(problem, vertices, district, source, target, cost, offset, guess, guess_cost)


def _successors(problem: Problem, symbols: Symbols) -> Iterator[int]:
    """Yield the symbols that can come next in a sentence whose `</s>` leads back to its `<s>`."""
    start, end, latest = len(problem.units), len(problem.units) + 1, symbols[-1]
    if latest == end:
        following = [start]
    elif latest == start and problem.first is not None:
        following = [problem.first]
    elif latest == problem.last:
        following = [end]
    else:
        following = [unit for unit in range(start) if unit != problem.first]
        following += [end] if problem.last is None else []
    for symbol in following:
        too_soon = symbol == end and start in symbols and len(symbols) <= start
        if symbol not in symbols and not too_soon:
            yield symbol


def _pricer(problem: Problem, model: LanguageModel) -> Callable[[Symbols, int], float]:
    """Price steps by equation 5: the step into `<s>` is free, and nothing before `<s>` is context."""
    start = len(problem.units)
    spellings = [*problem.units, (), (END,)]

    @cache
    def state_after(symbols: Symbols) -> Any:
        state = kenlm.State()
        if not symbols:
            model.kenlm.NullContextWrite(state)
        elif symbols[-1] == start:
            model.kenlm.BeginSentenceWrite(state)
        else:
            state = nearest.advance(model, state_after(symbols[:-1]), spellings[symbols[-1]])[1]
        return state

    return lambda vertex, symbol: -nearest.advance(model, state_after(vertex), spellings[symbol])[0]
