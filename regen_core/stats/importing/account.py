"""The record of how a file was read. It is filled in step by step, so it is of use after a question too."""

from collections import Counter
from dataclasses import dataclass, field
from pathlib import PurePath

import numpy as np

from regen_core.stats.common.columns import Mask
from regen_core.stats.common.figures import Row
from regen_core.stats.importing.frame import CodedColumn, Frame

NAMED_ROWS = 1000
ROWS_SHOWN = 5
ANSWERS_SHOWN = 30
_CELL_SHOWN = 30
_CODES_SHOWN = 8


@dataclass
class Account:
    name: str = ""
    format: str = ""
    encoding: str | None = None
    rows: int = 0
    parsed: list[list[str]] = field(default_factory=list)
    """The file's header and first rows."""
    read: list[list[str]] = field(default_factory=list)
    """The fields found, and the first judgements that they gave."""
    header: list[str] = field(default_factory=list)
    """Every column that can be mapped: the file's, and those that reshaping made."""
    columns: dict[str, str] = field(default_factory=dict)
    shape: str | None = None
    answers: list[Row] = field(default_factory=list)
    """The commonest answer codes, each with its `meaning` (None if unknown) and its number of `rows`."""
    filtered: Counter[str] = field(default_factory=Counter)
    invalid: int = 0
    invalid_rows: list[Row] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    def leave_out(self, frame: Frame, rows: Mask, reason: str) -> Frame:
        """Count some rows under a reason, and return the others."""
        if not rows.any():
            return frame
        self.filtered[reason] += int(rows.sum())
        return frame.take(~rows)

    def reject(self, frame: Frame, causes: CodedColumn) -> None:
        """Count and name the rows that have a cause."""
        rows = np.flatnonzero(causes.test(bool))
        self.invalid += len(rows)
        named = [{"line": int(frame.lines[row]), "cause": causes[row]} for row in rows[:NAMED_ROWS]]
        self.invalid_rows = sorted([*self.invalid_rows, *named], key=lambda row: row["line"])[:NAMED_ROWS]

    def explain(self, counts: dict[str, int], meanings: dict[str, str | None]) -> None:
        """Record what answer codes were taken to mean, the unknown ones first."""
        order = sorted(meanings, key=lambda answer: (meanings[answer] is not None, -counts[answer]))
        self.answers = [
            {"answer": answer, "meaning": meanings[answer], "rows": counts[answer]}
            for answer in sorted(order[:ANSWERS_SHOWN])
        ]

    @property
    def unnamed(self) -> list[str]:
        """List which of the judge and the item have no column."""
        named = {"item" if field == "document" else field for field in self.columns}
        return [field for field in ("judge", "item") if field not in named]

    def source(self) -> Row:
        """Return the `source` of the results document."""
        names = ("format", "encoding", "columns", "rows", "answers", "invalid", "invalid_rows", "notes")
        facts = {name: getattr(self, name) for name in names}
        return {"name": PurePath(self.name).name, **facts, "filtered": dict(self.filtered)}

    def summary(self) -> str:
        """Say in a line or two which columns were used, and what the answers were taken to mean."""
        columns = ", ".join(
            field if column == field else f"{field} from {_short(column, 60)}"
            for field, column in self.columns.items()
        )
        codes = [row for row in self.answers if row["meaning"] and row["meaning"] != row["answer"]]
        meanings = "; ".join(f"“{_short(row['answer'])}”: {row['meaning']}" for row in codes[:_CODES_SHOWN])
        more = "; --preview lists more" * (len(codes) > _CODES_SHOWN)
        return f"Read {self._facts()}: {columns}." + f"\nAnswers: {meanings}{more}." * bool(codes)

    def _facts(self) -> str:
        return f"{self.rows:,} rows ({', '.join(filter(None, [f'layout {self.format}', self.encoding]))})"

    def preview(self) -> str:
        """Describe the reading for a terminal."""
        answers = [
            [_short(row["answer"]), row["meaning"] or "NOT KNOWN", f"{row['rows']:,}"] for row in self.answers
        ]
        parts = {
            "First rows": _align([row[:12] for row in self.parsed]),
            "Columns": _align([list(each) for each in self.columns.items()], 80),
            "Answers": _align([["answer", "taken to mean", "rows"], *answers] if answers else [], 40),
            "Read as": _align(self.read),
            "Left out": _align([[f"{count:,}", reason] for reason, count in self.filtered.items()], 80),
            "Notes": "\n".join(f"  {note}" for note in self.notes),
        }
        title = f"{self.name}: {self._facts()}"
        return "\n\n".join([title, *(f"{name}\n{text}" for name, text in parts.items() if text)]) + "\n"


def _short(cell: str, most: int = _CELL_SHOWN) -> str:
    """Fit a cell on a line, without the control characters that a terminal would obey."""
    text = "".join(each if each.isprintable() else " " for each in cell[: most + 1])
    return text if len(text) <= most else f"{text[: most - 1]}…"


def _align(rows: list[list[str]], most: int = _CELL_SHOWN) -> str:
    rows = [[_short(cell, most) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join(f"  {'  '.join(map(str.ljust, row, widths))}".rstrip() for row in rows)
