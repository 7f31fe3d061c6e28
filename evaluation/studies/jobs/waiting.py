"""Seeing a study's jobs through, with or without a worker."""

import time
from collections.abc import Callable

from evaluation.generation.leases import recover_jobs
from evaluation.generation.status import GenerationStatus, generation_status
from evaluation.models import Study
from evaluation.studies.jobs.running import run_next_job
from regen_core.errors import InputError

POLL_SECONDS = 0.2
FAILURES_LISTED = 5


def wait_for_jobs(
    study: Study, *, work: bool = True, progress: Callable[[GenerationStatus], None] | None = None
) -> None:
    """Return when the study's jobs are done. With `work`, this process runs them too, beside any workers."""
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
