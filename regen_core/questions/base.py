"""What every kind of question can do.

A screen shows `size` outputs, and a *place* is an output's position on it, from 0. A *value* is a judge's
answer to one question, as JSON in screen order: a list with an entry for each place if the question is asked
of each output, and a single entry if it is asked of the screen. An *expected* value says which answers to a
gold question are right, and has the same shape.
"""

import math
from abc import abstractmethod
from collections.abc import Mapping, Sequence
from random import Random
from typing import Annotated, Any, ClassVar, Self

from pydantic import BaseModel, ConfigDict, Field, PrivateAttr, StringConstraints, field_validator

from regen_core.languages import phrase
from regen_core.questions.observations import Observation
from regen_core.questions.orders import arrange

Form = Mapping[str, Sequence[str]]
Wording = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]

MOST_OUTPUTS = 7
READING_SECONDS, FIELD_SECONDS = 4, 2
EULER = 0.5772
# The other fields of a judge's form.
RESERVED_KEYS = ("turn", "seconds", "step", "undo", "visit", "csrfmiddlewaretoken")
#: Expected entries for two outputs, of which the first must come out above the second.
BETTER, WORSE = "better", "worse"
IN_WORDS = {BETTER: phrase("the better of these two"), WORSE: phrase("the worse of these two")}
MISSING = phrase("Please answer this question.")
UNKNOWN = phrase("That is not one of the answers. Please choose again.")


class Section(BaseModel):
    """A table of study.toml."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)


class Unanswered(ValueError):
    """A form lacks a usable answer. `problems` holds a message for the judge, by the name of the field."""

    def __init__(self, problems: dict[str, str]) -> None:
        super().__init__(problems)
        self.problems = problems


class Question(Section):
    """The base of each kind of question. The kind's template is judge/questions/KIND.html."""

    #: The numbers of outputs that a screen with this question can show.
    sizes: ClassVar[range] = range(1, MOST_OUTPUTS + 1)
    #: Its answers point into the outputs, so it must be `about` them to parse, simulate or read gold.
    reads_texts: ClassVar[bool] = False
    #: Its automatic gold is an error planted in a text, which `expect_errors` describes.
    plants_errors: ClassVar[bool] = False

    _texts: Sequence[str] = PrivateAttr(())

    key: str = Field(pattern=r"^[A-Za-z][A-Za-z0-9_]{0,39}$", description="Names it in results and exports")
    kind: str
    text: Wording = Field(description="The question, as judges read it")

    @field_validator("key")
    @classmethod
    def is_free(cls, key: str) -> str:
        if key in RESERVED_KEYS:
            raise ValueError(f"the key “{key}” is taken by the judge's form; choose another")
        return key

    @property
    def per_output(self) -> bool:
        """Say whether it is asked of each output, rather than once for the screen."""
        return True

    @property
    def compares(self) -> bool:
        """Say whether it asks only how outputs differ, so that there is nothing to ask of identical ones."""
        return not self.per_output

    @property
    def is_optional(self) -> bool:
        return False

    def usual_seconds(self, size: int) -> float:
        """Return a guess at the time that it takes to answer, once the outputs are read."""
        return FIELD_SECONDS * len(self.field_names(size))

    @property
    def is_custom(self) -> bool:
        """Say whether it may ask about something that scrambling a text does not ruin."""
        return True

    def usual_size(self, systems: int) -> int:
        """Return how many outputs a screen shows unless the study says otherwise."""
        return self.sizes[0]

    @property
    def usual_noun(self) -> str:
        """Return what an output is called on screen unless the study says otherwise."""
        return phrase("Text")

    @property
    def usual_instructions(self) -> str:
        """Return what judges are told unless the study has instructions of its own."""
        return ""

    def file_names(self) -> list[str]:
        """List the files that prefill its answers."""
        return []

    def about(self, texts: Sequence[str]) -> Self:
        """Return the question as it is asked of these outputs, which are in screen order."""
        asked = self.model_copy()
        asked._texts = texts
        return asked

    def text_at(self, place: int) -> str:
        return self._texts[place] if self._texts else ""

    # Forms

    def field_names(self, size: int) -> list[str]:
        if self.per_output and size > 1:
            return [f"{self.key}-{place + 1}" for place in range(size)]
        return [self.key]

    def parse(self, form: Form, size: int) -> Any:
        """Return the value that the form holds, or raise `Unanswered`."""
        entries, problems = [], {}
        for name in self.field_names(size):
            try:
                entries.append(self.read([sent for sent in form.get(name, ()) if sent.strip()], size))
            except ValueError as error:
                problems[name] = str(error)
        if problems:
            raise Unanswered(problems)
        return entries if self.per_output else entries[0]

    def fill(self, value: Any, size: int) -> dict[str, list[str]]:
        """Return the form that gives this value."""
        entries = value if self.per_output else [value]
        return {
            name: [str(each) for each in (entry if isinstance(entry, list) else [entry]) if each is not None]
            for name, entry in zip(self.field_names(size), entries, strict=True)
        }

    def answer_schema(self, size: int) -> dict[str, Any]:
        """Return a JSON schema for each field of the form, for a model that is to answer."""
        return dict.fromkeys(self.field_names(size), self.field_schema(size))

    @abstractmethod
    def read(self, sent: Sequence[str], size: int) -> Any:
        """Return the entry for what was sent in one field. A `ValueError` tells the judge what is wrong."""

    @abstractmethod
    def field_schema(self, size: int) -> dict[str, Any]: ...

    # Gold

    def reorder(self, expected: Any, order: str) -> Any:
        """Return the expected value for a screen that shows the outputs in this order."""
        return arrange(expected, order) if self.per_output else expected

    def expect(self, sound: int | None, ruined: int | None, size: int) -> Any:
        """Return the expected value with a sound and a ruined text in these places, or None if none follows.

        A screen of one output has only one of the two.
        """
        return None

    def expect_errors(self, text: str, places: Sequence[tuple[int, int]]) -> Any:
        """Return the expected entry for a text with errors between these offsets."""
        raise NotImplementedError

    def add_decoys(self, expected: Any, like: Sequence[Any], random: Random) -> Any:
        """Return the expected value with made-up prefilled entries, each like one of these real ones."""
        return expected

    def decoys(self, expected: Any) -> Any:
        """Return the value that `add_decoys` made for a gold question to start from."""
        raise NotImplementedError

    def read_expected(self, cells: Sequence[str], size: int) -> Any:
        """Return the expected value typed in a gold file, a cell for each field, or raise `ValueError`."""
        raise ValueError(f"A {self.kind} question has no right answer. Leave its column out.")

    def is_right(self, value: Any, expected: Any) -> bool:
        return bool(value == expected)

    def describe(self, value: Any) -> str:
        """Put a value, or an expected one, into words for a judge."""
        if not self.per_output:
            return self.describe_entry(value)
        return ", ".join(
            f"{place + 1}: " * (len(value) > 1) + self.describe_entry(entry)
            for place, entry in enumerate(value)
            if entry is not None
        )

    def describe_entry(self, entry: Any) -> str:
        return str(entry)

    # Simulation and analysis

    @abstractmethod
    def simulate(self, qualities: Sequence[float], random: Random) -> Any:
        """Return an attentive answer to outputs of these qualities, in log odds of being preferred."""

    @abstractmethod
    def guess(self, size: int, random: Random) -> Any:
        """Return the answer of someone who does not read."""

    def satisfy(self, expected: Any, size: int, random: Random) -> Any:
        """Return a right answer. A kind with too many answers to hit on one by guessing overrides this."""
        while not self.is_right(value := self.guess(size, random), expected):
            pass
        return value

    @abstractmethod
    def observe(self, value: Any) -> list[Observation]:
        """Turn a stored value into what the statistics take."""

    def criterion(self) -> dict[str, Any] | None:
        """Return the arguments of its `stats.Criterion`, or None if its answers are not analysed."""
        return {"key": self.key, "kind": self.kind, "text": self.text}


def above(sound: int | None, ruined: int | None, size: int) -> list[str | None]:
    """Return the expected value that asks only for one output to come out above another."""
    return [{sound: BETTER, ruined: WORSE}.get(place) for place in range(size)]


def perceive(qualities: Sequence[float], random: Random) -> list[float]:
    """Add Gumbel noise of mean 0, under which an output beats another at the odds of their qualities."""
    return [quality - math.log(random.expovariate(1) or 1) - EULER for quality in qualities]


def choose_one(sent: Sequence[str], options: Sequence[str] | Mapping[str, Any]) -> str:
    """Return the one option that was sent."""
    if not sent:
        raise ValueError(MISSING)
    if len(sent) > 1 or sent[0] not in options:
        raise ValueError(UNKNOWN)
    return sent[0]
