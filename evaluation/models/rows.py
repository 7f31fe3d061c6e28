"""Model rows through plain SQL, for a judge's answer and for bulk inserts. Callers are in a transaction.

The ORM takes several times longer to compose such queries than they take to run. All else should use it.
"""

import json
from collections.abc import Iterable, Sequence
from datetime import datetime
from enum import Enum
from functools import cache, lru_cache, partial
from typing import Any, NamedTuple, TypeVar

from django.db import DEFAULT_DB_ALIAS, connections
from django.db.models import Model
from django.db.models.base import ModelState

M = TypeVar("M", bound=Model)


class Reader(NamedTuple):
    select: str
    names: list[str]
    converters: list[tuple[str, partial[Any]]]


def execute(sql: str, *values: Any) -> list[tuple[Any, ...]]:
    """Run a statement straight on the driver, except while Django is recording queries."""
    database = connections[DEFAULT_DB_ALIAS]
    database.ensure_connection()
    parameters = [value if type(value) is int else stored(value, database.vendor) for value in values]
    with database.wrap_database_errors:
        if database.queries_logged:
            cursor: Any = database.cursor()
        elif database.vendor == "sqlite":
            return database.connection.execute(sql.replace("%s", "?"), parameters).fetchall()
        else:
            cursor = cursor_for(database.connection, sql)
        cursor.execute(sql, parameters)
        return [] if sql.startswith("UPDATE") else cursor.fetchall()


@lru_cache(maxsize=512)
def cursor_for(connection: Any, sql: str) -> Any:
    """Return a cursor for this one statement, which keeps its plan and its adapters.

    Django's cursors have PostgreSQL plan each statement afresh, which is slower than running it.
    """
    import psycopg

    return psycopg.Cursor(connection)


def stored(value: Any, vendor: str) -> Any:
    """Return a value as Django would store it. Times are in UTC, which SQLite leaves unsaid."""
    if isinstance(value, datetime) and vendor == "sqlite":
        return str(value.replace(tzinfo=None))
    if isinstance(value, dict | list):
        return json.dumps(value)
    return value.value if isinstance(value, Enum) else value


def select(model: type[M], clauses: str, *values: Any, defer: str = "") -> list[M]:
    """Return the rows that `clauses` select. They follow FROM, and call the model's table `this`."""
    reader = reader_of(model, defer)
    found = []
    for row in execute(f"{reader.select} {clauses}", *values):
        fields = dict(zip(reader.names, row, strict=True))
        for name, convert in reader.converters:
            if fields[name] is not None:
                fields[name] = convert(fields[name])
        # As unpickling does it: the constructor would spend longer than the query.
        instance = model.__new__(model)
        instance.__dict__.update(fields, _state=ModelState())
        found.append(mark_stored(instance))
    return found


def insert(instance: M) -> M:
    names = reader_of(type(instance), "id").names
    [(instance.pk,)] = execute(insert_statement(type(instance)), *values_of(instance, names))
    return mark_stored(instance)


def insert_many(model: type[Model], columns: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    """Insert rows whose values are as the database stores them, far faster than `bulk_create` does."""
    database = connections[DEFAULT_DB_ALIAS]
    table = f"{model._meta.db_table} ({', '.join(quoted(columns))})"
    with database.cursor() as cursor:
        if database.vendor == "postgresql":
            with database.wrap_database_errors, cursor.copy(f"COPY {table} FROM STDIN") as copy:
                for row in rows:
                    copy.write_row(row)
        else:
            cursor.executemany(f"INSERT INTO {table} VALUES ({', '.join(['%s'] * len(columns))})", rows)  # type: ignore[arg-type]


def update(instance: Model, *columns: str) -> None:
    execute(update_statement(type(instance), columns), *values_of(instance, columns), instance.pk)


@cache
def insert_statement(model: type[Model]) -> str:
    names = quoted(reader_of(model, "id").names)
    marks = ", ".join(["%s"] * len(names))
    return f"INSERT INTO {model._meta.db_table} ({', '.join(names)}) VALUES ({marks}) RETURNING id"


@cache
def update_statement(model: type[Model], columns: tuple[str, ...]) -> str:
    return f"UPDATE {model._meta.db_table} SET {' = %s, '.join(quoted(columns))} = %s WHERE id = %s"


def quoted(columns: Iterable[str]) -> list[str]:
    return [f'"{column}"' for column in columns]


def values_of(instance: Model, columns: Iterable[str]) -> Iterable[Any]:
    return map(instance.__dict__.__getitem__, columns)


def mark_stored(instance: M) -> M:
    instance._state.adding, instance._state.db = False, DEFAULT_DB_ALIAS
    return instance


@cache
def reader_of(model: type[Model], defer: str) -> Reader:
    database, table = connections[DEFAULT_DB_ALIAS], model._meta.db_table
    fields = [field for field in model._meta.concrete_fields if field.name != defer]
    converters = [
        (column.target.attname, partial(convert, expression=column, connection=database))
        for column in (field.get_col(table) for field in fields)
        for convert in (*database.ops.get_db_converters(column), *column.get_db_converters(database))
    ]
    names = [field.attname for field in fields]
    return Reader(f"SELECT {', '.join(quoted(names))} FROM {table} this", names, converters)
