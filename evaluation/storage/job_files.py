"""Jobs' own files: uploads that wait for a worker, and exports that wait for their user."""

import time
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from datetime import timedelta
from typing import IO

from django.core.files import File
from django.core.files.storage import default_storage
from django.db.models import QuerySet
from django.utils import timezone

from evaluation.models import Job, Study
from evaluation.models.studies import new_token
from regen_core.errors import InputError
from regen_core.text.files import Upload

FOLDER = "jobs"
#: How long a job's result is kept. An export may hold personal data, so this is short.
KEPT = timedelta(hours=1)
FAILURES_KEPT = timedelta(days=1)


def store_job_file(file: IO[bytes]) -> str:
    """Store a file and return its path. That starts with the time, by which strays are found on any store."""
    file.seek(0)
    return default_storage.save(f"{FOLDER}/{time.time():.0f}-{new_token()}", File(file))


@contextmanager
def open_job_files(job: Job) -> Iterator[dict[str, Upload]]:
    with ExitStack() as stack:
        files = {}
        for name, path in job.files.items():
            if not default_storage.exists(path):
                mend = "Send it again, and check that the site and its workers have the same REGEN_FILES."
                raise InputError("The worker cannot find this upload.", mend, name)
            files[name] = Upload(name, stack.enter_context(default_storage.open(path, "rb")))
        yield files


def remove_paths(paths: Iterable[str]) -> None:
    for path in paths:
        default_storage.delete(path)


def remove_jobs(jobs: QuerySet[Job]) -> None:
    for job in jobs.only("files"):
        job.delete()
        remove_paths(job.files.values())


def discard_exports(study: Study) -> None:
    """Remove the study's stored exports, and stop those that are being written."""
    exports = Job.objects.filter(study=study, kind=Job.Kind.EXPORT)
    ending = {"state": Job.State.CANCELLED, "lease": "", "finished_at": timezone.now()}
    exports.filter(state=Job.State.RUNNING).update(**ending)
    remove_paths(path for job in exports.only("files") for path in job.files.values())


def remove_old_jobs() -> None:
    """Remove what users asked for a while ago, and any file that a crash left without a job."""
    requested, now = Job.objects.exclude(key=""), timezone.now()
    remove_jobs(requested.filter(finished_at__lt=now - KEPT).exclude(state=Job.State.FAILED))
    remove_jobs(requested.filter(finished_at__lt=now - FAILURES_KEPT))
    try:
        names = default_storage.listdir(FOLDER)[1]
    except FileNotFoundError:
        return
    made = {f"{FOLDER}/{name}": name.partition("-")[0] for name in names}
    old = {path for path, at in made.items() if at.isdecimal() and int(at) < (now - KEPT).timestamp()}
    used = {path for files in requested.values_list("files", flat=True) for path in files.values()}
    remove_paths(old - used)
