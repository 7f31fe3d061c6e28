"""Writing a file so that it appears whole or not at all, and survives a power cut once it has appeared."""

import errno
import fcntl
import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import lru_cache
from pathlib import Path
from typing import IO

from regen_core.errors import InputError

PARTIALS = f".*.{'[0-9a-f]' * 8}.partial"


@contextmanager
def replacing(path: Path, *, make_folder: bool = False, private: bool = False) -> Iterator[IO[bytes]]:
    """Open a file that takes the place of `path` only if all goes well. A `private` one is its owner's."""
    with _partial_file(path, make_folder, private) as (partial, target):
        with partial.open("wb") as file:
            yield file
        sync(partial)
        partial.replace(target)
        sync(target.parent)


@contextmanager
def streaming(path: Path) -> Iterator[IO[bytes]]:
    """Open a file as `replacing` does, except that a pipe or a device is written to."""
    with _refusing(path):
        is_stream = path.is_fifo() or path.is_char_device()
        opened = path.open("wb") if is_stream else replacing(path)
    with opened as file:
        yield file


def check_output(path: Path) -> None:
    """Make the folder, and find out before the work, not after it, if the file could not be written."""
    with _partial_file(path, make_folder=True, private=False):
        pass


def sync(path: Path) -> None:
    """Wait until a file's contents, or a folder's names, are on the disk."""
    try:
        descriptor = os.open(path, os.O_RDONLY)
        try:
            if full_sync := getattr(fcntl, "F_FULLFSYNC", None):
                _sync_on_macos(descriptor, full_sync)
            else:
                os.fdatasync(descriptor)
        finally:
            os.close(descriptor)
    except OSError as error:
        # A folder may be closed to readers, and some network file systems have no way to sync one.
        if error.errno not in (errno.EACCES, errno.EINVAL) or not path.is_dir():
            raise


def _sync_on_macos(descriptor: int, full_sync: int) -> None:
    """Empty the drive's own cache too, which fsync does not. A network share offers only fsync."""
    try:
        fcntl.fcntl(descriptor, full_sync)
    except OSError:
        os.fsync(descriptor)


def is_disk_full(error: BaseException | None) -> bool:
    """Tell whether an error, or its cause, is a full disk or quota under a file, SQLite or PostgreSQL."""
    return error is not None and (
        getattr(error, "errno", None) in (errno.ENOSPC, errno.EDQUOT)
        or getattr(error, "sqlite_errorname", None) in ("SQLITE_FULL", "SQLITE_IOERR_SHMSIZE")
        or getattr(error, "sqlstate", None) == "53100"
        or is_disk_full(error.__cause__)
    )


@contextmanager
def _partial_file(path: Path, make_folder: bool, private: bool) -> Iterator[tuple[Path, Path]]:
    """Yield an empty file, and the one beside it that it is to replace. A symbolic link stays a link."""
    with _refusing(path):
        if path.exists() and not path.is_file():
            raise InputError("This is not an ordinary file.", "Name a file to write.", path)
        target = Path(os.path.realpath(path))
        if make_folder:
            target.parent.mkdir(parents=True, exist_ok=True)
        _remove_abandoned(target.parent)
        partial, lock = _create_locked(target, 0o600 if private else 0o666)
    try:
        yield partial, target
    finally:
        partial.unlink(missing_ok=True)
        os.close(lock)


def _create_locked(target: Path, mode: int) -> tuple[Path, int]:
    """Create a partial file and lock it. The lock ends with its process, and so shows that one is at work."""
    while True:
        partial = target.with_name(f".{target.name[:50]}.{secrets.token_hex(4)}.partial")
        lock = os.open(partial, os.O_RDWR | os.O_CREAT | os.O_EXCL, mode)
        # Where a file system has no locks, nothing is taken for abandoned either.
        with suppress(OSError):
            fcntl.flock(lock, fcntl.LOCK_EX)
        if partial.exists():  # Another writer may have removed it just before it was locked.
            return partial, lock
        os.close(lock)


@lru_cache(maxsize=1)  # A command may write thousands of files to one folder.
def _remove_abandoned(folder: Path) -> None:
    """Delete the partial files that killed writers left in a folder."""
    for partial in folder.glob(PARTIALS):
        with suppress(OSError), partial.open("r+b") as file:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            partial.unlink()


@contextmanager
def _refusing(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        if is_disk_full(error):
            raise
        raise InputError(f"It cannot be written: {error.strerror}.", "Choose another path.", path) from None
