"""The best distinct sentences found so far."""

from collections.abc import Iterable
from math import inf

from regen_core.ordering.exact.bag import NumberedBag, Order
from regen_core.ordering.exact.kernel import now


class Shortlist:
    """As many sentences as the problem asks for. Another gets in only by beating `floor`.

    `best` is the best order offered, and `top` is its score.
    """

    def __init__(self, bag: NumberedBag) -> None:
        self.size = bag.problem.nbest
        self.floor = self.top = -inf
        self.best: Order = bag.puzzle.any_order()
        self._bag = bag
        self._entries: dict[tuple[str, ...], tuple[float, list[int]]] = {}

    def offer(self, orders: Iterable[tuple[Order, float]], deadline: float = inf) -> float:
        """Take what it needs from scored orders, which must come best first.

        Returns the most that an order could score which there was no time to read.
        """
        unread = -inf
        # Sentences are told apart by their words, because a phrase can spell the same as loose words do.
        fresh: dict[tuple[str, ...], tuple[float, list[int]]] = {}
        for order, score in orders:
            if score > self.top:
                self.best, self.top = order, score
            for places in self._bag.expand(order, self.size):
                fresh.setdefault(tuple(self._bag.problem.spell(places)), (score, places))
            if len(fresh) >= self.size or score < self.floor:
                break
            if now() > deadline:
                unread = score
                break
        if not fresh:
            return unread
        ranking = sorted((fresh | self._entries).items(), key=lambda entry: (-entry[1][0], entry[0]))
        self._entries = dict(ranking[: self.size])
        if len(ranking) >= self.size:
            self.floor = ranking[self.size - 1][1][0]
        return unread

    def orders(self) -> list[list[int]]:
        """Return permutations of the problem's units, best first."""
        return [places for _, places in self._entries.values()]
