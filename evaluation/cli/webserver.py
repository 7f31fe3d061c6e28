"""The production web server: gunicorn, with threads."""

import gc
import os
import resource
import socket
import time
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from typing import Any

from django.conf import settings
from django.db import connections
from django.urls import get_resolver
from gunicorn.app.base import BaseApplication
from gunicorn.arbiter import Arbiter

from evaluation.cli.workers import CompanionWorker
from evaluation.site.logs import log_events
from regen_core.errors import InputError

# Few threads in more processes: each query lets go of the GIL, and then has to win it back from the others.
THREADS, CONNECTIONS = 3, 4000
# The processes of a killed server let go of its port within a second or two.
PORT_WAIT_SECONDS = 4


def default_processes() -> int:
    return min(2 * (os.cpu_count() or 2), 8)


def bracketed(host: str) -> str:
    return f"[{host}]" if ":" in host else host


def listen(host: str, port: int) -> socket.socket:
    deadline = time.monotonic() + PORT_WAIT_SECONDS
    while True:
        try:
            family = socket.AF_INET6 if ":" in host else socket.AF_INET
            return socket.create_server((host, port), family=family, backlog=2048)
        except OSError as error:
            if time.monotonic() > deadline:
                cause = f"Cannot listen on {bracketed(host)}:{port} ({os.strerror(error.errno or 0)})."
                raise InputError(cause, "Stop what is using it, or give another --port or --host.") from error
            time.sleep(0.1)


def address(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    return (
        settings.REGEN_URL or f"http://{'127.0.0.1' if host in ('0.0.0.0', '::') else bracketed(host)}:{port}"
    )


def allow_host(host: str) -> None:
    """Accept this machine's own names: whoever serves beyond loopback means to be reached there."""
    if host not in ("127.0.0.1", "::1", "localhost"):
        settings.ALLOWED_HOSTS += [bracketed(host), socket.gethostname().lower()]


def require_proxy_for_https() -> None:
    """Refuse an https address with no trusted proxy: every request would look as if it needed a redirect."""
    if settings.REGEN_URL.startswith("https:") and not settings.REGEN_PROXIES:
        raise InputError(
            "REGEN_URL is https, which only a proxy in front of Regen can provide, but REGEN_PROXIES is 0.",
            "Set REGEN_PROXIES to the number of proxies, usually 1.",
        )


def embedded_worker() -> AbstractContextManager[CompanionWorker | None]:
    """Run a worker beside the server, unless there is a real broker, whose workers run on their own."""
    return CompanionWorker() if settings.REGEN_EMBEDDED_BROKER else nullcontext()


class Site(BaseApplication):
    def __init__(self, options: dict[str, Any]) -> None:
        self.options = options
        super().__init__()

    def load_config(self) -> None:
        for name, value in self.options.items():
            if name in self.cfg.settings:
                self.cfg.set(name, value)

    def load(self) -> Any:
        from evaluation.site.wsgi import application
        from evaluation.views.reports.results import warm_up

        # Importing these before the fork spares each process's first visitor the wait.
        get_resolver().url_patterns  # noqa: B018
        warm_up()
        # Otherwise each full collection walks all of those modules, and every judge waits for it.
        gc.freeze()
        return application


def serve(
    listener: socket.socket, worker: CompanionWorker | None, ready: Callable[[], None], processes: int
) -> None:
    """Serve until stopped, restarting the worker if it dies."""

    class Supervisor(Arbiter):
        def manage_workers(self) -> None:
            super().manage_workers()
            if worker:
                worker.keep_alive()

    connections.close_all()  # A connection must never be shared with a fork.
    log_events()
    # Each judge's browser keeps a connection open, and the usual soft limit is 1,024 files.
    most_files = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    files = CONNECTIONS + 500
    resource.setrlimit(
        resource.RLIMIT_NOFILE, (min(files, most_files) if most_files > 0 else files, most_files)
    )
    options = {
        "bind": f"fd://{listener.detach()}",
        "workers": processes,
        "worker_class": "gthread",
        "threads": THREADS,
        "worker_connections": CONNECTIONS,
        "preload_app": True,
        "keepalive": 30,
        "timeout": 120,
        "graceful_timeout": 5,
        "loglevel": "warning",
        # Django alone decides whether to trust a proxy's headers, by REGEN_PROXIES.
        "secure_scheme_headers": {},
        "control_socket_disable": True,
        "when_ready": lambda _: ready(),
    }
    Supervisor(Site(options)).run()
