"""The errors in each output, marked where they stand.

A value is a list of errors for each place, each with the fields of a `Span`. An expected entry has the
text's `length`, the `spans` that must be found and any prefilled `decoys`, or is None where anything will do.

A form sends four strings for each error, all under the field's name: where it is, its words, its severity
and its category. Where is "start:end" or else which occurrence of the words is meant. A model sends one JSON
object instead, and quotes, since it cannot count offsets.
"""

import json
import math
import re
from collections.abc import Sequence
from functools import reduce
from itertools import pairwise
from random import Random
from typing import Any, ClassVar, Literal, NamedTuple

from pydantic import Field, field_validator

from regen_core.languages import phrase
from regen_core.questions.base import UNKNOWN, Form, Question, Unanswered, Wording
from regen_core.questions.observations import Observation, Scored
from regen_core.text.spans import Span, find_words, locate, snap, total_penalty

SEVERITIES = (phrase("minor"), phrase("major"))
#: Sent for "It has no errors", so that an untouched text is no answer.
NONE = "-"
MOST_SPANS, MARKING_SECONDS = 200, 25
#: Decoys cover this much of a text at most, so that what they leave does not point to its errors.
DECOY_SHARE = 1 / 3
UNMARKED = phrase("Please mark the errors, or say that the text has none.")
NONE_AND_SOME = phrase("Please either remove the errors, or do not say that the text has none.")
NOT_FOUND = phrase("Some of the words that you gave are not in the text. Please copy them exactly.")
NO_SEVERITY = phrase("Please say whether each error is minor or major.")
NO_CATEGORY = phrase("Please choose a category for each error.")
TOO_MANY = phrase("That is too many errors. Please mark only the worst.")


class ErrorRow(NamedTuple):
    """One error as a form holds it."""

    where: str = ""
    quote: str = ""
    severity: str = ""
    category: str = ""


class Spans(Question):
    sizes: ClassVar[range] = range(1, 3)
    reads_texts: ClassVar[bool] = True
    plants_errors: ClassVar[bool] = True

    kind: Literal["spans"] = "spans"
    categories: list[Wording] = Field([], max_length=50, description="If any, each error is given one")
    omissions: bool = Field(True, description="Judges can also say that something is missing")
    tutorial: bool = Field(True, description="The instructions have exercises in marking")
    prefill_file: Wording | None = Field(None, description="A table of errors for judges to start from")

    @field_validator("categories")
    @classmethod
    def are_distinct(cls, categories: list[str]) -> list[str]:
        if len({each.casefold() for each in categories}) < len(categories):
            raise ValueError("two are the same; reword one")
        return [" ".join(each.split()) for each in categories]

    def usual_seconds(self, size: int) -> float:
        return MARKING_SECONDS * size * (2 if self.categories else 1)

    def file_names(self) -> list[str]:
        return [self.prefill_file] if self.prefill_file else []

    # Forms

    def pieces(self, text: str) -> list[str]:
        """Cut a text into gaps and words by turns, for the page to draw."""
        cuts = [0, *(edge for word in find_words(text) for edge in word), len(text)]
        return [text[start:end] for start, end in pairwise(cuts)]

    def rows(self, sent: Sequence[str]) -> list[ErrorRow]:
        """Return the errors that a field holds, without the rows that were left empty or removed."""
        rows = (ErrorRow(*sent[at : at + 4]) for at in range(0, len(sent) - 3, 4))
        return [row for row in rows if row.severity or (row.quote.strip() and ":" not in row.where)]

    def parse(self, form: Form, size: int) -> list[list[dict[str, Any]]]:
        value, problems = [], {}
        for place, name in enumerate(self.field_names(size)):
            try:
                value.append(self.mark(self.text_at(place), self.read(form.get(name, ()), size)))
            except ValueError as error:
                problems[name] = str(error)
        if problems:
            raise Unanswered(problems)
        return value

    def read(self, sent: Sequence[str], size: int) -> list[ErrorRow]:
        if len(sent) == 1 and sent[0].startswith("{"):
            return _read_reply(sent[0])
        rows, has_none = self.rows(sent), list(sent[len(sent) // 4 * 4 :]) == [NONE]
        if bool(rows) == has_none:
            raise ValueError(NONE_AND_SOME if rows else UNMARKED)
        return rows

    def mark(self, text: str, rows: Sequence[ErrorRow]) -> list[dict[str, Any]]:
        """Return the entry for these errors, in the text's order. Only omissions may be there twice."""
        if len(rows) > MOST_SPANS:
            raise ValueError(TOO_MANY)
        spans = [self.read_row(text, row) for row in rows]
        marked = sorted({span for span in spans if span.covered})
        return [span._asdict() for span in marked + [span for span in spans if not span.covered]]

    def read_row(self, text: str, row: ErrorRow) -> Span:
        if row.severity not in SEVERITIES:
            raise ValueError(NO_SEVERITY)
        if row.category not in (self.categories or [""]):
            raise ValueError(NO_CATEGORY if self.categories else UNKNOWN)
        if offsets := re.fullmatch(r"(\d{1,9}):(\d{1,9})", row.where):
            found = snap(text, int(offsets[1]), int(offsets[2]))
        elif row.quote.strip():
            number = row.where.strip() or "1"
            found = locate(text, row.quote, int(number) if re.fullmatch(r"\d{1,9}", number) else 0)
        elif self.omissions:
            return Span(None, None, row.severity, row.category)
        else:
            found = None
        if not found:
            raise ValueError(NOT_FOUND)
        return Span(*found, row.severity, row.category, text[found[0] : found[1]])

    def fill(self, value: list[Any], size: int) -> dict[str, list[str]]:
        rows = [[_as_row(Span(**span)) for span in entry] for entry in value]
        return super().fill([[cell for row in each for cell in row] or NONE for each in rows], size)

    def field_schema(self, size: int) -> dict[str, Any]:
        quote = "The wrong words, copied exactly" + "; empty if something is missing" * self.omissions
        error: dict[str, Any] = {
            "quote": {"type": "string", "description": quote},
            "occurrence": {"type": "integer", "description": "1, unless a later use of those words is meant"},
            "severity": {"type": "string", "enum": list(SEVERITIES)},
        }
        if self.categories:
            error["category"] = {"type": "string", "enum": self.categories}
        return _object({"errors": {"type": "array", "items": _object(error)}})

    # Gold

    def read_expected(self, cells: Sequence[str], size: int) -> list[Any]:
        expected: list[Any] = []
        for place, cell in enumerate(cells):
            quotes = [each for each in cell.split("|") if each.strip() not in ("", NONE)]
            text = self.text_at(place)
            found = [at for each in quotes if (at := locate(text, each)) and not locate(text, each, 2)]
            if len(found) < len(quotes):
                mend = "with | between errors, or - for none. Each must stand in the text just once"
                raise ValueError(f"Write the wrong words as the text has them, {mend}.")
            expected.append(self.expect_errors(text, found) if cell.strip() else None)
        return expected

    def expect_errors(self, text: str, places: Sequence[tuple[int, int]]) -> dict[str, Any]:
        spans = [Span(start, end, "major", quote=text[start:end])._asdict() for start, end in places]
        return {"length": len(text), "spans": spans}

    def add_decoys(self, expected: list[Any], like: Sequence[Any], random: Random) -> list[Any]:
        return [
            wanted and wanted | {"decoys": self.imitate(self.text_at(place), wanted, like, random)}
            for place, wanted in enumerate(expected)
        ]

    def imitate(self, text: str, wanted: dict[str, Any], like: Sequence[Any], random: Random) -> list[Any]:
        """Move some output's prefilled errors to random words of this text, clear of its known errors."""
        words = [(start, end) for start, end in find_words(text) if text[start].isalnum()]
        taken, room, rows = _covered(wanted["spans"]), DECOY_SHARE * len(text), []
        for span in (Span(**each) for each in random.choice(like)):
            # A text that is known to be sound fails with a major error.
            row = ErrorRow("", "", span.severity if wanted["spans"] else "minor", span.category)
            size = max(sum(span.quote[start].isalnum() for start, _ in find_words(span.quote)), 1)
            runs = [range(a[0], b[1]) for a, b in zip(words, words[size - 1 :], strict=False)]
            runs = runs + [range(*word) for word in words] * (not any(len(run) <= room for run in runs))
            if not span.covered:
                rows.append(row)
            elif free := [run for run in runs if len(run) <= room and taken.isdisjoint(run)]:
                run = random.choice(free)
                taken, room = taken | set(run), room - len(run)
                rows.append(row._replace(where=f"{run.start}:{run.stop}"))
        return self.mark(text, rows)

    def decoys(self, expected: list[Any]) -> list[Any]:
        return [(wanted or {}).get("decoys", []) for wanted in expected]

    def is_right(self, value: list[Any], expected: list[Any]) -> bool:
        return all(_finds(given, **wanted) for given, wanted in zip(value, expected, strict=True) if wanted)

    def satisfy(self, expected: list[Any], size: int, random: Random) -> list[Any]:
        category = {"category": random.choice(self.categories or [""])}
        return [[span | category for span in wanted["spans"]] if wanted else [] for wanted in expected]

    def describe_entry(self, entry: Any) -> str:
        if isinstance(entry, dict):
            return " | ".join(span["quote"] for span in entry["spans"]) or phrase("No errors")
        errors = [
            phrase("{answer} ({detail})", answer=span["quote"] or "[…]", detail=span["severity"])
            for span in entry
        ]
        return reduce(
            lambda a, b: phrase("{first} | {second}", first=a, second=b), errors or [phrase("No errors")]
        )

    # Simulation and analysis

    def simulate(self, qualities: Sequence[float], random: Random) -> list[Any]:
        """Mark more of a worse text. Its weak places follow from the text, so that judges partly agree."""
        value = []
        for place, quality in enumerate(qualities):
            text, chance = self.text_at(place), 1 / (1 + math.exp(quality + 0.5))
            weak = self.random_rows(text, 4, Random(text))
            value.append(self.mark(text, [row for row in weak if random.random() < chance]))
        return value

    def guess(self, size: int, random: Random) -> list[Any]:
        texts = map(self.text_at, range(size))
        return [self.mark(text, self.random_rows(text, random.randrange(3), random)) for text in texts]

    def random_rows(self, text: str, count: int, random: Random) -> list[ErrorRow]:
        words = [f"{start}:{end}" for start, end in find_words(text) if text[start].isalnum()]
        places = words + [""] * self.omissions
        # Non-translation would swamp every other error.
        categories = [each for each in self.categories if Span(0, 0, "minor", each).weight <= 1]
        return [
            ErrorRow(
                where, "", random.choice(SEVERITIES), random.choice(categories or self.categories or [""])
            )
            for where in random.sample(places, min(count, len(places)))
        ]

    def observe(self, value: list[Any]) -> list[Observation]:
        marked = [tuple(Span(**span) for span in entry) for entry in value]
        return [Scored(place, total_penalty(spans), spans) for place, spans in enumerate(marked)]

    def criterion(self) -> dict[str, Any]:
        return {"key": self.key, "kind": "rating", "text": self.text, "lower_is_better": True}


def _as_row(span: Span) -> ErrorRow:
    where = f"{span.start}:{span.end}" if span.covered else ""
    return ErrorRow(where, " ".join(span.quote.split()), span.severity, span.category)


def _object(fields: dict[str, Any]) -> dict[str, Any]:
    return {"type": "object", "properties": fields, "required": list(fields), "additionalProperties": False}


def _read_reply(reply: str) -> list[ErrorRow]:
    try:
        return [
            ErrorRow(
                *map(
                    str, (e.get("occurrence") or 1, e["quote"] or "", e["severity"], e.get("category") or "")
                )
            )
            for e in json.loads(reply)["errors"]
        ]
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        raise ValueError(UNKNOWN) from None


def _covered(spans: Sequence[Any]) -> set[int]:
    return {at for span in spans for at in Span(**span).covered}


def _finds(given: list[Any], length: int, spans: list[Any], decoys: Sequence[Any] = ()) -> bool:
    """Say whether each known error is marked, and at least twice as densely as the rest of the text.

    The text may have other errors, but marking all of it, or every other word, must not pass. One that is
    known to have none passes without a major error. Keeping or removing a decoy makes no difference.
    """
    if not spans:
        return all(span["severity"] != "major" for span in given)
    marked, inside = _covered(given), _covered([*spans, *decoys])
    known = [set(Span(**span).covered) for span in spans]
    elsewhere = len(marked - inside) / max(length - len(inside), 1)
    return all(marked & each and len(marked & each) / len(each) >= 2 * elsewhere for each in known)
