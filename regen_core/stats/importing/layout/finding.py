"""From a file as parsed to a long table with a column for each field. Where it cannot be told, we ask."""

import re
from collections import defaultdict
from dataclasses import dataclass

from regen_core.errors import InputError
from regen_core.stats.common.figures import name_some
from regen_core.stats.importing.account import Account
from regen_core.stats.importing.frame import CodedColumn, Frame
from regen_core.stats.importing.layout.fields import ANSWERS, Fields, Shape, find_fields, shape_of
from regen_core.stats.importing.layout.numbered import gather_numbered, gather_wide, pair_off
from regen_core.stats.importing.layout.offers import ask_for_columns
from regen_core.stats.importing.layout.reshaping import (
    explode_ranking,
    find_blocks,
    gather,
    join_key,
    list_columns,
    require_columns,
    split_pair,
)
from regen_core.stats.importing.layout.tools import Tool
from regen_core.stats.importing.options import ROW_NUMBER, ImportOptions, NeedsMapping


@dataclass(frozen=True)
class Layout:
    frame: Frame
    fields: Fields
    shape: Shape
    tool: Tool
    options: ImportOptions
    answer_columns: list[str]
    """The columns that hold the answers, before several are gathered into one."""


def find_layout(
    frame: Frame, key: Frame | None, tool: Tool, options: ImportOptions, account: Account
) -> Layout:
    """Filter and reshape a file until each row is one answer, or one answer to each question."""
    finder = _Finder(tool, options, account)
    wide = [name for name in tool.answer_columns(frame) if tool.column_is]
    if ROW_NUMBER in options.columns.values():
        frame = frame.assign({ROW_NUMBER: CodedColumn.of(str(record + 1) for record in frame.records)})
    for step in tool.steps:
        frame = step(frame)
    if not frame.gathered:
        account.rows = len(frame)  # Without any further rows of the header.
    frame = finder.narrow(frame)
    if key:
        frame = join_key(frame, key)
    if options.wide:
        frame = gather_wide(frame, options.wide, finder.identities(frame))
    elif wide and not frame.gathered and not any(map(options.columns.get, ANSWERS)):
        mapped = {name for names in options.columns.values() for name in list_columns(frame, names)}
        frame = _gather_listed(
            frame, tool.column_is, [name for name in wide if name in frame and name not in mapped]
        )
    frame = finder.split_cells(frame)
    finder.record(frame)
    frame = pair_off(gather_numbered(frame, finder.fields, options), finder.fields)
    return finder.finish(finder.narrow(frame, last=True))


def _gather_listed(frame: Frame, field: str, names: list[str]) -> Frame:
    if not names:
        return frame
    long = gather(frame, find_blocks(frame, [f"{field}={name}" for name in names]))
    return long.note(f"Each of these columns is taken as one {field}: {name_some(names)}.")


class _Finder:
    def __init__(self, tool: Tool, options: ImportOptions, account: Account) -> None:
        self.tool, self.options, self.account = tool, options, account
        self.ignored = list(options.ignore)
        self.filters: dict[str, list[str]] = defaultdict(list)
        for condition in options.where:
            column, _, value = condition.partition("=")
            self.filters[column.strip()].append(value.strip())

    def fields(self, frame: Frame) -> Fields:
        return find_fields(frame, self.tool, self.options)

    def identities(self, frame: Frame) -> list[str]:
        """List the columns that a pattern must not take for wide ones."""
        fields = self.fields(frame)
        names = (name for field in ("judge", "item", "document") for name in fields.get(field, ()))
        return [name for name in names if not re.search(r"\d", name)]

    def narrow(self, frame: Frame, *, last: bool = False) -> Frame:
        """Apply each filter, and drop each ignored column, as soon as its column exists."""
        for condition, values in list(self.filters.items()):
            name, wanted = condition.removesuffix("!").strip(), not condition.endswith("!")
            if last or name in frame:
                allowed, before = set(map(str.casefold, values)), len(frame)
                out = frame[name].map(str.casefold).test(allowed.__contains__) != wanted
                reason = f"{frame.require(name)} is {'not ' * wanted}{' or '.join(values)}"
                frame = self.account.leave_out(frame, out, reason)
                if before and not len(frame):
                    cause = f"The filters leave none of the {self.account.rows:,} rows."
                    raise InputError(cause, "Check their values against the file.", frame.name)
                del self.filters[condition]
        for names in list(self.ignored):
            if found := (require_columns if last else list_columns)(frame, names):
                frame = frame.drop(found)
                self.ignored.remove(names)
        return frame

    def split_cells(self, frame: Frame) -> Frame:
        """Split a cell that holds both systems, or a whole ranking."""
        fields = self.fields(frame)
        if "ranking" in fields:
            return explode_ranking(frame, fields["ranking"][0])
        if "pair" not in fields:
            return frame
        name = fields["pair"][0]
        if sides := split_pair(frame[name]):
            frame = frame.note(f"The two systems are read from {name}, in the order in which it names them.")
            return frame.assign({"system_1": sides[0], "system_2": sides[1]})
        if "pair" in self.options.columns:
            mend = "Put a comma or “vs” between the two, and nowhere else."
            raise InputError(f"The cells of {name} cannot all be split into two systems.", mend, frame.name)
        return frame

    def record(self, frame: Frame) -> Fields:
        """Find the fields, and put them in the account."""
        fields = self.fields(frame)
        self.account.header = list(dict.fromkeys([*frame.columns, *self.account.header]))
        self.account.columns = {field: ",".join(names) for field, names in fields.items()}
        self.account.shape, self.account.notes = shape_of(fields, self.options), list(frame.notes)
        return fields

    def finish(self, frame: Frame) -> Layout:
        fields = self.record(frame)
        for field, names in self.options.columns.items():
            if names and field != "ranking":
                require_columns(frame, names)
        if not (shape := shape_of(fields, self.options)):
            raise ask_for_columns(frame, fields, self.options)
        if shape == "rank" and not frame.gathered and not fields.keys() & {"item", "screen"}:
            cause = "No column says which rows were ranked together."
            raise NeedsMapping(cause, "Map it (--column item=COLUMN).", frame.name, frame.header_line)
        return Layout(frame, fields, shape, self.tool, self.options, fields[shape])
