"""Telling what kind of table a file holds, and reading it."""

import re
from collections.abc import Collection
from itertools import chain
from pathlib import PurePath

from regen_core.errors import InputError
from regen_core.text.files import Source, Upload, iter_bytes, iter_lines, join_blocks, name_of, read_text
from regen_core.text.limits import IN_MEMORY, Limits
from regen_core.text.tables.delimited import read_delimited
from regen_core.text.tables.grid import tabulate
from regen_core.text.tables.records import read_records
from regen_core.text.tables.table import Table, TableStream

_JSON = {".json", ".jsonl", ".ndjson"}
_TABLES = _JSON | {".csv", ".tsv", ".tab", ".xlsx", ".xlsm", ".xls", ".ods"}
_JSON_START = re.compile(rb'(\xef\xbb\xbf)?\s*(\[\s*)?\{\s*"')


def is_table(name: str) -> bool:
    """Whether a file's name marks it as a table, rather than as one text a line."""
    return _suffix(name) in _TABLES


def read_table(
    source: Source,
    *,
    expect: Collection[str] = (),
    sheet: str | None = None,
    header: bool = True,
    limits: Limits = IN_MEMORY,
) -> Table:
    """A whole table. `expect` lists likely column names, which help to find the header and the sheet.

    With `header=False` the first row is data, and the columns are `column 1`, `column 2` and so on.
    """
    stream = open_table(source, expect=expect, sheet=sheet, header=header, limits=limits)
    parts = vars(stream).copy()
    parts["rows"] = list(stream.rows)
    return Table(**parts)


def open_table(
    source: Source,
    *,
    expect: Collection[str] = (),
    sheet: str | None = None,
    header: bool = True,
    limits: Limits = IN_MEMORY,
) -> TableStream:
    """As `read_table`, but the rows of a CSV, TSV or XLSX file are read only as they are asked for."""
    name, suffix = name_of(source), _suffix(name_of(source))
    blocks = iter_bytes(source, limits=limits)
    start = next(blocks, b"")
    if start.startswith(b"\xd0\xcf\x11\xe0") or suffix == ".ods":
        cause = "This kind of spreadsheet (XLS, ODS, or one with a password) cannot be read."
        raise InputError(cause, "Save it as XLSX or CSV.", name)
    if start.startswith(b"PK\x03\x04"):
        from regen_core.text.tables.workbook import read_workbook  # openpyxl takes 0.2 s to import.

        content = b"".join(chain([start], blocks))
        return read_workbook(content, name, sheet=sheet, expect=expect, header=header, limits=limits)
    unpacked = Upload(name, join_blocks(chain([start], blocks)))
    if suffix in _JSON or _JSON_START.match(start):
        return read_records(read_text(unpacked, limits=limits), name, limits)
    lines = iter_lines(unpacked, limits=limits)
    grid = read_delimited(lines, name, tabs=suffix in (".tsv", ".tab", ".txt"), limits=limits)
    return tabulate(grid, name, expect=expect, header=header, limits=limits)


def _suffix(name: str) -> str:
    return PurePath(re.sub(r"\.(gz|bz2|xz)$", "", name.lower())).suffix
