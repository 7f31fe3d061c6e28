"""JSON and JSON Lines as tables. Numbers keep their spelling, and nested keys are joined with dots."""

import json
import re
from collections import deque
from collections.abc import Collection, Iterable, Iterator
from itertools import chain, islice
from typing import Any

from regen_core.errors import InputError
from regen_core.text.limits import Limits
from regen_core.text.tables.table import Row, TableStream, fold

_SPACE = re.compile(r"[\s\ufeff]*")
_UNSTORABLE = re.compile("[\0\ud800-\udfff]")
_SHORT_CELL = 32
# A longer list of plain values, such as token ids, is one cell.
_LONGEST_LIST = 100
_SHAPE = 'Write a list of objects, such as [{"id": "1", "text": "…"}], or one object a line.'

Record = tuple[int, Any]
Cells = tuple[str, ...]
#: A record's line, its keys and its cells.
Flat = tuple[int, Cells, Cells]


def _keep_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """Build an object in which a repeated key has the list of its values, not just the last."""
    if len(value := dict(pairs)) == len(pairs):
        return value
    lists: dict[str, list[Any]] = {}
    for key, each in pairs:
        lists.setdefault(key, []).append(each)
    return {key: each if len(each) > 1 else each[0] for key, each in lists.items()}


_DECODER = json.JSONDecoder(
    parse_int=str, parse_float=str, parse_constant=str, strict=False, object_pairs_hook=_keep_repeats
)


def read_records(text: str, name: str, limits: Limits, *, one_a_line: bool = False) -> TableStream:
    """Read JSON. With `one_a_line`, a file's only object is a row, whatever lists it holds."""
    try:
        return tabulate_records(_find_records(text, name, limits, one_a_line), name, limits)
    except json.JSONDecodeError as error:
        if error.pos >= len(written := text.rstrip()):
            mend = "The file may have been cut short: make it again, or close or remove that row."
            cause = "This is not valid JSON: it ends in the middle of a row."
            raise InputError(cause, mend, name, written.count("\n") + 1) from None
        cause = f"This is not valid JSON: {error.msg.removesuffix(' at').lower()} at column {error.colno}."
        mend = "Look there for a missing quote or bracket, a comment or a spare comma."
        raise InputError(cause, mend, name, error.lineno) from None
    except RecursionError:
        raise InputError("The JSON is nested too deeply to be a table.", _SHAPE, name) from None


def tabulate_records(records: Iterable[Record], name: str, limits: Limits) -> TableStream:
    """Make a table of nested values, with a column for each path that leads to a plain one."""
    flat = deque(_pack(records, name, limits))
    columns = _name_columns(dict.fromkeys(keys for _, keys, _ in flat), name, limits)
    header = list(dict.fromkeys(columns.values()))
    return TableStream(name=name, header=header, rows=_rows(flat, columns, header))


def _find_records(text: str, name: str, limits: Limits, one_a_line: bool) -> Iterable[Record]:
    scan = _scan(text, 0, name, limits)
    records = list(islice(scan, 2))
    if len(records) != 1:
        return chain(records, scan)
    line, value = records[0]
    if isinstance(value, list):
        return _scan(text, text.index("[") + 1, name, limits, in_list=True)
    if not isinstance(value, dict):
        raise InputError("The JSON holds a single value, not a table.", _SHAPE, name, line)
    if one_a_line and any(not isinstance(part, list | dict) or _is_chat(part) for part in value.values()):
        return records
    lists = [
        key for key, each in value.items() if isinstance(each, list) and each and isinstance(each[0], dict)
    ]
    if len(lists) == 1 and (opening := re.search(rf'"{re.escape(lists[0])}"\s*:\s*\[', text)):
        around = {key: each for key, each in value.items() if key != lists[0]}
        rows = _scan(text, opening.end(), name, limits, in_list=True)
        return ((line, _with_fields(row, around)) for line, row in rows)
    return [(line, record) for record in _unpack_object(value, name)]


def _is_chat(value: Any) -> bool:
    first = value[0] if isinstance(value, list) and value else None
    return isinstance(first, dict) and ({"role", "content"} <= set(first) or {"from", "value"} <= set(first))


def _with_fields(row: Any, around: dict[str, Any]) -> Any:
    """Add the fields that stand beside the list of rows, such as the model's name, after the row's own."""
    if not isinstance(row, dict):
        return row
    return row | {f"file.{key}" if key in row else key: each for key, each in around.items()}


def _scan(text: str, at: int, name: str, limits: Limits, *, in_list: bool = False) -> Iterator[Record]:
    """Yield each value with its line, from a run of values or from a list already known to be valid."""
    line, counted, count = 1, 0, 0
    while (at := _skip_space(text, at)) < len(text) and not (in_list and text[at] == "]"):
        if in_list and text[at] == ",":
            at += 1
            continue
        line, counted, count = line + text.count("\n", counted, at), at, count + 1
        limits.check_rows(count, name, line)
        value, at = _DECODER.raw_decode(text, at)
        yield line, value


def _skip_space(text: str, at: int) -> int:
    match = _SPACE.match(text, at)
    return match.end() if match else at


def _unpack_object(value: dict[str, Any], name: str) -> list[dict[str, Any]]:
    """Split one object into rows: it is columns, pandas' numbered columns, rows by id, or a single row."""
    parts = list(value.values())
    if parts and all(isinstance(part, list) for part in parts):
        if len({len(part) for part in parts}) > 1:
            sizes = ", ".join(f"{key} has {len(part)}" for key, part in value.items())
            raise InputError(f"The lists differ in length: {sizes}.", "Give each the same entries.", name)
        return [dict(zip(value, cells, strict=True)) for cells in zip(*parts, strict=True)]
    if parts and all(isinstance(part, dict) for part in parts):
        if all(key.isdigit() for key in parts[0]):
            numbers = dict.fromkeys(number for part in parts for number in part)
            return [{key: part.get(number) for key, part in value.items()} for number in numbers]
        return [{"id": key, **part} for key, part in value.items()]
    return [value]


def _pack(records: Iterable[Record], name: str, limits: Limits) -> Iterator[Flat]:
    """Flatten records. They share keys and short cells, so a table takes little more than its text."""
    shapes: dict[Cells, Cells] = {}
    short: dict[str, str] = {}
    for line, record in records:
        flat: dict[str, str] = {}
        for key, cell in islice(_flatten(record, "", name, line), limits.columns + 1):
            while key in flat:  # As from {"a.b": 1, "a": {"b": 2}}.
                key += ".2"
            flat[key] = cell
        limits.check_columns(len(flat), name, line)
        cells = tuple(
            [short.setdefault(cell, cell) if len(cell) < _SHORT_CELL else cell for cell in flat.values()]
        )
        keys = tuple(flat)
        yield line, shapes.setdefault(keys, keys), cells


def _flatten(value: Any, path: str, name: str, line: int) -> Iterator[tuple[str, str]]:
    if isinstance(value, dict):
        for key, inner in value.items():
            yield from _flatten(inner, f"{path}.{key.strip()}" if path else key.strip(), name, line)
    elif isinstance(value, list | tuple) and not _is_long_and_plain(value):
        for number, inner in enumerate(value, 1):
            yield from _flatten(inner, f"{path}.{number}" if path else f"column {number}", name, line)
    else:
        cell = value.strip() if isinstance(value, str) else _spell(value)
        if _UNSTORABLE.search(cell) or _UNSTORABLE.search(path):
            cause = "A text holds \\u0000 or half of a surrogate pair, which is not a character."
            raise InputError(cause, "Remove that escape.", name, line)
        yield path or "text", cell.replace("\r\n", "\n")


def _is_long_and_plain(values: Collection[Any]) -> bool:
    return len(values) > _LONGEST_LIST and not any(isinstance(each, dict | list) for each in values)


def _spell(value: Any) -> str:
    """Write a value that is not text. Parquet adds numbers, dates and bytes to those of JSON."""
    if value is None or value != value:  # pandas writes a missing number as NaN.
        return ""
    if isinstance(value, bool | list):
        return json.dumps(value, ensure_ascii=False, default=str)
    if isinstance(value, bytes):
        return value.decode().strip() if _is_text(value) else f"({len(value):,} bytes)"
    return str(value).removesuffix(".0")


def _is_text(value: bytes) -> bool:
    return b"\0" not in value and value.decode(errors="ignore").encode() == value


def _name_columns(shapes: Collection[Cells], name: str, limits: Limits) -> dict[str, str]:
    """Return each key's column. Spellings of a key share one, unless some record uses both."""
    keys = dict.fromkeys(key for shape in shapes for key in shape)
    if not keys:
        raise InputError("The table is empty.", "Check that this is the right file.", name)
    limits.check_columns(len(keys), name)
    folded = {key: fold(key) for key in keys}
    if any(len({folded[key] for key in shape}) < len(shape) for shape in shapes):
        return {key: key for key in keys}
    first: dict[str, str] = {}
    return {key: first.setdefault(folded[key], key) for key in keys}


def _rows(flat: deque[Flat], columns: dict[str, str], header: list[str]) -> Iterator[Row]:
    place = {key: header.index(column) for key, column in columns.items()}
    while flat:
        line, keys, values = flat.popleft()
        cells = [""] * len(header)
        for key, cell in zip(keys, values, strict=True):
            cells[place[key]] = cell
        if any(cells) or len(keys) == len(header) == 1:  # A lone empty text still holds its place.
            yield line, cells
