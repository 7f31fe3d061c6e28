"""Writing and deleting many rows of a study without keeping judges waiting."""

import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from typing import Any

from django.db import connection, transaction
from django.db.models import Model, QuerySet

from evaluation.models import Study
from evaluation.models.rows import insert_many
from evaluation.storage.holds import renew_hold
from evaluation.storage.progress import advance, begin_step
from regen_core.batching import batched

BATCH = 1000
LONGEST_PAUSE = 0.05


def group_commit() -> AbstractContextManager[None]:
    """Let a transaction on SQLite share its wait for the disk with others, as PostgreSQL does by itself."""
    if connection.vendor != "sqlite" or connection.in_atomic_block:
        return nullcontext()
    return connection.group_commit()  # type: ignore[attr-defined]


@contextmanager
def brief_transaction(study: Study) -> Iterator[None]:
    """Run one of a long series of transactions, and renew the hold on the study.

    SQLite has one write lock. This takes its turn in the judges' queue for it, and since other writers only
    poll, it then leaves the lock free for about as long as it was held.
    """
    with group_commit(), transaction.atomic():
        start = time.thread_time()
        yield
        renew_hold(study)
    if connection.vendor == "sqlite":
        time.sleep(min(time.thread_time() - start, LONGEST_PAUSE))


def insert_rows(
    study: Study, model: type[Model], columns: Sequence[str], rows: Iterable[Sequence[Any]], /, **shared: Any
) -> None:
    """Insert rows that give `columns`. Other columns get the `shared` value, or else their default."""
    others = [
        each for each in model._meta.concrete_fields if not each.primary_key and each.attname not in columns
    ]
    rest = [
        each.get_db_prep_save(shared.get(each.attname, each.get_default()), connection) for each in others
    ]
    names = [*columns, *(each.attname for each in others)]
    whole_rows = ((*row, *rest) for row in rows)
    for batch in batched(whole_rows, BATCH):
        with brief_transaction(study):
            insert_many(model, names, batch)
        advance(len(batch))


def in_batches(rows: QuerySet[Any], verb: str, size: int | None = None) -> Iterator[Sequence[int]]:
    """Yield the ids of the rows a batch at a time, as a step of the work: "Deleting" them, say."""
    if ids := sorted(rows.order_by().values_list("pk", flat=True)):
        begin_step(f"{verb} {rows.model._meta.verbose_name_plural}", len(ids))
    for batch in batched(ids, size or BATCH):
        yield batch
        advance(len(batch))


def delete_rows(study: Study, rows: QuerySet[Any]) -> None:
    """Delete rows that nothing refers to any more. Plain SQL spares Django's search for what does."""
    while rows.exists():  # A worker may have stored one more meanwhile.
        for batch in in_batches(rows, "Deleting"):
            places = ", ".join(["%s"] * len(batch))
            with brief_transaction(study), connection.cursor() as cursor:
                cursor.execute(f"DELETE FROM {rows.model._meta.db_table} WHERE id IN ({places})", batch)
