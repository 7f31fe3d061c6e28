"""PostgreSQL with one lasting connection a thread, which fails fast while the server is away.

A pool would keep each request waiting for a connection, and a crowd's retries would queue behind those.
"""

import select
import threading
import time
from typing import Any

import psycopg
from django.db.backends.postgresql import base

from evaluation.site.backends.postgresql.pipeline import Pipeline

# A server that is restarting refuses at once, and then every thread may as well try for itself.
SLOW_SECONDS = 1

_unreachable = threading.Event()
_retrying = threading.Lock()


class DatabaseWrapper(base.DatabaseWrapper):
    def get_new_connection(self, conn_params: dict[str, Any]) -> Any:
        """Connect. After a slow failure, as from a silent host, only one thread tries at a time."""
        is_retry, began = _unreachable.is_set(), time.monotonic()
        if is_retry and not _retrying.acquire(blocking=False):
            raise psycopg.OperationalError("the last attempt to connect failed, and another is under way")
        try:
            connection = super().get_new_connection(conn_params)
        except psycopg.OperationalError:
            if time.monotonic() - began > SLOW_SECONDS:
                _unreachable.set()
            else:
                _unreachable.clear()
            raise
        finally:
            if is_retry:
                _retrying.release()
        _unreachable.clear()
        self.pipeline = Pipeline(connection)
        return connection

    def create_cursor(self, name: str | None = None) -> Any:
        if self.pipeline.waiting:
            self.pipeline.flush()
        return super().create_cursor(name)

    def _commit(self) -> None:
        if self.connection is not None and self.pipeline.waiting:
            with self.wrap_database_errors:
                self.pipeline.read("COMMIT")
        else:
            super()._commit()  # type: ignore[misc]

    def _rollback(self) -> None:
        if self.connection is not None:
            self.pipeline.waiting.clear()
        super()._rollback()  # type: ignore[misc]

    def close_if_unusable_or_obsolete(self) -> None:
        """Also drop a connection that the server has ended, with no round trip: an idle one is silent."""
        super().close_if_unusable_or_obsolete()
        if self.connection is not None and (self.connection.closed or _has_input(self.connection.fileno())):
            self.close()


def _has_input(descriptor: int) -> bool:
    poller = select.poll()
    poller.register(descriptor, select.POLLIN)
    return bool(poller.poll(0))
