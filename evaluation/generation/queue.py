"""Putting work in the queue, and taking it back. The database is the queue; messages only wake workers."""

import logging
from typing import Any

from django.db import transaction
from django.db.models import QuerySet

from evaluation.models import Job, Study, System

logger = logging.getLogger(__name__)

CHUNK = 25
WORK_TASK = "regen.work"


def queue_generation(system: System, items: list[int]) -> None:
    jobs = [Job(kind=Job.Kind.PREPARE)]
    jobs += [
        Job(kind=Job.Kind.GENERATE, payload={"items": items[start : start + CHUNK]})
        for start in range(0, len(items), CHUNK)
    ]
    for job in jobs:
        job.study_id, job.system = system.study_id, system
    Job.objects.bulk_create(jobs, batch_size=500)
    transaction.on_commit(wake_workers)


@transaction.atomic
def queue_opening(study: Study, actor: str) -> None:
    study.jobs.filter(kind=Job.Kind.OPEN).exclude(state=Job.State.RUNNING).delete()
    study.jobs.create(kind=Job.Kind.OPEN, payload={"actor": actor})
    transaction.on_commit(wake_workers)


def cancel_generation(study: Study, actor: Any = None) -> None:
    """Cancel the unfinished jobs, keeping the outputs made. A worker stops after its current sentence."""
    unfinished = study.jobs.filter(state__in=[Job.State.WAITING, Job.State.RUNNING])
    if unfinished.update(state=Job.State.CANCELLED, lease="", lease_expires_at=None):
        study.log("generation cancelled", actor=actor)


def retry_generation(study: Study, actor: Any = None) -> None:
    if requeue_jobs(study.jobs.filter(state__in=[Job.State.FAILED, Job.State.CANCELLED])):
        study.log("generation retried", actor=actor)


def requeue_jobs(jobs: QuerySet[Job]) -> int:
    if count := jobs.update(state=Job.State.WAITING, attempts=0, error="", finished_at=None):
        transaction.on_commit(wake_workers)
    return count


def wake_workers(count: int = 1) -> None:
    """Wake workers. Idle ones also look for work by themselves, so a broker that is down only delays them."""
    from kombu.exceptions import OperationalError

    from evaluation.site.celery import app

    try:
        with app.connection_for_write(transport_options={"max_retries": 0}) as connection:
            for _ in range(count):
                app.send_task(WORK_TASK, connection=connection, retry=False, ignore_result=True)
    except (OperationalError, OSError) as error:
        logger.warning("The broker cannot be reached, so jobs will wait until it can: %s", error)
