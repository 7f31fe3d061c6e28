"""People's and a model's answers to one question, under codes that the two share."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from regen_core.stats.common.columns import (
    Floats,
    Ints,
    Mask,
    crossed,
    first_rows,
    is_named,
    means_by,
    recode,
    renumber,
)
from regen_core.stats.preference.table import Judgements
from regen_core.stats.questions import AnyTable
from regen_core.stats.scores.labels import one_row_an_answer
from regen_core.stats.scores.table import NO_LABEL, ScoreTable

__all__ = ["Votes", "align"]


@dataclass(frozen=True)
class Votes:
    """A row an answer. A *unit* is what it is about: two systems' outputs for an item, or one system's."""

    judge: Ints
    item: Ints
    cluster: Ints
    subject: Ints
    """The pair of systems, or the system."""
    unit: Ints
    value: Floats
    """+1 where b won, -1 where a won and 0 for a tie; a rating; or a code for a set of labels."""
    strength: Floats
    """The value, times the size of the win where that is known."""
    characters: Floats
    """The length of a scored output; otherwise NaN."""

    def where(self, rows: Mask | Ints) -> Self:
        return replace(self, **{name: column[rows] for name, column in vars(self).items()})

    def by_unit(self, column: Floats, units: int) -> Floats:
        """Return a column's mean for each unit; NaN for one that has no answer."""
        return means_by(self.unit, column, units)

    def one_a_unit(self) -> Self:
        return self.where(np.unique(self.unit, return_index=True)[1])


def align(people: AnyTable, model: AnyTable) -> tuple[Votes, Votes, list[str]]:
    """Return both sets of answers, and the name of each item. The tables must list the same systems."""
    if not any(people.documents):
        model = replace(model, documents=("",), document=np.zeros_like(model.document))
    items, documents = sorted({*people.items, *model.items}), sorted({*people.documents, *model.documents})
    tables = [_recode(table, items, documents) for table in (people, model)]
    sets: dict[frozenset[str], int] = {}
    tables, values = zip(*(_values(table, sets) for table in tables), strict=True)  # type: ignore[assignment]
    both = replace(
        tables[0],
        item=np.concatenate([table.item for table in tables]),
        document=np.concatenate([table.document for table in tables]),
        judge=np.concatenate([tables[0].judge, np.zeros_like(tables[1].judge)]),
    )
    subject = np.concatenate([t.pair if isinstance(t, Judgements) else t.system for t in tables])
    grades = [t.grade if isinstance(t, Judgements) else np.ones(len(t)) for t in tables]
    value = np.concatenate(values)
    votes = Votes(
        judge=both.rater,
        item=both.item,
        cluster=renumber(both.item_cluster),
        subject=subject,
        unit=crossed(both.unit, subject),
        value=value,
        strength=value * np.nan_to_num(np.concatenate(grades), nan=1),
        characters=np.concatenate([_characters(table) for table in tables]),
    )
    by_person = np.arange(len(subject)) < len(tables[0])
    return votes.where(by_person), votes.where(~by_person & is_named(both.item, both.items)), items


def _recode(table: AnyTable, items: list[str], documents: list[str]) -> AnyTable:
    item, document = (
        recode(table.item, table.items, items),
        recode(table.document, table.documents, documents),
    )
    return replace(table, items=tuple(items), documents=tuple(documents), item=item, document=document)


def _characters(table: AnyTable) -> Floats:
    known = table.characters if isinstance(table, ScoreTable) else None
    return np.full(len(table), np.nan) if known is None else known


def _values(table: AnyTable, sets: dict[frozenset[str], int]) -> tuple[AnyTable, Floats]:
    """Return a row for each answer, and its value. `sets` numbers the sets of labels as they are met."""
    if not isinstance(table, ScoreTable):
        return table, table.outcome.astype(float)
    if np.all(table.label == NO_LABEL):
        return table, table.score
    answers, answer = one_row_an_answer(table)
    chosen: list[set[str]] = [set() for _ in first_rows(answer)]
    for at, label in zip(answer.tolist(), table.label.tolist(), strict=True):
        chosen[at].add(table.labels[label])
    return answers, np.array([sets.setdefault(frozenset(each), len(sets)) for each in chosen], dtype=float)
