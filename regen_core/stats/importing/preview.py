"""A first look at a file, for someone who is about to map its columns."""

from collections import Counter
from dataclasses import dataclass
from itertools import islice

from regen_core.stats.importing.layout import guess_columns, likely_columns
from regen_core.stats.importing.options import ImportOptions
from regen_core.text.files import Source
from regen_core.text.limits import Limits
from regen_core.text.tables import open_table

ROWS_SHOWN = 3
ROWS_READ = 20_000
ANSWERS_SHOWN = 12


@dataclass(frozen=True)
class Preview:
    header: list[str]
    rows: list[list[str]]
    recognised: dict[str, str]
    """Field -> the column that is taken for it unless the user says otherwise."""
    answers: list[str]
    """The commonest values in the column of choices, mapped or recognised."""


def preview_file(source: Source, *, sheet: str | None, choice_column: str, limits: Limits) -> Preview:
    options = ImportOptions(sheet=sheet)
    table = open_table(source, expect=likely_columns(options), sheet=sheet, limits=limits)
    columns = guess_columns(table, options)[1]
    rows = (cells for _, cells in islice(table.rows, ROWS_READ))
    first, answers = list(islice(rows, ROWS_SHOWN)), Counter[str]()
    choice = table.header.index(choice_column) if choice_column in table.header else columns.get("choice")
    if choice is not None:
        answers.update(cells[choice] for some in (first, rows) for cells in some if cells[choice])
    return Preview(
        table.header,
        first,
        {field: table.header[index] for field, index in columns.items()},
        [answer for answer, _ in answers.most_common(ANSWERS_SHOWN)],
    )
