"""From rows of judgements to the tables that the statistics read."""

import re
from typing import Any

import numpy as np

from regen_core.stats.common.columns import KINDS, REGULAR, Ints
from regen_core.stats.importing.account import ROWS_SHOWN, Account
from regen_core.stats.importing.answers import plain, read_number
from regen_core.stats.importing.frame import CodedColumn, Frame, are_equal, stack
from regen_core.stats.importing.layout.reshaping import explode
from regen_core.stats.importing.rows import is_regular, system_fields
from regen_core.stats.preference.table import CHOICES, INVALID, Judgements, compare_texts, measure_text
from regen_core.stats.scores.table import NO_LABEL, ScoreTable

_SHOWN = ("judge", "document", "item", "question", "system_1", "system_2", "system")


def split_systems(rows: Frame, joiner: str, account: Account) -> Frame:
    """Credit each of the systems that gave one output, which a file names as `x+y`."""
    for name in system_fields(rows):
        rows = explode(rows, name, lambda cell: list(filter(None, re.split(joiner, cell))) or [cell])
    if "system" in rows:
        return rows
    itself = are_equal(rows["system_1"], rows["system_2"]) & is_regular(rows)
    return account.leave_out(rows, itself, "no two systems after splitting at +")


def show_rows(rows: Frame) -> list[list[str]]:
    """Return the fields found, and the first judgements."""
    rows = rows.take(np.flatnonzero(is_regular(rows))[:ROWS_SHOWN])
    columns = {name: list(rows.get(name)) for name in _SHOWN}
    if "system" in rows:
        columns["answer"] = list(map(plain, rows["answer"]))
    else:
        sides = zip(rows["answer"], rows["system_1"], rows["system_2"], strict=True)
        columns["winner"] = [{"1": one, "2": two}.get(choice, choice) for choice, one, two in sides]
        columns["grade"] = list(map(plain, rows.get("grade")))
    return [
        list(row)
        for row in zip(*([name, *cells] for name, cells in columns.items() if any(cells)), strict=True)
    ]


def read_seconds(cell: str) -> float | None:
    number = read_number(cell)
    return number if number is not None and number >= 0 else None


def to_judgements(rows: Frame) -> Judgements:
    systems, both = _sorted(stack([rows["system_1"], rows["system_2"]]))
    tags, tag = _sorted(rows.get("tag"))
    texts = [rows.get("text_1"), rows.get("text_2")]
    sizes = (
        np.array([*map(measure_text, each.values)], np.int32).reshape(-1, 3)[each.codes] for each in texts
    )
    choice = rows["answer"].numbers(lambda cell: CHOICES.get(cell, INVALID)).astype(np.int64)
    shared = _shared(rows)
    return Judgements(
        **shared | {"counted": shared["counted"] & (choice != INVALID)},
        systems=systems,
        first=both[: len(rows)],
        second=both[len(rows) :],
        choice=choice,
        both_bad=rows["answer"].test("both_bad".__eq__),
        grade=rows.get("grade").numbers(read_number),
        tags=tags,
        tag=tag,
        **compare_texts(*sizes),
    )


def to_scores(rows: Frame, *, labels: bool = False) -> ScoreTable:
    systems, system = _sorted(rows["system"])
    names, label = _sorted(rows["answer"]) if labels else ((), np.full(len(rows), NO_LABEL))
    return ScoreTable(
        **_shared(rows),
        systems=systems,
        system=system,
        score=rows["answer"].numbers(lambda cell: None if labels else read_number(cell)),
        labels=names,
        label=label,
        screen=_sorted(rows.get("screen"))[1],
        spans=np.array(rows["spans"].values, object)[rows["spans"].codes] if "spans" in rows else None,
    )


def _shared(rows: Frame) -> dict[str, Any]:
    """Return the fields that every table of observations has."""
    fields: dict[str, Any] = {
        "kind": rows["kind"].numbers(lambda cell: KINDS.get(cell, REGULAR)).astype(np.int64),
        "counted": rows["counted"].test("true".__eq__),
        "seconds": rows.get("seconds").numbers(read_seconds),
    }
    fields["reasons"], fields["reason"] = _sorted(rows["excluded_reason"])
    for name in ("judge", "item", "document", "question"):
        fields[f"{name}s"], fields[name] = _sorted(rows.get(name))
    return fields


def _sorted(column: CodedColumn) -> tuple[tuple[str, ...], Ints]:
    """Return the values in use, sorted, and each row's place among them."""
    used = sorted(np.flatnonzero(np.bincount(column.codes)).tolist(), key=column.values.__getitem__)
    place = np.zeros(len(column.values), dtype=np.int64)
    place[used] = np.arange(len(used))
    return tuple(column.values[code] for code in used), place[column.codes]
