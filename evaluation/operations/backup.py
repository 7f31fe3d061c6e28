"""Backing up a site while it runs."""

import json
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path
from typing import Any
from zipfile import ZIP_DEFLATED, ZipFile

from django.core.files.storage import default_storage
from django.core.serializers.json import DjangoJSONEncoder
from django.db import connection
from django.db.models import FileField, Model
from django.utils import timezone

from evaluation.operations import layout
from regen_core import __version__
from regen_core.errors import InputError
from regen_core.saving import replacing


def back_up(path: Path) -> dict[str, Any]:
    """Write the whole site to `path`, which appears complete or not at all, and return the manifest."""
    # A backup holds judges' links and password hashes.
    with replacing(path, private=True) as file, ZipFile(file, "w", ZIP_DEFLATED, compresslevel=1) as backup:
        return write_site(backup)


def write_site(backup: ZipFile) -> dict[str, Any]:
    with snapshot():
        migrations = layout.applied_migrations()
        if not migrations:
            raise InputError("There is no site here to back up.", "Check REGEN_HOME and DATABASE_URL.")
        models = layout.models_after(migrations)
        tables = {model._meta.db_table: write_table(backup, model) for model in models}
        files = sorted({path for model in models for path in stored_files(model)})
    for path in files:
        write_file(backup, path)
    manifest = {
        "format": layout.FORMAT,
        "regen": __version__,
        "made_at": timezone.now().isoformat(),
        "migrations": migrations,
        "tables": tables,
        "files": files,
    }
    backup.writestr(layout.MANIFEST, json.dumps(manifest, indent=1))
    return manifest


@contextmanager
def snapshot() -> Iterator[None]:
    """Read every table as it stood at one moment, without taking SQLite's write lock as `atomic` would."""
    postgresql = connection.vendor == "postgresql"
    with connection.cursor() as cursor:
        cursor.execute("BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY" if postgresql else "BEGIN DEFERRED")
        try:
            yield
        finally:
            cursor.execute("ROLLBACK")


def write_table(backup: ZipFile, model: type[Model]) -> dict[str, Any]:
    columns = [field.attname for field in model._meta.concrete_fields]
    encode = json.JSONEncoder(default=as_text).encode
    count = 0
    with backup.open(layout.table_entry(model), "w", force_zip64=True) as entry:
        for rows in pages(model, columns):
            entry.write("".join(f"{encode(row)}\n" for row in rows).encode())
            count += len(rows)
    return {"columns": columns, "rows": count}


def as_text(value: Any) -> str:
    """Write a value that JSON lacks. Django's own encoder would drop a time's microseconds."""
    return value.isoformat() if isinstance(value, datetime) else DjangoJSONEncoder().default(value)


def stored_files(model: type[Model]) -> Iterator[str]:
    for field in model._meta.concrete_fields:
        if isinstance(field, FileField):
            yield from filter(None, model._base_manager.values_list(field.name, flat=True))


def pages(model: type[Model], columns: list[str]) -> Iterator[list[tuple[Any, ...]]]:
    rows, key = (
        model._base_manager.order_by("pk").values_list(*columns),
        columns.index(model._meta.pk.attname),
    )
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
    with stored, backup.open(layout.file_entry(path), "w", force_zip64=True) as entry:
        shutil.copyfileobj(stored, entry, 1 << 20)
