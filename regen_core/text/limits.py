"""How much of a user's file is read before it is refused."""

from dataclasses import dataclass

from regen_core.errors import InputError

__all__ = ["IN_MEMORY", "STREAMED", "Limits", "describe_size"]

MEGABYTE = 1_000_000
GIGABYTE = 1_000_000_000


@dataclass(frozen=True, kw_only=True)
class Limits:
    """`rows` counts the lines of a text file and the rows of a table."""

    unpacked_bytes: int
    rows: int
    line_characters: int = 1_000_000
    columns: int = 2_000

    def check_rows(self, count: int, name: str, line: int | None = None) -> None:
        """Refuse a table that has reached `count` rows, if that is too many."""
        if count > self.rows:
            cause = f"The table has more than {self.rows:,} rows, the limit."
            raise InputError(cause, "Use a part of it.", name, line)

    def check_columns(self, count: int, name: str, line: int | None = None) -> None:
        """Refuse a table that has reached `count` columns, if that is too many."""
        if count > self.columns:
            cause = f"The table has more than {self.columns:,} columns, the limit."
            raise InputError(cause, "Give each text a row, and delete the unused columns.", name, line)


#: For files that are held whole: sentences, outputs, judgements.
IN_MEMORY = Limits(unpacked_bytes=2 * GIGABYTE, rows=10_000_000)
#: For files that are read a piece at a time: corpora and language models.
STREAMED = Limits(unpacked_bytes=50 * GIGABYTE, rows=1_000_000_000)


def describe_size(size: int) -> str:
    for unit, name in ((GIGABYTE, "GB"), (MEGABYTE, "MB"), (1000, "kB")):
        if size >= unit:
            return f"{round(size / unit, 1):g} {name}"
    return f"{size} bytes"
