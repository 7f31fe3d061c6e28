"""A file on its way to whoever asked for it."""

from collections.abc import Iterator
from dataclasses import dataclass


@dataclass(frozen=True)
class Export:
    filename: str
    media_type: str
    chunks: Iterator[bytes]
