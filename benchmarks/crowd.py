"""A thousand judges in one study, each answering every 5 s for two minutes, on PostgreSQL and Redis.

python -m benchmarks.crowd [--judges 1000] [--seconds 120]
"""

import asyncio
import resource
import tempfile
import time
from pathlib import Path
from random import Random
from statistics import quantiles

import click

from benchmarks.clients import STORED_ANSWERS, Judge, Tally
from benchmarks.servers import PostgreSQL, Redis
from benchmarks.sites import Site

THINKING = 5.0
# Gold comes at the default rate. These judges cannot read, so no number of misses excludes them.
SCREENING = {"quiz": 0, "gold_to_count": 0, "gold_misses": 1000}


async def drive(port: int | None, entry: str, count: int, seconds: float) -> Tally:
    tally, random = Tally(), Random(1)
    judges = [Judge(port, entry, tally) for _ in range(count)]
    for start in range(0, count, 20):
        await asyncio.gather(*(judge.enter() for judge in judges[start : start + 20]))
    began = time.monotonic()

    async def work(judge: Judge, offset: float) -> None:
        # On a timetable, so that a slow server does not get fewer requests.
        for turn in range(int(seconds / THINKING)):
            await asyncio.sleep(began + offset + turn * THINKING - time.monotonic())
            await judge.answer(random.choice("12"))

    await asyncio.gather(*(work(judge, random.uniform(0, THINKING)) for judge in judges))
    return tally


@click.command(help=__doc__)
@click.option("--judges", default=1000, show_default=True, type=click.IntRange(1, 5000))
@click.option("--seconds", default=120, show_default=True, type=click.IntRange(5, 600))
def main(judges: int, seconds: int) -> None:
    most_files = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    resource.setrlimit(resource.RLIMIT_NOFILE, (most_files, most_files))
    with tempfile.TemporaryDirectory() as folder, PostgreSQL() as database, Redis() as redis:
        services = {"DATABASE_URL": database.url, "CELERY_BROKER_URL": redis.url}
        site = Site(Path(folder), REGEN_ENTRIES_PER_MINUTE=str(judges), **services)
        entry = site.launch(3 * judges, sentences={"file": "originals.txt"}, screening=SCREENING)
        with site.server() as server:
            tally = asyncio.run(drive(server.port, entry, judges, seconds))
        lost = set(tally.acknowledged) - set(site.query(STORED_ANSWERS))
    cuts = [1000 * cut for cut in quantiles(tally.seconds, n=100)]
    click.echo(f"{len(tally.acknowledged):,} answers, {len(tally.failures)} errors, {len(lost)} lost")
    click.echo(f"Median {cuts[49]:.0f} ms, p95 {cuts[94]:.0f} ms (target 200), p99 {cuts[98]:.0f} ms")


if __name__ == "__main__":
    main()
