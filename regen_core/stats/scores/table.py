"""Answers about one output, as rows and as the table that the methods read."""

import math
from array import array
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from regen_core.errors import InputError
from regen_core.stats.common.columns import (
    KINDS,
    Codes,
    Floats,
    Ints,
    Observations,
    crossed,
    named_columns,
    recode,
)

__all__ = ["Score", "ScoreTable"]

NO_LABEL = -1


class Score(NamedTuple):
    """One answer about one system's output: a rating or a rank, or as text, a label.

    Several labels chosen at once are a row each, and an empty label says that none was chosen.
    An empty `judge` or `item` means unknown.
    """

    judge: str
    item: str
    system: str
    score: float | str
    question: str = ""
    document: str = ""
    kind: str = "regular"
    counted: bool = True
    excluded_reason: str = ""
    seconds: float | None = None
    screen: str = ""
    """Tells one ranking from another, where a judge ranked an item's outputs more than once."""
    characters: int | None = None
    """The output's length, which shows whether a model's ratings follow it."""
    spans: str = ""
    """The errors that the judge marked, if asked to, as `regen_core.text.spans.write_spans` writes them."""


@dataclass(frozen=True, eq=False, kw_only=True)
class ScoreTable(Observations):
    """Ratings, ranks and labels as columns."""

    labels: tuple[str, ...]
    system: Ints
    score: Floats
    """NaN for a label."""
    label: Ints
    """NO_LABEL for a number."""
    screen: Ints
    characters: Floats | None = None
    """NaN where it is unknown."""
    spans: NDArray[np.object_] | None = None
    """Each row's `Score.spans`, unless none has any."""

    @classmethod
    def from_rows(cls, rows: Iterable[Score]) -> Self:
        """Collect rows, counted or not, in one pass."""
        judges, items, documents, questions, systems, reasons, labels, screens = (Codes() for _ in range(8))
        codes, measures = array("i"), array("d")
        marked = {}
        for at, row in enumerate(rows):
            if row.spans:
                marked[at] = row.spans
            score, label = row.score, NO_LABEL
            if row.kind not in KINDS:
                raise InputError(f"{row.kind!r} is not a kind of answer.", 'Use "regular", "gold" or "quiz".')
            if isinstance(score, str):
                label = labels[score]
                score = math.nan
            elif score is None or not math.isfinite(score):
                raise InputError(f"{score!r} is not a score.", "Give a number, or leave the row out.")
            codes.extend(
                (judges[row.judge], items[row.item], documents[row.document], questions[row.question])
            )
            codes.extend((systems[row.system], reasons[row.excluded_reason], screens[row.screen]))
            codes.extend((label, KINDS[row.kind], row.counted))
            measures.extend((score, math.nan if row.seconds is None else row.seconds))
            measures.append(math.nan if row.characters is None else row.characters)
        ints = np.asarray(codes).reshape(-1, 10).T
        floats = np.asarray(measures).reshape(-1, 3).T
        label_codes = ints[7].astype(np.int64)
        label_codes[ints[7] != NO_LABEL] = labels.in_name_order(ints[7][ints[7] != NO_LABEL])
        return cls(
            **named_columns(judge=(judges, ints[0]), item=(items, ints[1]), document=(documents, ints[2])),
            **named_columns(
                question=(questions, ints[3]), system=(systems, ints[4]), reason=(reasons, ints[5])
            ),
            labels=labels.names(),
            screen=screens.in_name_order(ints[6]),
            label=label_codes,
            spans=np.array([marked.get(at, "") for at in range(len(ints[0]))], object) if marked else None,
            kind=ints[8].astype(np.int64),
            counted=ints[9].astype(bool),
            score=floats[0].copy(),
            seconds=floats[1].copy(),
            characters=floats[2].copy(),
        )

    def with_systems(self, names: Sequence[str]) -> Self:
        """Return the same rows with `systems` in the given order, which must hold every system in use."""
        return replace(self, systems=tuple(names), system=recode(self.system, self.systems, names))

    @property
    def output(self) -> Ints:
        """Number each row's item and system."""
        return crossed(self.unit, self.system)

    def system_names(self) -> list[str]:
        """List the systems that some row uses, by name."""
        return sorted(self.used("system"))
