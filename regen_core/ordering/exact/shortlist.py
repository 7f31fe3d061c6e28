"""The best distinct sentences found so far."""

from collections.abc import Iterable
from itertools import islice
from math import inf

from regen_core.ordering.exact.bag import Bag, Unit, Words


class Shortlist:
    """Up to `size` sentences. An order is of interest only if it scores above `floor`."""

    def __init__(self, bag: Bag, size: int) -> None:
        self._bag = bag
        self.size = size
        self.ranking: list[tuple[Words, float]] = []
        self.best: Unit = ()
        self.top = self.floor = -inf

    def offer(self, sentences: Iterable[tuple[Unit, float]]) -> None:
        """Take what belongs on the list from scored sentences, which must come best first."""
        fresh: dict[Words, float] = {}
        for sentence, score in sentences:
            if score > self.top:
                self.best, self.top = sentence, score
            for words in islice(self._bag.spell(sentence), self.size):
                fresh.setdefault(words, score)
            if len(fresh) >= self.size or score <= self.floor:
                break
        if fresh:
            merged = fresh | dict(self.ranking)
            self.ranking = sorted(merged.items(), key=lambda entry: (-entry[1], entry[0]))[: self.size]
            if len(self.ranking) == self.size:
                self.floor = self.ranking[-1][1]
