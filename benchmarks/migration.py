"""How long release 1's database takes to migrate, with a million judgements.

python -m benchmarks.migration [--judgements N] [--postgresql]
"""

import argparse
import os
import tempfile
import time
from contextlib import ExitStack
from typing import Any

import django

from benchmarks.servers import PostgreSQL

QUOTA, EACH = 5, 50


def seed_rows(apps: Any) -> None:
    """Store one row of each table that a judgement hangs from, as release 1 had them."""

    def make(model: str, **fields: Any) -> Any:
        return apps.get_model("evaluation", model).objects.create(**fields)

    study = make("Study", slug="large", config={"sentences": {}, "screening": {}, "systems": []})
    item = make("Item", study=study, position=0, key="0")
    a, b = (make("System", study=study, name=name, position=at) for at, name in enumerate("ab"))
    outputs = {f"output_{each.name}": make("Output", system=each, item=item) for each in (a, b)}
    matchup = make("Matchup", study=study, a=a, b=b)
    pair = make("Comparison", study=study, matchup=matchup, item=item, quota=QUOTA, **outputs)
    judge = make("Judge", study=study, pseudonym="0")
    shown = make(
        "Assignment", judge=judge, number=0, kind="regular", comparison=pair, item=item, swapped=False
    )
    make("Judgement", assignment=shown, choice="1", seconds=1)


def copy_row(connection: Any, table: str, count: int, **changes: str) -> None:
    """Copy the table's one row. `changes` gives columns as SQL in `n`, which runs from 1 to `count`."""
    with connection.cursor() as cursor:
        described = connection.introspection.get_table_description(cursor, f"evaluation_{table}")
        columns = [column.name for column in described if column.name != "id"]
        cursor.execute(
            f"WITH RECURSIVE numbers(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM numbers WHERE n < {count}) "
            f"INSERT INTO evaluation_{table} ({', '.join(columns)}) "
            f"SELECT {', '.join(changes.get(column, column) for column in columns)} "
            f"FROM numbers, (SELECT * FROM evaluation_{table} WHERE id = 1) seed ORDER BY numbers.n"
        )


def fill(connection: Any, judgements: int) -> None:
    pairs, judges, name = judgements // QUOTA, judgements // EACH + 1, "CAST(n AS TEXT)"
    copy_row(connection, "item", pairs, key=name, position="n")
    copy_row(connection, "comparison", pairs, item_id="n + 1", first_swapped="n % 2 = 0")
    copy_row(connection, "judge", judges, pseudonym=name, token=name)
    pair = f"(n - 1) / {QUOTA} + 2"
    seating = {"comparison_id": pair, "item_id": pair, "seat": f"n % {QUOTA}", "swapped": "n % 2 = 0"}
    copy_row(connection, "assignment", judgements, judge_id=f"n % {judges} + 2", number="n", **seating)
    copy_row(connection, "judgement", judgements, assignment_id="n + 1")


def measure(judgements: int) -> None:
    django.setup()
    from django.db import connection
    from django.db.migrations.executor import MigrationExecutor

    from evaluation.models import Judgement
    from evaluation.site.database import migrate

    executor, first = MigrationExecutor(connection), ("evaluation", "0001_initial")
    executor.migrate([first])
    seed_rows(executor.loader.project_state(first).apps)
    fill(connection, judgements)
    started = time.perf_counter()
    migrate()
    seconds = time.perf_counter() - started
    swapped = Judgement.objects.filter(assignment__order="10").values_list("values", flat=True)
    assert sum(values == {"choice": "1"} for values in swapped) == judgements // 2
    print(f"{judgements:,} judgements on {connection.vendor}: {seconds:.0f} s")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--judgements", type=int, default=1_000_000)
    parser.add_argument("--postgresql", action="store_true")
    options = parser.parse_args()
    with ExitStack() as stack:
        os.environ["DJANGO_SETTINGS_MODULE"] = "evaluation.site.settings"
        os.environ["REGEN_HOME"] = stack.enter_context(tempfile.TemporaryDirectory())
        os.environ["DATABASE_URL"] = stack.enter_context(PostgreSQL()).url if options.postgresql else ""
        measure(options.judgements)


if __name__ == "__main__":
    main()
