"""CSV and its kin, with the separator worked out from the first rows."""

import csv
import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from itertools import chain, islice

from regen_core.errors import InputError
from regen_core.text.limits import Limits
from regen_core.text.tables.grid import SAMPLE_ROWS
from regen_core.text.tables.table import Row, fold

_SEPARATOR_LINE = re.compile(r'"?sep=(.)"?\W*', re.IGNORECASE)
_QUOTED = r'"(?:[^"]|"")*+'
# A quoted cell that holds both a tab and a line end is far likelier two rows' stray quotation marks.
_SPREADSHEET_TSV = re.compile(
    rf'(?:(?: *"(?:[^"\t]|"")*+"| *"(?:[^"\n]|"")*+"|[^"\t\n]*+)[\t\n])*+(?P<cut>{_QUOTED})?'
)
_LOOK_AHEAD = 5000


def read_delimited(
    lines: Iterator[str], name: str, *, tabs: bool, expect: Collection[str], limits: Limits
) -> Iterator[Row]:
    """Split lines into cells. `tabs` says that the file's name promises tabs, which settles a tie."""
    if csv.field_size_limit() < limits.line_characters:
        csv.field_size_limit(limits.line_characters)
    sample = list(islice(lines, 5 * SAMPLE_ROWS))
    if sample and (declared := _SEPARATOR_LINE.fullmatch(sample[0])):
        separator, sample[0] = declared[1], ""
    elif _has_one_column(sample, expect):
        separator = "\t" if tabs else ","
    else:
        separator = max("\t;,|" if tabs else ",\t;|", key=lambda each: _fit(sample, each))
        if not _fit(sample, separator)[0]:
            separator = "\t" if tabs else ","
    if separator == "\t":
        return _split_at_tabs(chain(sample, lines), name)
    return _parse(chain(sample, lines), separator, name)


def _has_one_column(sample: list[str], expect: Collection[str]) -> bool:
    """Tell whether the first line is an expected column's name alone, and no title above a wider header."""
    wanted = set(map(fold, expect))
    below = (wanted.intersection(map(fold, re.split('[,;|\t"]', line))) for line in sample[1:3])
    return bool(sample) and fold(sample[0].strip('"')) in wanted and not any(below)


def _fit(sample: list[str], separator: str) -> tuple[float, bool, int]:
    """Score a separator by the share of rows of one width, then clean quoting, then that width."""
    lines = [line.replace("\r", " ") + "\n" for line in sample]
    try:
        clean = bool(list(csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)))
    except csv.Error as error:
        clean = "end of data" in str(error)
    try:
        rows = list(csv.reader(lines, delimiter=separator, skipinitialspace=True))
    except csv.Error:
        rows = []
    shares = [_commonest_width(rows)]
    if separator == "\t":
        shares.append(_commonest_width(line.split("\t") for line in sample))
    share, width = max(shares)
    return (round(share, 2) if share >= 0.3 else 0), clean or separator == "\t", width


def _commonest_width(rows: Iterable[list[str]]) -> tuple[float, int]:
    widths = Counter(len(row) for row in rows if "".join(row).strip())
    count, width = max(((count, width) for width, count in widths.items() if width > 1), default=(0, 0))
    return count / max(widths.total(), 1), width


def _parse(lines: Iterable[str], separator: str, name: str, skipped: int = 0) -> Iterator[Row]:
    ended = (line + "\n" for line in lines)
    reader = csv.reader(ended, delimiter=separator, skipinitialspace=True, strict=True)
    line, strip = skipped + 1, str.strip
    try:
        for cells in reader:
            yield line, list(map(strip, cells))
            line = skipped + reader.line_num + 1
    except csv.Error as error:
        if "new-line" in str(error):
            raise InputError("The row holds a stray carriage return.", "Remove it.", name, line) from None
        cause = "A quotation mark opens a cell in this row and is not closed at the cell's end."
        mend = 'Put the whole cell in quotes and double those inside it: "He said ""no""."'
        raise InputError(cause, mend, name, line) from None


def _split_at_tabs(lines: Iterator[str], name: str) -> Iterator[Row]:
    """Split at tabs. Spreadsheets quote TSV and scripts do not; the first quotation marks tell which."""
    for number, line in enumerate(lines, 1):
        if '"' in line:
            ahead = [line, *islice(lines, _LOOK_AHEAD)]
            match = _SPREADSHEET_TSV.fullmatch("\n".join(ahead) + "\n")
            if match and (not match["cut"] or len(ahead) > _LOOK_AHEAD):
                yield from _parse(chain(ahead, lines), "\t", name, number - 1)
            else:
                yield from (_split(n, text) for n, text in enumerate(chain(ahead, lines), number))
            return
        yield _split(number, line)


def _split(number: int, line: str) -> Row:
    return number, list(map(str.strip, line.split("\t")))
