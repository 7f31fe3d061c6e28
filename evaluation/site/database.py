"""Bringing the database up to date, which every command that uses it does first."""

import fcntl
from collections.abc import Iterator
from contextlib import contextmanager

from django.conf import settings
from django.core.management import call_command
from django.db import OperationalError, connection
from django.db.migrations.executor import MigrationExecutor

from regen_core.errors import InputError
from regen_core.saving import is_disk_full

MIGRATION_LOCK = 0x7265_6765_6E


def pending_migrations() -> list[str]:
    executor = MigrationExecutor(connection)
    return [str(migration) for migration, _ in executor.migration_plan(executor.loader.graph.leaf_nodes())]


@contextmanager
def migration_lock() -> Iterator[None]:
    """Keep other processes from migrating, as a web server and a worker that start together would."""
    if connection.vendor == "postgresql":
        with connection.cursor() as cursor:
            cursor.execute("SELECT pg_advisory_lock(%s)", [MIGRATION_LOCK])
            try:
                yield
            finally:
                cursor.execute("SELECT pg_advisory_unlock(%s)", [MIGRATION_LOCK])
    else:
        with (settings.REGEN_HOME / "migrate.lock").open("w") as file:
            fcntl.flock(file, fcntl.LOCK_EX)
            yield


def one_line(error: BaseException) -> str:
    cause = " ".join(str(error).split())
    return cause if cause.endswith((".", "?")) else f"{cause}."


@contextmanager
def reachable() -> Iterator[None]:
    """Turn trouble with the database into a message for whoever ran the command."""
    try:
        yield
    except OperationalError as error:
        if is_disk_full(error):
            raise
        mend = "Check DATABASE_URL and that the server is running; `regen doctor` says more."
        raise InputError(f"The database cannot be used: {one_line(error)}", mend) from error


def migrate() -> None:
    with migration_lock():
        if pending_migrations():
            call_command("migrate", verbosity=0, interactive=False, skip_checks=True)
