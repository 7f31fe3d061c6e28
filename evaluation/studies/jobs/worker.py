"""Celery's part: one task, which does whatever the database says is next."""

import fcntl
import logging
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO, Any

from celery.signals import worker_init, worker_ready
from celery.worker import state
from django.db import InterfaceError, OperationalError, connection

from evaluation.site.celery import app

logger = logging.getLogger(__name__)

# A task hands over to a fresh one after this long, so that a worker asked to stop soon does.
SHIFT_SECONDS = 5.0
PING_SECONDS = 2.0
TIDY_SECONDS = 300.0


class Slots:
    """Lets only so many of a worker's processes run long jobs. Each locks a byte, which its death frees."""

    file: IO[bytes]
    count: int

    @contextmanager
    def one(self) -> Iterator[bool]:
        """Yield whether there was a free slot."""
        try:
            yield any(map(self._take, range(self.count)))
        finally:
            fcntl.lockf(self.file, fcntl.LOCK_UN)

    def _take(self, byte: int) -> bool:
        try:
            fcntl.lockf(self.file, fcntl.LOCK_EX | fcntl.LOCK_NB, 1, byte)
        except OSError:
            return False
        return True


_slots, _tidy_at = Slots(), 0.0


@worker_init.connect
def keep_a_process_for_short_jobs(sender: Any, **_: Any) -> None:
    _slots.file, _slots.count = tempfile.TemporaryFile(), max(sender.concurrency - 1, 1)  # noqa: SIM115


@app.task(name="regen.work")
def work() -> None:
    from evaluation.generation.leases import record_heartbeat, recover_jobs
    from evaluation.generation.queue import wake_workers

    try:
        record_heartbeat()
        recover_jobs()
        _tidy()
        if _work_a_shift():
            wake_workers()
    except (OperationalError, InterfaceError) as error:
        logger.warning("The database cannot be used just now, so jobs will wait: %s", str(error).strip())
        connection.close()


def _work_a_shift() -> bool:
    """Run jobs for a while, and return whether there may be more to do."""
    from evaluation.studies.jobs.running import run_next_job

    end = time.monotonic() + SHIFT_SECONDS
    while time.monotonic() < end:
        if not run_next_job(long=False, as_worker=True):
            with _slots.one() as free:
                if not (free and run_next_job(as_worker=True)):
                    return False
    return True


def _tidy() -> None:
    from evaluation.storage.job_files import remove_old_jobs

    global _tidy_at
    if time.monotonic() > _tidy_at:
        _tidy_at = time.monotonic() + TIDY_SECONDS
        remove_old_jobs()


@worker_ready.connect
def ping_idle_processes(sender: Any, **_: Any) -> None:
    """Make up for lost messages and dead workers. The main process forks, so it avoids the database."""
    from evaluation.generation.queue import wake_workers

    def ping() -> None:
        while True:
            idle = sender.controller.concurrency - len(state.reserved_requests)
            if idle > 0:
                wake_workers(idle)
            time.sleep(PING_SECONDS)

    threading.Thread(target=ping, daemon=True).start()
