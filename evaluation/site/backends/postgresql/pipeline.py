"""Prepared statements that share their round trips, through libpq's pipeline mode.

A round trip costs both sides more than a short statement does. psycopg's own pipeline cannot be mixed with
the ORM, which wants each row count at once.
"""

import select
from collections.abc import Sequence
from typing import Any

import psycopg
from psycopg import adapt
from psycopg.abc import Transformer
from psycopg.errors import error_from_result
from psycopg.pq import ConnStatus, ExecStatus, TransactionStatus
from psycopg.pq.abc import PGresult


class Pipeline:
    """Values travel as text, so each must be None or have a `str` that PostgreSQL reads."""

    def __init__(self, connection: psycopg.Connection[Any]) -> None:
        self.connection, self.wire = connection, connection.pgconn
        self.prepared: dict[str, tuple[bytes, Transformer]] = {}
        self.waiting: list[tuple[str, Sequence[Any]]] = []

    def write(self, sql: str, values: Sequence[Any]) -> None:
        """Keep a statement until something else is sent. That is also when it raises any error."""
        self.waiting.append((sql, values))
        if self.connection.autocommit:
            self.flush()

    def read(self, sql: str, values: Sequence[Any] = ()) -> list[tuple[Any, ...]]:
        self.waiting.append((sql, values))
        result, loader = self.flush(), self.prepared[sql][1]
        loader.set_pgresult(result, set_loaders=loader.pgresult is None)
        return loader.load_rows(0, result.ntuples, tuple)

    def flush(self) -> PGresult:
        """Run all that is waiting, and return the last result."""
        statements, self.waiting = self.waiting, []
        if self.wire.transaction_status == TransactionStatus.IDLE and not self.connection.autocommit:
            statements.insert(0, ("BEGIN", ()))
        named = [((self.prepared.get(sql) or self.prepare(sql))[0], values) for sql, values in statements]
        try:
            results = self.exchange(named)
        except BaseException:
            self.connection.close()  # Its unread results would be taken for later statements'.
            raise
        for result in results:
            self.check(result)
        if results[-1].status != ExecStatus.PIPELINE_SYNC:
            raise psycopg.OperationalError("the server did not answer every statement")
        return results[-2]

    def prepare(self, sql: str) -> tuple[bytes, Transformer]:
        name = f"regen_{len(self.prepared)}".encode()
        numbered = sql % tuple(f"${at + 1}" for at in range(sql.count("%s")))
        self.check(self.wire.prepare(name, numbered.encode()))
        return self.prepared.setdefault(sql, (name, adapt.Transformer(self.connection)))

    def exchange(self, statements: list[tuple[bytes, Sequence[Any]]]) -> list[PGresult]:
        wire, results = self.wire, []
        wire.enter_pipeline_mode()
        for name, values in statements:
            wire.send_query_prepared(name, [None if each is None else str(each).encode() for each in values])
        wire.pipeline_sync()
        while wire.flush():
            self.wait(select.POLLIN | select.POLLOUT)
        # Each statement gives its result and then None, and the sync gives one more.
        for _ in range(2 * len(statements) + 1):
            while wire.is_busy():
                self.wait(select.POLLIN)
            if result := wire.get_result():
                results.append(result)
        wire.exit_pipeline_mode()
        return results

    def wait(self, events: int) -> None:
        poller = select.poll()
        poller.register(self.wire.socket, events)
        poller.poll()
        self.wire.consume_input()

    def check(self, result: PGresult) -> None:
        if result.status == ExecStatus.FATAL_ERROR:
            error = error_from_result(result)
            raise psycopg.OperationalError(str(error)) if self.wire.status == ConnStatus.BAD else error
