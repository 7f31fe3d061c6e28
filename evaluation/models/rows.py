"""Model rows through plain SQL, for the dozen queries of a judge's answer.

Composing those with the ORM took nine tenths of the request. Everything else should use the ORM.
"""

from datetime import datetime
from functools import cache, partial
from typing import Any, NamedTuple, TypeVar

from django.db import DEFAULT_DB_ALIAS, connections
from django.db.backends.base.base import BaseDatabaseWrapper
from django.db.backends.utils import CursorWrapper
from django.db.models import Field, Model

M = TypeVar("M", bound=Model)


class Reader(NamedTuple):
    select: str
    names: list[str]
    converters: list[tuple[int, partial[Any]]]


def execute(sql: str, *values: Any) -> list[tuple[Any, ...]]:
    database = connections[DEFAULT_DB_ALIAS]
    adapt = database.ops.adapt_datetimefield_value
    with cursor_of(database) as cursor:
        cursor.execute(sql, [adapt(value) if isinstance(value, datetime) else value for value in values])
        return [] if sql.startswith("UPDATE") else cursor.fetchall()


def cursor_of(database: BaseDatabaseWrapper) -> CursorWrapper:
    """Django's own cursor has PostgreSQL plan every statement afresh, which takes longer than running it."""
    if database.vendor != "postgresql":
        return database.cursor()
    import psycopg

    database.close_if_health_check_failed()
    database.ensure_connection()
    wrap = database.make_debug_cursor if database.queries_logged else database.make_cursor
    with database.wrap_database_errors:
        return wrap(psycopg.Cursor(database.connection))  # type: ignore[arg-type]


def select(model: type[M], clauses: str, *values: Any, defer: str = "") -> list[M]:
    """`clauses` follow FROM, and call the model's table `this`."""
    reader = reader_of(model, defer)
    found = []
    for row in map(list, execute(f"{reader.select} {clauses}", *values)):
        for index, convert in reader.converters:
            row[index] = convert(row[index])
        found.append(model.from_db(DEFAULT_DB_ALIAS, reader.names, row))
    return found


def insert(instance: M) -> M:
    fields = [field for field in instance._meta.concrete_fields if not field.primary_key]
    columns, marks = ", ".join(f'"{field.column}"' for field in fields), ", ".join(["%s"] * len(fields))
    sql = f"INSERT INTO {instance._meta.db_table} ({columns}) VALUES ({marks}) RETURNING id"
    [(instance.pk,)] = execute(sql, *prepared(instance, fields))
    instance._state.adding, instance._state.db = False, DEFAULT_DB_ALIAS
    return instance


def update(instance: Model, *names: str) -> None:
    fields = [field for field in instance._meta.concrete_fields if field.name in names]
    changes = ", ".join(f'"{field.column}" = %s' for field in fields)
    sql = f"UPDATE {instance._meta.db_table} SET {changes} WHERE id = %s"
    execute(sql, *prepared(instance, fields), instance.pk)


def prepared(instance: Model, fields: list[Field]) -> list[Any]:
    database = connections[DEFAULT_DB_ALIAS]
    return [field.get_db_prep_save(getattr(instance, field.attname), database) for field in fields]


@cache
def reader_of(model: type[Model], defer: str) -> Reader:
    database, table = connections[DEFAULT_DB_ALIAS], model._meta.db_table
    fields = [field for field in model._meta.concrete_fields if field.name != defer]
    converters = [
        (index, partial(convert, expression=column, connection=database))
        for index, column in enumerate(field.get_col(table) for field in fields)
        for convert in (*database.ops.get_db_converters(column), *column.get_db_converters(database))
    ]
    columns = ", ".join(f'this."{field.column}"' for field in fields)
    return Reader(f"SELECT {columns} FROM {table} this", [field.attname for field in fields], converters)
