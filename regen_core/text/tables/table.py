"""A table's shape, and finding its columns by the names that people type."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass, field
from difflib import get_close_matches

from regen_core.errors import InputError

#: The line on which a row starts, and its cells.
Row = tuple[int, list[str]]

_GAPS = re.compile(r"[\s_\-\ufeff\u200b]+")


def fold(name: str) -> str:
    """Return a name without its case, width, spaces, hyphens and underscores: `System 1` is `system_1`."""
    return _GAPS.sub("", unicodedata.normalize("NFKC", name).casefold())


@dataclass(kw_only=True)
class Columns:
    """`notes` tells of choices made in reading, such as the sheet used or a title passed over."""

    name: str
    header: list[str]
    header_line: int | None = None
    notes: list[str] = field(default_factory=list)
    #: What the text was read as. Workbooks and Parquet files leave no choice, and have none.
    encoding: str | None = None
    #: In a workbook: the sheet that was read, and every sheet that could be asked for.
    sheet: str | None = None
    sheets: list[str] = field(default_factory=list)

    def find(self, *names: str) -> int | None:
        """Return the index of the first of `names` that the table has. An exact match beats a folded one."""
        for name in names:
            found = [i for i, title in enumerate(self.header) if title == name]
            found = found or [i for i, title in enumerate(self.header) if fold(title) == fold(name)]
            if len(found) > 1:
                cause = f"Columns {found[0] + 1} and {found[1] + 1} are both called “{name}”."
                raise InputError(cause, "Rename one of them.", self.name, self.header_line)
            if found:
                return found[0]
        return None

    def require(self, *names: str) -> int:
        """Find a column, or raise an error that lists those there are."""
        index = self.find(*names)
        if index is not None:
            return index
        close = get_close_matches(names[0], self.header, n=1)
        listed = ", ".join(title[:40] for title in self.header[:30])
        mend = f"Did you mean “{close[0]}”?" if close else f"The columns are: {listed}."
        raise InputError(f"There is no column “{names[0]}”.", mend, self.name, self.header_line)


@dataclass(kw_only=True)
class Table(Columns):
    """Every row is as wide as the header, and its cells are stripped of outer white space."""

    rows: list[Row]

    def column(self, *names: str) -> list[str]:
        index = self.require(*names)
        return [cells[index] for _, cells in self.rows]


@dataclass(kw_only=True)
class TableStream(Columns):
    """A table whose rows can be walked once."""

    rows: Iterator[Row]
