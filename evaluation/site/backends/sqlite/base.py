"""SQLite in WAL mode, where every commit is on the disk before its caller goes on."""

import fcntl
import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any

from django.db.backends.sqlite3 import base

from regen_core.saving import sync

# SQLite cuts the log back to this size when it starts it afresh, so a larger log is due a checkpoint.
LOG_BYTES = 32 << 20
# Without `fullfsync`, macOS leaves writes in the drive's own cache.
DURABLE = "PRAGMA synchronous=FULL; PRAGMA fullfsync=ON;"
SETUP = f"PRAGMA journal_mode=WAL; PRAGMA wal_autocheckpoint=0; PRAGMA journal_size_limit={LOG_BYTES};"


class DatabaseWrapper(base.DatabaseWrapper):
    def get_new_connection(self, conn_params: dict[str, Any]) -> sqlite3.Connection:
        connection = super().get_new_connection(conn_params)
        connection.executescript(DURABLE + SETUP)
        self.path = connection.execute("PRAGMA database_list").fetchone()[2]
        self.log = Path(f"{self.path}-wal")
        return connection

    def _start_transaction_under_autocommit(self) -> None:
        with suppress(FileNotFoundError):
            if self.log.stat().st_size > LOG_BYTES:
                self.checkpoint()
        # Writers must queue from the start: a deferred transaction fails when it upgrades its lock.
        with self.wrap_database_errors:
            self.connection.execute("BEGIN IMMEDIATE")

    def checkpoint(self) -> None:
        """Copy the log into the database through a second connection, while this one keeps writers out.

        SQLite's own checkpoints run beside other connections' writes, which up to version 3.51.2 can
        corrupt the database (the WAL-reset bug, sqlite.org/wal.html).
        """
        with self.wrap_database_errors, closing(sqlite3.connect(self.path)) as other:
            self.connection.execute("BEGIN IMMEDIATE")
            try:
                other.executescript(f"{DURABLE} PRAGMA wal_checkpoint(PASSIVE)")
            finally:
                self.connection.rollback()

    @contextmanager
    def group_commit(self) -> Iterator[None]:
        """Queue for a short transaction, then leave the queue and wait for the disk along with others.

        SQLite's own waiters sleep and poll, and some starve. On a file, the kernel wakes the next at once.
        """
        self.ensure_connection()
        self.connection.execute("PRAGMA synchronous=NORMAL")
        try:
            with self.lock_file("queue") as queue:
                fcntl.flock(queue, fcntl.LOCK_EX)
                yield
        finally:
            if self.connection:  # Django closes a connection that fails to roll back.
                self.connection.execute("PRAGMA synchronous=FULL")
        self.sync_log()

    def sync_log(self) -> None:
        """Sync the log, unless another sync begins after this call and ends well.

        The lock file holds a random name for the latest sync, and after it "!" once that has ended well.
        """
        with self.lock_file("sync") as latest:
            too_early = os.pread(latest, 8, 0)
            fcntl.flock(latest, fcntl.LOCK_EX)
            state = os.pread(latest, 9, 0)
            if state[:8] == too_early or state[8:] != b"!":
                os.pwrite(latest, os.urandom(8) + b"?", 0)
                sync(self.log)
                os.pwrite(latest, b"!", 8)

    @contextmanager
    def lock_file(self, name: str) -> Iterator[int]:
        """Open a file beside the database. Closing it releases any lock that was taken on it."""
        descriptor = os.open(f"{self.path}-{name}.lock", os.O_RDWR | os.O_CREAT, 0o666)
        try:
            yield descriptor
        finally:
            os.close(descriptor)
