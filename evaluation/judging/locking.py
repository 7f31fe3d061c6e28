"""One lock for each study. Whatever moves a seat or changes a judge's standing holds it."""

import fcntl
from collections.abc import Iterator
from contextlib import contextmanager

from django.conf import settings
from django.db import connection, transaction

from evaluation.models import Judge, Study, rows

FIXED = {"id", "study", "token", "pseudonym", "external_id", "entry", "seed"}
CHANGING = [field.name for field in Judge._meta.concrete_fields if field.name not in FIXED]


@contextmanager
def locked_study(study: Study) -> Iterator[Study]:
    """The study as it now stands."""
    with in_turn(), transaction.atomic():
        yield Study.objects.select_for_update(no_key=True).get(pk=study.pk)


@contextmanager
def locked_judge(token: str) -> Iterator[Judge]:
    """The judge as they now stand, saved afterwards. Raises `Judge.DoesNotExist`."""
    lock = "FOR NO KEY UPDATE" if connection.vendor == "postgresql" else ""
    owner = f"WHERE id = (SELECT study_id FROM evaluation_judge WHERE token = %s) {lock}"
    with in_turn(), transaction.atomic():
        studies = rows.select(Study, owner, token, defer="config")
        if not (judges := rows.select(Judge, "WHERE token = %s", token)):
            raise Judge.DoesNotExist
        [judge], [judge.study] = judges, studies
        yield judge
        if judge.pk:
            rows.update(judge, *CHANGING)


@contextmanager
def in_turn() -> Iterator[None]:
    """On SQLite the transaction itself is the lock, but its waiters sleep and poll, and some starve.

    So judges queue on a file first, where the kernel wakes the next one at once.
    """
    if connection.vendor != "sqlite" or connection.in_atomic_block:
        yield
        return
    with (settings.REGEN_HOME / "judging.lock").open("ab", buffering=0) as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        yield
