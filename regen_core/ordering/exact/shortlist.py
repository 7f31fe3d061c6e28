"""The best distinct sentences found so far."""

from collections.abc import Iterable
from math import inf

from regen_core.ordering.exact.bag import Bag, Order


class Incumbent:
    """The best order so far, which scores `top`. Another is of interest only if it beats `floor`."""

    def __init__(self) -> None:
        self.size = 1
        self.best: Order = ()
        self.top = self.floor = -inf

    def offer(self, orders: Iterable[tuple[Order, float]]) -> None:
        """Takes what it needs from scored orders, which must come best first."""
        for order, score in orders:
            if score > self.top or not self.best:
                self.best, self.top, self.floor = order, score, score
            return


class Shortlist(Incumbent):
    """Keeps as many sentences as the problem asks for, so its floor is the last one's score."""

    def __init__(self, bag: Bag) -> None:
        super().__init__()
        self.size = bag.problem.nbest
        self._bag = bag
        self._entries: dict[tuple[str, ...], tuple[float, list[int]]] = {}

    def offer(self, orders: Iterable[tuple[Order, float]]) -> None:
        # Sentences are told apart by their words: a phrase can spell the same as loose words do.
        fresh: dict[tuple[str, ...], tuple[float, list[int]]] = {}
        for order, score in orders:
            if score > self.top or not self.best:
                self.best, self.top = order, score
            for places in self._bag.expand(order, self.size):
                fresh.setdefault(tuple(self._bag.problem.spell(places)), (score, places))
            if len(fresh) >= self.size or score < self.floor:
                break
        ranking = sorted((fresh | self._entries).items(), key=lambda entry: (-entry[1][0], entry[0]))
        self._entries = dict(ranking[: self.size])
        if len(ranking) >= self.size:
            self.floor = ranking[self.size - 1][1][0]

    def orders(self) -> list[list[int]]:
        """Permutations of the problem's units, best first."""
        return [places for _, places in self._entries.values()]
