"""Imports, launches, extends, exports and deletes a large study as jobs, while a judge answers in another.

python -m benchmarks.importing [--sentences 100000] [--database sqlite postgresql]

Each database gets a scratch site with a real server and worker: the embedded ones on SQLite, and Redis on
PostgreSQL. The jobs are asked for through the API.
"""

import argparse
import asyncio
import json
import random
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import httpx

from benchmarks.clients import Judge, Tally
from benchmarks.servers import PostgreSQL, Redis, wait_until
from benchmarks.sites import Site

SYSTEMS = ["a", "b", "c"]
ANSWERS_A_SECOND = 10
TOKEN = """
from django.contrib.auth.models import User
from evaluation.site.tokens import create_token
print(create_token(User.objects.create_user("admin", is_staff=True), "benchmark"))"""
# One answer on each of the tasks of the first pair, by a thousand judges.
ANSWERS = """
from evaluation.models import Assignment, Judge, Judgement, Study
study = Study.objects.get(slug="large")
judges = Judge.objects.bulk_create(Judge(study=study, pseudonym=f"j{n}", qualified=True) for n in range(1000))
tasks = study.tasks.filter(lineup=study.lineups.first())
seated = {"purpose": "regular", "order": "01", "state": "answered", "seat": 0}
assignments = Assignment.objects.bulk_create(
    Assignment(judge=judges[at % 1000], number=at, task_id=task, item_id=item, **seated)
    for at, (task, item) in enumerate(tasks.values_list("pk", "item")))
Judgement.objects.bulk_create(Judgement(assignment=a, values={"choice": "1"}, seconds=5) for a in assignments)
tasks.update(filled=1)"""


def made_up_files(sentences: int) -> dict[str, bytes]:
    """Return a study of sentences of 10 to 30 words, whose outputs all differ, and a system to add to it."""
    chance = random.Random(1)
    words = ["".join(chance.choices("aeioubdgklmnprst", k=chance.randint(2, 8))) for _ in range(5000)]
    files = {}
    for name in ["originals", *SYSTEMS, "added"]:
        lines = (" ".join(chance.choices(words, k=chance.randint(10, 30))) for _ in range(sentences))
        files[f"{name}.txt"] = "".join(f"{line.capitalize()}.\n" for line in lines).encode()
    systems = "".join(f'[[systems]]\nname = "{name}"\nfile = "{name}.txt"\n' for name in SYSTEMS)
    return files | {"study.toml": f'slug = "large"\n[sentences]\nfile = "originals.txt"\n{systems}'.encode()}


def in_django(site: Site, code: str) -> str:
    env = site.env | {"DJANGO_SETTINGS_MODULE": "evaluation.site.settings"}
    command = [sys.executable, "-c", f"import django; django.setup(){code}"]
    return subprocess.check_output(command, env=env, text=True).strip()


def run_job(api: httpx.Client, method: str, path: str, **request: Any) -> None:
    """Ask for a job, follow it to its end, and fetch its file if it has one."""
    location = api.request(method, f"/api/studies/{path}", **request).raise_for_status().headers["Location"]
    while (job := api.get(location).raise_for_status().json())["state"] in ("waiting", "running"):
        time.sleep(0.25)
    if job["state"] != "done":
        raise SystemExit(f"{method} {path} ended as {job['state']}: {job['error']}")
    if job["file"]:
        with api.stream("GET", job["file"]) as download:
            for _ in download.raise_for_status().iter_raw():
                pass


async def judge_during(port: int | None, entry: str, work: Callable[[], object]) -> tuple[float, Tally]:
    """Answer at a steady rate while the work lasts. A wait counts from when its answer was due."""
    tally = Tally()
    await (judge := Judge(port, entry, tally)).enter()
    start = due = time.perf_counter()
    working = asyncio.create_task(asyncio.to_thread(work))
    while not working.done() or due < time.perf_counter() - 1 / ANSWERS_A_SECOND:
        await asyncio.sleep((due := due + 1 / ANSWERS_A_SECOND) - time.perf_counter())
        await judge.submit({"choice": "1"}, {"choice": ["1"]}, due)
    await working
    judge.connection.close()
    return time.perf_counter() - start, tally


@contextmanager
def scratch_site(database: str) -> Iterator[Site]:
    with ExitStack() as stack:
        folder, variables = Path(stack.enter_context(tempfile.TemporaryDirectory())), {}
        if database == "postgresql":
            variables["DATABASE_URL"] = stack.enter_context(PostgreSQL()).new_database()
            variables["CELERY_BROKER_URL"] = stack.enter_context(Redis()).url
        site = Site(folder, **variables)
        site.run("study", "list")
        if variables:
            stack.enter_context(site.worker(2))
        yield site


def measure(database: str, files: dict[str, bytes]) -> None:
    sent = [("files", each) for each in files.items() if each[0] != "added.txt"]
    system = {"system": json.dumps({"name": "added", "file": "added.txt"})}
    with scratch_site(database) as site:
        entry = site.launch(3000, pairs_per_judge="all")
        headers = {"Authorization": f"Bearer {in_django(site, TOKEN)}", "Prefer": "respond-async"}
        with site.server() as server, httpx.Client(base_url=server.url, headers=headers, timeout=60) as api:
            wait_until(lambda: api.get("/health").json()["worker"])
            job = partial(run_job, api)

            def report(step: str, work: Callable[[], object]) -> None:
                seconds, tally = asyncio.run(judge_during(server.port, entry, work))
                p95 = statistics.quantiles(tally.seconds, n=20, method="inclusive")[-1]
                waits = (statistics.median(tally.seconds), p95, max(tally.seconds))
                cells = [database, step, f"{seconds:.1f}", *(f"{1000 * each:.0f}" for each in waits)]
                print(f"| {' | '.join(cells)} | {len(tally.failures) + len(tally.refused)} |", flush=True)

            def add_system() -> None:
                job("POST", "large/systems", data=system, files={"files": ("added.txt", files["added.txt"])})
                job("POST", "large/launch")

            report("Idle", partial(time.sleep, 3))
            report("Import", partial(job, "POST", "import", files=sent))
            report("Launch", partial(job, "POST", "large/launch"))
            in_django(site, ANSWERS)
            report("Add judgements", partial(job, "POST", "large/extend", json={"judgements_per_pair": 9}))
            report("Add a system", add_system)
            report("Export", partial(job, "GET", "large/export"))
            report("Delete", partial(job, "DELETE", "large?confirm=large"))


def main() -> None:
    databases = ["sqlite", "postgresql"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sentences", type=int, default=100_000)
    parser.add_argument("--database", nargs="+", choices=databases, default=databases)
    options = parser.parse_args()
    files = made_up_files(options.sentences)
    print("| Database | Job | Seconds | The judge's median, ms | p95 | Slowest | Errors |")
    for database in options.database:
        measure(database, files)


if __name__ == "__main__":
    main()
