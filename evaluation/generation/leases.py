"""Who is running which job. A job is claimed by a conditional UPDATE, and held only while it is renewed."""

import logging
import socket
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta

from django.db import Error, connection, transaction
from django.db.models import Exists, F, OuterRef, Q, QuerySet
from django.utils import timezone

from evaluation.models import Item, Job, Output, Study, WorkerHeartbeat
from evaluation.storage.holds import has_died, new_holder

logger = logging.getLogger(__name__)

LEASE = timedelta(seconds=30)
RENEW_SECONDS = 5.0
MAX_ATTEMPTS = 3


class LeaseLost(Exception):
    """The job was cancelled, deleted or given to another worker."""


def claim_job(study: Study | None = None) -> Job | None:
    while job := _claimable(study).first():
        lease = new_holder()
        changes = {"lease": lease, "lease_expires_at": timezone.now() + LEASE, "attempts": F("attempts") + 1}
        if Job.objects.filter(pk=job.pk, state=Job.State.WAITING).update(state=Job.State.RUNNING, **changes):
            claimed = Job.objects.select_related("study", "system").filter(pk=job.pk, lease=lease).first()
            if claimed:
                return claimed
    return None


def _claimable(study: Study | None) -> QuerySet[Job]:
    """Return the jobs that can start. Sentences wait for their model, and an opening for everything else."""
    unfinished = Job.for_launch.exclude(state=Job.State.DONE)
    preparing = unfinished.filter(kind=Job.Kind.PREPARE).values("system")
    generating = unfinished.filter(study=OuterRef("study")).exclude(kind=Job.Kind.OPEN)
    # A worker that dies while opening a study leaves its hold on it, until that lapses.
    unheld = Q(study__busy_until=None) | Q(study__busy_until__lt=timezone.now())
    jobs = Job.objects.filter(state=Job.State.WAITING).filter(
        Q(kind__in=[Job.Kind.PREPARE, Job.Kind.JUDGE])
        | (Q(kind=Job.Kind.GENERATE) & ~Q(system__in=preparing))
        | (Q(kind=Job.Kind.OPEN) & ~Exists(generating) & unheld)
    )
    # A system gets its signature once all of its jobs are queued.
    jobs = jobs.exclude(system__signature="")
    return (jobs.filter(study=study) if study else jobs).order_by("pk")


def held(job: Job) -> QuerySet[Job]:
    return Job.objects.filter(pk=job.pk, state=Job.State.RUNNING, lease=job.lease)


def renew(job: Job, extra: timedelta = timedelta(0)) -> None:
    """Extend the lease. In a transaction this locks the job, so only its holder writes what follows."""
    if not held(job).update(lease_expires_at=timezone.now() + LEASE + extra):
        raise LeaseLost


def settle(job: Job, state: str, error: str = "") -> bool:
    ended = None if state == Job.State.WAITING else timezone.now()
    return bool(
        held(job).update(state=state, error=error, lease="", lease_expires_at=None, finished_at=ended)
    )


@contextmanager
def kept_alive(job: Job, *, as_worker: bool) -> Iterator[None]:
    """Renew the lease from a thread, however long one sentence or one model takes."""
    finished = threading.Event()

    def keep() -> None:
        while not finished.wait(RENEW_SECONDS):
            try:
                until = timezone.now() + LEASE
                held(job).filter(lease_expires_at__lt=until).update(lease_expires_at=until)
                if as_worker:
                    record_heartbeat()
            except Error as error:
                logger.warning("The lease of job %s could not be renewed: %s", job.pk, error)
            finally:
                connection.close()

    thread = threading.Thread(target=keep, daemon=True)
    thread.start()
    try:
        yield
    finally:
        finished.set()
        thread.join()


def record_heartbeat() -> None:
    name, now = socket.gethostname(), timezone.now()
    if not WorkerHeartbeat.objects.filter(name=name, seen_at__gt=now - timedelta(seconds=8)).exists():
        WorkerHeartbeat.objects.update_or_create(name=name, defaults={"seen_at": now})


def recover_jobs() -> None:
    """Put back the jobs of workers that have died, and fail those that have killed too many."""
    for job in Job.objects.filter(state=Job.State.RUNNING):
        if (job.lease_expires_at and job.lease_expires_at < timezone.now()) or has_died(job.lease):
            with transaction.atomic():
                if held(job).filter(lease_expires_at=job.lease_expires_at).update(error=""):
                    _recover(job)


def _recover(job: Job) -> None:
    logger.warning("Job %s lost its worker on attempt %s.", job.pk, job.attempts)
    subject = "this step"
    if job.kind == Job.Kind.GENERATE and (left := items_left(job)):
        # Sentences are stored one by one, so the first without an output is the one that it died on.
        # That one keeps the count of attempts, and the others start afresh.
        if left[1:]:
            Job.objects.create(
                study_id=job.study_id, system_id=job.system_id, kind=job.kind, payload={"items": left[1:]}
            )
        held(job).update(payload={"items": left[:1]})
        subject = describe_item(Item.objects.get(pk=left[0]))
    if job.attempts < MAX_ATTEMPTS:
        settle(job, Job.State.WAITING)
    else:
        error = f"The worker died {job.attempts} times on {subject}. It may have run out of memory."
        settle(job, Job.State.FAILED, error)


def items_left(job: Job) -> list[int]:
    made = Output.objects.filter(system=job.system_id, item=OuterRef("pk"))
    items = Item.objects.filter(~Exists(made), pk__in=job.payload["items"], sampled=True)
    return list(items.order_by("position").values_list("pk", flat=True))


def describe_item(item: Item) -> str:
    return f"sentence {item.key} (“{item.text[:60]}{'…' * (len(item.text) > 60)}”)"
