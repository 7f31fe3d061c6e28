"""Reading the table of a study that asked more than one plain preference. Each row names its kind."""

import json
from dataclasses import replace
from typing import Any, cast

import numpy as np

from regen_core.errors import InputError
from regen_core.stats.common.design import Criterion
from regen_core.stats.importing.account import Account
from regen_core.stats.importing.answers import is_number
from regen_core.stats.importing.decoding import decode_answers
from regen_core.stats.importing.frame import Frame, group
from regen_core.stats.importing.layout.fields import Shape
from regen_core.stats.importing.layout.finding import Layout
from regen_core.stats.importing.rows import drop_invalid, name_fields
from regen_core.stats.importing.selection import exclude, settle_repeats
from regen_core.stats.importing.tables import show_rows, to_judgements, to_scores
from regen_core.stats.preference.table import Judgements
from regen_core.stats.scores.table import NO_LABEL, ScoreTable

KIND = "question_kind"
_SHARED = ("judge", "item", "document", "question", "kind", "counted", "excluded_reason", "seconds", KIND)
_OWN = {"choice": ("system_1", "system_2", "text_1", "text_2"), "score": ("system", "screen", "spans")}


def read_export(layout: Layout, account: Account) -> tuple[Judgements, ScoreTable, list[Criterion]]:
    """Return the table's choices, its scores, and its questions in the order in which they were asked."""
    frame, account.columns = layout.frame, {}
    first = np.sort(np.unique(group(frame["question"]), return_index=True)[1]).tolist()
    questions = [_criterion(frame, row) for row in first]
    chosen = frame[KIND].test("preference".__eq__)
    choices, scores = Judgements.from_rows([]), ScoreTable.from_rows([])
    if chosen.any():
        choices = to_judgements(_read(replace(layout, frame=frame.take(chosen)), "choice", account))
    if not chosen.all():
        rows = _read(replace(layout, frame=frame.take(~chosen)), "score", account)
        scores, labels, labelled = (
            to_scores(rows),
            to_scores(rows, labels=True),
            rows[KIND].test("label".__eq__),
        )
        label, score = np.where(labelled, labels.label, NO_LABEL), np.where(labelled, np.nan, scores.score)
        scores = replace(labels, label=label, score=score)
    return choices, scores, questions


def _read(layout: Layout, shape: Shape, account: Account) -> Frame:
    options = replace(layout.options, names=layout.options.names or "exact")
    fields = {name: [name] for name in (*_SHARED, *_OWN[shape], shape) if name in layout.frame}
    account.columns |= {name: name for name in fields if name != KIND}
    layout = replace(layout, fields=fields, shape=shape, options=options)
    rows = drop_invalid(name_fields(layout, account).assign({"size": layout.frame.get("grade")}), account)
    if shape == "choice":
        rows = decode_answers(rows, layout, account).assign({"grade": rows["size"]})
    else:
        causes = rows["answer"].map(lambda cell: f"“{cell[:80]}” is not a score." * (not is_number(cell)))
        causes = causes.put(rows[KIND].test("label".__eq__), "")
        account.reject(rows, causes)
        rows = rows.take(~causes.test(bool))
    if options.repeats or options.first_judge:
        rows = settle_repeats(rows, layout, account)
    rows = exclude(rows, options, account)
    account.read = account.read or show_rows(rows)
    return rows


def _criterion(frame: Frame, row: int) -> Criterion:
    """Describe a row's question. `scale` lists its labels, or the ends of its scale from worst to best."""
    key, kind = frame["question"][row], frame[KIND][row]
    try:
        points = json.loads(frame.get("scale")[row] or "[]")
        if kind == "label":
            return Criterion(key=key, kind="label", labels=[str(label) for label in points])
        if kind == "rating" and points == [None, 0]:
            return Criterion(key=key, lower_is_better=True)
        if kind in ("preference", "rating", "ranking"):
            scale = (min(points) + 0, max(points) + 0) if points else None
            return Criterion(
                key=key, kind=cast(Any, kind), scale=scale, lower_is_better=points != sorted(points)
            )
    except (ValueError, TypeError):
        pass
    cause = f"The {KIND} or the scale of “{key[:80]}” cannot be read."
    raise InputError(cause, "Export the table again.", frame.name, int(frame.lines[row]))
