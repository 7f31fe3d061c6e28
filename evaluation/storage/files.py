"""A study's files, kept as they were sent and reached only through Django's storage API."""

import hashlib
import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from itertools import count
from pathlib import Path
from typing import IO

from django.core.files import File
from django.core.files.storage import default_storage
from django.db import transaction

from evaluation.models import Job, Study, StudyFile, System
from evaluation.models.studies import stored_path, stored_prefix
from evaluation.storage.proposed import working_config
from regen_core.text.files import Source, Upload
from regen_core.zipping import read_blocks

#: Files by the names that a configuration knows them by.
Files = Mapping[str, Source]


def store_file(study: Study, name: str, source: Source, kind: str) -> StudyFile:
    """Store a file under a name that the study does not have yet."""
    with _written(study, name, source, kind) as stored:
        stored.save()
    return stored


@contextmanager
def storing_files(study: Study, sources: Mapping[str, Source], kinds: Mapping[str, str]) -> Iterator[None]:
    """Store the files that `kinds` lists, in one transaction with the block. Each replaces its namesake."""
    old = {stored.name: stored for stored in study.files.filter(name__in=kinds)}
    with ExitStack() as stack:
        new = [stack.enter_context(_written(study, name, sources[name], kinds[name])) for name in kinds]
        with transaction.atomic():
            for stored in new:
                stored.pk = old[stored.name].pk if stored.name in old else None
                stored.save()
            yield
    for stored in old.values():
        _release(str(stored.file.name))


@contextmanager
def _written(study: Study, name: str, source: Source, kind: str) -> Iterator[StudyFile]:
    """Write a file's bytes and yield its unsaved row. The bytes go again if the block fails."""
    stored = StudyFile(study=study, name=name, kind=kind)
    with ExitStack() as stack:
        file = open_source(source, stack)
        stored.sha256, stored.size = sha256_of(file), file.tell()
        stored.file.name = path = default_storage.save(stored_path(stored, name), File(file))
    try:
        yield stored
    except BaseException:
        _release(path)
        raise


def open_source(source: Source, stack: ExitStack) -> IO[bytes]:
    return source.file if isinstance(source, Upload) else stack.enter_context(Path(source).open("rb"))


def sha256_of(file: IO[bytes]) -> str:
    """Hash the whole file, and leave it at its end."""
    file.seek(0)
    digest = hashlib.sha256()
    for block in read_blocks(file):
        digest.update(block)
    return digest.hexdigest()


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
    used = working_config(study).file_kinds()
    unused = study.files.exclude(name__in=used).exclude(kind=StudyFile.TRAINED)
    if System.with_withdrawn.filter(study=study, status=System.Status.WITHDRAWN).exists():
        # Its answers are kept, and its clips or images are only in its zip.
        unused = unused.exclude(name__iendswith=".zip")
    return list(unused.order_by("pk"))


def remove_stray_files(study: Study) -> None:
    """Remove bytes that an interrupted operation left with no row. The caller holds the study."""
    names = default_storage.listdir("studies")[1] if default_storage.exists("studies") else []
    # A worker takes no hold to store a model, so what it is writing would look stray.
    if not study.jobs.filter(state=Job.State.RUNNING, kind=Job.Kind.PREPARE).exists():
        for name in names:
            if name.startswith(stored_prefix(study)):
                _release(f"studies/{name}")


def free_name(name: str, taken: Collection[str]) -> str:
    """Return a file's name without its folder, numbered in front if need be: its ending tells its kind."""
    base = "".join(filter(str.isprintable, base_name(name))).strip().lstrip(".")[-200:] or "file"
    # Compared without case, so that the study's zip unpacks on any file system.
    used = {each.casefold() for each in [*taken, "study.toml"]}
    candidates = (base if number == 1 else f"{number}-{base}" for number in count(1))
    return next(each for each in candidates if each.casefold() not in used)


def base_name(name: str) -> str:
    return re.split(r"[/\\]", name)[-1]
