"""Making a zip as it is sent, so that no file in it is ever held in memory."""

import io
from collections.abc import Iterable, Iterator
from typing import IO, Any
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo


def stream_zip(files: Iterable[tuple[str, Iterable[bytes]]], *, fast: bool = False) -> Iterator[bytes]:
    """Yield a zip of the named files. Each is read to its end before the next is asked for.

    Entries are undated, so the same files give the same bytes. `fast` compresses less, for large files.
    """
    sink = _Sink()
    with ZipFile(sink, "w") as zipped:
        for name, blocks in files:
            with zipped.open(_entry(name, fast), "w", force_zip64=True) as member:
                for block in blocks:
                    member.write(block)
                    yield sink.drain()
    yield sink.drain()


def read_blocks(file: IO[bytes]) -> Iterator[bytes]:
    """Yield the rest of an open file, a megabyte at a time."""
    while block := file.read(1 << 20):
        yield block


def _entry(name: str, fast: bool) -> ZipInfo:
    entry = ZipInfo(name)
    entry.compress_type, entry.external_attr = ZIP_DEFLATED, 0o100644 << 16
    # Python 3.13 makes this public as `compress_level`, and keeps the old name.
    entry._compresslevel = 1 if fast else None  # type: ignore[attr-defined]
    return entry


class _Sink(io.RawIOBase):
    def __init__(self) -> None:
        self.blocks: list[bytes] = []

    def write(self, block: Any) -> int:
        self.blocks.append(bytes(block))
        return len(block)

    def drain(self) -> bytes:
        blocks, self.blocks = self.blocks, []
        return b"".join(blocks)
