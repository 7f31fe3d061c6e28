"""The judgement table, written a piece at a time as CSV, JSON Lines or XLSX."""

import csv
import io
import json
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import NamedTuple, TypeVar

from regen_core.stats import Judgement
from regen_core.text.spreadsheet import escape_cell

__all__ = ["COLUMNS", "Answer", "Cell", "write_csv", "write_jsonl"]

Cell = str | bool | int | float | None
T = TypeVar("T")
BATCH = 500


class Answer(NamedTuple):
    """A row of the judgement table. 1 and 2 are the order on screen."""

    judge: str
    item: str
    system_1: str
    system_2: str
    choice: str
    winner: str
    text_1: str
    text_2: str
    kind: str
    counted: bool
    excluded_reason: str
    answered_at: str
    seconds: float

    def judgement(self) -> Judgement:
        """Return the observation that the statistics take."""
        return Judgement(
            judge=self.judge,
            item=self.item,
            system_1=self.system_1,
            system_2=self.system_2,
            choice=self.choice,
            text_1=self.text_1,
            text_2=self.text_2,
            kind=self.kind,
            counted=self.counted,
            excluded_reason=self.excluded_reason,
            seconds=self.seconds,
        )


COLUMNS = Answer._fields


def batches(rows: Iterable[T]) -> Iterator[list[T]]:
    remaining = iter(rows)
    while batch := list(islice(remaining, BATCH)):
        yield batch


def write_csv(header: Sequence[str], rows: Iterable[Sequence[Cell]]) -> Iterator[bytes]:
    """Write UTF-8 with no byte-order mark, so that a script finds the first column under its name."""
    for batch in batches(chain([header], rows)):
        buffer = io.StringIO()
        csv.writer(buffer).writerows(map(_csv_cell, row) for row in batch)
        yield buffer.getvalue().encode()


def _csv_cell(cell: Cell) -> Cell:
    if isinstance(cell, str):
        return escape_cell(cell)
    return str(cell).lower() if isinstance(cell, bool) else cell


def write_jsonl(header: Sequence[str], rows: Iterable[Sequence[Cell]]) -> Iterator[bytes]:
    encode = json.JSONEncoder(ensure_ascii=False).encode
    for batch in batches(rows):
        lines = "".join(encode(dict(zip(header, row, strict=True))) + "\n" for row in batch)
        # JSON allows these unescaped, but readers such as Python's splitlines would end the line there.
        for separator in "\x85\u2028\u2029":
            lines = lines.replace(separator, f"\\u{ord(separator):04x}")
        yield lines.encode()
