"""A system's jobs. Any may be done twice: an output is stored once, and only by the job's holder."""

import logging
from datetime import timedelta

from django.db import transaction
from django.db.models import Sum

from evaluation.generation import leases
from evaluation.generation.generators import Generator, load_generator
from evaluation.models import Item, Job, Output, Study, System
from evaluation.storage.signatures import require_current
from regen_core.errors import InputError
from regen_core.saving import is_disk_full

logger = logging.getLogger(__name__)

# KenLM loads without letting the thread that renews the lease run, so the lease is stretched beforehand.
LOADING_BYTES_A_SECOND = 2_000_000


def run_generation(job: Job) -> None:
    """Prepare the system's model, or make the outputs that the job still lacks."""
    assert job.system is not None
    require_current(job.system)
    size = job.system.study.files.aggregate(size=Sum("size"))["size"] or 0
    leases.renew(job, timedelta(seconds=size / LOADING_BYTES_A_SECOND))
    generator = load_generator(job.system)
    if job.kind == Job.Kind.PREPARE:
        System.objects.filter(pk=job.system.pk).update(warnings=generator.warnings)
        return
    left = leases.items_left(job)
    items = Item.objects.in_bulk(left)
    for pk in left:
        _generate(job, generator, items[pk])


def mark_ready(study: Study) -> None:
    unfinished = study.jobs.exclude(state=Job.State.DONE).exclude(system=None)
    study.systems.filter(ready=False).exclude(signature="").exclude(
        pk__in=unfinished.values("system")
    ).update(ready=True)


def _generate(job: Job, generator: Generator, item: Item) -> None:
    try:
        text, details = generator.make(item)
    except Exception as error:
        _fail_alone(job, item, explain_failure(error))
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


def explain_failure(error: Exception) -> str:
    if isinstance(error, InputError):
        return str(error)
    if is_disk_full(error):
        return "The worker's disk is full. Free some space, then retry."
    logger.error("A job failed.", exc_info=error)
    return f"Unexpected {type(error).__name__}: {error}. The worker's log has the details."
