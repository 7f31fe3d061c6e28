"""A table of text held by column, with each distinct cell stored once.

Files of judgements repeat a few names many times, so whatever is worked out for a cell is worked out once
for each distinct value.
"""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, reduce
from typing import Self

import numpy as np
from numpy.typing import NDArray

from regen_core.stats.common.columns import Codes, Floats, Ints, Mask, crossed
from regen_core.text.tables import Table, fold

_SAMPLE = 5000


@dataclass(frozen=True, eq=False)
class CodedColumn:
    """`codes` index `values`, which are distinct and may include some that no row uses."""

    values: Sequence[str]
    codes: NDArray[np.int32]

    @classmethod
    def of(cls, cells: Iterable[str]) -> Self:
        values = Codes()
        codes = np.fromiter(map(values.__getitem__, cells), np.int32)
        return cls(list(values), codes)

    @classmethod
    def constant(cls, value: str, length: int) -> Self:
        return cls([value], np.zeros(length, np.int32))

    def __getitem__(self, row: int) -> str:
        return str(self.values[self.codes[row]])

    def __iter__(self) -> Iterator[str]:
        return map(self.values.__getitem__, self.codes.tolist())

    @cached_property
    def counts(self) -> dict[str, int]:
        """Count the rows of each value in use, other than the empty one."""
        counts = np.bincount(self.codes, minlength=len(self.values)).tolist()
        return {value: count for value, count in zip(self.values, counts, strict=True) if value and count}

    def take(self, rows: Mask | Ints) -> "CodedColumn":
        return self if rows.dtype == bool and rows.all() else CodedColumn(self.values, self.codes[rows])

    def map(self, change: Callable[[str], str]) -> "CodedColumn":
        return CodedColumn.of(map(change, self.values)).take(self.codes.astype(np.int64))

    def numbers(self, read: Callable[[str], float | None]) -> Floats:
        """Return the number that `read` finds in each cell, or NaN."""
        return np.array([read(value) for value in self.values], dtype=float)[self.codes]

    def test(self, holds: Callable[[str], object]) -> Mask:
        return np.array([bool(holds(value)) for value in self.values], dtype=bool)[self.codes]

    def share(self, holds: Callable[[str], object]) -> float:
        """Return the share of the filled cells that pass a test, going by an even sample if many differ."""
        step = len(self.codes) // _SAMPLE + 1 if len(self.values) > _SAMPLE else 1
        counts = (
            CodedColumn.of(map(self.values.__getitem__, self.codes[::step])).counts
            if step > 1
            else self.counts
        )
        return sum(count for value, count in counts.items() if holds(value)) / max(sum(counts.values()), 1)

    def put(self, rows: Mask, value: str) -> "CodedColumn":
        """Return a copy with `value` in the chosen rows."""
        values = self.values if value in self.values else [*self.values, value]
        return CodedColumn(values, np.where(rows, values.index(value), self.codes).astype(np.int32))


def group(*columns: CodedColumn) -> Ints:
    """Number the rows from 0 up, alike where they agree in every column."""
    varied = (each.codes.astype(np.int64) for each in columns if len(each.values) > 1)
    return reduce(crossed, varied, np.zeros(len(columns[0].codes), np.int64))


def count_groups(*columns: CodedColumn) -> int:
    return int(group(*columns).max(initial=-1)) + 1


def is_determined(column: CodedColumn, *by: CodedColumn) -> bool:
    """Tell whether rows that agree in the other columns always agree in this one."""
    return count_groups(column, *by) == count_groups(*by)


def combine(join: Callable[..., str], *columns: CodedColumn) -> CodedColumn:
    """Return the column that `join` makes of each row's cells."""
    _, first, groups = np.unique(group(*columns), return_index=True, return_inverse=True)
    cells = ([each.values[code] for code in each.codes[first].tolist()] for each in columns)
    return CodedColumn.of(map(join, *cells)).take(groups)


def stack(columns: Sequence[CodedColumn]) -> CodedColumn:
    """Return the columns one below the other."""
    values = Codes()
    parts = [np.array([values[value] for value in each.values], np.int32)[each.codes] for each in columns]
    return CodedColumn(list(values), np.concatenate(parts))


def are_equal(one: CodedColumn, two: CodedColumn) -> Mask:
    codes = stack([one, two]).codes
    return np.equal(codes[: len(one.codes)], codes[len(one.codes) :])


def key_of(name: str) -> str:
    """Return a column's name without its case, gaps and dots: `Worker.ID` is `worker_id`."""
    return re.sub(r"[.:]", "", fold(name))


@dataclass(frozen=True, eq=False, kw_only=True)
class Frame:
    """Named columns, and for each row the record and the line of the file that it came from."""

    name: str
    columns: dict[str, CodedColumn]
    lines: Ints
    records: Ints
    header_line: int | None = None
    encoding: str | None = None
    notes: Sequence[str] = ()
    gathered: Sequence[str] = ()
    """The columns into which the cells of a wide table were gathered."""

    def __len__(self) -> int:
        return len(self.lines)

    def __contains__(self, name: str) -> bool:
        return self.find(name) is not None

    def __getitem__(self, name: str) -> CodedColumn:
        return self.columns[self.require(name)]

    @cached_property
    def _by_key(self) -> dict[str, str]:
        return {key_of(name): name for name in reversed(self.columns)}

    def find(self, name: str) -> str | None:
        """Return the column's own spelling of a name. An exact match beats a folded one."""
        return name if name in self.columns else self._by_key.get(key_of(name))

    def require(self, name: str) -> str:
        """Return what `find` does, or refuse with the columns that there are."""
        header = list(self.columns)
        table = Table(name=self.name, header=header, header_line=self.header_line, rows=[])
        return self.find(name) or header[table.require(name)]

    def get(self, name: str) -> CodedColumn:
        """Return a column, or an empty one if there is none."""
        return self[name] if name in self else CodedColumn.constant("", len(self))

    def take(self, rows: Mask | Ints) -> Self:
        columns = {name: column.take(rows) for name, column in self.columns.items()}
        return replace(self, columns=columns, lines=self.lines[rows], records=self.records[rows])

    def assign(self, columns: dict[str, CodedColumn]) -> Self:
        return replace(self, columns=self.columns | columns)

    def drop(self, names: Iterable[str]) -> Self:
        gone = set(names)
        return replace(self, columns={name: each for name, each in self.columns.items() if name not in gone})

    def note(self, text: str) -> Self:
        return replace(self, notes=[*self.notes, text])

    def head(self, count: int) -> list[list[str]]:
        return [[each[row] for each in self.columns.values()] for row in range(min(count, len(self)))]

    def first_line(self, rows: Mask) -> int:
        return int(self.lines[np.argmax(rows)])
