"""How good each output is, on labelled points or a slider.

A value is a number for each place. An expected entry is a range [low, high], "worst" for the output that must
be rated below all the others, or None where anything will do.
"""

import re
from collections.abc import Sequence
from random import Random
from typing import Any, Literal, Self

from pydantic import Field, model_validator

from regen_core.questions.base import WORST, Question, Wording, choose_one, perceive
from regen_core.questions.observations import Observation, Scored

MOST_POINTS = 11
# A well-formed text belongs in the better two fifths of a scale, and a ruined one in the worse two.
CLEAR_SHARE = 0.4


class Rating(Question):
    kind: Literal["rating"] = "rating"
    scale: tuple[int, int] = Field((1, 5), description="Lowest and highest; over 11 points it is a slider")
    labels: list[Wording] = Field([], description="From lowest to highest, spread evenly over the scale")
    lower_is_better: bool = False

    @model_validator(mode="after")
    def has_a_usable_scale(self) -> Self:
        low, high = self.scale
        if not 1 <= high - low <= 100:
            raise ValueError(f"the scale is {low} to {high}; give the lowest first, and 2 to 101 points")
        gaps = len(self.labels) - 1
        if gaps == 0 or gaps >= MOST_POINTS or (gaps > 0 and not self.is_slider and (high - low) % gaps):
            raise ValueError(
                f"{len(self.labels)} labels do not fit {low} to {high}; label each point or both ends"
            )
        return self

    @property
    def points(self) -> range:
        return range(self.scale[0], self.scale[1] + 1)

    @property
    def is_slider(self) -> bool:
        return len(self.points) > MOST_POINTS

    @property
    def anchors(self) -> dict[int, str]:
        """Return the label of each point that has one."""
        low, high = self.scale
        gaps = len(self.labels) - 1
        return {round(low + (high - low) * at / gaps): label for at, label in enumerate(self.labels)}

    def read(self, sent: Sequence[str], size: int) -> int:
        return int(choose_one([each.strip() for each in sent], [str(point) for point in self.points]))

    def field_schema(self, size: int) -> dict[str, Any]:
        meanings = "; ".join(f"{point}: {label}" for point, label in self.anchors.items())
        return {"type": "integer", "enum": list(self.points), "description": meanings}

    def expect(self, damaged: int | None, size: int) -> list[Any] | None:
        if size > 1:
            return None if damaged is None else [WORST if at == damaged else None for at in range(size)]
        low, high = self.scale
        reach = max(int(len(self.points) * CLEAR_SHARE), 1) - 1
        at_bottom = (damaged is None) == self.lower_is_better
        return [[low, low + reach] if at_bottom else [high - reach, high]]

    def read_expected(self, cells: Sequence[str], size: int) -> list[Any]:
        return [self.read_range(cell) if cell.strip() else None for cell in cells]

    def read_range(self, cell: str) -> list[int]:
        found = re.fullmatch(r"(-?\d+)(?:\.0)?(?:\s*(?:-|–|to|\.\.)\s*(-?\d+))?", cell.strip().casefold())
        ends = sorted(map(int, (found[1], found[2] or found[1]))) if found else []
        if not ends or not all(end in self.points for end in ends):
            low, high = self.scale
            raise ValueError(f"Write a rating from {low} to {high}, or a range such as {high - 1} to {high}.")
        return ends

    def is_right(self, value: list[int], expected: list[Any]) -> bool:
        worst = (max if self.lower_is_better else min)(value)
        return all(
            given == worst and value.count(worst) == 1 if wanted == WORST else wanted[0] <= given <= wanted[1]
            for given, wanted in zip(value, expected, strict=True)
            if wanted is not None
        )

    def describe_entry(self, entry: Any) -> str:
        if isinstance(entry, list) and entry[0] != entry[1]:
            return f"{entry[0]} to {entry[1]}"
        point = entry[0] if isinstance(entry, list) else entry
        return f"{point} ({self.anchors[point]})" if point in self.anchors else str(point)

    def simulate(self, qualities: Sequence[float], random: Random) -> list[int]:
        low, high = self.scale
        slope = (high - low) / (-6 if self.lower_is_better else 6)
        ratings = [round((low + high) / 2 + slope * seen) for seen in perceive(qualities, random)]
        return [min(max(rating, low), high) for rating in ratings]

    def guess(self, size: int, random: Random) -> list[int]:
        return random.choices(self.points, k=size)

    def observe(self, value: list[int]) -> list[Observation]:
        return [Scored(place, rating) for place, rating in enumerate(value)]

    def criterion(self) -> dict[str, Any]:
        scale = {"scale": self.scale, "lower_is_better": self.lower_is_better}
        return {"key": self.key, "kind": self.kind, "text": self.text} | scale
