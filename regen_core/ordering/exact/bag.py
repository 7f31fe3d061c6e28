"""A bag of words and its constraints, restated as units to be put in order."""

from collections import Counter
from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass
from itertools import product

from regen_core.errors import InputError

Words = tuple[str, ...]
Unit = tuple[int, ...]
"""A loose word or a phrase, as indices into `Bag.vocabulary`."""


@dataclass(frozen=True)
class Puzzle:
    """Units to arrange between a fixed opening and a fixed closing, either of which may be empty."""

    units: tuple[Unit, ...]
    counts: tuple[int, ...]
    opening: Unit = ()
    closing: Unit = ()

    @classmethod
    def of(cls, pieces: Counter[Unit], opening: Unit = (), closing: Unit = ()) -> "Puzzle":
        units = tuple(sorted(pieces))
        return cls(units, tuple(pieces[unit] for unit in units), opening, closing)

    def join(self, order: Sequence[int]) -> Unit:
        """The whole sentence, given indices into `units`."""
        return (*self.opening, *(word for unit in order for word in self.units[unit]), *self.closing)


class Bag:
    """The words, sorted so that the order in which they came can break no tie.

    Words that the model does not know all score alike, so those that no constraint names
    become one word with a count, and `spell` tells them apart again.
    """

    def __init__(
        self,
        words: Sequence[str],
        known: Container[str],
        phrases: Sequence[Sequence[str]] = (),
        first: str | None = None,
        last: str | None = None,
    ) -> None:
        counts = Counter(words)
        tied = Counter(word for phrase in phrases for word in phrase)
        _check_supply(counts, tied, first, last)
        named = {*tied, first, last}
        self._unknown = tuple(sorted(word for word in words if word not in named and word not in known))
        self.vocabulary = [*sorted(counts.keys() - self._unknown), *self._unknown[:1]]
        index = {word: place for place, word in enumerate(self.vocabulary)}
        self._blank = len(self.vocabulary) - 1 if self._unknown else None
        index.update(dict.fromkeys(self._unknown, len(self.vocabulary) - 1))
        self.counts = [0] * len(self.vocabulary)
        pieces = Counter(tuple(index[word] for word in phrase) for phrase in phrases if phrase)
        for word, count in counts.items():
            self.counts[index[word]] += count
            if count > tied[word]:
                pieces[index[word],] += count - tied[word]
        ends = [None if word is None else index[word] for word in (first, last)]
        self.puzzles = list(_fix_ends(pieces, *ends))
        if not self.puzzles:
            raise InputError(
                "No order of the bag meets all the constraints.",
                "Check that the first word can start the sentence and the last word can end it "
                "without breaking a phrase, and that the bag has a copy for each.",
            )

    def spell(self, sentence: Unit) -> Iterator[Words]:
        """Every sentence that differs from this one only in which unknown word goes where."""
        for arrangement in _arrangements(self._unknown):
            unknown = iter(arrangement)
            yield tuple(next(unknown) if word == self._blank else self.vocabulary[word] for word in sentence)


def _check_supply(counts: Counter[str], tied: Counter[str], first: str | None, last: str | None) -> None:
    for end, word in (("first", first), ("last", last)):
        if word is not None and word not in counts:
            raise InputError(f"The {end} word, {word!r}, is not in the bag.", "Add it, or choose another.")
    for word, needed in sorted(tied.items()):
        if needed > counts[word]:
            raise InputError(
                f"The phrases need {needed} of {word!r} and the bag has {counts[word]}.",
                "Add the word to the bag, or join phrases that overlap into one.",
            )


def _fix_ends(pieces: Counter[Unit], first: int | None, last: int | None) -> Iterator[Puzzle]:
    """A puzzle for each choice of end pieces: a fixed word may be loose, or the edge of a phrase."""
    if pieces.total() == 1:
        (only,) = pieces
        if first in (None, only[0]) and last in (None, only[-1]):
            yield Puzzle.of(Counter(), only)
        return
    openings = [()] if first is None else sorted(unit for unit in pieces if unit[0] == first)
    closings = [()] if last is None else sorted(unit for unit in pieces if unit[-1] == last)
    for opening, closing in product(openings, closings):
        ends = Counter(unit for unit in (opening, closing) if unit)
        if ends <= pieces:
            yield Puzzle.of(pieces - ends, opening, closing)


def _arrangements(words: Words) -> Iterator[Words]:
    """The distinct permutations of sorted words, in alphabetical order."""
    row = list(words)
    while True:
        yield tuple(row)
        pivot = next((i for i in reversed(range(len(row) - 1)) if row[i] < row[i + 1]), None)
        if pivot is None:
            return
        larger = max(i for i in range(pivot + 1, len(row)) if row[i] > row[pivot])
        row[pivot], row[larger] = row[larger], row[pivot]
        row[pivot + 1 :] = reversed(row[pivot + 1 :])
