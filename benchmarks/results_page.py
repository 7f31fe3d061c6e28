"""Processor time and memory of the first view of each tab of a large study.

python -m benchmarks.results_page [--question preference rating] [--answers 50 1000000] [--profile]

A study of preferences is launched with one pair, and its other pairs are written straight into the database.
So are the random answers. Each page is served by a new process that has warmed up as `regen serve` does.
"""

import argparse
import cProfile
import gc
import os
import pstats
import resource
import subprocess
import sys
import tempfile
import time
from itertools import combinations
from pathlib import Path
from typing import TYPE_CHECKING

from benchmarks.sites import Site, made_up_sentences

if TYPE_CHECKING:
    from evaluation.models import Study

JUDGES = 2000
TABS = {"Results": "results/", "Overview": "", "Judges": "judges/", "Examples": "sentences/"}
#: The seats of a task that make room for a million answers.
QUOTAS = {"preference": 2, "rating": 17}
ORDERS = {"preference": "iif(random() & 1, '01', '10')", "rating": "'0'"}
VALUES = {
    "preference": "json_object('choice', iif(random() & 1, '1', iif(random() & 3, '2', 'tie')))",
    "rating": "json_object('quality', json_array(1 + abs(random() %% 5)))",
}
RATING = {"key": "quality", "kind": "rating", "text": "How good is it?", "scale": [1, 5]}
NOW = "'2025-01-01 00:00:00'"
TASKS = """
    INSERT INTO evaluation_task
        (study_id, lineup_id, item_id, quota, filled, active, rotation, sweep, shuffle)
    SELECT item.study_id, lineup.id, item.id, %s, 0, 1, 0, (lineup.id + item.id) %% %s AS sweep, item.id
    FROM evaluation_lineup lineup, evaluation_item item WHERE sampled ORDER BY sweep, item.id"""
SEATS = f"""
    WITH RECURSIVE seats(seat) AS (SELECT 0 UNION SELECT seat + 1 FROM seats LIMIT {{quota}}), chosen AS (
        SELECT task.id, item_id, seat, (task.id * 7 + seat) %% {JUDGES} + 1 AS judge
        FROM evaluation_task task, seats WHERE seat >= filled
        ORDER BY seat, task.id LIMIT %s)
    INSERT INTO evaluation_assignment
        (judge_id, number, purpose, task_id, item_id, "order", state, seat, revision, shown_at)
    SELECT judge, id * {{quota}} + seat, 'regular', id, item_id, {{order}}, 'answered', seat, 0, {NOW}
    FROM chosen"""
ANSWERS = f"""
    INSERT INTO evaluation_judgement (assignment_id, revision, "values", answered_at, seconds)
    SELECT id, 0, {{values}}, {NOW}, (random() & 8191) / 1000.0
    FROM evaluation_assignment WHERE id > (SELECT count(*) FROM evaluation_judgement)"""
FILL = """
    UPDATE evaluation_task AS task
    SET filled = (SELECT count(*) FROM evaluation_assignment WHERE task_id = task.id)"""


def add_pairs(study: "Study") -> None:
    from evaluation.models import Lineup, Member

    study.tasks.all().delete()
    for pair in list(combinations(study.systems.all(), 2))[1:]:
        lineup = Lineup.objects.create(study=study)
        Member.objects.bulk_create(Member(lineup=lineup, position=at, system=pair[at]) for at in (0, 1))


def add_answers(question: str, total: int) -> None:
    from django.db import connection, transaction

    from evaluation.models import Judge, Judgement, Study

    study = Study.objects.get()
    with transaction.atomic(), connection.cursor() as cursor:
        cursor.execute("PRAGMA cache_size = -500000")
        if not study.judges.exists():
            if question == "preference":
                add_pairs(study)
                cursor.execute(TASKS, [QUOTAS[question], study.lineups.count()])
            ready = {"qualified": True, "started_at": study.launched_at}
            Judge.objects.bulk_create(Judge(study=study, pseudonym=f"j{n}", **ready) for n in range(JUDGES))
        seats = SEATS.format(quota=QUOTAS[question], order=ORDERS[question])
        cursor.execute(seats, [total - Judgement.objects.count()])
        cursor.execute(ANSWERS.format(values=VALUES[question]), [])
        cursor.execute(FILL)


def time_page(question: str, tab: str, profile: bool) -> None:
    from django.contrib.auth.models import User
    from django.test import Client

    from evaluation.models import Judgement
    from evaluation.views.reports.results import warm_up

    client, profiler = Client(SERVER_NAME="localhost"), cProfile.Profile()
    client.force_login(User.objects.get_or_create(username="reader", is_staff=True)[0])
    client.get("/login/")
    warm_up()
    gc.freeze()
    start, path = time.process_time(), f"/studies/load/{TABS[tab]}"
    response = profiler.runcall(client.get, path) if profile else client.get(path)
    seconds, peak = time.process_time() - start, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    assert response.status_code == 200
    print(
        f"| {question} | {Judgement.objects.count():,} | {tab} | {seconds:.2f} s | {peak:.0f} MB |",
        flush=True,
    )
    if profile:
        pstats.Stats(profiler).strip_dirs().sort_stats("cumulative").print_stats(80)


def measure(question: str, options: argparse.Namespace, folder: Path) -> None:
    site, names = Site(folder), [f"s{number}" for number in range(options.systems)]
    site.create(
        {
            "slug": "load",
            "judgements_per_pair": QUOTAS[question],
            **({"questions": [RATING]} if question == "rating" else {"pairs": [names[:2]]}),
            "sentences": {"file": "originals.txt", "sample": options.items},
            "systems": [{"name": name, "file": f"{name}.txt"} for name in names],
            "screening": {"quiz": 0, "gold_rate": 0},
        },
        {
            f"{name}.txt": made_up_sentences(options.items, at)
            for at, name in enumerate([*names, "originals"])
        },
    )
    command = [sys.executable, "-m", __spec__.name, "--question", question, *["--profile"] * options.profile]
    for total in options.answers:
        for step in (str(total), *TABS):
            subprocess.run([*command, "--step", step], env=site.env, check=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--question", choices=QUOTAS, nargs="+", default=list(QUOTAS))
    parser.add_argument("--systems", type=int, default=30)
    parser.add_argument("--items", type=int, default=2000)
    parser.add_argument("--answers", type=int, nargs="+", default=[50, 1_000_000], help="In rising order")
    parser.add_argument("--profile", action="store_true")
    parser.add_argument("--step", help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.step:
        import django

        os.environ["DJANGO_SETTINGS_MODULE"] = "evaluation.site.settings"
        django.setup()
        if options.step in TABS:
            time_page(options.question[0], options.step, options.profile)
        else:
            add_answers(options.question[0], int(options.step))
    else:
        print(
            "| Question | Judgements | Tab | Processor time | Peak memory |\n|---|--:|---|--:|--:|",
            flush=True,
        )
        for question in options.question:
            with tempfile.TemporaryDirectory() as scratch:
                measure(question, options, Path(scratch))
