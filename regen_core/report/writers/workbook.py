"""Excel workbooks, of the judgement table and of the results, in which no text is ever a formula."""

import io
import re
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import IO, Any

from openpyxl import Workbook
from openpyxl.cell import WriteOnlyCell
from openpyxl.utils import get_column_letter

from regen_core.errors import InputError
from regen_core.report.prose.finding import describe_finding
from regen_core.report.prose.wording import UNDEFINED, Results, all_notes, describe_sample
from regen_core.report.tables.building import build_tables
from regen_core.report.tables.table import ReportTable
from regen_core.report.writers.rows import Cell

__all__ = ["render_workbook", "write_xlsx"]

MOST_ROWS = 1_048_576
LONGEST_CELL = 32_767
WIDEST_COLUMN = 40
_NUMBER = re.compile(r"-?[\d,]+(\.\d+)?(e-\d+)?")
# What XML cannot hold, and the underscore of a text that only looks like Excel's escape for it.
_UNWRITABLE = re.compile(r"[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")


def write_xlsx(header: Sequence[str], rows: Iterable[Sequence[Cell]]) -> Iterator[bytes]:
    """Write the judgement table to a temporary file first, so that a refusal comes before any byte."""
    workbook = Workbook(write_only=True)
    sheet = workbook.create_sheet("judgements")
    sheet.freeze_panes = "A2"
    file = tempfile.TemporaryFile()  # noqa: SIM115 - the reader of the blocks closes it
    try:
        _fill(sheet, chain([header], rows))
    finally:
        workbook.save(file)  # Also after a refusal: only saving removes openpyxl's own temporary file.
    return _read_blocks(file)


def render_workbook(results: Results, *, title: str = "", methods: str = "") -> bytes:
    """Write the finding on the first sheet, and each table on its own, with its figures as numbers."""
    workbook, file = Workbook(write_only=True), io.BytesIO()
    opening = [title, describe_finding(results), f"{describe_sample(results)}.", *all_notes(results), methods]
    try:
        lines = filter(None, [*opening, f"Signature: {results['signature']}"])
        _fill(workbook.create_sheet("finding"), ([line] for line in lines))
        for table in build_tables(results):
            _add_table(workbook.create_sheet(table.key), table)
    finally:
        workbook.save(file)
    return file.getvalue()


def _add_table(sheet: Any, table: ReportTable) -> None:
    headings = [column.heading for column in table.columns]
    for number, cells in enumerate(zip(headings, *table.rows, strict=True), 1):
        sheet.column_dimensions[get_column_letter(number)].width = min(
            max(map(len, cells)) + 2, WIDEST_COLUMN
        )
    sheet.freeze_panes = "A4"
    readers = [_figure if column.numeric else str for column in table.columns]
    rows = ([read(cell) for read, cell in zip(readers, row, strict=True)] for row in table.rows)
    _fill(sheet, chain([[table.title], [table.caption], headings], rows))


def _figure(cell: str) -> Cell:
    return float(cell.replace(",", "")) if _NUMBER.fullmatch(cell) else None if cell == UNDEFINED else cell


def _fill(sheet: Any, rows: Iterable[Sequence[Cell]]) -> None:
    for number, row in enumerate(rows, 1):
        if number > MOST_ROWS:
            raise InputError(f"A sheet holds only {MOST_ROWS:,} rows.", "Export CSV or JSON Lines.")
        sheet.append([_text_cell(sheet, cell) if isinstance(cell, str) else cell for cell in row])


def _text_cell(sheet: Any, text: str) -> Any:
    text = _UNWRITABLE.sub(lambda match: f"_x{ord(match[0]):04X}_", text)
    if len(text) > LONGEST_CELL:
        cause = f"A text has {len(text):,} characters, and Excel would cut it at {LONGEST_CELL:,}."
        raise InputError(cause, "Export CSV or JSON Lines.")
    if not text.startswith(("=", "#")):
        return text or None
    cell = WriteOnlyCell(sheet, text)
    cell.data_type, cell.quotePrefix = "s", True
    return cell


def _read_blocks(file: IO[bytes]) -> Iterator[bytes]:
    with file:
        file.seek(0)
        while block := file.read(1 << 16):
            yield block
