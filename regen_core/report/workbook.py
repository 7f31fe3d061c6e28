"""The judgement table as an Excel workbook in which every text is a text, never a formula."""

import re
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import IO, Any

from openpyxl import Workbook
from openpyxl.cell import WriteOnlyCell

from regen_core.errors import InputError
from regen_core.report.rows import Cell

__all__ = ["write_xlsx"]

MOST_ROWS = 1_048_576
LONGEST_CELL = 32_767
# What XML cannot hold, and the underscore of a text that only looks like Excel's escape for it.
_UNWRITABLE = re.compile(r"[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")


def write_xlsx(header: Sequence[str], rows: Iterable[Sequence[Cell]]) -> Iterator[bytes]:
    """Rows pass through a temporary file before this returns, so a refusal comes before any byte."""
    workbook = Workbook(write_only=True)
    sheet = workbook.create_sheet("judgements")
    sheet.freeze_panes = "A2"
    file = tempfile.TemporaryFile()  # noqa: SIM115 - the reader of the blocks closes it
    try:
        for number, row in enumerate(chain([header], rows), 1):
            if number > MOST_ROWS:
                raise InputError(f"A sheet holds only {MOST_ROWS:,} rows.", "Export CSV or JSON Lines.")
            sheet.append([_text_cell(sheet, cell) if isinstance(cell, str) else cell for cell in row])
    finally:
        workbook.save(file)  # Also after a refusal: only saving removes openpyxl's own temporary file.
    return _read_blocks(file)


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
