"""Operations on a study: one at a time, and marked on the study until they are finished.

An operation that writes many rows cannot be one transaction, or judges would wait for it. So it sets
`Study.operation` first, writes only what nobody reads yet, takes effect in one last transaction, and clears
the mark. A mark with neither a live holder nor a job is an interrupted operation, which `finishing` can run
again.
"""

import os
import socket
import time
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from datetime import timedelta

from django.db.models import QuerySet
from django.utils import timezone

from evaluation.models import Job, Study
from evaluation.models.studies import new_token
from regen_core.errors import InputError

HOLD = timedelta(seconds=60)

_held: ContextVar[tuple[int, ...]] = ContextVar("held", default=())
_marked: ContextVar[tuple[int, ...]] = ContextVar("marked", default=())
#: This process's holds that have ended, though a full disk kept the database from recording that.
_given_up: set[str] = set()


def new_holder() -> str:
    """Return a name for one hold or lease, which says where its process runs."""
    return f"{socket.gethostname()} {os.getpid()} {new_token()[:8]}"


def has_died(holder: str) -> bool:
    """Return whether the holder's process is known to be gone. Only its own machine can tell."""
    host, _, rest = holder.partition(" ")
    if host != socket.gethostname():
        return False
    try:
        os.kill(int(rest.split()[0]), 0)
    except OSError as error:
        return isinstance(error, ProcessLookupError)
    return False


def is_held(study: Study) -> bool:
    if not study.busy_until or study.busy_until <= timezone.now():
        return False
    return study.busy_by not in _given_up and not has_died(study.busy_by)


def is_interrupted(study: Study) -> bool:
    return bool(study.operation) and not is_held(study) and not pending_jobs(study).exists()


def pending_jobs(study: Study) -> QuerySet[Job]:
    """Return the unfinished jobs that users have asked to change the study."""
    asked = Job.objects.filter(study=study, state__in=Job.UNFINISHED).exclude(key="")
    return asked.exclude(kind__in=Job.PRIVATE).order_by("pk")


def holds_of(job: Job) -> QuerySet[Study]:
    """Return the job's study, if the process that runs the job holds it."""
    process = job.lease.rpartition(" ")[0]
    return Study.objects.filter(pk=job.study_id or 0, busy_by__startswith=f"{process} ")


def require_whole(study: Study) -> None:
    if not study.is_whole:
        mend = (
            f"If that was interrupted, finish it on its Overview or with `regen study finish {study.slug}`."
        )
        raise InputError(f"The study “{study.slug}” is {study.get_operation_display()}.", mend)


@contextmanager
def hold_study(study: Study, *, whole: bool = True) -> Iterator[None]:
    """Keep other tabs and processes from changing the study, and refresh it. Holds may be nested."""
    if study.pk in _held.get():
        yield
        return
    holder, nested = _take_hold(study), _held.set((*_held.get(), study.pk))
    try:
        study.refresh_from_db()
        if whole:
            require_whole(study)
        yield
    finally:
        _held.reset(nested)
        study.busy_until, study.busy_by = None, ""
        _given_up.add(holder)
        Study.objects.filter(pk=study.pk, busy_by=holder).update(busy_until=None, busy_by="")
        _given_up.remove(holder)


def _take_hold(study: Study) -> str:
    holder, row = new_holder(), Study.objects.filter(pk=study.pk)
    for _ in range(20):
        if not (now := row.only("busy_until", "busy_by", "operation").first()):
            raise InputError("The study has been deleted.")
        unchanged = row.filter(busy_until=now.busy_until, busy_by=now.busy_by)
        if not is_held(now) and unchanged.update(busy_until=timezone.now() + HOLD, busy_by=holder):
            return holder
        time.sleep(0.1)
    doing = now.get_operation_display() if now and now.operation else "being changed"
    raise InputError(f"The study is {doing} just now.", "Try again in a moment.")


def renew_hold(study: Study) -> None:
    """Extend the hold, for each batch of work that may outlast it."""
    Study.objects.filter(pk=study.pk, busy_until__isnull=False).update(busy_until=timezone.now() + HOLD)


@contextmanager
def operating(study: Study, operation: str) -> Iterator[None]:
    """Hold the study, and mark it until the block ends or is refused. Any other failure leaves the mark.

    An operation that is part of another keeps the other's mark.
    """
    if study.pk in _marked.get():
        yield
        return
    with hold_study(study):
        # Any other operation can be asked for again, but this mark is the only record of seats left to add.
        if study.operation == Study.Operation.RAISE != operation:
            mend = f"First finish it, on the Overview or with `regen study finish {study.slug}`."
            raise InputError("Adding judgements to the study was interrupted.", mend)
        mark(study, operation)
        nested = _marked.set((*_marked.get(), study.pk))
        try:
            yield
        except InputError:
            mark(study, "")
            raise
        finally:
            _marked.reset(nested)
        mark(study, "")


def mark(study: Study, operation: str) -> None:
    Study.objects.filter(pk=study.pk).update(operation=operation)
    study.operation = operation
