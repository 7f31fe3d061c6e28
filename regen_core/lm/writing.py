"""Writing an estimated model as an ARPA file."""

from collections.abc import Callable, Sequence
from functools import cache
from typing import IO

import numpy as np
from numpy.typing import NDArray

from regen_core.lm.arpa import format_header
from regen_core.lm.kneser_ney import CountedNgrams, Estimate

Pieces = NDArray[np.object_]

_BATCH = 100_000


def write_arpa(
    file: IO[bytes],
    words: Sequence[str],
    tables: Sequence[CountedNgrams],
    estimates: Sequence[Estimate],
    tokeniser: str,
    progress: Callable[[float], None],
) -> None:
    """Write the model, joining its lines from ready-made pieces: formatting millions is slow."""
    counts = [len(table) for table in tables]
    file.write(format_header(counts, tokeniser).encode())
    first = np.array([f"\t{word}".encode() for word in words], dtype=object)
    later = np.array([f" {word}".encode() for word in words], dtype=object)
    for order, estimate in enumerate(estimates, 1):
        file.write(f"\n\\{order}-grams:".encode())
        for start in range(0, counts[order - 1], _BATCH):
            rows = np.arange(start, min(start + _BATCH, counts[order - 1]))
            leading, *following = _spell(tables[:order], rows)
            columns = [
                *_digits(estimate.log10prob[rows], "\n"),
                first[leading],
                *(later[w] for w in following),
            ]
            if estimate.log10backoff is not None:
                columns += _digits(estimate.log10backoff[rows], "\t")
            file.write(b"".join(np.stack(columns, axis=1).ravel().tolist()))
            progress((sum(counts[: order - 1]) + int(rows[-1]) + 1) / sum(counts))
        file.write(b"\n")
    file.write(b"\n\\end\\\n")


def _spell(tables: Sequence[CountedNgrams], rows: NDArray[np.integer]) -> list[NDArray[np.int32]]:
    """Return the words of some n-grams of the last table, as a column for each position."""
    columns = []
    for table in reversed(tables):
        columns.append(table.word[rows])
        rows = table.context[rows]
    return columns[::-1]


def _digits(values: NDArray[np.float32], separator: str) -> list[Pieces]:
    """Number from -99 to 0, to six decimals, in two pieces each."""
    millionths = np.rint(np.clip(-values.astype(np.float64), 0, 99) * 1e6).astype(np.int64)
    high, low = np.divmod(millionths, 10_000)
    return [_high_pieces(separator)[high], _low_pieces()[low]]


@cache
def _high_pieces(separator: str) -> Pieces:
    return np.array([f"{separator}-{n / 100:.2f}".encode() for n in range(10_000)], dtype=object)


@cache
def _low_pieces() -> Pieces:
    return np.array([f"{n:04}".encode() for n in range(10_000)], dtype=object)
