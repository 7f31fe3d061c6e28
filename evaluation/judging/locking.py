"""One lock for each study. Whatever frees a seat, excludes a judge or settles a pair holds it alone.

On PostgreSQL, entries, answers and most endings share it: each locks only its judge and the task it takes.
Otherwise a crowd would queue behind each answer's round trips and its wait for the disk.
On SQLite every transaction has the whole database to itself.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TypeVar

from django.db import connection, transaction

from evaluation.judging import queries
from evaluation.models import Judge, Study, rows
from evaluation.storage.batches import group_commit

T = TypeVar("T")

FIXED = {"id", "study", "token", "pseudonym", "external_id", "entry", "seed"}
CHANGING = [field.name for field in Judge._meta.concrete_fields if field.name not in FIXED]

_sharing = ContextVar("sharing", default=False)


class NeedsWholeStudy(Exception):
    """Undoes a step that shared the study's lock, so that it can be taken again alone."""


def is_sharing() -> bool:
    return _sharing.get()


def require_whole_study() -> None:
    if is_sharing():
        raise NeedsWholeStudy


@contextmanager
def locked_study(study: Study) -> Iterator[Study]:
    """Lock the study and yield a fresh copy."""
    with group_commit(), transaction.atomic():
        queries.lock_study(study)
        yield Study.objects.select_for_update(no_key=True).get(pk=study.pk)


@contextmanager
def shared_study(study: Study) -> Iterator[None]:
    """Keep out whatever needs the study alone, but not its judges' own steps."""
    with group_commit(), transaction.atomic():
        queries.lock_study(study, sharing=True)
        yield


@contextmanager
def locked_judge(token: str) -> Iterator[Judge]:
    """Lock the judge's study, yield a fresh copy of the judge and save it, or raise `Judge.DoesNotExist`."""
    with group_commit(), transaction.atomic():
        judge = queries.lock_judge(token, sharing=is_sharing())
        yield judge
        if judge.pk:
            rows.update(judge, *CHANGING)


def as_judge(token: str, step: Callable[[Judge], T]) -> T:
    """Take a judge's own step beside other judges' steps, or alone if it turns out to need that."""
    sharing = _sharing.set(connection.vendor == "postgresql")
    try:
        with locked_judge(token) as judge:
            return step(judge)
    except NeedsWholeStudy:
        _sharing.set(False)
        with locked_judge(token) as judge:
            return step(judge)
    finally:
        _sharing.reset(sharing)
