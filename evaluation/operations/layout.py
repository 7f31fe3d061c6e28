"""The backup format: a zip of a manifest, each table as JSON Lines, and the stored files.

A backup names the migrations that its tables follow. It is read and written through the models as they
were at that point, so any later version of Regen can restore it and then migrate it.
"""

from collections.abc import Iterable

from django.db import connection
from django.db.migrations.loader import MigrationLoader
from django.db.models import Model

from regen_core.errors import InputError

FORMAT = 1
MANIFEST = "regen-backup.json"
# These describe the running site rather than its data.
TRANSIENT = {"django_session", "evaluation_ratelimit", "evaluation_workerheartbeat"}

Migration = tuple[str, str]


def table_entry(model: type[Model]) -> str:
    return f"tables/{model._meta.db_table}.jsonl"


def file_entry(path: str) -> str:
    return f"files/{path}"


def applied_migrations() -> list[Migration]:
    return sorted(MigrationLoader(connection).applied_migrations)


def models_after(migrations: Iterable[Migration]) -> list[type[Model]]:
    """Return the lasting tables of a database that has had those migrations."""
    graph, nodes = MigrationLoader(None).graph, list(migrations)
    if unknown := [".".join(node) for node in nodes if node not in graph.nodes]:
        raise InputError(
            f"The data comes from a later version of Regen (it has the migration {unknown[0]}).",
            "Upgrade Regen first.",
        )
    models = graph.make_state(nodes).apps.get_models(include_auto_created=True)
    return [model for model in models if model._meta.db_table not in TRANSIENT and not model._meta.proxy]
