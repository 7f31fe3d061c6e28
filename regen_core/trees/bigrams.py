"""Bigram models with interpolated Kneser-Ney smoothing (Chen and Goodman 1998), in log10."""

import math
from collections import Counter
from collections.abc import Mapping

#: Stands before a string's first symbol and after its last. No word or tag can be a line feed.
EDGE = "\n"
DISCOUNT = 0.75

#: How often each symbol followed each other: `counts[before][after]`.
Counts = Mapping[str, Mapping[str, int]]


class Bigrams:
    """Backs off to `general` if there is one, and otherwise to the number of contexts a symbol was seen in.

    All unseen symbols share one place in the vocabulary, so no probability is zero.
    """

    def __init__(self, counts: Counts, general: "Bigrams | None" = None) -> None:
        self._counts, self._general = counts, general
        self._totals = {before: sum(row.values()) for before, row in counts.items()}
        self._contexts = Counter(after for row in counts.values() for after in row)
        self._mass = self._contexts.total() + len(self._contexts) + 1

    def log10prob(self, before: str | None, after: str) -> float:
        """Score `after` following `before`, which is None if it is not known."""
        return math.log10(self._probability(before, after))

    def _probability(self, before: str | None, after: str) -> float:
        if self._general:
            lower = self._general._probability(before, after)
        else:
            lower = (self._contexts.get(after, 0) + 1) / self._mass
        if before is None or not (row := self._counts.get(before)):
            return lower
        return (max(row.get(after, 0) - DISCOUNT, 0) + DISCOUNT * len(row) * lower) / self._totals[before]
