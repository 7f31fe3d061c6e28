"""A problem restated in numbers, with units that score alike counted as one."""

from collections import defaultdict
from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice, product

from regen_core.ordering.problem import Problem

Unit = tuple[int, ...]
"""A loose word or a phrase, as indices into `NumberedBag.vocabulary`."""

Order = Sequence[int]
"""Indices into `Puzzle.units`, each as many times as its count."""


@dataclass(frozen=True)
class Puzzle:
    """Distinct units to arrange between a fixed opening and closing, either of which may be empty."""

    units: tuple[Unit, ...]
    counts: tuple[int, ...]
    opening: Unit = ()
    closing: Unit = ()

    def any_order(self) -> list[int]:
        return [unit for unit, count in enumerate(self.counts) for _ in range(count)]


class NumberedBag:
    """The problem's `puzzle`, and its distinct words in `vocabulary` with their `counts`.

    All the words that the model does not know become one, and `expand` tells them apart again.
    """

    def __init__(self, problem: Problem, known: Container[str]) -> None:
        self.problem = problem
        index: dict[str, int] = {}
        units = [
            tuple([index.setdefault(word if word in known else "<unk>", len(index)) for word in unit])
            for unit in problem.units
        ]
        self.vocabulary = list(index)
        self.counts = [0] * len(index)
        members: dict[Unit, list[int]] = defaultdict(list)
        for place, unit in enumerate(units):
            for word in unit:
                self.counts[word] += 1
            if place not in (problem.first, problem.last):
                members[unit].append(place)
        self._members = list(members.values())
        self._mixed = [
            unit for unit, row in enumerate(self._members) if problem.units[row[0]] != problem.units[row[-1]]
        ]
        self._head = [] if problem.first is None else [problem.first]
        self._tail = [] if problem.last in (None, problem.first) else [problem.last]
        opening, closing = (units[end[0]] if end else () for end in (self._head, self._tail))
        self.puzzle = Puzzle(tuple(members), tuple(map(len, self._members)), opening, closing)

    def expand(self, order: Order, limit: int) -> Iterator[list[int]]:
        """Up to `limit` orders of the problem's units, differing in which unknown word goes where."""
        options = (islice(self._arrangements(self._members[unit]), limit) for unit in self._mixed)
        for arrangement in islice(product(*options), limit):
            queues = list(map(iter, self._members))
            for unit, members in zip(self._mixed, arrangement, strict=True):
                queues[unit] = iter(members)
            yield [*self._head, *[next(queues[unit]) for unit in order], *self._tail]

    def _arrangements(self, members: list[int]) -> Iterator[tuple[int, ...]]:
        """Yield the permutations of some sorted units that are spelled differently, in alphabetical order."""
        row = list(members)
        while True:
            yield tuple(row)
            spelled = [self.problem.units[member] for member in row]
            pivot = next((i for i in reversed(range(len(row) - 1)) if spelled[i] < spelled[i + 1]), None)
            if pivot is None:
                return
            larger = max(i for i in range(pivot + 1, len(row)) if spelled[i] > spelled[pivot])
            row[pivot], row[larger] = row[larger], row[pivot]
            row[pivot + 1 :] = reversed(row[pivot + 1 :])
