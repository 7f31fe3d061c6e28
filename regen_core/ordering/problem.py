"""What every solver is given and what it gives back."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

from regen_core.lm import LanguageModel

__all__ = ["Problem", "Solution", "Solver"]

Words = tuple[str, ...]


@dataclass(frozen=True, kw_only=True)
class Problem:
    """A bag in the model's own words.

    A unit is one word, or a phrase that stays together. There is at least one, and they are sorted, so
    the order of the input cannot reach a solver. `first` and `last` are indices of units; they are the
    same index only when there is one unit. `time_limit` is in seconds from the solver's start.
    """

    units: tuple[Words, ...]
    time_limit: float
    nbest: int = 1
    first: int | None = None
    last: int | None = None
    beam: int = 1

    def spell(self, order: Sequence[int]) -> list[str]:
        return [word for index in order for word in self.units[index]]


@dataclass(frozen=True, kw_only=True)
class Solution:
    """One to `nbest` permutations of the units' indices, best first, that spell distinct sentences.

    `optimal` says that they are proved to be the best. `bound` is a log10 probability, with `<s>` and
    `</s>`, that no order exceeds, or None if the solver knows none. `note` explains an unusual answer.
    """

    orders: Sequence[Sequence[int]]
    optimal: bool
    bound: float | None = None
    note: str = ""


class Solver(Protocol):
    """A module that orders bags."""

    def prepare(self, model: LanguageModel) -> None:
        """Do the one-off work that is not solving.

        It is called before every bag, off the clock, so it must cost nothing the second time.
        """

    def solve(self, problem: Problem, model: LanguageModel) -> Solution: ...
