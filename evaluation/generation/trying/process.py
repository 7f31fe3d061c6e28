"""A web process's one solving child. It is started when needed, and killed if it overruns."""

import json
import select
import shutil
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from typing import Any

from evaluation.generation.trying import child

OVERRAN = "The server ran out of time for this request. Try again, with fewer words or solvers."
DIED = "The solver stopped, probably for lack of memory. The server's log may say more."


class SolvingProcess:
    """For one thread at a time."""

    def __init__(self) -> None:
        self._process: subprocess.Popen[bytes] | None = None
        self._folder = ""
        self._last_used = 0.0

    def ask(self, question: dict[str, Any], deadline: float) -> dict[str, Any]:
        """Return the child's answer, or {"error": ...} if none comes by the monotonic `deadline`."""
        if time.monotonic() >= deadline:
            return {"error": OVERRAN}
        process = self._running()
        assert process.stdin and process.stdout
        with suppress(BrokenPipeError):
            process.stdin.write(json.dumps(question).encode() + b"\n")
            process.stdin.flush()
        answered = select.select([process.stdout], [], [], max(0, deadline - time.monotonic()))[0]
        line = process.stdout.readline() if answered else b""
        if not line.endswith(b"\n"):
            self.stop()
            return {"error": DIED if answered else OVERRAN}
        self._last_used = time.monotonic()
        return json.loads(line)

    def stop(self) -> None:
        if self._process:
            with suppress(BrokenPipeError), self._process:
                self._process.kill()
            shutil.rmtree(self._folder, ignore_errors=True)
        self._process = None

    def _running(self) -> subprocess.Popen[bytes]:
        # A child that is about to leave for lack of work could miss the question.
        fresh = time.monotonic() - self._last_used < child.IDLE_SECONDS - 10
        if self._process is None or self._process.poll() is not None or not fresh:
            self.stop()
            self._folder = tempfile.mkdtemp(prefix="regen-try-")
            command = [sys.executable, "-P", "-m", child.__name__, self._folder]
            # In its own group, so that Ctrl-C does not reach it: it ends when its input closes.
            self._process = subprocess.Popen(
                command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, process_group=0
            )
        return self._process
