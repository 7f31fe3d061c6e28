"""Rounds of kill -9 of the whole server while 20 judges answer as fast as they can.

python -m benchmarks.kills [--rounds 20]
"""

import asyncio
import tempfile
from collections.abc import Callable
from pathlib import Path
from random import Random

import click

from benchmarks.clients import Judge, Tally, stored_answers
from benchmarks.sites import Site

JUDGES = 20


async def judge_through(port: int | None, entry: str, trouble: Callable[[], None], rounds: int) -> Tally:
    """Judges work on while `trouble` is made that many times, each at a random moment under load."""
    tally, random, calm = Tally(), Random(1), asyncio.Event()

    async def work() -> None:
        judge = Judge(port, entry, tally)
        await judge.enter()
        while not calm.is_set():
            await judge.answer(random.choice(["1", "2", "tie"]))
        judge.connection.close()

    async def make_trouble() -> None:
        for number in range(rounds + 1):
            enough = len(tally.acknowledged) + random.randint(50, 300)
            while len(tally.acknowledged) < enough:
                await asyncio.sleep(0.02)
            await asyncio.to_thread(trouble if number < rounds else lambda: None)
        calm.set()

    await asyncio.wait_for(asyncio.gather(make_trouble(), *(work() for _ in range(JUDGES))), 900)
    return tally


@click.command(help=__doc__)
@click.option("--rounds", default=20, show_default=True)
def main(rounds: int) -> None:
    with tempfile.TemporaryDirectory() as folder:
        site = Site(Path(folder))
        entry = site.launch(5000, pairs_per_judge=10_000)
        with site.server() as server:
            tally = asyncio.run(judge_through(server.port, entry, server.restart, rounds))
        stored, acknowledged = stored_answers(site), set(tally.acknowledged)
        click.echo(f"Restarted {rounds} times of {rounds}; {len(tally.failures):,} requests were sent again.")
        click.echo(f"Acknowledged {len(acknowledged):,}, lost {len(acknowledged - set(stored))}.")
        click.echo(f"Stored twice or unacknowledged: {len(stored) - len(acknowledged & set(stored))}.")
        click.echo(f"SQLite's integrity check: {site.query('PRAGMA integrity_check')[0][0]}.")


if __name__ == "__main__":
    main()
