"""Throw-away servers on loopback, for the benchmarks and the tests of faults.

`python -m benchmarks.servers COMMAND...` runs a command with TEST_DATABASE_URL set to a new PostgreSQL.
"""

import os
import secrets
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, Self

import psycopg

REGEN = [sys.executable, "-m", "evaluation.cli"]


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return int(listener.getsockname()[1])


def wait_until(condition: Callable[[], object], seconds: float = 120, every: float = 0.05) -> None:
    deadline = time.monotonic() + seconds
    while not condition():
        if time.monotonic() > deadline:
            raise TimeoutError(f"Still waiting after {seconds} s.")
        time.sleep(every)


def find_program(name: str) -> str | None:
    """Find a program on PATH, or where Debian keeps PostgreSQL's."""
    installed = sorted(Path("/usr/lib/postgresql").glob(f"*/bin/{name}"))
    return shutil.which(name) or (str(installed[-1]) if installed else None)


def children(pid: int) -> list[int]:
    found = []
    for task in Path(f"/proc/{pid}/task").glob("*/children"):
        with suppress(OSError):
            found += [int(child) for child in task.read_text().split()]
    return found


def descendants(pid: int) -> list[int]:
    return [each for child in children(pid) for each in [child, *descendants(child)]]


def process_fields(pid: int) -> list[str]:
    """Return the fields of /proc/PID/stat from the process's state on, or none if it is gone."""
    with suppress(OSError):
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    return []


def kill_tree(pid: int) -> None:
    """Send SIGKILL to a process and all that it started, and wait until they are dead."""
    if pid <= 0:
        raise ValueError(f"{pid} would name a whole group of processes.")
    with suppress(ProcessLookupError):
        os.kill(pid, signal.SIGSTOP)  # It must start no more while they are listed.
    victims = [*descendants(pid), pid]
    for victim in victims:
        with suppress(ProcessLookupError):
            os.kill(victim, signal.SIGKILL)
    wait_until(lambda: all(process_fields(victim)[:1] in ([], ["Z"]) for victim in victims), every=0.005)


class Server:
    """A process that can be killed and started again. It is ready once it listens on `port`, if given."""

    def __init__(self, command: Sequence[Any], port: int | None = None, **options: Any) -> None:
        self.command, self.port, self.options = [str(part) for part in command], port, options
        self.output = tempfile.TemporaryFile("a+")  # noqa: SIM115

    def __enter__(self) -> Self:
        self.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.kill()
        self.output.close()

    @property
    def url(self) -> str:
        return f"http://127.0.0.1:{self.port}"

    @property
    def log(self) -> str:
        self.output.seek(0)
        return self.output.read()

    def start(self) -> None:
        streams: dict[str, Any] = {"stdin": subprocess.DEVNULL, "stdout": self.output, "stderr": self.output}
        self.process = subprocess.Popen(self.command, **streams, **self.options)
        try:
            wait_until(self.is_ready, 300)
        except BaseException:
            self.kill()
            raise

    def ensure_running(self) -> None:
        """Start the server again if it is dead, as a test that failed half way may have left it."""
        if self.process.poll() is not None:
            self.start()

    def is_ready(self) -> bool:
        if self.process.poll() is not None:
            raise RuntimeError(f"{self.command} stopped:\n{self.log}")
        with socket.socket() as probe:
            return self.port is None or probe.connect_ex(("127.0.0.1", self.port)) == 0

    def processor_time(self) -> float:
        """Return the seconds that the process and all that it started have used, living or ended."""
        family = [self.process.pid, *descendants(self.process.pid)]
        ticks = sum(int(each) for pid in family for each in process_fields(pid)[11:15])
        return ticks / os.sysconf("SC_CLK_TCK")

    def kill(self) -> None:
        if self.process.poll() is None:
            kill_tree(self.process.pid)
        self.process.wait()

    def restart(self, pause: float = 0) -> None:
        self.kill()
        time.sleep(pause)
        self.start()


class Redis(Server):
    """It saves nothing, so a restart loses every message."""

    def __init__(self, *settings: Any) -> None:
        port = free_port()
        super().__init__(
            ["redis-server", "--bind", "127.0.0.1", "--port", port, "--save", "", *settings], port
        )

    @property
    def url(self) -> str:
        return f"redis://127.0.0.1:{self.port}/0"


class PostgreSQL(Server):
    def __init__(self, *settings: str) -> None:
        self.folder = Path(tempfile.mkdtemp(prefix="regen-postgresql-"))
        # PostgreSQL refuses to run as root.
        options: dict[str, Any] = {"cwd": self.folder}
        if os.geteuid() == 0:
            shutil.chown(self.folder, "postgres")
            options["user"] = "postgres"
        initdb = [
            str(find_program("initdb")),
            "-U",
            "regen",
            "-A",
            "trust",
            "-E",
            "UTF8",
            "--no-sync",
            "data",
        ]
        subprocess.run(initdb, check=True, capture_output=True, **options)
        port = free_port()
        command = [find_program("postgres"), "-D", "data", "-h", "127.0.0.1", "-p", port, "-k", ""]
        super().__init__([*command, *(f"--{setting}" for setting in settings)], port, **options)

    def __exit__(self, *error: object) -> None:
        # Unlike a kill, this gives back its shared memory.
        self.process.send_signal(signal.SIGQUIT)
        self.process.wait()
        super().__exit__(*error)
        shutil.rmtree(self.folder, ignore_errors=True)

    @property
    def url(self) -> str:
        return f"postgresql://regen@127.0.0.1:{self.port}/postgres"

    def is_ready(self) -> bool:
        with suppress(psycopg.OperationalError):
            if super().is_ready():
                psycopg.connect(self.url).close()
                return True
        return False

    def new_database(self) -> str:
        self.ensure_running()
        name = f"site_{secrets.token_hex(4)}"
        with psycopg.connect(self.url, autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name}")
        return self.url.replace("/postgres", f"/{name}")


if __name__ == "__main__":
    with PostgreSQL("fsync=off") as server:
        status = subprocess.call(sys.argv[1:], env={**os.environ, "TEST_DATABASE_URL": server.url})
    sys.exit(status)
