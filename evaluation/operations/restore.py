"""Restoring a backup into an empty site, on either database."""

import json
import zlib
from itertools import islice
from pathlib import Path
from typing import Any
from zipfile import BadZipFile, ZipFile

from django.core.exceptions import SuspiciousFileOperation
from django.core.files import File
from django.core.files.storage import default_storage
from django.core.management import call_command
from django.core.management.color import no_style
from django.db import DataError, IntegrityError, connection, transaction
from django.db.migrations.executor import MigrationExecutor
from django.db.models import Model

from evaluation.operations import archive
from evaluation.site.database import migration_lock
from regen_core.errors import InputError

OUR_TABLES = ("evaluation_", "auth_", "django_")
DAMAGE = (BadZipFile, zlib.error, EOFError, KeyError, TypeError, ValueError, SuspiciousFileOperation)


def restore(path: Path) -> dict[str, Any]:
    """All of the backup is restored, or the database stays as it was. Returns the manifest."""
    try:
        with open_backup(path) as backup, migration_lock():
            manifest = read_manifest(backup, path)
            require_empty_site()
            load_site(backup, manifest)
            call_command("migrate", verbosity=0, interactive=False, skip_checks=True)
    except InputError:
        raise
    except (*DAMAGE, DataError, IntegrityError) as error:
        mend = "Nothing was restored. Copy the file again, or use another backup."
        raise InputError(f"The backup is damaged ({error}).", mend, path) from error
    return manifest


def open_backup(path: Path) -> ZipFile:
    try:
        return ZipFile(path)
    except OSError as error:
        raise InputError(f"It cannot be read: {error.strerror}.", "Check the path.", path) from None
    except BadZipFile:
        mend = "Give a whole file made by `regen backup`."
        raise InputError("This is not a backup, or it is cut short.", mend, path) from None


def read_manifest(backup: ZipFile, path: Path) -> dict[str, Any]:
    if archive.MANIFEST not in backup.namelist():
        mend = "Give a file made by `regen backup`. A study's own zip goes to `regen study create`."
        raise InputError("This zip is not a backup of a site.", mend, path)
    manifest = json.loads(backup.read(archive.MANIFEST))
    if manifest["format"] > archive.FORMAT:
        raise InputError(f"It was made by Regen {manifest['regen']}.", "Upgrade Regen first.", path)
    return manifest


def require_empty_site() -> None:
    with connection.cursor() as cursor:
        for table in {"evaluation_study", "auth_user"} & set(connection.introspection.table_names()):
            cursor.execute(f"SELECT 1 FROM {table} LIMIT 1")
            if cursor.fetchone():
                raise InputError(
                    "This site already has studies or accounts, and a restore never overwrites them.",
                    "Point REGEN_HOME at a new folder, or DATABASE_URL at an empty database.",
                )


def load_site(backup: ZipFile, manifest: dict[str, Any]) -> None:
    migrations = [(app, name) for app, name in manifest["migrations"]]
    models = archive.models_after(migrations)
    # SQLite can change its schema inside a transaction only if its checks were put off beforehand.
    with connection.constraint_checks_disabled(), transaction.atomic():
        drop_tables()
        create_tables(migrations)
        # On PostgreSQL this also defers the checks again, which a migration may have made immediate.
        connection.check_constraints()
        for model in models:
            load_table(backup, model, manifest["tables"][model._meta.db_table])
        connection.check_constraints()
        with connection.cursor() as cursor:
            for statement in connection.ops.sequence_reset_sql(no_style(), models):
                cursor.execute(statement)
        for path in manifest["files"]:
            load_file(backup, path)


def drop_tables() -> None:
    """An empty site may already have been migrated further than the backup."""
    cascade = " CASCADE" if connection.vendor == "postgresql" else ""
    with connection.cursor() as cursor:
        for table in connection.introspection.table_names():
            if table.startswith(OUR_TABLES):
                cursor.execute(f"DROP TABLE {connection.ops.quote_name(table)}{cascade}")


def create_tables(migrations: list[archive.Migration]) -> None:
    executor = MigrationExecutor(connection)
    plan = executor.migration_plan(executor.loader.graph.leaf_nodes())
    executor.migrate(migrations, [step for step in plan if (step[0].app_label, step[0].name) in migrations])


def load_table(backup: ZipFile, model: type[Model], table: dict[str, Any]) -> None:
    with backup.open(archive.table_entry(model)) as entry:
        while lines := list(islice(entry, 2000)):
            rows = (dict(zip(table["columns"], json.loads(line), strict=True)) for line in lines)
            model._base_manager.bulk_create(model(**row) for row in rows)
    if (count := model._base_manager.count()) != table["rows"]:
        raise ValueError(f"{archive.table_entry(model)} has {count} rows, not {table['rows']}")


def load_file(backup: ZipFile, path: str) -> None:
    """A stored file never changes and its name is never reused, so a whole copy that is there can stay."""
    entry = backup.getinfo(archive.file_entry(path))
    if default_storage.exists(path):
        if default_storage.size(path) == entry.file_size:
            return
        default_storage.delete(path)
    with backup.open(entry) as content:
        default_storage.save(path, File(content))
