"""Closing the gap between the best order and the bound, for one puzzle."""

from math import inf

import numpy as np

from regen_core.ordering.exact.automaton import Automaton
from regen_core.ordering.exact.bag import Puzzle
from regen_core.ordering.exact.beam import Tally, search
from regen_core.ordering.exact.graph import TOLERANCE
from regen_core.ordering.exact.kernel import now
from regen_core.ordering.exact.prices import opening_prices, relax
from regen_core.ordering.exact.shortlist import Incumbent

MAX_MOVES = 24_000_000
"""The most moves that one search may record, at 18 bytes each."""


class Proof:
    """Adds the puzzle's best orders to the shortlist. None that is left off scores above `bound`."""

    def __init__(self, automaton: Automaton, puzzle: Puzzle, shortlist: Incumbent, deadline: float) -> None:
        self.puzzle, self.shortlist, self.deadline = puzzle, shortlist, deadline
        self.graph = automaton.graph(puzzle)
        self.tally = Tally.of(puzzle.counts)
        self.counts = np.array(puzzle.counts, np.float64)
        self.relaxation = relax(self.graph, self.counts, opening_prices(self.graph), -inf, 0, deadline)
        self.bound = self.relaxation.bound
        # Any order will do to start with: it is the answer if time runs out at once.
        order = puzzle.any_order()
        shortlist.offer(
            [(order, automaton.score_sentence(puzzle.opening + puzzle.join(order) + puzzle.closing))]
        )

    @property
    def is_over(self) -> bool:
        return self.bound <= self.shortlist.floor + TOLERANCE or now() > self.deadline

    def run(self) -> None:
        self.search(4 + self.shortlist.size)
        width = 32 + self.shortlist.size
        while not self.is_over and width * self.graph.steps <= MAX_MOVES:
            self.tune(self.graph.steps + int(width**0.5))
            self.search(width)
            width *= 6

    def tune(self, rounds: int) -> None:
        prices = self.relaxation.prices
        self.relaxation = relax(
            self.graph, self.counts, prices, self.shortlist.top, rounds, self.deadline, 0.3
        )
        self.bound = min(self.bound, self.relaxation.bound)

    def search(self, width: int) -> None:
        found = search(self.graph, self.tally, self.relaxation, self.shortlist.floor, width, self.deadline)
        self.shortlist.offer(found.orders())
        self.bound = min(self.bound, found.missed)
