"""Doing a job. Any job may be done twice: an output is stored once, and only by the job's holder."""

import logging
from datetime import timedelta

from django.db import InterfaceError, OperationalError, transaction
from django.db.models import F, Sum

from evaluation.generation import leases
from evaluation.generation.generators import Generator, load_generator
from evaluation.models import Item, Job, Output, Study, System
from evaluation.studies.holding import hold_study
from evaluation.studies.launch import open_comparisons
from evaluation.studies.signatures import require_current
from regen_core.errors import InputError
from regen_core.saving import is_disk_full

logger = logging.getLogger(__name__)

# KenLM loads without letting the thread that renews the lease run, so the lease is stretched beforehand.
LOADING_BYTES_A_SECOND = 2_000_000


def run_next_job(study: Study | None = None, *, as_worker: bool = False) -> bool:
    """Run one job, of `study` or of any. Return False if there was none to run."""
    job = leases.claim_job(study)
    if job is None:
        return False
    try:
        with leases.kept_alive(job, as_worker=as_worker):
            _run(job)
    except leases.LeaseLost:
        logger.info("Job %s was cancelled or passed to another worker.", job.pk)
    except (OperationalError, InterfaceError):
        raise  # The lease runs out, and the job is done again when the database is back.
    except Exception as error:
        leases.settle(job, Job.State.FAILED, _explain(error))
    except BaseException:
        leases.held(job).update(attempts=F("attempts") - 1)
        leases.settle(job, Job.State.WAITING)
        raise
    else:
        if leases.settle(job, Job.State.DONE) and job.system_id:
            mark_ready(job.study)
    return True


def mark_ready(study: Study) -> None:
    unfinished = study.jobs.exclude(state=Job.State.DONE).exclude(system=None)
    study.systems.filter(ready=False).exclude(signature="").exclude(
        pk__in=unfinished.values("system")
    ).update(ready=True)


def _run(job: Job) -> None:
    if job.system is None:
        with hold_study(job.study):
            leases.renew(job)  # A change made before the hold was taken has deleted the job.
            mark_ready(job.study)
            open_comparisons(job.study, job.payload["actor"])
        return
    require_current(job.system)
    size = job.study.files.aggregate(size=Sum("size"))["size"] or 0
    leases.renew(job, timedelta(seconds=size / LOADING_BYTES_A_SECOND))
    generator = load_generator(job.system)
    if job.kind == Job.Kind.PREPARE:
        System.objects.filter(pk=job.system.pk).update(warnings=generator.warnings)
        return
    left = leases.items_left(job)
    items = Item.objects.in_bulk(left)
    for pk in left:
        _generate(job, generator, items[pk])


def _generate(job: Job, generator: Generator, item: Item) -> None:
    try:
        text, details = generator.make(item)
    except Exception as error:
        _fail_alone(job, item, _explain(error))
        return
    output = Output(system=job.system, item=item, text=text, details=details)
    with transaction.atomic():
        leases.renew(job)
        Output.objects.bulk_create([output], ignore_conflicts=True)


@transaction.atomic
def _fail_alone(job: Job, item: Item, reason: str) -> None:
    """Move a sentence to a failed job of its own, so that the rest of its chunk goes on."""
    leases.renew(job)
    job.payload["items"].remove(item.pk)
    leases.held(job).update(payload=job.payload)
    described = leases.describe_item(item)
    Job.objects.create(
        study_id=job.study_id,
        system_id=job.system_id,
        kind=job.kind,
        payload={"items": [item.pk]},
        state=Job.State.FAILED,
        error=f"S{described[1:]}: {reason}",
    )


def _explain(error: Exception) -> str:
    if isinstance(error, InputError):
        return str(error)
    if is_disk_full(error):
        return "The worker's disk is full. Free some space, then retry."
    logger.error("A job failed.", exc_info=error)
    return f"Unexpected {type(error).__name__}: {error}. The worker's log has the details."
