"""Whether each part of a site works, and what to do if it does not."""

import shutil
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Literal

from django.conf import settings
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.db import Error, connection
from django.template.defaultfilters import filesizeformat
from kombu.exceptions import KombuError

from evaluation.generation.status import worker_is_alive
from evaluation.models import Job, StudyFile
from evaluation.site.celery import app
from evaluation.site.database import one_line, pending_migrations
from evaluation.site.disk import data_folders, write_failure
from regen_core.errors import InputError
from regen_core.ordering import check_solver

LITTLE_SPACE = 1 << 30


@dataclass(frozen=True)
class Finding:
    """A `note` is worth knowing, but does not stop the site from working."""

    part: str
    status: Literal["ok", "note", "problem"]
    detail: str


def check_site() -> Iterator[Finding]:
    yield (database := check_database())
    yield check_disk()
    yield check_broker()
    on_database: dict[str, Callable[[], Finding]] = {"files": check_files, "worker": check_worker}
    for part, check in on_database.items():
        yield check() if database.status == "ok" else Finding(part, "note", "Not checked: see the database.")
    yield from map(check_optional_solver, ("concorde", "lkh"))


def check_database() -> Finding:
    try:
        pending = pending_migrations()
    except Error as error:
        mend = "Check DATABASE_URL, and that its server is running."
        return Finding("database", "problem", f"{one_line(error)} {mend}")
    version = ".".join(map(str, connection.get_database_version()))
    name = f"{connection.display_name} {version}, {connection.settings_dict['NAME']}"
    if unsafe := unsafe_settings():
        mend = "A power cut could lose acknowledged answers. Turn it on in postgresql.conf."
        return Finding("database", "problem", f"{name}, has {unsafe[0]} off. {mend}")
    if pending:
        return Finding("database", "note", f"{name}, is not up to date. `regen serve` migrates it.")
    return Finding("database", "ok", name)


def unsafe_settings() -> list[str]:
    """Return the settings with which PostgreSQL would acknowledge a commit that is not on the disk."""
    if connection.vendor != "postgresql":
        return []
    with connection.cursor() as cursor:
        cursor.execute("SELECT name FROM pg_settings WHERE setting = 'off'")
        return sorted({name for (name,) in cursor.fetchall()} & {"fsync", "synchronous_commit"})


def check_disk() -> Finding:
    if failure := write_failure():
        return Finding("disk", "problem", f"{failure} Free some space, or check the folder's permissions.")
    free, folder = min((shutil.disk_usage(folder).free, folder) for folder in data_folders())
    detail = f"{filesizeformat(free)} free in {folder}".replace("\xa0", " ")
    if free < LITTLE_SPACE:
        return Finding("disk", "note", f"Only {detail}. Free some space.")
    return Finding("disk", "ok", detail)


def check_broker() -> Finding:
    with app.connection_for_write() as broker:
        try:
            broker.ensure_connection(max_retries=0)
        except (KombuError, OSError) as error:
            mend = "Check CELERY_BROKER_URL, and that its server is running."
            if "certificate verify failed" in str(error):
                mend = "Use the name on its certificate. For a private authority, add ?ssl_ca_certs=FILE."
            return Finding("broker", "problem", f"{one_line(error)} {mend}")
        return Finding("broker", "ok", "embedded" if settings.REGEN_EMBEDDED_BROKER else broker.as_uri())


def check_files() -> Finding:
    try:
        default_storage.delete(default_storage.save("doctor", ContentFile(b"?")))
    except OSError as error:
        return Finding("files", "problem", f"The store cannot be written to: {error}. Check REGEN_FILES.")
    files = StudyFile.objects.select_related("study")
    if lost := [stored for stored in files if not default_storage.exists(str(stored.file.name))]:
        cause = f"{len(lost)} missing, such as {lost[0].name} of study “{lost[0].study.slug}”."
        return Finding("files", "problem", f"{cause} Point REGEN_FILES at the store that the site uses.")
    return Finding("files", "ok", f"{len(files)} stored")


def check_worker() -> Finding:
    if worker_is_alive():
        return Finding("worker", "ok", "running")
    waiting = Job.objects.filter(state=Job.State.WAITING).count()
    if settings.REGEN_EMBEDDED_BROKER and not waiting:
        return Finding("worker", "note", "None is running. `regen serve` starts one.")
    return Finding("worker", "problem", f"None is running, and {waiting} jobs wait. Run `regen worker`.")


def check_optional_solver(name: str) -> Finding:
    try:
        check_solver(name)
    except InputError as error:
        return Finding(name, "note", f"Optional. {error}")
    return Finding(name, "ok", "installed")
