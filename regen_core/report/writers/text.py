"""Results for a terminal."""

import re
import textwrap
import unicodedata
from itertools import zip_longest

from regen_core.report.prose.finding import describe_finding
from regen_core.report.prose.wording import Results, all_notes, describe_sample, whole
from regen_core.report.tables.building import build_tables
from regen_core.report.tables.table import ReportTable

__all__ = ["lay_out", "render_text", "wrap"]

WIDTH = 100
WIDEST_CELL = 48
#: Longer tables are cut, so that the finding is not scrolled out of reach.
MOST_ROWS = 70
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]")


def render_text(results: Results, *, title: str = "", methods: str = "") -> str:
    opening = [title, describe_finding(results), f"{describe_sample(results)}."]
    blocks = [
        "\n".join(wrap(line) for line in opening if line),
        "\n".join(wrap(note, bullet="- ") for note in all_notes(results)),
        *map(lay_out, build_tables(results)),
        f"Methods\n{wrap(methods)}" if methods else "",
        f"Signature: {_printable(results['signature'])}",
    ]
    return "\n\n".join(filter(None, blocks))


def lay_out(table: ReportTable) -> str:
    headings = [column.heading for column in table.columns]
    head = _fold(headings)
    grid = [*head, *(line for row in table.rows[:MOST_ROWS] for line in _fold(row))]
    widths = [max(map(_width, cells)) for cells in zip(*grid, strict=True)]
    grid.insert(len(head), tuple("-" * width for width in widths))
    lines = [_printable(table.title), wrap(table.caption), ""]
    for row in grid:
        cells = zip(row, widths, table.columns, strict=True)
        lines.append("  ".join(_pad(cell, width, column.numeric) for cell, width, column in cells).rstrip())
    if len(table.rows) > MOST_ROWS:
        lines.append(f"... and {whole(len(table.rows) - MOST_ROWS)} more rows; --json gives them all.")
    return "\n".join(lines)


def _fold(row: list[str]) -> list[tuple[str, ...]]:
    """Return the lines of a row whose long cells run on below."""
    cells = (textwrap.wrap(_printable(cell), WIDEST_CELL) or [""] for cell in row)
    return list(zip_longest(*cells, fillvalue=""))


def _printable(text: str) -> str:
    """Blank what would let a name from a user's file move the cursor or recolour the terminal."""
    return _CONTROL.sub(" ", text)


def wrap(text: str, bullet: str = "") -> str:
    wrapper = textwrap.TextWrapper(
        WIDTH, bullet, " " * len(bullet), break_long_words=False, break_on_hyphens=False
    )
    return wrapper.fill(_printable(text))


def _width(text: str) -> int:
    return sum(1 + (unicodedata.east_asian_width(c) in "WF") for c in text if not unicodedata.combining(c))


def _pad(cell: str, width: int, right: bool) -> str:
    padding = " " * (width - _width(cell))
    return padding + cell if right else cell + padding
