"""Finding the optional solvers, and running them so that nothing is left behind however they end."""

import os
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path

from regen_core.errors import InputError

PROBLEM_FILE, TOUR_FILE, PARAMETER_FILE = "p.tsp", "p.sol", "p.par"

_BINDINGS = Path(__file__).with_name("bindings.py")
# After a crash Concorde prints this and sleeps for an hour, to wait for a debugger.
_CRASHED = "FATAL ERROR"
# Waits for its input to close, which happens even if we are killed outright, and then clears up.
_GUARD = 'read group; read _; [ -z "$group" ] || kill -s KILL -- "-$group"; sleep 0.2; rm -rf -- "$0"'


def find_concorde() -> list[str]:
    """Return the command that solves the problem file in its working folder."""
    named = os.environ.get("REGEN_CONCORDE")
    if program := shutil.which(named or "concorde"):
        return [str(Path(program).absolute()), "-s", "1", "-o", TOUR_FILE, PROBLEM_FILE]
    if named:
        raise InputError(f"REGEN_CONCORDE is {named!r}, which is not a program.", "Correct it, or unset it.")
    # PyPI's `concorde` is an unrelated package of the same name.
    package = find_spec("concorde")
    if package and any(Path(place, "tsp.py").exists() for place in package.submodule_search_locations or []):
        return [sys.executable, "-P", str(_BINDINGS), "pyconcorde", PROBLEM_FILE, TOUR_FILE]
    raise InputError(
        "Concorde is not installed.",
        "It is free for academic use: get it from https://www.math.uwaterloo.ca/tsp/concorde.html and put "
        "`concorde` on PATH, or install https://github.com/jvkersch/pyconcorde. The exact and tsp solvers "
        "find the same optimum and are always there.",
    )


def find_lkh() -> list[str]:
    if find_spec("elkai"):
        return [sys.executable, "-P", str(_BINDINGS), "elkai", PROBLEM_FILE, TOUR_FILE, PARAMETER_FILE]
    raise InputError(
        "LKH is not installed.",
        "It is the `lkh` extra, for non-commercial use only: run `pip install elkai` beside Regen.",
    )


@dataclass(frozen=True)
class Run:
    """`tour` is the text of the tour file, if one was written. `log` is the end of the output."""

    tour: str | None
    timed_out: bool
    log: str

    def failure(self, name: str) -> InputError:
        said = " ".join(self.log.split())[-300:] or "nothing"
        return InputError(f"{name} stopped without a tour. It said: {said}", "Try the exact solver.")


class Workspace:
    """An empty folder for one run of a solver."""

    def __init__(self, folder: Path, guard: subprocess.Popen[bytes]) -> None:
        self.folder, self._guard = folder, guard

    def write(self, name: str, lines: Iterable[str], deadline: float) -> bool:
        """Write a file, and say whether that was done in time: a large matrix takes seconds."""
        with (self.folder / name).open("w", encoding="ascii") as file:
            for line in lines:
                if time.perf_counter() > deadline:
                    return False
                file.write(line)
        return True

    def run(self, command: Sequence[str], deadline: float) -> Run:
        """Exit statuses are ignored: Concorde's say nothing about whether it found a tour."""
        log, tour = self.folder / "log.txt", self.folder / TOUR_FILE
        with log.open("wb") as output:
            process = self._start(command, output.fileno())
        try:
            if self._guard.stdin:
                self._guard.stdin.write(b"%d\n" % process.pid)
            while process.poll() is None and time.perf_counter() < deadline and _CRASHED not in _tail(log):
                time.sleep(0.005)
            ended = process.poll() is not None
        finally:
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(process.pid, signal.SIGKILL)
            process.wait()
        said = _tail(log)
        # A solver that was killed by a signal may have written a tour that it had not yet proved.
        finished = ended and process.returncode >= 0 and tour.exists()
        return Run(
            tour.read_text(errors="replace") if finished else None, not ended and _CRASHED not in said, said
        )

    def _start(self, command: Sequence[str], output: int) -> subprocess.Popen[bytes]:
        try:
            return subprocess.Popen(
                command,
                cwd=self.folder,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                start_new_session=True,
            )
        except OSError as error:
            cause = f"The solver cannot be run: {error.strerror}."
            raise InputError(cause, "Check that it was built for this machine.", command[0]) from None


@contextmanager
def workspace() -> Iterator[Workspace]:
    with tempfile.TemporaryDirectory(prefix="regen-tsp-") as folder:
        command, quiet = ["/bin/sh", "-c", _GUARD, folder], subprocess.DEVNULL
        with subprocess.Popen(
            command, bufsize=0, stdin=subprocess.PIPE, stdout=quiet, stderr=quiet, start_new_session=True
        ) as guard:
            try:
                yield Workspace(Path(folder), guard)
            finally:
                guard.kill()


def _tail(log: Path) -> str:
    with log.open("rb") as file:
        file.seek(max(0, log.stat().st_size - 4000))
        return file.read().decode(errors="replace")
