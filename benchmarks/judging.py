"""Judgements a second with 20 judges and no think time, beside Pearmut, and again at 300,000 pairs.

    python -m benchmarks.judging [--pearmut VENV] [--before CHECKOUT] [--no-large]

VENV is a virtual environment that has Pearmut, which needs Python 3.12 or later.
CHECKOUT is another version of Regen, to take turns with this one.
"""

import asyncio
import json
import os
import shutil
import subprocess
import tempfile
import time
from collections.abc import Awaitable, Callable, Sequence
from functools import cache
from pathlib import Path
from statistics import median, quantiles

import click

from benchmarks.clients import STORED_ANSWERS, Connection, Judge, Tally
from benchmarks.servers import Server, free_port
from benchmarks.sites import Site, made_up_sentences

JUDGES, PAIRS, MANY_PAIRS = 20, 3_000, 300_000
# Short of every pair, so that neither site is timed while it hunts for its last few.
ANSWERS_EACH = 140


async def timed(visits: Sequence[Callable[[], Awaitable[None]]]) -> float:
    started = time.perf_counter()
    await asyncio.gather(*(visit() for visit in visits))
    return JUDGES * ANSWERS_EACH / (time.perf_counter() - started)


async def drive_regen(port: int | None, entry: str, tally: Tally) -> float:
    def visit(judge: Judge) -> Callable[[], Awaitable[None]]:
        async def work() -> None:
            for number in range(ANSWERS_EACH):
                await judge.answer("12"[number % 2])

        return work

    judges = [Judge(port, entry, tally) for _ in range(JUDGES)]
    await asyncio.gather(*(judge.enter() for judge in judges))
    return await timed([visit(judge) for judge in judges])


def site_of(folder: Path, checkout: Path | None) -> Site:
    return Site(folder, PYTHONSAFEPATH="1", PYTHONPATH=str(checkout)) if checkout else Site(folder)


@cache
def launched(pairs: int, checkout: Path | None) -> tuple[tempfile.TemporaryDirectory[str], str]:
    """Return a site that each round copies, and its judges' path."""
    folder = tempfile.TemporaryDirectory()
    return folder, site_of(Path(folder.name), checkout).launch(
        pairs // 3, judgements_per_pair=1, pairs_per_judge=1000
    )


def regen_rate(folder: Path, pairs: int, checkout: Path | None = None) -> float:
    original, entry = launched(pairs, checkout)
    shutil.copytree(original.name, folder, dirs_exist_ok=True)
    os.sync()
    site, tally = site_of(folder, checkout), Tally()
    with site.server() as server:
        time.sleep(5)  # The companion worker is still starting.
        rate = asyncio.run(drive_regen(server.port, entry, tally))
    assert not tally.failures and site.count("evaluation_judgement") == len(tally.acknowledged)
    assert checkout or sorted(site.query(STORED_ANSWERS)) == sorted(tally.acknowledged)
    p95 = 1000 * quantiles(tally.seconds, n=20)[-1]
    click.echo(f"{checkout or 'Regen'}, {pairs:,} pairs: {rate:.0f} a second, p95 {p95:.0f} ms", err=True)
    return rate


async def drive_pearmut(port: int, users: list[str]) -> float:
    def visit(user: str) -> Callable[[], Awaitable[None]]:
        connection, who = Connection(port), {"campaign_id": "load", "user_id": user}

        async def work() -> None:
            for _ in range(ANSWERS_EACH):
                shown = await connection.post("/get-next-item", json.dumps(who), "application/json")
                item = json.loads(shown.text)["info"]["item_i"]
                scores = {"a": {"score": 100}, "b": {"score": 0}}
                payload = {"annotation": [scores], "actions": [{"time": 0}, {"time": 1}]}
                body = json.dumps(who | {"item_i": item, "payload": payload})
                assert (await connection.post("/log-response", body, "application/json")).status == 200

        return work

    return await timed([visit(user) for user in users])


def pearmut_rate(folder: Path, venv: Path) -> float:
    (folder / "data" / "progress").mkdir(parents=True)
    texts = zip(made_up_sentences(PAIRS, 0), made_up_sentences(PAIRS, 1), strict=True)
    pairs = [[{"tgt": {"a": a, "b": b}}] for a, b in texts]
    # A fixed list for each judge is Pearmut's fastest mode: its shared pool is several times slower.
    campaign = {
        "campaign_id": "load",
        "info": {"assignment": "task-based", "protocol": "DA"},
        "data": [pairs[judge::JUDGES] for judge in range(JUDGES)],
    }
    (folder / "campaign.json").write_text(json.dumps(campaign))
    env, port = {**os.environ, "PEARMUT_ROOT": str(folder)}, free_port()
    add = [str(venv / "bin" / "pearmut"), "add", "campaign.json"]
    subprocess.run(add, cwd=folder, env=env, check=True, capture_output=True)
    users = list(json.loads((folder / "data" / "progress" / "load.json").read_text()))
    serve = [venv / "bin" / "uvicorn", "pearmut.app:app", "--host", "127.0.0.1", "--port", port]
    with Server([*serve, "--no-access-log"], port, cwd=folder, env=env):
        rate = asyncio.run(drive_pearmut(port, users))
    click.echo(f"Pearmut, {PAIRS:,} pairs: {rate:.0f} a second", err=True)
    return rate


@click.command(help=__doc__)
@click.option("--pearmut", type=click.Path(exists=True, resolve_path=True, path_type=Path))
@click.option("--before", type=click.Path(exists=True, resolve_path=True, path_type=Path))
@click.option("--large/--no-large", default=True)
@click.option("--rounds", default=3, show_default=True)
def main(pearmut: Path | None, before: Path | None, large: bool, rounds: int) -> None:
    runs = {"small": lambda folder: regen_rate(folder, PAIRS)}
    if large:
        runs["large"] = lambda folder: regen_rate(folder, MANY_PAIRS)
    if before:
        runs["before"] = lambda folder: regen_rate(folder, PAIRS, before)
    if pearmut:
        runs["pearmut"] = lambda folder: pearmut_rate(folder, pearmut)
    rates: dict[str, list[float]] = {name: [] for name in runs}
    for _ in range(rounds):
        for name, run in runs.items():
            with tempfile.TemporaryDirectory() as folder:
                rates[name].append(run(Path(folder)))
    rate = {name: median(each) for name, each in rates.items()}
    click.echo(f"Regen at {PAIRS:,} pairs: {rate['small']:.0f} judgements a second (median of {rounds})")
    if before:
        click.echo(
            f"Before: {rate['before']:.0f}. Now it is {rate['small'] / rate['before']:.2f} times as fast"
        )
    if large:
        click.echo(
            f"At {MANY_PAIRS:,}: {rate['large']:.0f}, or {rate['large'] / rate['small']:.0%} (target 80%)"
        )
    if pearmut:
        ratio = rate["small"] / rate["pearmut"]
        click.echo(f"Pearmut: {rate['pearmut']:.0f}. Regen is {ratio:.1f} times as fast (target 1.5)")


if __name__ == "__main__":
    main()
