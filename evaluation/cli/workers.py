"""Running a Celery worker: on its own, or as the companion of `regen serve`."""

import os
import signal
import subprocess
import sys
import threading
import time
import warnings
from typing import Self

from django.db import connections

from evaluation.site.logs import log_events

STOP_SECONDS = 8
RESTART_SECONDS = 3


def run_worker(processes: int, parent: int | None = None) -> None:
    from evaluation.site.celery import app

    if parent:
        threading.Thread(target=stop_with, args=[parent], daemon=True).start()
        # Celery's advice would land among the server's own lines, about a worker that nobody asked for.
        warnings.filterwarnings("ignore", "You're running the worker with superuser privileges")
    else:
        log_events()
    connections.close_all()  # A connection must never be shared with a fork.
    quiet = ["--without-gossip", "--without-mingle", "--without-heartbeat", "--loglevel=WARNING"]
    # The extra process is kept for jobs that a user is waiting for.
    app.worker_main(["--quiet", "worker", f"--concurrency={processes + 1}", *quiet])


def stop_with(parent: int) -> None:
    while os.getppid() == parent:
        time.sleep(0.5)
    os.kill(os.getpid(), signal.SIGTERM)


class CompanionWorker:
    """A worker in a child process, which ends with this one even if this one is killed."""

    def __init__(self) -> None:
        self.owner = os.getpid()
        self.process: subprocess.Popen[bytes] | None = None
        self.started = float("-inf")

    def keep_alive(self) -> None:
        dead = self.process is None or self.process.poll() is not None
        if dead and time.monotonic() > self.started + RESTART_SECONDS:
            options = ["--concurrency", str(min(os.cpu_count() or 1, 2)), "--parent", str(self.owner)]
            command = [sys.executable, "-m", "evaluation.cli", "worker", *options]
            # In its own group, so that Ctrl-C reaches it once, through `__exit__`.
            self.process = subprocess.Popen(
                command, stdin=subprocess.DEVNULL, stdout=sys.stderr, process_group=0
            )
            self.started = time.monotonic()

    def __enter__(self) -> Self:
        self.keep_alive()
        return self

    def __exit__(self, *_: object) -> None:
        # The web server's forks unwind through here too.
        if os.getpid() != self.owner or self.process is None or self.process.poll() is not None:
            return
        self.process.terminate()
        try:
            self.process.wait(STOP_SECONDS)
        except subprocess.TimeoutExpired:
            # Nothing is lost: the job's lease lapses, and it runs again.
            os.killpg(self.process.pid, signal.SIGKILL)
