"""Choices between two outputs, as rows and as the table that the methods read."""

import hashlib
import json
from array import array
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from regen_core.errors import InputError
from regen_core.stats.common.columns import (
    KINDS,
    Codes,
    Floats,
    Ints,
    Mask,
    Observations,
    named_columns,
    recode,
    renumber,
    sorted_by,
)
from regen_core.text.formatting import count_formatting
from regen_core.text.media import media_kind
from regen_core.text.scripts import count_words

__all__ = ["Judgement", "Judgements"]

FIRST, TIE, SECOND, INVALID = -1, 0, 1, 2
CHOICES = {"1": FIRST, "tie": TIE, "both_bad": TIE, "2": SECOND, "invalid": INVALID}


class Judgement(NamedTuple):
    """One answer. Systems 1 and 2 are in screen order.

    `choice` is "1", "2", "tie" or "both_bad", which is a tie that is also counted apart; "invalid" marks a
    pair that was shown and got an unreadable answer. An empty `judge` or `item` means unknown.
    """

    judge: str
    item: str
    system_1: str
    system_2: str
    choice: str
    text_1: str | None = None
    text_2: str | None = None
    kind: str = "regular"
    counted: bool = True
    excluded_reason: str = ""
    seconds: float | None = None
    tag: str = ""
    question: str = ""
    """The key of the question answered, where there are several."""
    document: str = ""
    """What the item is a part of, such as an article or a conversation. Tests are clustered on it."""
    grade: float | None = None
    """By how much the chosen output won, such as 1 for "slightly" and 2 for "much"."""


@dataclass(frozen=True, eq=False, kw_only=True)
class Judgements(Observations):
    """Choices as columns. Texts are kept only as their measures, so a million rows take about 130 MB."""

    tags: tuple[str, ...]
    first: Ints
    second: Ints
    choice: Ints
    both_bad: Mask
    grade: Floats
    """NaN where none was given."""
    tag: Ints
    length_gap: Floats
    """In characters, (second - first) / (second + first); 0 where the texts are unknown."""
    formatting_gap: Floats
    """The same, in Markdown's headings, list items, bold phrases and so on."""
    words: Floats
    """The mean number of words in the two texts; NaN where they are unknown."""
    implied: bool = False
    """The pairs come from rankings, so `first` and `second` say nothing about the screen."""

    @classmethod
    def from_rows(cls, rows: Iterable[Judgement]) -> Self:
        """Collect rows, counted or not, in one pass."""
        judges, items, documents, questions, systems, reasons, tags = (Codes() for _ in range(7))
        codes, sizes, measures = array("i"), array("i"), array("d")
        for row in rows:
            _check(row)
            sizes.extend(measure_text(row.text_1) + measure_text(row.text_2))
            codes.extend(
                (judges[row.judge], items[row.item], documents[row.document], questions[row.question])
            )
            codes.extend(
                (systems[row.system_1], systems[row.system_2], reasons[row.excluded_reason], tags[row.tag])
            )
            codes.extend((CHOICES[row.choice], KINDS[row.kind], row.counted, row.choice == "both_bad"))
            seconds, grade = row.seconds, row.grade
            measures.extend((np.nan if seconds is None else seconds, np.nan if grade is None else grade))
        ints = np.asarray(codes).reshape(-1, 12).T
        floats = np.asarray(measures).reshape(-1, 2).T
        return cls(
            **named_columns(judge=(judges, ints[0]), item=(items, ints[1]), document=(documents, ints[2])),
            **named_columns(question=(questions, ints[3]), reason=(reasons, ints[6]), tag=(tags, ints[7])),
            systems=systems.names(),
            first=systems.in_name_order(ints[4]),
            second=systems.in_name_order(ints[5]),
            choice=ints[8].astype(np.int64),
            kind=ints[9].astype(np.int64),
            counted=ints[10].astype(bool) & (ints[8] != INVALID),
            both_bad=ints[11].astype(bool),
            seconds=floats[0].copy(),
            grade=floats[1].copy(),
            **compare_texts(*np.asarray(sizes).reshape(-1, 2, 3).transpose(1, 0, 2)),
        )

    def with_systems(self, names: Sequence[str]) -> Self:
        """Return the same rows with `systems` in the given order, which must hold every system in use."""
        if tuple(names) == self.systems:
            return self
        first, second = (recode(side, self.systems, names) for side in (self.first, self.second))
        return replace(self, systems=tuple(names), first=first, second=second)

    def system_names(self) -> list[str]:
        """List the systems that some row uses, by name."""
        shown = np.bincount(np.concatenate([self.first, self.second]))
        return sorted(self.systems[code] for code in np.flatnonzero(shown))

    @property
    def valid(self) -> Mask:
        return self.choice != INVALID

    @cached_property
    def pair(self) -> Ints:
        """Number each row's two systems, whatever their screen order: a * systems + b, with a < b."""
        return np.minimum(self.first, self.second) * len(self.systems) + np.maximum(self.first, self.second)

    def pair_codes(self, pairs: Iterable[tuple[str, str]]) -> Ints:
        """Return what `pair` holds for each of these pairs of names."""
        position = {name: code for code, name in enumerate(self.systems)}
        ends = np.array([sorted((position[a], position[b])) for a, b in pairs], dtype=np.int64).reshape(-1, 2)
        return ends[:, 0] * len(self.systems) + ends[:, 1]

    @cached_property
    def outcome(self) -> Ints:
        """Return +1 where b won, -1 where a won and 0 for a tie; a comes first in `systems`."""
        return np.where(self.first < self.second, self.choice, -self.choice)

    def digest(self) -> str:
        """Return the SHA-256 of who chose what. The order of rows and of systems does not change it."""
        table = self.with_systems(self.system_names())
        names = [sorted(table.used("judge")), sorted(table.used("item")), table.systems]
        answer = (table.first * len(table.systems) + table.second) * 4 + table.choice + 1
        asked = renumber(table.judge) * len(names[1]) + renumber(table.item)
        rows = np.stack([sorted_by(answer, asked), np.sort(answer)]).astype("<i8")
        return hashlib.sha256(json.dumps(names).encode() + rows.tobytes()).hexdigest()


def measure_text(text: str | None) -> tuple[int, int, int]:
    """Return a text's characters, marks of formatting and words. A clip or an image has none."""
    if not text or media_kind(text):
        return 0, 0, 0
    return len(text.strip()), count_formatting(text), count_words(text)


def compare_texts(first: NDArray[Any], second: NDArray[Any]) -> dict[str, Any]:
    """Return the fields of `Judgements` that describe texts, given a row of `measure_text` for each."""
    size, marks, words = ((first[:, at], second[:, at]) for at in range(3))
    length, formatting = ((two - one) / np.maximum(one + two, 1) for one, two in (size, marks))
    mean_words = np.where(np.add(*size) > 0, np.add(*words) / 2, np.nan)
    return {"length_gap": length, "formatting_gap": formatting, "words": mean_words}


def _check(row: Judgement) -> None:
    if row.choice not in CHOICES:
        raise InputError(f"{row.choice!r} is not a choice.", 'Use "1", "2", "tie" or "both_bad".')
    if row.kind not in KINDS:
        raise InputError(f"{row.kind!r} is not a kind of pair.", 'Use "regular", "gold" or "quiz".')
    if row.system_1 == row.system_2 and row.kind == "regular":
        raise InputError(f"{row.system_1!r} is compared with itself.", "Give two different systems.")
    if row.grade is not None and not 0 <= row.grade < np.inf:
        raise InputError(f"{row.grade!r} is not a grade.", "Give the size of the win, from 0 up.")
