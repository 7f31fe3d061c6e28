"""Excel workbooks as tables: choosing the sheet."""

from collections.abc import Collection
from itertools import chain

from regen_core.errors import InputError
from regen_core.text.limits import Limits
from regen_core.text.tables.grid import tabulate
from regen_core.text.tables.table import TableStream, fold
from regen_core.text.tables.xlsx import Workbook


def read_workbook(
    content: bytes, name: str, *, sheet: str | None, expect: Collection[str], header: bool, limits: Limits
) -> TableStream:
    """Read the sheet named, or else the one with most of the `expect`ed columns, or the first wide one."""
    workbook, tables = Workbook(content, name, limits), {}
    for title in workbook.visible if sheet is None else [_find_sheet(workbook, sheet)]:
        rows = workbook.rows(title)
        if first := next(rows, None):
            tables[title] = tabulate(chain([first], rows), name, expect=expect, header=header, limits=limits)
    if not tables:
        raise InputError("The table is empty.", "Check that this is the right file.", name)
    wanted = {fold(column) for column in expect}

    def promise(title: str) -> tuple[int, int]:
        return len(wanted.intersection(map(fold, tables[title].header))), min(len(tables[title].header), 3)

    title = max(tables, key=promise)
    tables[title].sheet, tables[title].sheets = title, workbook.visible
    if len(tables) > 1:
        tables[title].notes.append(f"Read the sheet “{title}”, of: {', '.join(tables)}.")
    return tables[title]


def _find_sheet(workbook: Workbook, sheet: str) -> str:
    for title in workbook.sheets:
        if fold(title) == fold(sheet):
            return title
    mend = f"The sheets are: {', '.join(workbook.sheets)}."
    raise InputError(f"There is no sheet “{sheet}”.", mend, workbook.name)
