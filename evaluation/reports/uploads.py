"""Files of judgements that wait on the site while their owner maps the columns and takes the tables."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta

from django.core.files.storage import default_storage
from django.core.files.uploadedfile import UploadedFile
from django.utils import timezone

from evaluation.models.studies import new_token
from regen_core.errors import InputError
from regen_core.text.files import Upload
from regen_core.text.limits import MEGABYTE, Limits, describe_size

FOLDER = "analyses"
LIFETIME = timedelta(days=1)
#: The web process does this work, so it takes less than `regen analyse` does.
LIMITS = Limits(unpacked_bytes=300 * MEGABYTE, rows=1_000_000)


def keep_upload(file: UploadedFile) -> str:
    """The token under which the file is kept."""
    if (file.size or 0) > LIMITS.unpacked_bytes:
        cause = f"The file is larger than {describe_size(LIMITS.unpacked_bytes)}, the limit of this page."
        raise InputError(cause, "Run `regen analyse` on it.", file.name)
    token = new_token()
    default_storage.save(_path(token), file)
    return token


def is_kept(token: str) -> bool:
    return default_storage.exists(_path(token))


@contextmanager
def open_upload(token: str, name: str) -> Iterator[Upload]:
    with default_storage.open(_path(token), "rb") as file:
        yield Upload(name, file)


def remove_upload(token: str) -> None:
    default_storage.delete(_path(token))


def remove_expired_uploads() -> None:
    if not default_storage.exists(FOLDER):
        return
    for token in default_storage.listdir(FOLDER)[1]:
        with suppress(FileNotFoundError):  # Another request got there first.
            if timezone.now() - default_storage.get_modified_time(_path(token)) > LIFETIME:
                remove_upload(token)


def _path(token: str) -> str:
    return f"{FOLDER}/{token}"
