"""The one reader of users' text files, however they were packed, encoded and ended.

Only a line feed ends a line, with any carriage returns before it, so that line N here is line N for
`wc -l` and sacreBLEU. A file with no line feed at all is split at its carriage returns.
"""

import bz2
import codecs
import gzip
import io
import lzma
import re
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import IO, Any

import chardet

from regen_core.errors import InputError
from regen_core.text.limits import IN_MEMORY, STREAMED, Limits, describe_size

__all__ = ["Source", "TextFile", "Upload", "iter_bytes", "iter_lines", "name_of", "read_lines", "read_text"]

_BLOCK = 1 << 20
_LINE_END = re.compile(r"\r+\n")
_BZIP2 = re.compile(rb"BZh[1-9]1AY&SY")
# DOS and mainframe code pages would only be wrong guesses.
_ENCODINGS = chardet.EncodingEra.MODERN_WEB | chardet.EncodingEra.LEGACY_ISO | chardet.EncodingEra.LEGACY_MAC
_SAVE_AS_TEXT = "Save it as plain text in UTF-8."
_NOT_TEXT = {
    b"PAR1\x15": "a Parquet table",
    b"PK\x03\x04": "a zip archive or an Office document",
    b"\xd0\xcf\x11\xe0": "an old Word or Excel document",
    b"%PDF-": "a PDF",
    b"{\\rtf": "a rich-text document",
    b"\x89PNG": "an image",
    b"\xff\xd8\xff": "an image",
}


@dataclass(frozen=True)
class Upload:
    """An open binary file, and the name that messages call it by. The caller closes it."""

    name: str
    file: IO[bytes]


Source = str | Path | Upload


def name_of(source: Source) -> str:
    return source.name if isinstance(source, Upload) else str(source)


class TextFile:
    """A file to be read once. `encoding` says what it was taken to be, as far as it has been read."""

    def __init__(self, source: Source, limits: Limits) -> None:
        self.name, self.encoding = name_of(source), "ASCII"
        self._source, self._limits = source, limits

    def read(self) -> str:
        """Return the whole text, with every line ending in a plain line feed."""
        return "".join(_end_lines(self._decode()))

    def lines(self) -> Iterator[str]:
        """Yield the lines without their ends."""
        return chain.from_iterable(_iter_batches(_end_lines(self._decode()), self.name, self._limits))

    def _decode(self) -> Iterator[str]:
        decoder, line = codecs.getincrementaldecoder("ascii")(), 1
        for number, block in enumerate(chain(iter_bytes(self._source, limits=self._limits), [b""])):
            if not number:
                _refuse_other_kinds(block, self.name)
            # ASCII says nothing of the encoding, and a corpus may start with megabytes of it.
            if self.encoding == "ASCII" and (not block.isascii() or b"\0" in block):
                self.encoding = _detect_encoding(block, self.name, line)
                decoder = codecs.getincrementaldecoder(self.encoding)()
            try:
                text = decoder.decode(block, not block)
            except UnicodeError as error:
                line += block.count(b"\n", 0, getattr(error, "start", 0))
                raise _mixed(self.encoding, self.name, line) from None
            if "\0" in text:
                line += text.count("\n", 0, text.index("\0"))
                cause = "This is not a text file: it holds a NUL byte."
                raise InputError(cause, _SAVE_AS_TEXT, self.name, line)
            line += text.count("\n")
            yield text


def read_text(source: Source, *, limits: Limits = IN_MEMORY) -> str:
    """Return the whole file, with every line ending in a plain line feed."""
    return TextFile(source, limits).read()


def read_lines(source: Source, *, limits: Limits = IN_MEMORY) -> list[str]:
    """Return the file's lines without their ends. A blank line keeps its place."""
    return list(iter_lines(source, limits=limits))


def iter_lines(source: Source, *, limits: Limits = STREAMED) -> Iterator[str]:
    """Yield the lines of `read_lines`, holding about a megabyte at a time."""
    return TextFile(source, limits).lines()


def iter_bytes(source: Source, *, limits: Limits = STREAMED) -> Iterator[bytes]:
    """Yield the file's bytes in large blocks, unpacked if it is gzip, bzip2 or xz, whatever its name."""
    name, size = name_of(source), 0
    with _open(source) as file:
        try:
            unpacked = _unpack(file)
            while block := unpacked.read(_BLOCK):
                size += len(block)
                if size > limits.unpacked_bytes:
                    cause = f"The file holds more than {describe_size(limits.unpacked_bytes)}, the limit."
                    raise InputError(cause, "Use a part of it.", name)
                yield block
        except (EOFError, zlib.error, lzma.LZMAError, OSError) as error:
            if getattr(error, "errno", None):
                raise
            cause = "The compressed file is damaged or was cut short."
            raise InputError(cause, "Copy or compress it again.", name) from None


@contextmanager
def _open(source: Source) -> Iterator[IO[bytes]]:
    if isinstance(source, Upload):
        if source.file.seekable():
            source.file.seek(0)
        yield source.file
        return
    try:
        file = Path(source).open("rb")  # noqa: SIM115 - only errors of opening belong in this block
    except FileNotFoundError:
        raise InputError("There is no such file.", "Check its name and folder.", source) from None
    except IsADirectoryError:
        raise InputError("This is a folder.", "Name a file inside it.", source) from None
    except (OSError, ValueError) as error:
        cause = f"The file cannot be opened: {getattr(error, 'strerror', error)}."
        raise InputError(cause, "Check its name and permissions.", source) from None
    with file:
        yield file


class _Blocks(io.RawIOBase):
    def __init__(self, blocks: Iterator[bytes]) -> None:
        self._blocks, self._block = blocks, memoryview(b"")

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        self._block = self._block or memoryview(next(self._blocks, b""))
        size = min(len(buffer), len(self._block))
        buffer[:size], self._block = self._block[:size], self._block[size:]
        return size


def join_blocks(blocks: Iterator[bytes]) -> io.BufferedReader:
    """Make blocks one file again. This puts back bytes that were looked at, even those of a pipe."""
    return io.BufferedReader(_Blocks(blocks))


def _unpack(file: IO[bytes]) -> io.BufferedIOBase:
    start = file.read(10)
    whole = join_blocks(chain([start], iter(lambda: file.read(_BLOCK), b"")))
    if start.startswith(b"\x1f\x8b"):
        return gzip.GzipFile(fileobj=whole)
    if _BZIP2.match(start):
        return bz2.BZ2File(whole)
    if start.startswith(b"\xfd7zXZ\0"):
        return lzma.LZMAFile(whole)
    return whole


def _refuse_other_kinds(start: bytes, name: str) -> None:
    for magic, kind in _NOT_TEXT.items():
        if start.startswith(magic):
            raise InputError(f"This is {kind}, not a text file.", _SAVE_AS_TEXT, name)


def _detect_encoding(block: bytes, name: str, line: int) -> str:
    found = chardet.detect(block, encoding_era=_ENCODINGS, max_bytes=len(block), prefer_superset=True)
    if not found["encoding"]:
        raise InputError("This is not a text file.", _SAVE_AS_TEXT, name)
    encoding = found["encoding"].upper()
    if not encoding.startswith("UTF"):
        _refuse_mixed(block, name, line)
    return encoding


def _refuse_mixed(block: bytes, name: str, line: int) -> None:
    """Refuse UTF-8 with a stray byte, all of whose letters any other encoding would garble."""
    lines = block.decode(errors="replace").split("\n")
    broken = [number for number, text in enumerate(lines, line) if "\ufffd" in text]
    if 0 < 2 * len(broken) <= sum(not text.isascii() for text in lines):
        raise _mixed("UTF-8", name, broken[0])


def _mixed(encoding: str, name: str, line: int) -> InputError:
    cause = f"The line is not valid {encoding}, unlike the rest: the file mixes encodings or was cut short."
    return InputError(cause, "Retype that line and save the file as UTF-8.", name, line)


def _end_lines(texts: Iterator[str]) -> Iterator[str]:
    text = next(texts)
    returns_only = "\n" not in text and "\r" in text.rstrip("\r")
    for following in texts:
        if returns_only:
            yield text.replace("\r", "\n")
        else:
            # Carriage returns at the edge of a block belong with the line feed that opens the next.
            body = text.rstrip("\r")
            following = text[len(body) :][:8] + following
            yield _LINE_END.sub("\n", body) if "\r" in body else body
        text = following
    if text:
        yield "\n" if text.startswith("\r") else text


def _iter_batches(texts: Iterator[str], name: str, limits: Limits) -> Iterator[list[str]]:
    count, rest = 0, ""
    for text in texts:
        text = rest + text
        lines = text.split("\n")
        if "\ufeff" in text:  # Joining files with `cat` leaves their byte-order marks at line starts.
            lines = [line.lstrip("\ufeff") for line in lines]
        if max(map(len, lines)) > limits.line_characters:
            index = next(i for i, line in enumerate(lines) if len(line) > limits.line_characters)
            cause = f"The line is longer than {limits.line_characters:,} characters, the limit."
            raise InputError(cause, "Put one sentence or text on each line.", name, count + index + 1)
        rest = lines.pop()
        count += len(lines)
        _check_count(count, name, limits)
        yield lines
    if rest := rest.removesuffix("\x1a"):  # Some Windows tools end a file with Ctrl-Z.
        _check_count(count + 1, name, limits)
        yield [rest]


def _check_count(count: int, name: str, limits: Limits) -> None:
    if count > limits.rows:
        cause = f"The file has more than {limits.rows:,} lines, the limit."
        raise InputError(cause, "Use a part of it.", name, limits.rows + 1)
