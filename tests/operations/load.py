"""Judges who answer flat out while something happens to their server."""

import asyncio
from random import Random

from benchmarks.clients import Judge, Tally

JUDGES = 20


async def judge_through(port, entry, trouble):
    """Make `trouble` under load, with answers before it and after it, and return the judges' tally."""
    tally, random, calm = Tally(), Random(1), asyncio.Event()

    async def work():
        judge = Judge(port, entry, tally)
        await judge.enter()
        while not calm.is_set():
            await judge.answer(random.choice(["1", "2", "tie"]))
        judge.connection.close()

    async def more_answers():
        enough = len(tally.acknowledged) + 100
        while len(tally.acknowledged) < enough:
            await asyncio.sleep(0.02)

    async def make_trouble():
        await more_answers()
        await asyncio.to_thread(trouble)
        await more_answers()
        calm.set()

    await asyncio.wait_for(asyncio.gather(make_trouble(), *(work() for _ in range(JUDGES))), 900)
    return tally
