"""The head of an ARPA file: its counts, and the tokeniser that Regen records above them."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from regen_core.errors import InputError
from regen_core.text.files import Source, Upload, iter_bytes, iter_lines, name_of

__all__ = ["MAX_NGRAMS", "MAX_ORDER", "MOSES", "SPACES", "ArpaHeader", "read_header"]

MAX_ORDER = 6  # what the KenLM packages are compiled for
MAX_NGRAMS = 500_000_000  # KenLM would take about 11 GB
#: The tokenisers that a model can record. The number changes if the tokens ever do.
MOSES, SPACES = "moses-lowercase-1", "spaces"

Lines = Iterator[tuple[int, str]]

_MAX_PREAMBLE = 10_000
_RECORD = "# regen tokeniser: "
_COUNT = re.compile(r"ngram\s+([0-9]{1,3})\s*=\s*([0-9]{1,30})", re.IGNORECASE)
_AGAIN = "Export or copy the model again."


@dataclass(frozen=True)
class ArpaHeader:
    """`counts` has the number of n-grams of each order from 1. `tokeniser` is None in others' models."""

    counts: tuple[int, ...]
    tokeniser: str | None

    @property
    def order(self) -> int:
        return len(self.counts)


def format_header(counts: Sequence[int], tokeniser: str | None) -> str:
    """Format the counts, after a comment, which KenLM and SRILM both pass over."""
    record = f"{_RECORD}{tokeniser}\n" if tokeniser else ""
    return record + "\\data\\\n" + "".join(f"ngram {n}={count}\n" for n, count in enumerate(counts, 1))


def read_header(source: Source, *, max_ngrams: int = MAX_NGRAMS) -> ArpaHeader:
    """Check that a file starts as a usable ARPA model. It is quick, and does not load KenLM."""
    return open_arpa(source, max_ngrams)[0]


def open_arpa(source: Source, max_ngrams: int) -> tuple[ArpaHeader, Lines]:
    """Return the header, and the numbered lines that follow the title of the unigrams."""
    name = name_of(source)
    with suppress(OSError):  # The reader explains a name that cannot be opened.
        if not isinstance(source, Upload) and Path(source).is_fifo():
            cause = "A model is read more than once, so it cannot come from a pipe."
            raise InputError(cause, "Give its file, compressed or not.", name)
    if next(iter_bytes(source), b"").startswith(b"mmap lm "):
        cause = "This is a KenLM binary, which cannot be checked."
        raise InputError(cause, "Give the ARPA file that it was built from.", name)
    lines = enumerate(iter_lines(source), 1)
    tokeniser = _read_preamble(lines, name)
    header = ArpaHeader(_read_counts(lines, name, max_ngrams), tokeniser)
    if header.order == 1:
        cause = "This is a unigram model, which gives every order of a bag the same probability."
        raise InputError(cause, f"Use a model of order 2 to {MAX_ORDER}.", name)
    return header, lines


def is_plain_text(path: Path) -> bool:
    """Return whether KenLM may be able to read the file as it is: unpacked, and with no byte-order mark."""
    with suppress(OSError), path.open("rb") as file:
        return file.read(4096).lstrip().startswith((b"#", b"\\data\\"))
    return False


def _read_preamble(lines: Lines, name: str) -> str | None:
    tokeniser = None
    for number, line in islice(lines, _MAX_PREAMBLE):
        if line.strip().lower() == "\\data\\":
            return tokeniser
        if line.startswith(_RECORD):
            tokeniser = line.removeprefix(_RECORD).strip()
            if tokeniser not in (MOSES, SPACES):
                cause = (
                    f"The model was trained with the tokeniser {tokeniser[:40]!r}, which is not known here."
                )
                raise InputError(cause, "Upgrade Regen, or train the model again.", name, number)
    cause = "This is not an ARPA language model: it has no \\data\\ line."
    raise InputError(cause, "To make a model from a corpus, run `regen lm train`.", name)


def _read_counts(lines: Lines, name: str, max_ngrams: int) -> tuple[int, ...]:
    counts: list[int] = []
    for number, line in lines:
        if not (text := line.strip()):
            continue
        if counts and text.lower() == "\\1-grams:":
            return tuple(counts)
        match = _COUNT.fullmatch(text)
        if not match or int(match[1]) != len(counts) + 1:
            expected = f"'ngram {len(counts) + 1}=COUNT'" + (" or '\\1-grams:'" if counts else "")
            raise InputError(f"Expected {expected}, but found {text[:40]!r}.", _AGAIN, name, number)
        counts.append(int(match[2]))
        if len(counts) > MAX_ORDER:
            cause = f"The model's order is above {MAX_ORDER}, the limit."
            raise InputError(cause, "Train one of a lower order.", name, number)
        if sum(counts) > max_ngrams:
            cause = f"The header claims {sum(counts):,} n-grams or more, and the limit is {max_ngrams:,}."
            raise InputError(cause, "Correct the count if it is wrong, or prune the model.", name, number)
    raise InputError("The file ends inside its header.", _AGAIN, name)
