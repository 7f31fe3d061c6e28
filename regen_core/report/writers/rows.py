"""The judgement table, written a piece at a time as CSV, JSON Lines or XLSX."""

import csv
import io
import json
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain

from regen_core.batching import batched
from regen_core.text.spreadsheet import escape_cell

__all__ = ["COLUMNS", "Cell", "write_csv", "write_jsonl"]

Cell = str | bool | int | float | None
BATCH = 500


#: The judgement table's. 1 and 2 are the order on screen.
COLUMNS = (
    *("judge", "item", "system_1", "system_2", "choice", "winner", "text_1", "text_2"),
    *("kind", "counted", "excluded_reason", "answered_at", "seconds"),
)


def write_csv(header: Sequence[str], rows: Iterable[Sequence[Cell]]) -> Iterator[bytes]:
    """Write UTF-8 with no byte-order mark, so that a script finds the first column under its name."""
    for batch in batched(chain([header], rows), BATCH):
        buffer = io.StringIO()
        csv.writer(buffer).writerows(map(_csv_cell, row) for row in batch)
        yield buffer.getvalue().encode()


def _csv_cell(cell: Cell) -> Cell:
    if isinstance(cell, str):
        return escape_cell(cell)
    return str(cell).lower() if isinstance(cell, bool) else cell


def write_jsonl(header: Sequence[str], rows: Iterable[Sequence[Cell]]) -> Iterator[bytes]:
    encode = json.JSONEncoder(ensure_ascii=False).encode
    for batch in batched(rows, BATCH):
        lines = "".join(encode(dict(zip(header, row, strict=True))) + "\n" for row in batch)
        # JSON allows these unescaped, but readers such as Python's splitlines would end the line there.
        for separator in "\x85\u2028\u2029":
            lines = lines.replace(separator, f"\\u{ord(separator):04x}")
        yield lines.encode()
