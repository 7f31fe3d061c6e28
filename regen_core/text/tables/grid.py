"""From a grid of cells to a table: find the header under any title, and square the rows."""

import re
from collections import Counter
from collections.abc import Collection, Iterator
from itertools import chain, islice

from regen_core.errors import InputError
from regen_core.text.limits import Limits
from regen_core.text.tables.table import Row, TableStream, fold

SAMPLE_ROWS = 200
_TITLE_ROWS = 20
_FENCE = re.compile(r"```\w*")


def tabulate(
    grid: Iterator[Row], name: str, *, expect: Collection[str], header: bool, limits: Limits
) -> TableStream:
    # The fences are those round a table that was copied from a chat or a README.
    filled = (row for row in grid if any(row[1]) and not (len(row[1]) == 1 and _FENCE.fullmatch(row[1][0])))
    sample = list(islice(filled, SAMPLE_ROWS))
    if not sample:
        raise InputError("The table is empty.", "Check that this is the right file.", name)
    start = _find_header(sample, expect) if header else 0
    line, titles = sample[start] if header else (None, [])
    # A nameless column is real only if the header leaves room for it. Otherwise a row has split wrongly.
    used = max(_width(cells) for _, cells in sample[start:])
    width = min(used, len(titles)) if header else used
    limits.check_columns(width, name, line)
    titles = (titles + [""] * width)[:width]
    body = chain(sample[start + header :], filled)
    return TableStream(
        name=name,
        header=[" ".join(title.split()) or f"column {i}" for i, title in enumerate(titles, 1)],
        header_line=line,
        notes=[f"The header is on line {line}; what stands above it was passed over."] if start else [],
        rows=_square(body, titles, name, limits),
    )


def _width(cells: list[str]) -> int:
    return max(i for i, cell in enumerate(cells, 1) if cell)


def _find_header(sample: list[Row], expect: Collection[str]) -> int:
    top = [cells for _, cells in sample[:_TITLE_ROWS]]
    wanted = {fold(name) for name in expect}
    matches = [len(wanted.intersection(map(fold, cells))) for cells in top]
    if max(matches) >= 2:
        return matches.index(max(matches))
    # The header names the columns that most rows fill, but perhaps not the first: pandas' index.
    counts = Counter(i for _, cells in sample for i, cell in enumerate(cells) if cell)
    usual = {i for i, count in counts.items() if count >= max(counts.values()) / 2}
    for index, cells in enumerate(top):
        named = {i for i, cell in enumerate(cells) if cell}
        unnamed = usual - named - ({0} if len(usual) > 1 else set())
        if len(unnamed) <= (len(usual) - 1) // 4 and not cells[min(named)].endswith(":"):
            return index
    return 0


def _square(body: Iterator[Row], titles: list[str], name: str, limits: Limits) -> Iterator[Row]:
    width = len(titles)
    for count, row in enumerate(body, 1):
        line, cells = row
        if count > limits.rows:
            limits.check_rows(count, name, line)
        if len(cells) != width:
            if any(cells[width:]):
                cause = f"The row has {_width(cells)} cells, but the header has {width}."
                mend = "Put double quotes round a text that holds the separator, or name every column."
                raise InputError(cause, mend, name, line)
            row = line, cells[:width] + [""] * (width - len(cells))
        if row[1] != titles:  # Files joined end to end repeat their header.
            yield row
