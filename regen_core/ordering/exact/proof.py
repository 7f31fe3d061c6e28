"""Closing the gap between the best orders found and the bound on all the others."""

from math import inf
from operator import attrgetter

import numpy as np

from regen_core.ordering.exact.anneal import anneal
from regen_core.ordering.exact.balance import estimate_prices
from regen_core.ordering.exact.beam import Tally, search
from regen_core.ordering.exact.graph import TOLERANCE, Graph
from regen_core.ordering.exact.kernel import now
from regen_core.ordering.exact.lattice import Workspace, refine, unroll
from regen_core.ordering.exact.prices import Relaxation, relax
from regen_core.ordering.exact.sampling import plan
from regen_core.ordering.exact.shortlist import Shortlist

# These settings change how long a proof takes, and never what it proves.
FIRST_WIDTH = 12
WIDER, WIDEST = 200, 3000
LATTICE_WIDTH = 500
STRIDE = 1.0
"""How far, in log10, the first lattice tries to lower a bound that is too high to close at once."""

SHORTEST_ANNEALED = 26

_WORTH_ANNEALING, _WORTH_REPRICING = 0.6, 1.5
_LONGEST_FOR_WIDEST = 60
_ARCS_PER_WIDTH = 300
_SWEEPS = 7


class Proof:
    """Fills a shortlist, and keeps a `bound` on the orders that might still belong there.

    The clock only ever stops the work and never steers it, so a finished proof is repeatable.
    """

    def __init__(self, graph: Graph, counts: tuple[int, ...], shortlist: Shortlist, deadline: float) -> None:
        self.graph, self.shortlist, self.deadline = graph, shortlist, deadline
        self.tally, self.counts = Tally.of(counts), np.array(counts, np.float64)
        self.relaxation = self._price(_SWEEPS)
        self.bound = self.relaxation.bound
        # The first search is too quick to need the clock, and so there is an answer however short the time.
        if self.bound < inf:
            self._search(graph, self.relaxation, FIRST_WIDTH, inf)
        else:
            # There was no time to look ahead, so the prices alone guide it, and it proves nothing.
            blind = self.relaxation._replace(future=np.zeros(graph.table_size))
            shortlist.offer(search(graph, self.tally, blind, -inf, FIRST_WIDTH, inf).orders(), deadline)

    @property
    def is_complete(self) -> bool:
        return self.bound <= self.shortlist.floor + TOLERANCE

    def run(self) -> None:
        """Widen the beam, which settles most bags. Then take turns at the order and at the bound."""
        if self._is_open():
            self._search(self.graph, self.relaxation, WIDER + self.shortlist.size + 1, self.deadline)
        if self._is_open() and self._is_worth_annealing():
            self.improve(self._moves() // 8)  # A short run, in case there is no time for a long one to cool.
        if self._is_open() and self._gap() > _WORTH_REPRICING:
            # Balancing is slow to settle on long bags, and now and then goes astray on a short one.
            self.relaxation = min(self.relaxation, self._price(4 * _SWEEPS), key=attrgetter("bound"))
            self.bound = min(self.bound, self.relaxation.bound)
        if self._is_open() and self.graph.steps <= _LONGEST_FOR_WIDEST:
            self._search(self.graph, self.relaxation, self._room(WIDEST), self.deadline)
        if self._is_open():
            self._take_turns()

    def _take_turns(self) -> None:
        """Anneal in proportion to the work of the last lattices, and lower the bound by a stride."""
        stride, moves, workspace = STRIDE, self._moves(), Workspace()
        while self._is_open():
            if self._is_worth_annealing():
                self.improve(moves)
            floor = self.shortlist.floor
            aim = floor if floor == -inf or self.bound - floor < 1.5 * stride else self.bound - stride
            work = self.tighten(aim, workspace)
            # The longer the bag, the less likely a proof, and the more the order itself deserves the time.
            moves = max(moves + 1, work * self.graph.steps**2 // 32**2)
            if self._is_open(aim):  # The lattice outgrew its memory.
                stride, moves = min(stride, self.bound - aim) / 3, min(2 * moves, 10**9)
            stride = min(stride, 0.7 * STRIDE)  # Later lattices are dearer, so overshooting costs more.

    def improve(self, moves: int) -> None:
        self.shortlist.offer([anneal(self.graph, self.relaxation, self.shortlist.best, moves, self.deadline)])

    def tighten(self, aim: float, workspace: Workspace) -> int:
        """Lower the bound to `aim` if time and memory allow, by ever finer lattices of the orders above it.

        Returns the number of arcs that they had in all, as a measure of the work done.
        """
        width, work, floor = self._room(LATTICE_WIDTH), 0, max(aim, self.shortlist.floor)
        lattice = unroll(self.graph, self.relaxation, workspace, floor, self.deadline)
        while lattice and self._is_open(aim):
            units, prices = plan(lattice, self.counts, self.deadline)
            floor = max(aim, self.shortlist.floor)
            if not (lattice := refine(lattice, self.counts, prices, units, floor, self.deadline)):
                break
            graph, relaxation = lattice.graph, lattice.relaxation
            work += graph.size
            self.bound = min(self.bound, max(aim, relaxation.bound))
            if self._is_open(aim):
                room = max(width, graph.size // _ARCS_PER_WIDTH)
                self._search(graph, relaxation, room, self.deadline, aim)
            if self._gap() <= TOLERANCE:
                width *= 2  # The best order is proved, and only a wider beam can finish the list.
        return work

    def _price(self, sweeps: int) -> Relaxation:
        prices = estimate_prices(self.graph, self.counts, sweeps, self.deadline)
        return relax(self.graph, self.counts, prices, self.deadline)

    def _is_worth_annealing(self) -> bool:
        return self.graph.steps >= SHORTEST_ANNEALED and self._gap() > _WORTH_ANNEALING

    def _room(self, width: int) -> int:
        """Widen the beam for a list: far more prefixes can beat its last sentence than its first."""
        return width + 2 + width // 100 * (self.shortlist.size - 1)

    def _moves(self) -> int:
        return int(120 * self.graph.steps**2 * min(2.0, self._gap()))

    def _gap(self) -> float:
        return self.bound - self.shortlist.top

    def _is_open(self, aim: float = -inf) -> bool:
        return self.bound > max(aim, self.shortlist.floor) + TOLERANCE and now() < self.deadline

    def _search(
        self, graph: Graph, relaxation: Relaxation, width: int, deadline: float, aim: float = -inf
    ) -> None:
        """`graph` need hold only the orders that beat both `aim` and the shortlist's floor."""
        found = search(graph, self.tally, relaxation, self.shortlist.floor, width, deadline)
        unread = self.shortlist.offer(found.orders(), self.deadline)
        self.bound = min(self.bound, max(aim, found.missed, unread))
