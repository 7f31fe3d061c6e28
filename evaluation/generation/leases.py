"""Who is running which job. A job is claimed by a conditional UPDATE, and held only while it is renewed."""

import logging
import socket
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta

from django.db import Error, connection, transaction
from django.db.models import Case, Exists, F, OuterRef, Q, QuerySet, When
from django.utils import timezone

from evaluation.models import Item, Job, Output, WorkerHeartbeat
from evaluation.storage.holds import HOLD, has_died, holds_of, new_holder
from evaluation.storage.job_files import remove_paths
from evaluation.storage.progress import Meter, metered

logger = logging.getLogger(__name__)

LEASE = timedelta(seconds=30)
RENEW_SECONDS = 5.0
REPORT_SECONDS = 0.5
MAX_ATTEMPTS = 3
RESUMING = "Starting again after an interruption"

_last_study = 0


class LeaseLost(Exception):
    """The job was cancelled, deleted or given to another worker."""


def claim_job(among: QuerySet[Job]) -> Job | None:
    while job := _next_job(_claimable(among)):
        lease = new_holder()
        changes = {"lease": lease, "lease_expires_at": timezone.now() + LEASE, "attempts": F("attempts") + 1}
        if Job.objects.filter(pk=job.pk, state=Job.State.WAITING).update(state=Job.State.RUNNING, **changes):
            claimed = Job.objects.select_related("study", "system").filter(pk=job.pk, lease=lease).first()
            if claimed:
                return claimed
    return None


def _next_job(jobs: QuerySet[Job]) -> Job | None:
    """Return a typed bag, or else the oldest short job. Studies take turns at their long ones."""
    global _last_study
    bags_first = Case(When(kind=Job.Kind.TRY, then=0), default=1)
    if job := jobs.exclude(kind__in=Job.LONG).order_by(bags_first, "pk").first():
        return job
    waiting = Job.objects.filter(state=Job.State.WAITING, kind__in=Job.LONG).values_list("study", flat=True)
    for study in sorted(waiting.distinct(), key=lambda study: (study <= _last_study, study)):
        if job := jobs.filter(study=study).first():
            _last_study = study
            return job
    return None


def _claimable(among: QuerySet[Job]) -> QuerySet[Job]:
    """Return the jobs that can start. Sentences wait for their model, and an opening for everything else."""
    unfinished = Job.for_launch.exclude(state=Job.State.DONE)
    preparing = unfinished.filter(kind=Job.Kind.PREPARE).values("system")
    generating = unfinished.filter(study=OuterRef("study")).exclude(kind=Job.Kind.OPEN)
    unheld = Q(study__busy_until=None) | Q(study__busy_until__lt=timezone.now())
    jobs = among.filter(state=Job.State.WAITING).filter(
        Q(kind__in=[Job.Kind.PREPARE, Job.Kind.JUDGE, *Job.PRIVATE])
        | (Q(kind=Job.Kind.GENERATE) & ~Q(system__in=preparing))
        | (Q(kind=Job.Kind.OPEN) & ~Exists(generating) & unheld)
        | (~Q(key="") & unheld)
    )
    # A system gets its signature once all of its jobs are queued.
    return jobs.exclude(system__signature="").order_by("pk")


def held(job: Job) -> QuerySet[Job]:
    return Job.objects.filter(pk=job.pk, state=Job.State.RUNNING, lease=job.lease)


def renew(job: Job, extra: timedelta = timedelta(0)) -> None:
    """Extend the lease. In a transaction this locks the job, so only its holder writes what follows."""
    if not held(job).update(lease_expires_at=timezone.now() + LEASE + extra):
        raise LeaseLost


def settle(job: Job, state: str, error: str = "") -> bool:
    """End the job, and remove the uploads that it was sent."""
    error = error.replace("\0", "")  # It may quote a user's file, and PostgreSQL cannot store that character.
    ending = {"state": state, "error": error, "result": job.result, "finished_at": timezone.now()}
    if settled := held(job).update(lease="", lease_expires_at=None, **ending):
        remove_paths(job.files.values())
    return bool(settled)


def requeue(job: Job, *, attempts: int) -> None:
    """Put a job that was cut short back in the queue."""
    lease = {"lease": "", "lease_expires_at": None}
    held(job).update(state=Job.State.WAITING, attempts=attempts, progress={"step": RESUMING}, **lease)


def give_back(job: Job) -> None:
    """Requeue a job that was stopped through no fault of its own, and let go of its study."""
    holds_of(job).update(busy_until=None, busy_by="")
    requeue(job, attempts=job.attempts - 1)


def give_back_after_outage(job: Job) -> None:
    """Give the job back as soon as the database answers. After a longer outage its lease runs out instead."""
    deadline = timezone.now() + LEASE
    while timezone.now() < deadline:
        connection.close()
        with suppress(Error):
            give_back(job)
            return
        time.sleep(REPORT_SECONDS)


@contextmanager
def kept_alive(job: Job, *, as_worker: bool) -> Iterator[None]:
    """Renew the lease and report progress from a thread, however long one sentence or one model takes."""
    finished = threading.Event()
    with metered() as meter:
        thread = threading.Thread(target=_keep, args=[job, meter, finished, as_worker], daemon=True)
        # The thread's own connection could not see a job that is run inside a transaction.
        if started := not connection.in_atomic_block:
            thread.start()
        try:
            yield
        finally:
            finished.set()
            if started:
                thread.join()


def _keep(job: Job, meter: Meter, finished: threading.Event, as_worker: bool) -> None:
    reported, renew_at = meter.reading(), time.monotonic() + RENEW_SECONDS
    while not finished.wait(REPORT_SECONDS):
        try:
            reading, due = meter.reading(), time.monotonic() > renew_at
            if (due or reading != reported) and not held(job).update(progress=reading):
                meter.stop = LeaseLost()
            reported = reading
            if due:
                renew_at, until = time.monotonic() + RENEW_SECONDS, timezone.now() + LEASE
                held(job).filter(lease_expires_at__lt=until).update(lease_expires_at=until)
                holds_of(job).update(busy_until=timezone.now() + HOLD)
                if as_worker:
                    record_heartbeat()
        except Error as error:
            logger.warning("The lease of job %s could not be renewed: %s", job.pk, error)
            connection.close()
    connection.close()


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
    if has_died(job.lease):  # One that has only fallen silent may yet write, so its hold is left to lapse.
        holds_of(job).update(busy_until=None, busy_by="")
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
        requeue(job, attempts=job.attempts)
    else:
        error = f"The worker died {job.attempts} times on {subject}. It may have run out of memory."
        settle(job, Job.State.FAILED, error)


def items_left(job: Job) -> list[int]:
    made = Output.objects.filter(system=job.system_id, item=OuterRef("pk"))
    items = Item.objects.filter(~Exists(made), pk__in=job.payload["items"], sampled=True)
    return list(items.order_by("position").values_list("pk", flat=True))


def describe_item(item: Item) -> str:
    return f"sentence {item.key} (“{item.text[:60]}{'…' * (len(item.text) > 60)}”)"
