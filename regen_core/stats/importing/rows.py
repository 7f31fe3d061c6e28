"""From a long table to rows of judgements: a column for each field, and an account of the rows left out."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace
from functools import reduce

import numpy as np

from regen_core.stats.common.columns import KINDS, Mask
from regen_core.stats.common.figures import name_some
from regen_core.stats.importing.account import Account
from regen_core.stats.importing.answers import read_truth
from regen_core.stats.importing.frame import CodedColumn, Frame, are_equal, combine, group
from regen_core.stats.importing.layout.fields import holds_prose
from regen_core.stats.importing.layout.finding import Layout
from regen_core.stats.importing.layout.marks import SPANS
from regen_core.stats.importing.layout.reshaping import POSITION, Block, gather
from regen_core.stats.importing.layout.tools import COMMON_MARKS
from regen_core.stats.importing.options import ImportOptions, NeedsMapping, Offer

#: Columns whose value is a crowd platform's task, which may hold several items or share its item.
TASK_COLUMNS = ("HITId", "_unit_id")
_EXACT = Offer("They are different", ImportOptions(names="exact"))


def one_answer_a_row(layout: Layout, account: Account) -> Layout:
    """Gather several columns of answers as a question each, and drop the cells of a wide table left empty."""
    frame, fields, shape = layout.frame, layout.fields, layout.shape
    if len(names := fields[shape]) > 1:
        short = [name.rpartition(".")[2] for name in names]
        keys = short if len(set(short)) == len(short) else names
        frame = gather(
            frame,
            [Block({"(question)": key}, {"(answer)": name}) for key, name in zip(keys, names, strict=True)],
        )
        fields = fields | {shape: ["(answer)"], "question": [*fields.get("question", ()), "(question)"]}
    if frame.gathered:
        frame = account.leave_out(frame, ~frame[fields[shape][0]].test(bool), "no answer")
    return replace(layout, frame=frame, fields=fields)


def name_fields(layout: Layout, account: Account) -> Frame:
    """Return the table with a column for each field, under the field's name, and each row's standing."""
    frame, fields = layout.frame, layout.fields
    columns = {field: _join([frame[name] for name in names]) for field, names in fields.items()}
    for side, name in enumerate(layout.options.systems, 1):
        columns[f"system_{side}"] = CodedColumn.constant(name, len(frame))
    columns["answer"] = columns.pop(layout.shape)
    if SPANS in frame.columns:
        columns["spans"] = frame.columns[SPANS]
    if "item" in columns and holds_prose(columns["item"]):
        # A prompt may be empty, though an id may not.
        columns["item"] = columns["item"].map(lambda cell: cell or "(empty)")
    columns.pop("system" if layout.shape in ("choice", "rank_1") else "system_1", None)
    if "question" not in columns and layout.shape == "score" and not fields["score"][0].startswith("("):
        columns["question"] = CodedColumn.constant(fields["score"][0].rpartition(".")[2], len(frame))
    if fields.get("item", [""])[0] in TASK_COLUMNS and fields.get("system_1", [""])[0] in frame.gathered:
        columns.setdefault("turn", frame.get(POSITION))
    if layout.shape == "rank" and frame.gathered and "screen" not in columns:
        columns["screen"] = CodedColumn.of(map(str, frame.records.tolist()))
    rows = _set_standing(replace(frame, columns=columns), layout)
    return _nest_turns(_merge_spellings(rows, layout.options, account))


def _join(columns: Sequence[CodedColumn]) -> CodedColumn:
    if len(columns) == 1:
        return columns[0]
    return combine(lambda *cells: " / ".join(filter(None, cells)), *columns)


def _set_standing(rows: Frame, layout: Layout) -> Frame:
    """Fill `kind`, `counted` and `excluded_reason`, and name in `dropped` what is no judgement at all."""
    kind = rows.get("kind").map(lambda cell: cell.lower() or "regular")
    counted = rows.get("counted").map(_spell_truth)
    reason, dropped, marked = (
        rows.get("excluded_reason"),
        rows.get("dropped"),
        np.zeros(len(rows), dtype=bool),
    )
    for mark in (*layout.tool.marks, *COMMON_MARKS):
        chosen = (
            layout.frame.get(mark.column).test(re.compile(mark.pattern, re.IGNORECASE).fullmatch) & ~marked
        )
        marked |= chosen
        if mark.effect == "uncounted":
            counted, reason = counted.put(chosen, "false"), reason.put(chosen, mark.reason)
        elif mark.effect == "dropped":
            dropped = dropped.put(chosen, mark.reason)
        else:
            kind = kind.put(chosen, mark.effect)
    return rows.assign({"kind": kind, "counted": counted, "excluded_reason": reason, "dropped": dropped})


def _spell_truth(cell: str) -> str:
    truth = read_truth(cell or "true")
    return cell if truth is None else str(truth).lower()


def _nest_turns(rows: Frame) -> Frame:
    """Make each turn an item, and what it is a turn of its document."""
    if len(rows.get("turn").counts) < 2 or "item" not in rows:
        return rows
    items = combine(lambda item, turn: item and f"{item}, turn {turn}", rows["item"], rows["turn"])
    return rows.assign({"item": items, "document": rows["document" if "document" in rows else "item"]})


def spelling_of(name: str) -> str:
    """Return what the spellings of a name share, whatever their case, width, spacing or final full stop."""
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split()).removesuffix(".")


def _merge_spellings(rows: Frame, options: ImportOptions, account: Account) -> Frame:
    if options.names == "exact":
        return rows
    merged, changed = rows, []
    for names in (system_fields(rows), ["judge"], ["item"], ["document"], ["question"]):
        counts = sum((Counter(rows.get(name).counts) for name in names), Counter())
        usual: dict[str, str] = {}
        changes = {name: usual.setdefault(spelling_of(name), name) for name, _ in counts.most_common()}
        if len(usual) < len(changes):
            merged = merged.assign(
                {name: rows[name].map(defaultdict(str, changes).__getitem__) for name in names}
            )
            changed += [f"“{old[:40]}” as “{new[:40]}”" for old, new in changes.items() if old != new]
    if changed:
        account.notes.append(
            f"Names that differ only in case or spacing are taken as one: {name_some(changed)}."
        )
    if options.names != "merge":
        _refuse_meetings(rows, merged)
    return merged


def _refuse_meetings(rows: Frame, merged: Frame) -> None:
    """Ask if two spellings of a system were judged against each other, as only two systems can be."""
    names = system_fields(rows)
    if all(rows[name] is merged[name] for name in names):
        return
    if len(names) == 2:
        meet = are_equal(merged["system_1"], merged["system_2"]) & ~are_equal(
            rows["system_1"], rows["system_2"]
        )
    else:
        outputs = group(*(merged.get(name) for name in ("judge", "item", "document", "question", "system")))
        first = np.unique(outputs, return_index=True)[1]
        meet = (rows["system"].codes != rows["system"].codes[first[outputs]]) & ("item" in rows)
    if meet.any():
        name = merged[names[0]][int(np.argmax(meet))]
        cause = f"Two spellings of “{name}” are judged against each other, so they may be two systems."
        offers = [_EXACT, Offer("They are one system", ImportOptions(names="merge"))]
        raise NeedsMapping(cause, "Say which:", rows.name, rows.first_line(meet), offers)


def system_fields(rows: Frame) -> list[str]:
    return ["system"] if "system" in rows else ["system_1", "system_2"]


def is_regular(rows: Frame) -> Mask:
    return rows["kind"].test("regular".__eq__)


def is_counted(rows: Frame) -> Mask:
    return is_regular(rows) & rows["counted"].test("true".__eq__) & rows["answer"].test("invalid".__ne__)


def drop_invalid(rows: Frame, account: Account) -> Frame:
    """Leave out the rows that are no judgements, and those that lack a name or have an unreadable mark."""
    for reason in rows["dropped"].counts:
        rows = account.leave_out(rows, rows["dropped"].test(reason.__eq__), reason)
    regular, none = is_regular(rows), CodedColumn.constant("", len(rows))
    causes = [
        rows["kind"].map(
            lambda cell: f"The kind “{cell[:80]}” is not regular, gold or quiz." * (cell not in KINDS)
        ),
        rows["counted"].map(
            lambda cell: f"“{cell[:80]}” in counted is neither true nor false." * (read_truth(cell) is None)
        ),
        *(
            none.put(regular & ~rows[name].test(bool), f"The {name} is empty.")
            for name in ("judge", "item")
            if name in rows
        ),
        *(
            none.put(regular & ~rows[name].test(bool), "A system's name is empty.")
            for name in system_fields(rows)
        ),
    ]
    if "system" not in rows:
        itself = rows["system_1"].map(lambda name: f"“{name[:80]}” is compared with itself.")
        causes.append(itself.put(~(regular & are_equal(rows["system_1"], rows["system_2"])), ""))
    first = reduce(
        lambda one, two: combine(lambda a, b: a or b, one, two),
        [each for each in causes if each.counts],
        none,
    )
    account.reject(rows, first)
    return rows.take(~first.test(bool))
