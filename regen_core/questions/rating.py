"""How good each output is, on labelled points or a slider.

A value is a number for each place. An expected entry is a range [low, high], "better" and "worse" for two
outputs that must be rated in that order, or None where anything will do.
"""

import re
from collections.abc import Callable, Sequence
from random import Random
from typing import Any, Literal

from pydantic import Field, ValidationError, ValidationInfo, field_validator

from regen_core.languages import phrase
from regen_core.questions.base import BETTER, IN_WORDS, WORSE, Question, Wording, above, choose_one, perceive
from regen_core.questions.observations import Observation, Scored

MOST_POINTS = 11


class Rating(Question):
    kind: Literal["rating"] = "rating"
    scale: tuple[int, int] = Field((1, 5), description="Lowest and highest; over 11 points it is a slider")
    labels: list[Wording] = Field([], description="From lowest to highest, spread evenly over the scale")
    lower_is_better: bool = Field(False, description="The lowest rating is the best one")

    @field_validator("scale", mode="wrap")
    @classmethod
    def is_usable(cls, given: Any, validate: Callable[[Any], tuple[int, int]]) -> tuple[int, int]:
        try:
            low, high = validate(given)
        except ValidationError:
            raise ValueError(
                "give the lowest and the highest rating as whole numbers, as in [1, 5]"
            ) from None
        if not 1 <= high - low <= 100:
            raise ValueError(f"the scale is {low} to {high}; give the lowest first, and 2 to 101 points")
        return low, high

    @field_validator("labels")
    @classmethod
    def fit_the_scale(cls, labels: list[str], checked: ValidationInfo) -> list[str]:
        if labels and "scale" in checked.data:
            (low, high), gaps = checked.data["scale"], len(labels) - 1
            if not 0 < gaps < MOST_POINTS or (high - low < MOST_POINTS and (high - low) % gaps):
                mend = "label both ends, or up to 11 evenly spaced points"
                raise ValueError(f"{len(labels)} cannot be spread over {low} to {high}; {mend}")
        return labels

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

    def expect(self, sound: int | None, ruined: int | None, size: int) -> list[Any]:
        """Expect a lone text in the better or the worse half of the scale. The middle is in neither."""
        if size > 1:
            return above(sound, ruined, size)
        (low, high), reach = self.scale, len(self.points) // 2 - 1
        at_bottom = (ruined is None) == self.lower_is_better
        return [[low, low + reach] if at_bottom else [high - reach, high]]

    def read_expected(self, cells: Sequence[str], size: int) -> list[Any]:
        return [self.read_range(cell) if cell.strip() else None for cell in cells]

    def read_range(self, cell: str) -> list[int]:
        found = re.fullmatch(
            r"(-?\d{1,9})(?:[.,]0+)?(?:\s*(?:-|–|to|\.\.)\s*(-?\d{1,9}))?", cell.strip().casefold()
        )
        ends = sorted(map(int, (found[1], found[2] or found[1]))) if found else []
        if not ends or not all(end in self.points for end in ends):
            low, high = self.scale
            raise ValueError(f"Write a rating from {low} to {high}, or a range such as {high - 1} to {high}.")
        return ends

    def is_right(self, value: list[int], expected: list[Any]) -> bool:
        if WORSE in expected:
            lead = value[expected.index(BETTER)] - value[expected.index(WORSE)]
            return lead < 0 if self.lower_is_better else lead > 0
        return all(ends[0] <= given <= ends[1] for given, ends in zip(value, expected, strict=True) if ends)

    def satisfy(self, expected: list[Any], size: int, random: Random) -> Any:
        if WORSE in expected:
            return super().satisfy(expected, size, random)
        return [random.randint(*(ends or self.scale)) for ends in expected]

    def describe_entry(self, entry: Any) -> str:
        if entry in (BETTER, WORSE):
            return IN_WORDS[entry]
        if isinstance(entry, list) and entry[0] != entry[1]:
            return phrase("{low} to {high}", low=entry[0], high=entry[1])
        point = entry[0] if isinstance(entry, list) else entry
        label = self.anchors.get(point)
        return phrase("{answer} ({detail})", answer=point, detail=label) if label else str(point)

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
