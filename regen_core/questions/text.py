"""A judge's own words: a reason for their other answers, or each output as they would correct it.

A value is the text, or for a post-edit, a text for each place.
"""

from collections.abc import Sequence
from random import Random
from typing import Any, Literal

from pydantic import Field

from regen_core.languages import phrase
from regen_core.questions.base import MISSING, Question
from regen_core.questions.observations import Observation, Written

MOST_CHARACTERS = 20_000
TOO_LONG = phrase("That is too long. Please keep it under 20,000 characters.")
SIMULATED = "(Simulated text.)"
COMMENT_RATE, WRITING_SECONDS = 0.1, 20


class Text(Question):
    kind: Literal["text"] = "text"
    required: bool = Field(False, description="It cannot be left empty")
    post_edit: bool = Field(False, description="Gives a box for each output, with the output in it")

    @property
    def per_output(self) -> bool:
        return self.post_edit

    @property
    def is_optional(self) -> bool:
        return not (self.required or self.post_edit)

    def usual_seconds(self, size: int) -> float:
        return WRITING_SECONDS * (COMMENT_RATE if self.is_optional else len(self.field_names(size)))

    def read(self, sent: Sequence[str], size: int) -> str:
        written = "\n".join(sent).replace("\r\n", "\n").replace("\0", "").strip()
        if not (written or self.is_optional):
            raise ValueError(MISSING)
        if len(written) > MOST_CHARACTERS:
            raise ValueError(TOO_LONG)
        return written

    def field_schema(self, size: int) -> dict[str, Any]:
        return {"type": "string"}

    def simulate(self, qualities: Sequence[float], random: Random) -> str | list[str]:
        comments = self.is_optional and random.random() < COMMENT_RATE
        return SIMULATED if comments else self.guess(len(qualities), random)

    def guess(self, size: int, random: Random) -> str | list[str]:
        return [SIMULATED] * size if self.post_edit else SIMULATED if self.required else ""

    def observe(self, value: Any) -> list[Observation]:
        if self.post_edit:
            return [Written(place, text) for place, text in enumerate(value)]
        return [Written(None, value)] if value else []

    def criterion(self) -> None:
        return None
