"""One lock for each study. Whatever frees a seat or changes a judge's standing holds it alone.

On PostgreSQL, ordinary answers share it: each locks only its judge and the comparison that it takes.
Otherwise a crowd would queue behind each answer's round trips and its wait for the disk.
On SQLite every transaction has the whole database to itself.
"""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from contextvars import ContextVar
from typing import TypeVar

from django.db import connection, transaction

from evaluation.models import Judge, Study, rows

T = TypeVar("T")

FIXED = {"id", "study", "token", "pseudonym", "external_id", "entry", "seed"}
CHANGING = [field.name for field in Judge._meta.concrete_fields if field.name not in FIXED]

# PostgreSQL's advisory locks queue fairly, so sharers cannot starve a writer as they can on a row.
STUDY_LOCKS = 0x7265_6765
LOCK_STUDY = f"SELECT pg_advisory_xact_lock({STUDY_LOCKS}, %s::int)"
LOCK_OWNER = (
    f"SELECT pg_advisory_xact_lock({STUDY_LOCKS}, study_id::int) FROM evaluation_judge WHERE token = %s"
)
# The judge's row is read afresh once it is locked. Scans are ruled out because a statement that was prepared
# while a table was tiny would go on scanning it as a crowd fills it.
SHARING_JUDGE = f"""
    CROSS JOIN pg_advisory_xact_lock_shared({STUDY_LOCKS}, this.study_id::int)
    CROSS JOIN set_config('enable_seqscan', 'off', true)
    WHERE token = %s FOR NO KEY UPDATE OF this"""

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
        if connection.vendor == "postgresql":
            rows.execute(LOCK_STUDY, study.pk)
        yield Study.objects.select_for_update(no_key=True).get(pk=study.pk)


@contextmanager
def locked_judge(token: str) -> Iterator[Judge]:
    """Lock the judge's study, yield a fresh copy of the judge and save it, or raise `Judge.DoesNotExist`."""
    with group_commit(), transaction.atomic():
        if connection.vendor == "postgresql" and not is_sharing():
            rows.execute(LOCK_OWNER, token)
        if not (found := rows.select(Judge, SHARING_JUDGE if is_sharing() else "WHERE token = %s", token)):
            raise Judge.DoesNotExist
        [judge] = found
        [judge.study] = rows.select(Study, "WHERE id = %s", judge.study_id, defer="config")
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


def group_commit() -> AbstractContextManager[None]:
    """Let a transaction on SQLite share its wait for the disk with others, as PostgreSQL does by itself."""
    if connection.vendor != "sqlite" or connection.in_atomic_block:
        return nullcontext()
    return connection.group_commit()  # type: ignore[attr-defined]
