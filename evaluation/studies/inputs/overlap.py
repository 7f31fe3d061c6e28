"""Whether two columns' rows are about the same things, going by the rare words that they share."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from regen_core.text.scripts import UNSPACED

ROWS = 2000
PROBES = 200
CHARACTERS = 600
# Cosines of words weighted by their rarity: above this, two texts are about one thing.
ALIKE = 0.3
LEAST_MISPLACED = 5
MISPLACED_SHARE = 0.05

_WORD = re.compile(rf"(?=([{UNSPACED}]{{2}}))|([^\W{UNSPACED}]+)")


@dataclass(frozen=True)
class Overlap:
    """Of `probes` rows, `at_home` are most like their own row, and `misplaced` clearly match another."""

    probes: int
    at_home: int
    misplaced: list[tuple[int, int]]

    @property
    def in_line(self) -> bool:
        return self.at_home > max(0.3 * self.probes, 1)

    @property
    def unrelated(self) -> bool:
        return self.probes >= 4 * LEAST_MISPLACED and self.at_home < 0.1 * self.probes

    @property
    def out_of_order(self) -> bool:
        return len(self.misplaced) >= max(LEAST_MISPLACED, MISPLACED_SHARE * self.probes)


class WordIndex:
    """A column's words, or of a long column those of evenly spaced rows."""

    def __init__(self, texts: Sequence[str]) -> None:
        self._rows = range(0, len(texts), math.ceil(len(texts) / ROWS) or 1)
        self._filled = _single(texts, self._rows)
        words = {at: _words(texts[at]) for at in self._rows}
        self._holders: dict[str, list[int]] = defaultdict(list)
        for at, own in words.items():
            for word in own:
                self._holders[word].append(at)
        self._weights = {word: self._weigh(len(rows)) for word, rows in self._holders.items()}
        self._lengths = {at: self._length(own) for at, own in words.items()}

    def compare(self, texts: Sequence[str]) -> Overlap:
        """Look up some of another column's rows, which should belong to the same sentences."""
        filled = [at for at in _single(texts, self._filled) if self._lengths[at]]
        probes, at_home = filled[:: math.ceil(len(filled) / PROBES) or 1], 0
        misplaced: dict[int, int] = {}
        for at in probes:
            cosines = self._cosines(_words(texts[at]))
            (best, most), (_, second) = [*cosines.most_common(2), (at, 0.0), (at, 0.0)][:2]
            own = cosines[at]
            at_home += own > 0.8 * most
            if most > ALIKE and own < most / 4 and second < most / 1.5:
                misplaced.setdefault(best, at)
        return Overlap(len(probes), at_home, [(at, best) for best, at in misplaced.items()])

    def _cosines(self, words: set[str]) -> Counter[int]:
        sums: dict[int, float] = defaultdict(float)
        for word in words:
            holders = self._holders.get(word, ())
            if len(holders) <= max(len(self._rows) / 10, 2):  # Common words cost time and say nothing.
                for at in holders:
                    sums[at] += self._weights[word]
        length = self._length(words)
        return Counter({at: total / (length * self._lengths[at]) for at, total in sums.items()})

    def _weigh(self, holders: int) -> float:
        return math.log((len(self._rows) + 1) / holders) ** 2

    def _length(self, words: set[str]) -> float:
        unseen = self._weigh(1)
        return math.sqrt(sum(self._weights.get(word, unseen) for word in words))


def _single(texts: Sequence[str], rows: Sequence[int]) -> list[int]:
    """Keep the rows with a text of their own. A repeated one belongs to no row in particular."""
    counts = Counter(texts[at] for at in rows)
    return [at for at in rows if texts[at] and counts[texts[at]] == 1]


def _words(text: str) -> set[str]:
    """Return the words, or pairs of characters in a script that has no spaces."""
    return {pair or word for pair, word in _WORD.findall(text[:CHARACTERS].casefold())}
