"""Taking a long stream a few rows at a time."""

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import TypeVar

T = TypeVar("T")


def batched(rows: Iterable[T], size: int) -> Iterator[list[T]]:
    """Yield lists of up to `size` rows. Python 3.11 lacks `itertools.batched`."""
    remaining = iter(rows)
    while batch := list(islice(remaining, size)):
        yield batch
