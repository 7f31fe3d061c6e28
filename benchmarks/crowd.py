"""Two thousand judges in one study, each answering every 5 s for two minutes, on PostgreSQL and Redis.

python -m benchmarks.crowd [--judges 2000] [--seconds 120]
"""

import asyncio
import gc
import resource
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from random import Random
from statistics import quantiles

import click

from benchmarks.clients import Judge, Tally, questionnaire_at, stored_answers
from benchmarks.servers import PostgreSQL, Redis
from benchmarks.sites import Site
from regen_core.questions import Questionnaire

THINKING, AT_ONCE = 5.0, 20
# Gold comes at the default rate. These judges cannot read, so no number of misses excludes them.
SCREENING = {"quiz": 0, "gold_to_count": 0, "gold_misses": 1000}


async def drive(
    judges: list[Judge], asked: Questionnaire, seconds: float, clocks: dict[str, Callable[[], float]]
) -> dict[str, float]:
    """Let the judges in, then have them answer. Return how far each clock ran while they answered."""
    for start in range(0, len(judges), AT_ONCE):
        await asyncio.gather(*(judge.enter() for judge in judges[start : start + AT_ONCE]))
    gc.freeze()  # The client's own pauses would be taken for the server's.
    before = {name: clock() for name, clock in clocks.items()}
    random, began = Random(1), time.perf_counter() + 0.5

    async def work(judge: Judge, offset: float) -> None:
        # On a timetable, so that a slow server gets no fewer requests, and is charged for each late start.
        for turn in range(int(seconds / THINKING)):
            due = began + offset + turn * THINKING
            await asyncio.sleep(due - time.perf_counter())
            await judge.guess(asked, random, due)

    await asyncio.gather(*(work(judge, random.uniform(0, THINKING)) for judge in judges))
    return {name: clock() - before[name] for name, clock in clocks.items()}


def report(tally: Tally, lost: int, spent: dict[str, float]) -> None:
    answers, errors = len(tally.acknowledged), len(tally.failures) + len(tally.refused)
    cuts = [1000 * cut for cut in quantiles(tally.seconds, n=100)]
    each = ", ".join(f"{name} {1000 * seconds / answers:.2f} ms" for name, seconds in spent.items())
    click.echo(f"{answers:,} answers, {errors} errors, {lost} lost")
    click.echo(f"Median {cuts[49]:.0f} ms, p95 {cuts[94]:.0f} ms (target 200), p99 {cuts[98]:.0f} ms")
    click.echo(f"Processor time an answer: {each}")


@click.command(help=__doc__)
@click.option("--judges", default=2000, show_default=True, type=click.IntRange(2, 5000))
@click.option("--seconds", default=120, show_default=True, type=click.IntRange(5, 240))
def main(judges: int, seconds: int) -> None:
    most_files = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    resource.setrlimit(resource.RLIMIT_NOFILE, (most_files, most_files))
    with tempfile.TemporaryDirectory() as folder, PostgreSQL() as database, Redis() as redis:
        services = {"DATABASE_URL": database.url, "CELERY_BROKER_URL": redis.url}
        site, tally = Site(Path(folder), REGEN_ENTRIES_PER_MINUTE=str(judges), **services), Tally()
        entry = site.launch(3 * judges, sentences={"file": "originals.txt"}, screening=SCREENING)
        with site.server() as web:
            crowd = [Judge(web.port, entry, tally) for _ in range(judges)]
            clocks = {"web": web.processor_time, "database": database.processor_time}
            clocks["clients"] = time.process_time
            spent = asyncio.run(drive(crowd, questionnaire_at(site, entry), seconds, clocks))
        report(tally, len(set(tally.acknowledged) - set(stored_answers(site))), spent)


if __name__ == "__main__":
    main()
