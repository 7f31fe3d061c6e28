"""Which of some options fit each output.

A value is an option for each place, or with `several`, a list of them. An expected entry lists the options
that are accepted, or with `several`, those that must be chosen; None accepts anything.
"""

import math
import re
from collections.abc import Sequence
from random import Random
from typing import Any, Literal

from pydantic import Field, field_validator

from regen_core.languages import phrase
from regen_core.questions.base import MISSING, UNKNOWN, Question, Wording, choose_one
from regen_core.questions.observations import Observation, Scored

#: Sent for "None of these", so that an untouched list of boxes is no answer.
NONE = "-"
NONE_AND_SOME = phrase("Please choose either “None of these” or some of the others.")


class Label(Question):
    kind: Literal["label"] = "label"
    options: list[Wording] = Field(min_length=2, max_length=50, description="What judges choose from")
    several: bool = Field(False, description="Any number of the options may be chosen")

    @field_validator("options")
    @classmethod
    def are_distinct(cls, options: list[str]) -> list[str]:
        if len({NONE, *(option.casefold() for option in options)}) <= len(options):
            raise ValueError(f"two are the same, or one is “{NONE}”; reword it")
        if any("\n" in option or "\r" in option for option in options):
            raise ValueError("one has a line break; put it on one line")
        return options

    def read(self, sent: Sequence[str], size: int) -> str | list[str]:
        if not self.several:
            return choose_one(sent, self.options)
        if not sent or not set(sent) <= {NONE, *self.options}:
            raise ValueError(UNKNOWN if sent else MISSING)
        if NONE in sent and len(set(sent)) > 1:
            raise ValueError(NONE_AND_SOME)
        return [option for option in self.options if option in sent]

    def fill(self, value: list[Any], size: int) -> dict[str, list[str]]:
        return super().fill([entry or NONE for entry in value], size)

    def field_schema(self, size: int) -> dict[str, Any]:
        if not self.several:
            return {"type": "string", "enum": self.options}
        options = {"type": "string", "enum": [*self.options, NONE]}
        return {"type": "array", "items": options, "minItems": 1, "description": f"“{NONE}” alone for none"}

    def read_expected(self, cells: Sequence[str], size: int) -> list[list[str] | None]:
        known = {option.casefold(): option for option in self.options}
        expected: list[list[str] | None] = []
        for cell in (cell.strip().casefold() for cell in cells):
            if self.several and cell == NONE:
                expected.append([])
                continue
            typed = [cell] if cell in known else [each for each in re.split(r"\s*[|;]\s*", cell) if each]
            if not set(typed) <= set(known):
                raise ValueError(f"Write one of {', '.join(self.options)}, or several with | between them.")
            expected.append([known[each] for each in typed] or None)
        return expected

    def is_right(self, value: list[Any], expected: list[Any]) -> bool:
        return all(
            set(given) == set(wanted) if self.several else given in wanted
            for given, wanted in zip(value, expected, strict=True)
            if wanted is not None
        )

    def satisfy(self, expected: list[Any], size: int, random: Random) -> list[Any]:
        return [
            guess if wanted is None else wanted if self.several else random.choice(wanted)
            for guess, wanted in zip(self.guess(size, random), expected, strict=True)
        ]

    def describe_entry(self, entry: str | list[str]) -> str:
        if isinstance(entry, str):
            return entry
        if len(entry) < 2:
            return entry[0] if entry else phrase("None of these")
        both = {"first": self.describe_entry(entry[:-1]), "second": entry[-1]}
        return phrase("{first}, {second}", **both) if self.several else phrase("{first} or {second}", **both)

    def simulate(self, qualities: Sequence[float], random: Random) -> list[Any]:
        """Give a better output the first option more often."""
        firsts = [random.random() < 1 / (1 + math.exp(-quality)) for quality in qualities]
        chosen = [self.options[0] if first else random.choice(self.options[1:]) for first in firsts]
        return [[each] for each in chosen] if self.several else list(chosen)

    def guess(self, size: int, random: Random) -> list[Any]:
        if self.several:
            return [[option for option in self.options if random.random() < 0.5] for _ in range(size)]
        return random.choices(self.options, k=size)

    def observe(self, value: list[Any]) -> list[Observation]:
        chosen = [entry or [""] for entry in value] if self.several else [[entry] for entry in value]
        return [Scored(place, label) for place, labels in enumerate(chosen) for label in labels]

    def criterion(self) -> dict[str, Any]:
        return {"key": self.key, "kind": self.kind, "text": self.text, "labels": tuple(self.options)}
