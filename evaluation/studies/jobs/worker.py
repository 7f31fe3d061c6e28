"""Celery's part: one task, which does whatever the database says is next."""

import logging
import threading
import time
from typing import Any

from celery.signals import worker_ready
from celery.worker import state
from django.db import InterfaceError, OperationalError, connection

from evaluation.site.celery import app

logger = logging.getLogger(__name__)

# A task hands over to a fresh one after this long, so that a worker asked to stop soon does.
SHIFT_SECONDS = 5.0
PING_SECONDS = 2.0


@app.task(name="regen.work")
def work() -> None:
    from evaluation.generation.leases import record_heartbeat, recover_jobs
    from evaluation.generation.queue import wake_workers

    try:
        record_heartbeat()
        recover_jobs()
        if _work_a_shift():
            wake_workers()
    except (OperationalError, InterfaceError) as error:
        logger.warning("The database cannot be used just now, so jobs will wait: %s", str(error).strip())
        connection.close()


def _work_a_shift() -> bool:
    """Run jobs for a while, and return whether there may be more to do."""
    from evaluation.studies.jobs.running import run_next_job

    end = time.monotonic() + SHIFT_SECONDS
    while run_next_job(as_worker=True):
        if time.monotonic() > end:
            return True
    return False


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
