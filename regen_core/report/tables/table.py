"""A table of finished text, which each format only has to lay out."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

#: A small p-value as `wording.p_value` writes it. Formats that can raise an exponent do so.
SCIENTIFIC = re.compile(r"(\d(?:\.\d)?)e-(\d+)")


class ReportColumn(NamedTuple):
    """A heading, and how to get the cell from a record of the results document."""

    heading: str
    cell: Callable[[Any], str]
    numeric: bool = True


@dataclass(frozen=True)
class ReportTable:
    """Numeric columns never hold users' text, so formats may typeset what is in them."""

    key: str
    title: str
    caption: str
    columns: Sequence[ReportColumn]
    rows: list[list[str]] = field(default_factory=list)
    diagnostic: bool = False


def tabulate(
    key: str, title: str, caption: str, columns: Sequence[ReportColumn], records: Iterable[Any]
) -> ReportTable:
    rows = [[column.cell(record) for column in columns] for record in records]
    return ReportTable(key, title, caption, columns, rows)


def words(heading: str, key: str | int) -> ReportColumn:
    return ReportColumn(heading, lambda record: str(record[key] or ""), numeric=False)


def figures(heading: str, key: str | int, write: Callable[[Any], str]) -> ReportColumn:
    return ReportColumn(heading, lambda record: write(record[key]))


PAIR = [words("System A", "a"), words("System B", "b")]
