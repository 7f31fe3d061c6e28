"""Telling what kind of table a file holds, and reading it."""

import re
from collections.abc import Collection, Iterator
from itertools import chain
from pathlib import PurePath
from typing import Any

from regen_core.errors import InputError
from regen_core.text.files import Source, TextFile, Upload, iter_bytes, join_blocks, name_of
from regen_core.text.limits import IN_MEMORY, Limits
from regen_core.text.tables import wmt
from regen_core.text.tables.delimited import read_delimited
from regen_core.text.tables.grid import tabulate
from regen_core.text.tables.records import read_records
from regen_core.text.tables.table import Row, Table, TableStream

_JSON = {".json", ".jsonl", ".ndjson"}
_MARKUP = {".xml", ".sgm", ".sgml"}
_TABLES = _JSON | _MARKUP | {".parquet", ".csv", ".tsv", ".tab", ".xlsx", ".xlsm", ".xls", ".ods", ".zip"}
_JSON_START = re.compile(rb'(\xef\xbb\xbf)?\s*(\[\s*)?\{\s*"')


def is_table(name: str) -> bool:
    """Say whether a file's name marks it as a table, rather than as one text a line."""
    return _suffix(name) in _TABLES


def read_table(
    source: Source,
    *,
    expect: Collection[str] = (),
    sheet: str | None = None,
    header: bool = True,
    limits: Limits = IN_MEMORY,
) -> Table:
    """Read a whole table. `expect` lists likely column names, which help to find the header and sheet.

    With `header=False` the first row is data, and the columns are `column 1`, `column 2` and so on.
    """
    stream = open_table(source, expect=expect, sheet=sheet, header=header, limits=limits)
    rows = list(stream.rows)
    fields: dict[str, Any] = vars(stream) | {"rows": rows}
    return Table(**fields)


def open_table(
    source: Source,
    *,
    expect: Collection[str] = (),
    sheet: str | None = None,
    header: bool = True,
    limits: Limits = IN_MEMORY,
) -> TableStream:
    """Open a table as `read_table` does, but read the rows of CSV, TSV and XLSX only when asked."""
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
    if start.startswith(b"PAR1") and (suffix == ".parquet" or b"\0" in start):
        from regen_core.text.tables.parquet import read_parquet  # pyarrow takes 0.2 s to import.

        return read_parquet(b"".join(chain([start], blocks)), name, limits)
    text = TextFile(Upload(name, join_blocks(chain([start], blocks))), limits)
    if suffix in _JSON or _JSON_START.match(start):
        table = read_records(text.read(), name, limits, one_a_line=suffix in (".jsonl", ".ndjson"))
    elif suffix in _MARKUP or wmt.START.match(start[:2000].decode("utf-8-sig", "ignore")):
        table = wmt.read_wmt(text.read(), name, limits)
    else:
        tabs = suffix in (".tsv", ".tab", ".txt")
        grid = read_delimited(text.lines(), name, tabs=tabs, expect=expect, limits=limits)
        table = tabulate(grid, name, expect=expect, header=header, limits=limits)
    table.encoding, table.rows = text.encoding, chain(table.rows, _note_encoding(table, text))
    return table


def _note_encoding(table: TableStream, text: TextFile) -> Iterator[Row]:
    """Update the encoding after the last row, since a file may start with megabytes of ASCII."""
    table.encoding = text.encoding
    yield from ()


def _suffix(name: str) -> str:
    return PurePath(re.sub(r"\.(gz|bz2|xz)$", "", name.lower())).suffix
