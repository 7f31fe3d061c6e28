"""How alike two texts look to someone who does not read them."""

import math
from collections import Counter
from collections.abc import Hashable
from itertools import pairwise, takewhile
from operator import eq
from typing import TypeVar

from evaluation.judging.screening.scramble import words_of

T = TypeVar("T", bound=Hashable)


class Surface:
    """What can be counted in a text."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.sequence = words_of(text)
        self.words = Counter(self.sequence)
        self.bigrams = Counter(pairwise(self.sequence))
        self.chunks = Counter(text.split())
        self.marks = [each for each in text if not (each.isalnum() or each == " ")]
        self.capitals = sum(map(str.isupper, text))


def overlap(first: Counter[T], second: Counter[T]) -> float:
    """Return the Dice coefficient: 1 for the same things, and 0 for none in common."""
    shared = sum(min(first[each], second[each]) for each in first.keys() & second.keys())
    return 2 * shared / (first.total() + second.total() or 1)


def common_start(first: str, second: str) -> int:
    return sum(takewhile(bool, map(eq, first, second)))


def profile(first: Surface, second: Surface) -> tuple[float, ...]:
    """Return a point for the pair. Pairs at nearby points pass and fail much the same simple rules."""
    short, long = sorted((len(first.text), len(second.text)))
    words = overlap(first.words, second.words)
    agreements = (
        short == long,
        len(first.sequence) == len(second.sequence),
        first.marks == second.marks,
        first.capitals == second.capitals,
        overlap(first.chunks, second.chunks) == 1,
    )
    # The weights put the rules that are easiest to apply at a glance first.
    return (
        2.0 * (words == 1),
        4 * words,
        4 * overlap(first.bigrams, second.bigrams),
        3 * short / (long or 1),
        1.2 * math.log(long + 1),
        0.3 * math.log(1 + common_start(first.text, second.text)),
        0.3 * math.log(1 + common_start(first.text[::-1], second.text[::-1])),
        *(0.5 * each for each in agreements),
    )
