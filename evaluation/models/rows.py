"""Model rows through plain SQL, for a judge's answer and for bulk inserts. Callers are in a transaction.

The ORM takes several times longer to compose such queries than they take to run. All else should use it.
"""

import json
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cache, lru_cache
from typing import Any, Generic, TypeVar

from django.db import DEFAULT_DB_ALIAS, connections
from django.db.models import Choices, DateTimeField, JSONField, Model
from django.db.models.base import ModelState

M = TypeVar("M", bound=Model)
PLAIN = {int, str, bool, float, type(None)}
#: What is left to do to a value once the driver, as Django has set it up, has read it.
CONVERTERS: dict[type, Callable[[Any], Any]] = {JSONField: json.loads}
SQLITE_CONVERTERS = CONVERTERS | {DateTimeField: lambda time: datetime.combine(time, time.time(), UTC)}


@dataclass(frozen=True)
class Reader(Generic[M]):
    """What to select for a model, and how to make an instance from it."""

    model: type[M]
    table: str
    columns: str
    names: list[str]
    converters: list[tuple[str, Callable[[Any], Any]]]

    def load(self, row: Sequence[Any]) -> M:
        fields = dict(zip(self.names, row, strict=True))
        for name, convert in self.converters:
            if fields[name] is not None:
                fields[name] = convert(fields[name])
        return instance_of(self.model, fields)


def read(sql: str, *values: Any) -> list[tuple[Any, ...]]:
    return execute(sql, values, is_read=True)


def write(sql: str, *values: Any) -> None:
    """Run a statement whose result is not wanted. PostgreSQL gets it along with the next, or the commit."""
    execute(sql, values, is_read=False)


def execute(sql: str, values: Sequence[Any], *, is_read: bool) -> Any:
    """Run a statement straight on the driver, except while Django is recording queries."""
    database: Any = connections[DEFAULT_DB_ALIAS]
    if database.connection is None:
        database.ensure_connection()
    parameters = [value if type(value) in PLAIN else stored(value, database.vendor) for value in values]
    with database.wrap_database_errors:
        if database.queries_logged:
            cursor = database.cursor()
            cursor.execute(sql, parameters)
            return is_read and cursor.fetchall()
        if database.vendor == "sqlite":
            return database.connection.execute(with_question_marks(sql), parameters).fetchall()
        return (database.pipeline.read if is_read else database.pipeline.write)(sql, parameters)


@lru_cache(maxsize=512)
def with_question_marks(sql: str) -> str:
    return sql.replace("%s", "?")


def stored(value: Any, vendor: str) -> Any:
    """Return a value as Django would store it. Times are in UTC, which SQLite leaves unsaid."""
    if isinstance(value, datetime):
        return str(value.replace(tzinfo=None)) if vendor == "sqlite" else value
    if isinstance(value, (dict, list)):
        return json.dumps(value)
    return str(value) if isinstance(value, Choices) else value


def select(model: type[M], clauses: str, *values: Any) -> list[M]:
    """Return the rows that `clauses` select. They follow FROM, and call the model's table `this`."""
    reader = reader_of(model, "this")
    sql = f"SELECT {reader.columns} FROM {reader.table} this {clauses}"
    return [reader.load(row) for row in read(sql, *values)]


def insert(model: type[M], **given: Any) -> M:
    """Store a row and return it. Relations are given by their ids, as in `judge_id`."""
    fields = with_defaults(model, given)
    [(fields["id"],)] = read(f"{insert_statement(model, tuple(fields))} RETURNING id", *fields.values())
    return instance_of(model, fields)


def append(model: type[Model], **given: Any) -> None:
    """Store a row as `insert` does, without waiting for its id."""
    fields = with_defaults(model, given)
    write(insert_statement(model, tuple(fields)), *fields.values())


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
    fields = instance.__dict__
    write(update_statement(type(instance), columns), *map(fields.__getitem__, columns), fields["id"])


def with_defaults(model: type[Model], given: dict[str, Any]) -> dict[str, Any]:
    return given | {name: default() for name, default in defaults_beside(model, tuple(given))}


@cache
def defaults_beside(model: type[Model], given: tuple[str, ...]) -> list[tuple[str, Callable[[], Any]]]:
    others = [field for field in model._meta.concrete_fields if field.attname not in (*given, "id")]
    return [(field.attname, field.get_default) for field in others]


@cache
def insert_statement(model: type[Model], columns: tuple[str, ...]) -> str:
    marks = ", ".join(["%s"] * len(columns))
    return f"INSERT INTO {model._meta.db_table} ({', '.join(quoted(columns))}) VALUES ({marks})"


@cache
def update_statement(model: type[Model], columns: tuple[str, ...]) -> str:
    return f"UPDATE {model._meta.db_table} SET {' = %s, '.join(quoted(columns))} = %s WHERE id = %s"


def quoted(columns: Iterable[str]) -> list[str]:
    return [f'"{column}"' for column in columns]


def instance_of(model: type[M], fields: dict[str, Any]) -> M:
    """Make a stored row's instance as unpickling does. The constructor would spend longer than the query."""
    instance, state = model.__new__(model), ModelState()
    state.adding, state.db = False, DEFAULT_DB_ALIAS
    instance.__dict__.update(fields, _state=state)
    return instance


@cache
def reader_of(model: type[Model], alias: str, defer: tuple[str, ...] = ()) -> Reader[Any]:
    fields = [field for field in model._meta.concrete_fields if field.name not in defer]
    known = SQLITE_CONVERTERS if connections[DEFAULT_DB_ALIAS].vendor == "sqlite" else CONVERTERS
    converters = [(field.attname, known[type(field)]) for field in fields if type(field) in known]
    names = [field.attname for field in fields]
    columns = ", ".join(f"{alias}.{name}" for name in quoted(names))
    return Reader(model, model._meta.db_table, columns, names, converters)
