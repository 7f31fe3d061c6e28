"""Seeing jobs through, with or without a worker."""

import time
from collections.abc import Callable

from django.db.models import QuerySet

from evaluation.generation.leases import claim_job, recover_jobs
from evaluation.generation.status import GenerationStatus, generation_status, worker_is_alive
from evaluation.models import Job, Study
from regen_core.errors import InputError

POLL_SECONDS = 0.2
FAILURES_LISTED = 5


def wait_briefly(job: Job, seconds: float) -> None:
    deadline, unfinished = time.monotonic() + seconds, Job.objects.filter(pk=job.pk, state__in=Job.UNFINISHED)
    while unfinished.exists() and worker_is_alive() and time.monotonic() < deadline:
        time.sleep(POLL_SECONDS / 8)


def wait_for_job(job: Job) -> Job:
    """Return the job once it has ended. While no worker is running, this process runs it."""
    while job.is_unfinished:
        row = Job.objects.filter(pk=job.pk)
        if not worker_is_alive() and (claimed := _take_over(row)):
            from evaluation.studies.jobs.running import run_job

            run_job(claimed)
        else:
            time.sleep(POLL_SECONDS)
        job = row.get()
    return job


def _take_over(row: QuerySet[Job]) -> Job | None:
    recover_jobs()
    return claim_job(row)


def wait_for_jobs(
    study: Study, *, work: bool = True, progress: Callable[[GenerationStatus], None] | None = None
) -> None:
    """Return when the study's jobs are done. With `work`, this process runs them too, beside any workers."""
    from evaluation.studies.jobs.running import run_next_job  # It brings the solvers.

    while True:
        status = generation_status(study)
        if progress:
            progress(status)
        if status.state != "running":
            break
        recover_jobs()
        if not work:
            time.sleep(POLL_SECONDS)
            continue
        report_at = time.monotonic() + POLL_SECONDS
        while time.monotonic() < report_at:
            if not run_next_job(study):
                time.sleep(POLL_SECONDS / 2)
                break
    study.refresh_from_db()
    if status.state == "cancelled":
        raise InputError("Generation was cancelled.", f"To go on, run `regen study retry {study.slug}`.")
    if status.failures:
        lines = [str(failure) for failure in status.failures[:FAILURES_LISTED]]
        if more := len(status.failures[FAILURES_LISTED:]):
            lines.append(f"{more:,} more failed.")
        raise InputError("\n".join(lines))
