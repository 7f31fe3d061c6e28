"""Changing a table's shape: wide to long, splitting a cell, exploding a list, and joining a key table."""

import json
import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import replace
from fnmatch import fnmatchcase
from typing import Any, NamedTuple

import numpy as np

from regen_core.errors import InputError
from regen_core.stats.common.figures import name_some
from regen_core.stats.importing.answers import read_truth
from regen_core.stats.importing.frame import CodedColumn, Frame, combine, count_groups, group, stack
from regen_core.stats.importing.options import WIDE_FIELDS

#: Holds the cells of wide columns whose names have nothing in common.
VALUE = "(value)"
#: Holds what stood at `{}` in a pattern.
POSITION = "(position)"
#: Holds the names of the wide columns that a key table lists.
COLUMN = "(column)"
_PLACEHOLDER = re.compile(r"(\{\w*\}|\*)")
_SEPARATORS = (r"[ _-]+(?i:vs?\.?|versus)[ _-]+", ",", ";", r"\|", "/", "_", "-", " ")


class Block(NamedTuple):
    """The columns of a wide table that make one long row."""

    labels: dict[str, str]
    """New column -> what the wide columns' names say, such as the judge."""
    cells: dict[str, str]
    """New column -> the wide column that fills it."""


def list_columns(frame: Frame, names: str) -> list[str]:
    """Resolve a column's name, or several: `a,b`, `Q*` or `first..last`. Return none if one is missing."""
    header, found, pending = list(frame.columns), [], ""
    if whole := frame.find(names):
        return [whole]
    for piece in names.split(","):
        pending += piece
        name = pending.strip()
        first, last = (frame.find(end) for end in name.partition("..")[::2])
        if exact := frame.find(name):
            matches = [exact]
        elif ".." in name and first and last:
            matches = header[header.index(first) : header.index(last) + 1]
        else:
            matches = [each for each in header if "*" in name and fnmatchcase(each.lower(), name.lower())]
        found += matches
        pending = "" if matches else f"{pending},"  # The comma may be part of a name.
    return [] if pending else list(dict.fromkeys(found))


def require_columns(frame: Frame, names: str) -> list[str]:
    """Return what `list_columns` does, or refuse the first name that is missing."""
    return list_columns(frame, names) or [
        frame.require(name.strip()) for name in names.split(",") if not list_columns(frame, name)
    ]


def find_blocks(frame: Frame, specs: Sequence[str], keep: Collection[str] = ()) -> list[Block]:
    """Group the columns that lists (`judge=a,b`) or patterns (`{system}_score`) name, other than `keep`."""
    blocks: dict[frozenset[tuple[str, str]], Block] = {}
    taken = set(keep)
    for spec in specs:
        matches = list(_match(frame, spec, taken))
        if not matches:
            mend = f"The columns are: {name_some(list(frame.columns), 30)}."
            raise InputError(f"No column fits “{spec}”.", mend, frame.name, frame.header_line)
        for labels, stem, column in matches:
            blocks.setdefault(frozenset(labels.items()), Block(labels, {})).cells[stem] = column
            taken.add(column)
    return list(blocks.values())


def _match(frame: Frame, spec: str, taken: set[str]) -> Iterator[tuple[dict[str, str], str, str]]:
    field, _, names = spec.partition("=")
    if field in WIDE_FIELDS:
        yield from (({field: name}, VALUE, name) for name in require_columns(frame, names))
        return
    parts = _PLACEHOLDER.split(spec)
    fields = [part[1:-1] for part in parts[1::2] if part != "*"]
    if not fields or not set(fields) <= {"", *WIDE_FIELDS} or len(set(fields)) < len(fields):
        mend = f"Write FIELD=a,b,c or a pattern such as score_{{FIELD}}, with: {', '.join(WIDE_FIELDS)}."
        raise InputError(f"“{spec}” does not say what the wide columns stand for.", mend)
    wildcards = {"*": ".*?", "{}": r"(\d+|[a-e])"}
    shape = "".join(
        wildcards.get(part, "(.+?)") if at % 2 else re.escape(part) for at, part in enumerate(parts)
    )
    for name in frame.columns:
        if name not in taken and (found := re.fullmatch(shape, name, re.IGNORECASE)):
            texts = zip(fields, found.groups(), strict=True)
            labels = {each or POSITION: text if each else number_of(text) for each, text in texts}
            yield labels, cut_out(name, [found.span(at + 1) for at in range(len(fields))]), name


def number_of(place: str) -> str:
    """Return the number for a letter from a to e, and anything else as it is."""
    return str("abcde".index(place.lower()) + 1) if re.fullmatch("[a-eA-E]", place) else place


def cut_out(name: str, spans: Sequence[tuple[int, int]]) -> str:
    """Return a name without some parts and the separators that they leave: `votes.2.by` is `votes.by`."""
    for start, end in reversed(spans):
        name = name[:start] + name[end:]
    return re.sub(r"([._ -])[._ -]+", r"\1", name).strip("._ -") or VALUE


def gather(frame: Frame, blocks: Sequence[Block]) -> Frame:
    """Turn wide to long: a row for each block that is not empty, in the order of the file."""
    filled = [
        np.flatnonzero(np.any([frame.columns[name].test(bool) for name in block.cells.values()], axis=0))
        for block in blocks
    ]
    order = np.argsort(np.concatenate(filled), kind="stable")
    long = frame.drop(name for block in blocks for name in block.cells.values())
    long = long.take(np.concatenate(filled)[order])
    stems = list(dict.fromkeys(stem for block in blocks for stem in block.cells))
    made = {}
    for name in dict.fromkeys([*(label for block in blocks for label in block.labels), *stems]):
        parts = [
            frame.columns[block.cells[name]].take(rows)
            if name in block.cells
            else CodedColumn.constant(block.labels.get(name, ""), len(rows))
            for block, rows in zip(blocks, filled, strict=True)
        ]
        made[name] = stack(parts).take(order)
        if (old := long.find(name)) and name not in stems:
            made[name] = combine("{} / {}".format, long.columns[old], made[name])
            long = long.drop([old])
        elif old:
            long = long.drop([old]).assign({f"{old} 0": long.columns[old]})
    return replace(long.assign(made), gathered=stems)


def explode(frame: Frame, name: str, split: Callable[[str], Sequence[str]]) -> Frame:
    """Give each part of a cell a row of its own."""
    column = frame[name]
    parts = [split(value) or [""] for value in column.values]
    sizes = np.array([len(each) for each in parts], dtype=np.int64)
    rows = np.repeat(np.arange(len(frame)), sizes[column.codes])
    place = np.arange(len(rows)) - np.searchsorted(rows, rows)
    cells = CodedColumn.of(part for each in parts for part in each)
    return frame.take(rows).assign({name: cells.take((np.cumsum(sizes) - sizes)[column.codes[rows]] + place)})


def split_pair(column: CodedColumn) -> tuple[CodedColumn, CodedColumn] | None:
    """Split cells such as `a vs b` or `a,b` in two, at the first separator that suits them all."""
    for separator in _SEPARATORS:
        parts = {cell: re.split(separator, cell) for cell in column.counts}
        if parts and all(len(each) == 2 for each in parts.values()):
            sides = [{cell: each[at].strip(" '\"[]()") for cell, each in parts.items()} for at in (0, 1)]
            return column.map(defaultdict(str, sides[0]).__getitem__), column.map(
                defaultdict(str, sides[1]).__getitem__
            )
    return None


def explode_ranking(frame: Frame, name: str) -> Frame:
    """Turn cells such as `a > b = c`, best first, into a row for each system with its rank."""

    def split(cell: str) -> list[str]:
        places = enumerate(re.split(r"[>,;]", cell), 1)
        return [f"{rank}={system.strip(' []')}" for rank, place in places for system in place.split("=")]

    long = explode(frame.assign({"screen": CodedColumn.of(map(str, range(len(frame))))}), name, split)
    rank = long[name].map(lambda cell: cell.partition("=")[0])
    system = long[name].map(lambda cell: cell.partition("=")[2].strip("'\""))
    return long.drop([name]).assign({"system": system, "rank": rank})


def expand_json(frame: Frame, name: str, prefix: str) -> Frame:
    """Replace a column of JSON objects by a column for each of their keys."""
    if name not in frame:
        return frame
    column, objects = frame[name], {}
    for cell in column.counts:
        try:
            objects[cell] = dict(_flatten(json.loads(cell), prefix))
        except (ValueError, RecursionError):
            line = frame.first_line(column.test(cell.__eq__))
            raise InputError(f"{name} is not valid JSON.", "Export it again.", frame.name, line) from None
    keys = dict.fromkeys(key for each in objects.values() for key in each)
    cells = {
        key: CodedColumn.of(objects.get(cell, {}).get(key, "") for cell in column.values) for key in keys
    }
    rows = column.codes.astype(np.int64)
    return frame.drop([frame.require(name)]).assign({key: each.take(rows) for key, each in cells.items()})


def _flatten(value: Any, path: str) -> Iterator[tuple[str, str]]:
    if isinstance(value, dict):
        for key, inner in value.items():
            yield from _flatten(inner, f"{path}.{key}")
    elif isinstance(value, list):
        for number, inner in enumerate(value, 1):
            yield from _flatten(inner, f"{path}.{number}" if len(value) > 1 else path)
    elif value is not None:
        yield path, value.strip() if isinstance(value, str) else json.dumps(value)


def merge_flags(frame: Frame, name: str, flags: dict[str, str]) -> Frame:
    """Replace true-or-false columns (`flags`: column -> option) by one that names the options marked."""

    def marked(*cells: str) -> str:
        return " & ".join(each for each, cell in zip(flags.values(), cells, strict=True) if read_truth(cell))

    merged = combine(marked, *(frame[each] for each in flags))
    return frame.drop(map(frame.require, flags)).assign({name: merged})


def join_key(frame: Frame, key: Frame) -> Frame:
    """Add a key table's columns, matching on the columns that both have or on a wide table's header."""
    shared = [name for name in key.columns if name in frame]
    ids = max(key.columns, key=lambda name: sum(cell in frame for cell in key[name].counts))
    wide = {cell: name for cell in key[ids].counts if (name := frame.find(cell))}
    if wide and (not shared or key[ids].share(wide.__contains__) > 0.5):
        key = key.drop([ids]).assign({COLUMN: key[ids]})
        frame = gather(frame, [Block({COLUMN: cell}, {VALUE: name}) for cell, name in wide.items()])
        shared = [name for name in key.columns if name in frame]
    if not shared:
        mend = "Give it a column that the judgements have too, or one that lists their columns."
        raise InputError("The key table has nothing to join on.", mend, key.name)
    both = group(*(stack([key[name], frame[name]]).map(str.casefold) for name in shared))
    own, wanted = both[: len(key)], both[len(key) :]
    if count_groups(*key.columns.values()) > len(np.unique(own)):
        cause = f"Rows of the key table differ though they have the same {name_some(shared)}."
        line = key.first_line(np.bincount(own)[own] > 1)
        raise InputError(cause, "Keep one row for each.", key.name, line)
    row = np.full(len(both), len(key))
    row[own] = np.arange(len(key))
    blank, added = CodedColumn.constant("", 1), key.drop(shared).columns
    joined = frame.assign({name: stack([each, blank]).take(row[wanted]) for name, each in added.items()})
    if missing := int(np.sum(row[wanted] == len(key))):
        line = frame.first_line(row[wanted] == len(key))
        cause = f"The key table has no row for {missing:,} of the judgements, going by {name_some(shared)}."
        raise InputError(cause, "Add them to it, or leave them out with a filter.", frame.name, line)
    return joined
