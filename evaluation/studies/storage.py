"""A study's files, kept as they were sent and reached only through Django's storage API."""

import hashlib
from collections.abc import Collection, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from itertools import count
from pathlib import Path

from django.core.files import File
from django.core.files.storage import default_storage

from evaluation.models import Study, StudyFile
from evaluation.models.studies import stored_path
from evaluation.studies.config import parse_config
from evaluation.studies.loading import base_name
from regen_core.text.files import Source, Upload


def store_file(study: Study, name: str, source: Source, kind: str, *, replace: bool = False) -> StudyFile:
    """With `replace`, a file of the same name goes, but only once the new one is safely stored."""
    old = study.files.filter(name=name).first() if replace else None
    stored = StudyFile(pk=old.pk if old else None, study=study, name=name, kind=kind)
    path = stored_path(stored, name)
    with ExitStack() as stack:
        file = source.file if isinstance(source, Upload) else stack.enter_context(Path(source).open("rb"))
        file.seek(0)
        digest = hashlib.sha256()
        while block := file.read(1 << 20):
            digest.update(block)
        stored.sha256, stored.size = digest.hexdigest(), file.tell()
        try:
            stored.file.name = path = default_storage.save(path, File(file))
            stored.save()
        except BaseException:
            default_storage.delete(path)
            raise
    if old:
        _release(str(old.file.name))
    return stored


@contextmanager
def open_files(study: Study) -> Iterator[dict[str, Source]]:
    with ExitStack() as stack:
        yield {stored.name: stack.enter_context(open_file(stored)) for stored in study.files.all()}


@contextmanager
def open_file(stored: StudyFile) -> Iterator[Upload]:
    with default_storage.open(str(stored.file.name), "rb") as file:
        yield Upload(stored.name, file)


def remove_files(files: Iterable[StudyFile]) -> None:
    for stored in list(files):
        path = str(stored.file.name)
        stored.delete()
        _release(path)


def _release(path: str) -> None:
    if not StudyFile.objects.filter(file=path).exists():  # A clone may share the bytes.
        default_storage.delete(path)


def unused_files(study: Study) -> list[StudyFile]:
    used = parse_config(study.config).file_kinds()
    return list(study.files.exclude(name__in=used).exclude(kind=StudyFile.TRAINED).order_by("pk"))


def remove_unused_files(study: Study) -> None:
    remove_files(unused_files(study))


def free_name(name: str, taken: Collection[str]) -> str:
    """A file's own name, without its folder, numbered if need be. Its ending, which tells its kind, stays."""
    base = "".join(filter(str.isprintable, base_name(name))).strip().lstrip(".")[-200:] or "file"
    # Compared without case, so that the study's zip unpacks on any file system.
    used = {each.casefold() for each in [*taken, "study.toml"]}
    candidates = (base if number == 1 else f"{number}-{base}" for number in count(1))
    return next(each for each in candidates if each.casefold() not in used)
