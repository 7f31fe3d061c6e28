"""Which of two outputs is better.

A value is "1", "2", "tie" or "both_bad". With grades, the size of the win follows the side, as in "2:1".
"""

import math
from collections.abc import Sequence
from random import Random
from typing import Any, ClassVar, Literal

from pydantic import Field, model_validator

from regen_core.languages import phrase
from regen_core.questions.base import Question, Wording, choose_one
from regen_core.questions.observations import Observation, Preferred

Preset = Literal["fluency", "adequacy", "preference"]
WORDING = ("text", "first", "second", "tie")
# Fluency is Horvat and Byrne's wording.
PRESETS = {
    "fluency": (
        "Please read both sentences and compare the fluency of sentence 1 and sentence 2.",
        "Sentence 1 is more fluent",
        "Sentence 2 is more fluent",
        "Sentence 1 and Sentence 2 are indistinguishable in fluency",
    ),
    "adequacy": (
        "Please read the source and both sentences. Which sentence conveys the source's meaning better?",
        "Sentence 1 conveys the meaning better",
        "Sentence 2 conveys the meaning better",
        "Both convey the meaning equally well",
    ),
    "preference": (
        "Please read both texts. Which one is better overall?",
        "Text 1 is better",
        "Text 2 is better",
        "Both are equally good",
    ),
}
FLUENCY = phrase(
    "A fluent sentence reads as natural, well-formed language. If both have faults, choose the one that "
    "reads better."
)
DEGREES = {
    5: (phrase("slightly"), phrase("by far")),
    7: (phrase("slightly"), phrase("clearly"), phrase("by far")),
}
TYPED = {
    **dict.fromkeys(("1", "a", "first", "left", "text1", "sentence1"), "1"),
    **dict.fromkeys(("2", "b", "second", "right", "text2", "sentence2"), "2"),
    **dict.fromkeys(("0", "tie", "same", "equal"), "tie"),
}
OTHER_SIDE = {"1": "2", "2": "1"}
TIE_RATE = 0.25


class Preference(Question):
    """Wording that is left out comes from the preset."""

    sizes: ClassVar[range] = range(2, 3)

    kind: Literal["preference"] = "preference"
    preset: Preset = Field("preference", description="Gives any wording that is left out")
    text: Wording = Field("", description="The question, as judges read it")
    first: Wording = Field("", description="The answer that prefers the first output")
    second: Wording = Field("", description="The answer that prefers the second")
    tie: Wording = Field("", description="The answer that prefers neither")
    ties: bool = Field(True, description="Judges may prefer neither")
    grades: Literal[5, 7] | None = Field(None, description="Points of a scale from one side to the other")
    both_bad: bool = Field(False, description="Offers “Both are bad”: a tie that is also counted apart")

    @model_validator(mode="before")
    @classmethod
    def takes_the_presets_wording(cls, given: Any) -> Any:
        if not isinstance(given, dict):
            return given
        preset = PRESETS.get(str(given.get("preset")), PRESETS["preference"])
        return dict(zip(WORDING, preset, strict=True)) | {k: v for k, v in given.items() if v is not None}

    @property
    def per_output(self) -> bool:
        return False

    @property
    def usual_noun(self) -> str:
        return phrase("Text") if self.preset == "preference" else phrase("Sentence")

    @property
    def usual_instructions(self) -> str:
        return FLUENCY if self.preset == "fluency" and not self.is_custom else ""

    @property
    def is_custom(self) -> bool:
        return all(self.text != wording[0] for wording in PRESETS.values())

    @property
    def options(self) -> dict[str, str]:
        """Return each value's label, in their order on screen."""
        tie = {"tie": self.tie} if self.ties else {}
        bad = {"both_bad": phrase("Both are bad")} if self.both_bad else {}
        if not self.grades:
            return {"1": self.first, "2": self.second} | tie | bad
        return (
            dict(reversed(self.graded("1", self.first).items())) | tie | self.graded("2", self.second) | bad
        )

    def graded(self, side: str, label: str) -> dict[str, str]:
        """Return the label of each size of win for one side, smallest first."""
        degrees = enumerate(DEGREES[self.grades or 0], 1)
        return {
            f"{side}:{at}": phrase("{answer} ({detail})", answer=label, detail=each) for at, each in degrees
        }

    def read(self, sent: Sequence[str], size: int) -> str:
        return choose_one(sent, self.options)

    def field_schema(self, size: int) -> dict[str, Any]:
        meanings = "; ".join(f"{value}: {label}" for value, label in self.options.items())
        return {"type": "string", "enum": list(self.options), "description": meanings}

    def reorder(self, expected: str, order: str) -> str:
        return expected if order == "01" else OTHER_SIDE.get(expected[0], expected[0]) + expected[1:]

    def expect(self, sound: int | None, ruined: int | None, size: int) -> str:
        return "1" if ruined else "2"

    def read_expected(self, cells: Sequence[str], size: int) -> str:
        typed = "".join(filter(str.isalnum, cells[0].casefold().removesuffix(".0")))
        if typed not in TYPED:
            raise ValueError("Write 1, 2 or tie.")
        if TYPED[typed] == "tie" and not (self.ties or self.both_bad):
            raise ValueError("This study's judges cannot give a tie. Delete the row, or allow ties.")
        return TYPED[typed]

    def is_right(self, value: str, expected: str) -> bool:
        """Grade the side alone: how large a win is, and whether equal texts are bad, are matters of taste."""
        return expected == ("tie" if value == "both_bad" else value.partition(":")[0])

    def describe(self, value: str) -> str:
        return ({"1": self.first, "2": self.second, "tie": self.tie} | self.options)[value]

    def simulate(self, qualities: Sequence[float], random: Random) -> str:
        if self.ties and random.random() < TIE_RATE:
            return "both_bad" if self.both_bad and random.random() < TIE_RATE else "tie"
        side = "1" if random.random() < 1 / (1 + math.exp(qualities[1] - qualities[0])) else "2"
        return f"{side}:{random.randint(1, self.grades // 2)}" if self.grades else side

    def guess(self, size: int, random: Random) -> str:
        return random.choice(list(self.options))

    def observe(self, value: str) -> list[Observation]:
        choice, _, grade = value.partition(":")
        return [Preferred(0, 1, choice, int(grade or 0) if self.grades else None)]

    def criterion(self) -> dict[str, Any]:
        scale = (-(self.grades // 2), self.grades // 2) if self.grades else None
        return {"key": self.key, "kind": self.kind, "text": self.text, "scale": scale}
