"""Choosing which rows count: a judge's repeated answers, and the judges and systems to leave out."""

from datetime import datetime
from difflib import get_close_matches

import numpy as np

from regen_core.errors import InputError
from regen_core.stats.common.columns import Ints, Mask
from regen_core.stats.common.figures import name_some
from regen_core.stats.importing.account import Account
from regen_core.stats.importing.answers import read_number
from regen_core.stats.importing.frame import CodedColumn, Frame, combine, count_groups, group
from regen_core.stats.importing.layout.finding import Layout
from regen_core.stats.importing.options import ImportOptions
from regen_core.stats.importing.rows import is_counted, spelling_of, system_fields


def judged_thing(rows: Frame) -> list[CodedColumn]:
    """Return the columns that are equal where rows answer one question about one output or pair."""
    systems = [rows[name] for name in system_fields(rows)]
    if len(systems) == 2:
        systems = [combine(lambda *names: "\0".join(sorted(names)), *systems)]
    return [*(rows.get(name) for name in ("item", "document", "question")), *systems]


def count_repeats(rows: Frame, *also: CodedColumn) -> int:
    return len(rows) - count_groups(rows["judge"], *judged_thing(rows), *also)


def settle_repeats(rows: Frame, layout: Layout, account: Account) -> Frame:
    """Keep a judge's first, last or every answer to the same thing, and if asked only the first judge."""
    keep = layout.options.repeats or layout.tool.repeats
    if "judge" not in rows or "item" not in rows:
        if layout.options.repeats in ("first", "last") or layout.options.first_judge:
            raise InputError("Repeats cannot be told without judges and items.", "Map both.", rows.name)
        return rows
    if keep in ("first", "last"):
        answers, order = group(rows["judge"], *judged_thing(rows)), _in_time_order(rows)
        others = _after_the_first(answers, order if keep == "first" else order[::-1], np.arange(len(rows)))
        rows = account.leave_out(rows, others, f"not the judge's {keep} answer")
    if layout.options.first_judge:
        order = _in_time_order(rows)
        people = order[~rows["judge"].test(layout.options.model_judges.__contains__)[order]]
        others = _after_the_first(group(*judged_thing(rows)), people, rows["judge"].codes.astype(np.int64))
        rows = account.leave_out(rows, others, "not the first judge")
    if repeats := count_repeats(rows.take(is_counted(rows))):
        thing = "system" if "system" in rows else "pair"
        account.notes.append(f"Judgements that repeat a judge, item and {thing} are kept: {repeats:,}.")
    return rows


def _in_time_order(rows: Frame) -> Ints:
    """Return the counted rows from earliest to latest: by the `time` field, or else as the file has them."""
    counted = np.flatnonzero(is_counted(rows))
    if "time" not in rows:
        return counted
    times = rows["time"].take(counted)
    try:
        moments = {
            cell: read_number(cell) or datetime.fromisoformat(cell).timestamp() for cell in times.counts
        }
        return counted[np.argsort([moments[cell] for cell in times], kind="stable")]
    except (ValueError, KeyError):
        mend = (
            "Give each as a number or as in 2025-01-31 14:00, or leave it unmapped to go by the rows' order."
        )
        raise InputError("Some of the times cannot be read.", mend, rows.name) from None


def _after_the_first(groups: Ints, order: Ints, identity: Ints) -> Mask:
    """Mark those of the rows in `order` whose identity is not that of the first in their group."""
    _, first, inverse = np.unique(groups[order], return_index=True, return_inverse=True)
    later = np.zeros(len(groups), dtype=bool)
    later[order] = identity[order] != identity[order[first[inverse]]]
    return later


def exclude(rows: Frame, options: ImportOptions, account: Account) -> Frame:
    """Apply the user's exclusions. An excluded judge's rows stay, uncounted; a dropped system's rows go."""
    for name in options.drop_judges:
        rows = _uncount(rows, _find(rows, ["judge"], name, "judge")[0], "excluded by name")
    for name in options.drop_judges_choosing:
        if "judge" not in rows or "system" in rows:
            cause = "Only named judges of pairs can be excluded for what they chose."
            raise InputError(cause, "Map the judge column, or exclude judges by name.", rows.name)
        first, second = _find(rows, system_fields(rows), name, "system")
        chose = first & rows["answer"].test("1".__eq__) | second & rows["answer"].test("2".__eq__)
        rows = _uncount(rows, np.isin(rows["judge"].codes, rows["judge"].codes[chose]), f"chose {name}")
    shown = {name: _find(rows, system_fields(rows), name, "system") for name in options.drop_systems}
    kept = np.ones(len(rows), dtype=bool)
    for name, sides in shown.items():
        account.filtered[f"shows {name}"] += int(np.sum(np.any(sides, axis=0) & kept))
        kept &= ~np.any(sides, axis=0)
    return rows.take(kept) if shown else rows


def _uncount(rows: Frame, chosen: Mask, reason: str) -> Frame:
    chosen = chosen & rows["counted"].test("true".__eq__)
    changes = {"counted": "false", "excluded_reason": reason}
    return rows.assign({name: rows[name].put(chosen, value) for name, value in changes.items()})


def _find(rows: Frame, fields: list[str], name: str, noun: str) -> list[Mask]:
    """Return where each of some columns holds a name, or refuse a name that none of them holds."""
    names = sorted({each for field in fields for each in rows.get(field).counts})
    alike = [name] if name in names else [each for each in names if spelling_of(each) == spelling_of(name)]
    if alike:
        return [rows[field].test(alike[0].__eq__) for field in fields]
    close = get_close_matches(name, names[:5000], n=1)
    mend = f"Did you mean “{close[0]}”?" if close else f"The {noun}s are: {name_some(names or ['none'], 20)}."
    raise InputError(f"There is no {noun} “{name}”.", mend, rows.name)
