"""Writing many rows without keeping judges waiting."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

from django.db import connection, transaction

LONGEST_PAUSE = 0.05


@contextmanager
def brief_transaction() -> Iterator[None]:
    """One of a long run of transactions.

    SQLite has one write lock and no queue for it: a waiting judge only polls. So after each transaction
    the lock is left free for about as long as it was held.
    """
    with transaction.atomic():
        start = time.thread_time()
        yield
    if connection.vendor == "sqlite":
        time.sleep(min(time.thread_time() - start, LONGEST_PAUSE))
