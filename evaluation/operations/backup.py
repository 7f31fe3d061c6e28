"""Backing up a site while it runs."""

import json
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path
from typing import Any
from zipfile import ZIP_DEFLATED, ZipFile

from django.core.files.storage import default_storage
from django.db import connection
from django.db.models import Model
from django.utils import timezone

from evaluation.operations import archive
from regen_core import __version__
from regen_core.errors import InputError
from regen_core.saving import replacing


def back_up(path: Path) -> dict[str, Any]:
    """Writes the whole site to `path`, which appears complete or not at all. Returns the manifest."""
    # A backup holds judges' links and password hashes.
    with replacing(path, private=True) as file:
        with ZipFile(file, "w", ZIP_DEFLATED, compresslevel=1) as backup:
            manifest = write_site(backup)
        file.flush()
        os.fsync(file.fileno())
    return manifest


def write_site(backup: ZipFile) -> dict[str, Any]:
    with snapshot():
        migrations = archive.applied_migrations()
        if not migrations:
            raise InputError("There is no site here to back up.", "Check REGEN_HOME and DATABASE_URL.")
        models = {model._meta.db_table: model for model in archive.models_after(migrations)}
        tables = {table: write_table(backup, model) for table, model in models.items()}
        files = sorted(set(models["evaluation_studyfile"]._base_manager.values_list("file", flat=True)))
    for path in files:
        write_file(backup, path)
    manifest = {
        "format": archive.FORMAT,
        "regen": __version__,
        "made_at": timezone.now().isoformat(),
        "migrations": migrations,
        "tables": tables,
        "files": files,
    }
    backup.writestr(archive.MANIFEST, json.dumps(manifest, indent=1))
    return manifest


@contextmanager
def snapshot() -> Iterator[None]:
    """Every table as it stood at one moment. Django's own transactions would take SQLite's write lock."""
    postgresql = connection.vendor == "postgresql"
    with connection.cursor() as cursor:
        cursor.execute("BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY" if postgresql else "BEGIN DEFERRED")
        try:
            yield
        finally:
            cursor.execute("ROLLBACK")


def write_table(backup: ZipFile, model: type[Model]) -> dict[str, Any]:
    columns = [field.attname for field in model._meta.concrete_fields]
    encode = json.JSONEncoder(default=datetime.isoformat).encode
    count = 0
    with backup.open(archive.table_entry(model), "w", force_zip64=True) as entry:
        for rows in pages(model, columns):
            entry.write("".join(f"{encode(row)}\n" for row in rows).encode())
            count += len(rows)
    return {"columns": columns, "rows": count}


def pages(model: type[Model], columns: list[str]) -> Iterator[list[tuple[Any, ...]]]:
    rows, key = model._base_manager.order_by("pk").values_list(*columns), columns.index("id")
    page = list(rows[:5000])
    while page:
        yield page
        page = list(rows.filter(pk__gt=page[-1][key])[:5000])


def write_file(backup: ZipFile, path: str) -> None:
    try:
        stored = default_storage.open(path, "rb")
    except FileNotFoundError:
        mend = "If a study was deleted just now, run the backup again. Otherwise check REGEN_FILES."
        raise InputError(f"The file store lacks {path}.", mend) from None
    with stored, backup.open(archive.file_entry(path), "w", force_zip64=True) as entry:
        shutil.copyfileobj(stored, entry, 1 << 20)
