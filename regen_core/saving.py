"""Writing a file so that it appears whole or not at all. A failure leaves an earlier file as it was."""

import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from regen_core.errors import InputError


@contextmanager
def replacing(path: Path, *, make_folder: bool = False, private: bool = False) -> Iterator[IO[bytes]]:
    """A file that takes the place of `path` only if all goes well. A `private` one is its owner's alone."""
    partial, target = _create_partial(path, make_folder, private)
    try:
        with partial.open("wb") as file:
            yield file
        partial.replace(target)
    finally:
        partial.unlink(missing_ok=True)


@contextmanager
def streaming(path: Path) -> Iterator[IO[bytes]]:
    """As `replacing`, except that a pipe or a device, which cannot be replaced, is written to."""
    with _refusing(path):
        is_stream = path.is_fifo() or path.is_char_device()
        opened = path.open("wb") if is_stream else replacing(path)
    with opened as file:
        yield file


def check_output(path: Path) -> None:
    """Makes the folder, and finds out before the work, not after it, if the file could not be written."""
    partial, _ = _create_partial(path, make_folder=True, private=False)
    partial.unlink()


def _create_partial(path: Path, make_folder: bool, private: bool) -> tuple[Path, Path]:
    """An empty file, and the one beside it that it is to replace. A symbolic link stays a link."""
    with _refusing(path):
        if path.exists() and not path.is_file():
            raise InputError("This is not an ordinary file.", "Name a file to write.", path)
        target = Path(os.path.realpath(path))
        if make_folder:
            target.parent.mkdir(parents=True, exist_ok=True)
        partial = target.with_name(f".{target.name[:50]}.{secrets.token_hex(4)}.partial")
        partial.touch(0o600 if private else 0o666, exist_ok=False)
    return partial, target


@contextmanager
def _refusing(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(f"It cannot be written: {error.strerror}.", "Choose another path.", path) from None
