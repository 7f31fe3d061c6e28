"""Files that are matched by position must be equally long. If they are not, say which is wrong, and where."""

from collections import Counter
from collections.abc import Sequence

from evaluation.studies.inputs.shifts import find_slip
from evaluation.studies.inputs.texts import Column
from regen_core.errors import InputError

# A file with this many lines more than another, and twice as many, was hardly meant to line up with it.
CORPUS_LINES = 200


class LengthError(InputError):
    """Two files that should line up differ in length."""


def filled_length(column: Column) -> int:
    """Count the rows up to the last that has a text."""
    return next((at + 1 for at in reversed(range(len(column.texts))) if column.texts[at]), 0)


def fit_length(column: Column, other: Column) -> None:
    """Refuse a column that is not as long as the other. Blank lines at its end may be passed over."""
    size = len(other.texts)
    count = len(column.texts) if len(column.texts) < size or column.keys else max(filled_length(column), size)
    if count == size:
        return
    cause = f"It has {_describe(count, column)}, but {other.file} has {_describe(size, other)}."
    mend = "Give every file one line for each sentence, left blank where there is no output."
    line = min(count, size) + 1 if column.unit == "lines" else None
    if max(count, size) > max(2 * min(count, size), min(count, size) + CORPUS_LINES):
        longer, line = (column if count > size else other).file, None
        mend = (
            f"If {longer} is a corpus to train on, call it corpus.txt or give it to a word-ordering system. "
            "Outputs need one line for each sentence."
        )
    elif slip := find_slip(column.texts, other.texts):
        line = column.line(slip[1])
        mend = f"From about here it is out of step: look for a {'missing' if slip[0] > 0 else 'spare'} line."
    raise LengthError(cause, mend, column.file, line)


def blame_first(columns: Sequence[Column]) -> None:
    """Refuse the first column if its length is the odd one, since the others are measured against it."""
    lengths = Counter(map(filled_length, columns))
    usual, count = lengths.most_common(1)[0]
    if count > lengths[filled_length(columns[0])]:
        fit_length(columns[0], next(each for each in columns if filled_length(each) == usual))


def _describe(number: int, column: Column) -> str:
    return f"{number:,} {column.unit.replace('s', '', 1) if number == 1 else column.unit}"
