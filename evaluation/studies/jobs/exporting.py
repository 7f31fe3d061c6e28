"""Exports that a worker writes to the file store. Each is for the user who asked, while it is fresh."""

import tempfile
from collections.abc import Iterator
from datetime import timedelta
from typing import Any

from django.core.exceptions import PermissionDenied
from django.core.files.storage import default_storage
from django.utils import timezone

from evaluation.generation import leases
from evaluation.models import Job, Judgement, Study
from evaluation.reports.download import Export
from evaluation.reports.exports import EXPORTS, export_study
from evaluation.site.access import visible_studies
from evaluation.storage.holds import require_whole
from evaluation.storage.job_files import KEPT, remove_paths, store_job_file
from evaluation.storage.progress import begin_step
from evaluation.studies.jobs.stamps import answers_stamp, changes_stamp
from regen_core.errors import InputError
from regen_core.zipping import read_blocks

#: A study that is being judged always has newer answers than its export, so they spoil it only after this.
TIME_TO_FETCH = timedelta(minutes=1)


def may_have_export(job: Job) -> bool:
    """Tell whether the job's user may still have what they asked for."""
    user, discloses = job.user, job.payload["identities"] or job.payload["secrets"]
    if not (user and user.is_active and visible_studies(user).filter(pk=job.study_id or 0).exists()):
        return False
    return user.is_staff or not discloses


def write_export(job: Job, study: Study) -> dict[str, Any]:
    require_whole(study)
    if not may_have_export(job):
        raise InputError("The account that asked for this export may no longer have it.")
    stamps = {"changes": changes_stamp(study), "answers": answers_stamp(study)}
    begin_step("Writing the answers", Judgement.objects.of(study).count())
    options = {key: job.payload[key] for key in ("format", "identities", "secrets")}
    export = export_study(study, **options, actor=job.user)
    with tempfile.TemporaryFile() as file:
        file.writelines(export.chunks)
        size, path = file.tell(), store_job_file(file)
    if not leases.held(job).update(files={export.filename: path}):
        remove_paths([path])
        raise leases.LeaseLost
    return {"filename": export.filename, "bytes": size, "stamps": stamps}


def why_spoilt(job: Job) -> str:
    """Say why a finished export can no longer be had, if it cannot."""
    assert job.study and job.finished_at
    age, stamps = timezone.now() - job.finished_at, job.outcome["stamps"]
    if age > KEPT or not all(map(default_storage.exists, job.files.values())):
        return "The file is no longer kept."
    if not job.study.is_whole or stamps["changes"] != changes_stamp(job.study):
        return "The study has been changed since this file was made."
    if age > TIME_TO_FETCH and stamps["answers"] != answers_stamp(job.study):
        return "There have been more answers since this file was made."
    return ""


def fetch_export(job: Job) -> Export:
    if not may_have_export(job):
        raise PermissionDenied
    if cause := why_spoilt(job):
        raise InputError(cause, "Export it again.")
    [(filename, path)] = job.files.items()

    def chunks() -> Iterator[bytes]:
        with default_storage.open(path, "rb") as file:
            yield from read_blocks(file)

    return Export(filename, EXPORTS[job.payload["format"]].media_type, chunks())
