"""Restoring a backup into an empty site, on either database."""

import json
import zlib
from collections.abc import Callable
from contextlib import ExitStack
from datetime import datetime
from io import TextIOWrapper
from pathlib import Path
from typing import Any
from zipfile import BadZipFile, ZipFile

from django.core.exceptions import FieldDoesNotExist, SuspiciousFileOperation, ValidationError
from django.core.files import File
from django.core.files.storage import default_storage
from django.core.management.color import no_style
from django.db import DataError, IntegrityError, connection, transaction
from django.db.migrations.executor import MigrationExecutor
from django.db.models import DateTimeField, Field, JSONField, Model

from evaluation.models import rows
from evaluation.operations import layout
from evaluation.site.database import migrate, migration_lock
from regen_core.errors import InputError

OUR_TABLES = ("evaluation_", "auth_", "django_")
DAMAGE = (
    *(BadZipFile, zlib.error, EOFError, LookupError, TypeError, ValueError),
    *(FieldDoesNotExist, SuspiciousFileOperation, ValidationError),
)
# Fields whose values JSON holds just as the database does.
PLAIN_FIELDS = (
    "AutoField",
    "BooleanField",
    "CharField",
    "FloatField",
    "ForeignKey",
    "IntegerField",
    "TextField",
)


def restore(path: Path) -> dict[str, Any]:
    """Load all of a backup or none, in the schema that it was made in, then migrate. Return the manifest."""
    with open_backup(path) as backup, migration_lock():
        try:
            manifest = read_manifest(backup, path)
            require_empty_site()
            load_site(backup, manifest)
        except InputError:
            raise
        except (*DAMAGE, DataError, IntegrityError) as error:
            mend = "Nothing was restored. Copy the file again, or use another backup."
            raise InputError(f"The backup is damaged ({error}).", mend, path) from error
    # If this is cut short, the site is an earlier version's, and the next command goes on migrating it.
    migrate()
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
    if layout.MANIFEST not in backup.namelist():
        mend = "Give a file made by `regen backup`. A study's own zip goes to `regen study create`."
        raise InputError("This zip is not a backup of a site.", mend, path)
    manifest = json.loads(backup.read(layout.MANIFEST))
    if manifest["format"] > layout.FORMAT:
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
    models = layout.models_after(migrations)
    # SQLite can change its schema inside a transaction only if its checks were put off beforehand.
    with connection.constraint_checks_disabled(), transaction.atomic(), ExitStack() as undo:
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
            load_file(backup, path, undo)
        undo.pop_all()


def drop_tables() -> None:
    """Drop Regen's tables: an empty site may already have been migrated further than the backup."""
    cascade = " CASCADE" if connection.vendor == "postgresql" else ""
    with connection.cursor() as cursor:
        for table in connection.introspection.table_names():
            if table.startswith(OUR_TABLES):
                cursor.execute(f"DROP TABLE {connection.ops.quote_name(table)}{cascade}")


def create_tables(migrations: list[layout.Migration]) -> None:
    executor = MigrationExecutor(connection)
    plan = executor.migration_plan(executor.loader.graph.leaf_nodes())
    executor.migrate(migrations, [step for step in plan if (step[0].app_label, step[0].name) in migrations])


def load_table(backup: ZipFile, model: type[Model], table: dict[str, Any]) -> None:
    fields: list[Any] = [model._meta.get_field(name) for name in table["columns"]]
    decoders = [(place, decode) for place, field in enumerate(fields) if (decode := decoder_for(field))]

    def read_row(line: str) -> list[Any]:
        if len(row := json.loads(line)) != len(fields):
            raise ValueError(f"{layout.table_entry(model)} has a row of {len(row)} values")
        for place, decode in decoders:
            if row[place] is not None:
                row[place] = decode(row[place])
        return row

    # A migration may have put in rows that the backup holds too.
    with connection.cursor() as cursor:
        cursor.execute(f"DELETE FROM {model._meta.db_table}")
    with TextIOWrapper(backup.open(layout.table_entry(model)), "utf-8") as lines:
        rows.insert_many(model, [field.column for field in fields], map(read_row, lines))
    if (count := model._base_manager.count()) != table["rows"]:
        raise ValueError(f"{layout.table_entry(model)} has {count} rows, not {table['rows']}")


def decoder_for(field: "Field[Any, Any]") -> Callable[[Any], Any] | None:
    """Return what turns a field's value in a backup into the database's, or None if they are the same."""
    if isinstance(field, JSONField):
        return json.dumps
    if isinstance(field, DateTimeField):
        vendor = connection.vendor
        return lambda value: rows.stored(datetime.fromisoformat(value), vendor)
    if field.get_internal_type().endswith(PLAIN_FIELDS):
        return None
    return lambda value: field.get_db_prep_save(field.to_python(value), connection)


def load_file(backup: ZipFile, path: str, undo: ExitStack) -> None:
    """Store a file, in place of any part of it that an interrupted restore left.

    A stored file never changes and its name is never reused, so a whole copy that is there can stay.
    """
    entry = backup.getinfo(layout.file_entry(path))
    if default_storage.exists(path):
        if default_storage.size(path) == entry.file_size:
            return
        default_storage.delete(path)
    undo.callback(default_storage.delete, path)
    with backup.open(entry) as content:
        default_storage.save(path, File(content))
