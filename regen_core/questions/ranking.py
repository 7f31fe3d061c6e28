"""The order of up to seven outputs.

A value is a rank for each place, where 1 is the best and equal ranks are ties. If only the best and the worst
are asked for, the others have None. An expected entry is a rank, "better" or "worse", or None where
anything will do.
"""

from collections.abc import Sequence
from itertools import combinations, permutations
from random import Random
from typing import Any, ClassVar, Literal

from pydantic import Field

from regen_core.languages import phrase
from regen_core.questions.base import (
    BETTER,
    IN_WORDS,
    MOST_OUTPUTS,
    WORSE,
    Form,
    Question,
    Unanswered,
    above,
    choose_one,
    perceive,
)
from regen_core.questions.observations import Observation, Preferred, Scored

RANKS = [str(rank + 1) for rank in range(MOST_OUTPUTS)]
# Stands for the ranks between the best and the worst.
MIDDLE = 1.5
SHARED_RANK = phrase("Please give each text a different rank.")
BEST_IS_WORST = phrase("The best and the worst must be different texts.")


class Ranking(Question):
    sizes: ClassVar[range] = range(2, MOST_OUTPUTS + 1)

    kind: Literal["ranking"] = "ranking"
    ties: bool = Field(True, description="Outputs may share a rank")
    best_worst: bool = Field(False, description="Asks only for the best and the worst")

    @property
    def compares(self) -> bool:
        return True

    def usual_size(self, systems: int) -> int:
        return min(max(systems, 2), 4 if self.best_worst else MOST_OUTPUTS)

    def field_names(self, size: int) -> list[str]:
        return [f"{self.key}-best", f"{self.key}-worst"] if self.best_worst else super().field_names(size)

    def read(self, sent: Sequence[str], size: int) -> int:
        return int(choose_one(sent, RANKS[:size]))

    def parse(self, form: Form, size: int) -> list[int | None]:
        numbers, names = super().parse(form, size), self.field_names(size)
        if (self.best_worst or not self.ties) and len(set(numbers)) < len(numbers):
            shared = [name for name, each in zip(names, numbers, strict=True) if numbers.count(each) > 1]
            raise Unanswered({shared[-1]: BEST_IS_WORST if self.best_worst else SHARED_RANK})
        if self.best_worst:
            return [{numbers[0]: 1, numbers[1]: size}.get(place + 1) for place in range(size)]
        return list(ranks_of([-number for number in numbers]))

    def fill(self, value: list[int | None], size: int) -> dict[str, list[str]]:
        return super().fill([value.index(1) + 1, value.index(size) + 1] if self.best_worst else value, size)

    def field_schema(self, size: int) -> dict[str, Any]:
        meaning = "The text's number" if self.best_worst else "The text's rank; 1 is the best"
        return {"type": "integer", "enum": list(range(1, size + 1)), "description": meaning}

    def expect(self, sound: int | None, ruined: int | None, size: int) -> list[Any]:
        return above(sound, ruined, size)

    def read_expected(self, cells: Sequence[str], size: int) -> list[int | None]:
        typed = [cell.strip().removesuffix(".0") for cell in cells]
        given = set(typed) - {""}
        if len(given) < 2 or not given <= set(RANKS[:size]):
            wanted = (
                "the numbers of two texts" if self.best_worst else "different ranks for two or more texts"
            )
            raise ValueError(f"Write {wanted}, from 1 to {size}.")
        if self.best_worst:
            return [{typed[0]: 1, typed[1]: size}.get(number) for number in RANKS[:size]]
        return [int(rank) if rank else None for rank in typed]

    def is_right(self, value: list[int | None], expected: list[Any]) -> bool:
        """Grade the order alone. Texts that share an expected rank may come in any order."""
        if WORSE in expected:
            expected = [{BETTER: 1, WORSE: 2}.get(entry) for entry in expected]
        elif self.best_worst:
            return value == expected
        ranks = [(wanted, given or MIDDLE) for wanted, given in zip(expected, value, strict=True) if wanted]
        return all(first[1] < second[1] for first, second in permutations(ranks, 2) if first[0] < second[0])

    def satisfy(self, expected: list[Any], size: int, random: Random) -> Any:
        if WORSE in expected or self.best_worst:
            return super().satisfy(expected, size, random)
        return ranks_of([-(rank or 1) - random.random() for rank in expected])

    def describe_entry(self, entry: Any) -> str:
        return IN_WORDS.get(entry) or phrase("rank {number}", number=entry)

    def simulate(self, qualities: Sequence[float], random: Random) -> list[int | None]:
        seen = perceive(qualities, random)
        ranks = ranks_of([round(2 * each) for each in seen] if self.ties and not self.best_worst else seen)
        return [rank if not self.best_worst or rank in (1, len(ranks)) else None for rank in ranks]

    def guess(self, size: int, random: Random) -> list[int | None]:
        return self.simulate([0] * size, random)

    def observe(self, value: list[int | None]) -> list[Observation]:
        """Give the ranks, or else the pairs that the best and worst settle: the middle ones did not tie."""
        if not self.best_worst:
            return [Scored(place, rank) for place, rank in enumerate(value) if rank]
        ranks = [rank or MIDDLE for rank in value]
        pairs = [(a, b) for a, b in combinations(range(len(value)), 2) if ranks[a] != ranks[b]]
        return [Preferred(a, b, "1" if ranks[a] < ranks[b] else "2") for a, b in pairs]

    def criterion(self) -> dict[str, Any]:
        return {"key": self.key, "kind": "preference" if self.best_worst else self.kind, "text": self.text}


def ranks_of(merits: Sequence[float]) -> list[int]:
    """Rank as in a race: 1, 2, 2, 4."""
    return [1 + sum(other > merit for other in merits) for merit in merits]
