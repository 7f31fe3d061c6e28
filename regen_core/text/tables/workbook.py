"""Excel workbooks as tables."""

import datetime
import io
import re
import warnings
import zipfile
import zlib
from collections.abc import Collection, Iterator
from typing import Any

import openpyxl

from regen_core.errors import InputError
from regen_core.text.limits import Limits, describe_size
from regen_core.text.tables.grid import tabulate
from regen_core.text.tables.table import Row, TableStream, fold

# XML parsers raise subclasses of SyntaxError; openpyxl raises the others on parts that it cannot follow.
_DAMAGE = (zipfile.BadZipFile, zlib.error, SyntaxError, KeyError, IndexError, TypeError, ValueError, OSError)
_ESCAPE = re.compile(r"_x(000[9AD])_")


def read_workbook(
    content: bytes, name: str, *, sheet: str | None, expect: Collection[str], header: bool, limits: Limits
) -> TableStream:
    """The sheet named, or else the one with most of the `expect`ed columns, or else the first wide one."""
    workbook, tables = _load(content, name, limits), {}
    for each in _choose_sheets(workbook, sheet, name):
        if next((cells for _, cells in _grid(each, name) if any(cells)), None):
            tables[each.title] = tabulate(
                _grid(each, name), name, expect=expect, header=header, limits=limits
            )
    if not tables:
        raise InputError("The table is empty.", "Check that this is the right file.", name)
    wanted = {fold(column) for column in expect}

    def promise(title: str) -> tuple[int, int]:
        return len(wanted.intersection(map(fold, tables[title].header))), min(len(tables[title].header), 3)

    title = max(tables, key=promise)
    tables[title].sheet = title
    tables[title].sheets = [each.title for each in _choose_sheets(workbook, None, name)]
    if len(tables) > 1:
        tables[title].notes.append(f"Read the sheet “{title}”, of: {', '.join(tables)}.")
    return tables[title]


def _load(content: bytes, name: str, limits: Limits) -> Any:
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            size = sum(member.file_size for member in archive.infolist())
        if size <= limits.unpacked_bytes:
            with warnings.catch_warnings():
                warnings.simplefilter("ignore")  # About styles and extensions, which are not read.
                return openpyxl.load_workbook(io.BytesIO(content), read_only=True, data_only=True)
    except _DAMAGE:
        raise _damaged(name) from None
    cause = f"The workbook unpacks to more than {describe_size(limits.unpacked_bytes)}, the limit."
    raise InputError(cause, "Use a part of it.", name)


def _damaged(name: str) -> InputError:
    return InputError(
        "This is not an XLSX workbook, or it is damaged.", "Save it again as XLSX or CSV.", name
    )


def _choose_sheets(workbook: Any, sheet: str | None, name: str) -> list[Any]:
    if sheet is None:
        return [each for each in workbook.worksheets if each.sheet_state == "visible"]
    if named := [each for each in workbook.worksheets if fold(each.title) == fold(sheet)]:
        return named[:1]
    raise InputError(
        f"There is no sheet “{sheet}”.", f"The sheets are: {', '.join(workbook.sheetnames)}.", name
    )


def _grid(sheet: Any, name: str) -> Iterator[Row]:
    sheet.reset_dimensions()  # Some writers state a wrong size, which would cut the table short.
    try:
        for line, cells in enumerate(sheet.iter_rows(), 1):
            if cells:
                yield line, [_cell_text(cell) for cell in cells]
    except _DAMAGE:
        raise _damaged(name) from None


def _cell_text(cell: Any) -> str:
    value = cell.value
    if isinstance(value, str):
        return _ESCAPE.sub(lambda match: chr(int(match[1], 16)), value).replace("\r\n", "\n").strip()
    if value is None:
        return ""
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, int | float) and float(value).is_integer():
        # The format 000 is how a spreadsheet shows 7 as 007.
        padded = set(cell.number_format) == {"0"}
        return str(int(value)).zfill(len(cell.number_format) if padded else 0)
    if isinstance(value, datetime.datetime):
        return value.isoformat().removesuffix("T00:00:00")
    return str(value)
