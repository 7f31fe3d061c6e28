"""Files of judgements that wait on the site while their owner maps the columns and takes the tables.

A file is parsed when it arrives, and kept parsed beside the original.
"""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta
from tempfile import TemporaryFile
from typing import TYPE_CHECKING

from django.core.files import File
from django.core.files.storage import default_storage
from django.core.files.uploadedfile import UploadedFile
from django.utils import timezone

from evaluation.models.studies import new_token
from regen_core.errors import InputError
from regen_core.text.files import Upload
from regen_core.text.limits import MEGABYTE, Limits, describe_size

if TYPE_CHECKING:
    from regen_core.stats.importing.frame import Frame

FOLDER = "analyses"
LIFETIME = timedelta(days=1)
#: The web process does this work, so it takes less than `regen analyse` does.
LIMITS = Limits(unpacked_bytes=300 * MEGABYTE, rows=1_000_000)
ORIGINAL, PARSED, KEY = "", ".parsed", ".key"


def keep_upload(file: UploadedFile, key: UploadedFile | None = None) -> str:
    """Parse and store a file and its key table, and return the token under which they are kept."""
    from regen_core.stats.importing.archive import is_archive
    from regen_core.stats.importing.loading import load_frame, save_frame

    source, key_source = _as_source(file), _as_source(key) if key else None
    tables = {} if is_archive(source) else {PARSED: source, KEY: key_source}
    frames = {part: load_frame(each, limits=LIMITS) for part, each in tables.items() if each}
    token = new_token()
    for part, frame in frames.items():
        with TemporaryFile() as parsed:
            save_frame(frame, parsed)
            default_storage.save(_path(token, part), File(parsed))
    default_storage.save(_path(token, ORIGINAL), file)
    return token


def _as_source(file: UploadedFile) -> Upload:
    if (file.size or 0) > LIMITS.unpacked_bytes:
        cause = f"The file is larger than {describe_size(LIMITS.unpacked_bytes)}, the limit of this page."
        raise InputError(cause, "Run `regen analyse` on it.", file.name)
    return Upload(file.name or "", file)


def is_kept(token: str) -> bool:
    return default_storage.exists(_path(token, ORIGINAL))


@contextmanager
def open_upload(token: str, name: str) -> Iterator[Upload]:
    with default_storage.open(_path(token, ORIGINAL), "rb") as file:
        yield Upload(name, file)


def parsed_upload(token: str, part: str) -> "Frame | None":
    """Return the PARSED file or its KEY table, if there is one."""
    from regen_core.stats.importing.loading import restore_frame

    if not default_storage.exists(_path(token, part)):
        return None
    with default_storage.open(_path(token, part), "rb") as file:
        return restore_frame(file)


def remove_upload(token: str) -> None:
    for part in (ORIGINAL, PARSED, KEY):
        default_storage.delete(_path(token, part))


def remove_expired_uploads() -> None:
    if not default_storage.exists(FOLDER):
        return
    for name in default_storage.listdir(FOLDER)[1]:
        with suppress(FileNotFoundError):  # Another request got there first.
            if timezone.now() - default_storage.get_modified_time(f"{FOLDER}/{name}") > LIFETIME:
                remove_upload(name.partition(".")[0])


def _path(token: str, part: str) -> str:
    return f"{FOLDER}/{token}{part}"
