"""Answers a second from 20 judges with no think time: to pairs, to three ratings, and in Pearmut.

    python -m benchmarks.judging [--pearmut VENV] [--large]

VENV is a virtual environment that has Pearmut, which needs Python 3.12 or later.
"""

import asyncio
import json
import os
import shutil
import subprocess
import tempfile
import time
from collections.abc import Awaitable, Callable, Sequence
from functools import cache, partial
from pathlib import Path
from random import Random
from statistics import median
from typing import Any, NamedTuple

import click

from benchmarks.clients import Connection, Judge, Tally, questionnaire_at, stored_answers
from benchmarks.servers import Server, free_port, wait_until
from benchmarks.sites import Site, made_up_sentences
from regen_core.questions import Questionnaire

JUDGES, TASKS, MANY_TASKS = 20, 3_000, 300_000
# Short of every task, so that neither site is timed while it hunts for its last few.
ANSWERS_EACH = 140
LABELS = ["Bad", "Poor", "Fair", "Good", "Excellent"]
RATINGS = [
    {"key": key, "kind": "rating", "text": f"How {key} is it?", "labels": LABELS}
    for key in ("fluent", "accurate", "natural")
]
PAIR, LARGE, PEARMUT = "A pair", f"A pair, of {MANY_TASKS:,}", "Pearmut"
#: Each of three systems has an output for an item, which makes three tasks unless they share a screen.
STUDIES: dict[str, dict[str, Any]] = {
    PAIR: {"count": TASKS // 3},
    "Three ratings of one output": {"count": TASKS // 3, "questions": RATINGS},
    "One rating of each of three outputs": {
        "count": TASKS,
        "questions": RATINGS[:1],
        "display": {"outputs": 3},
    },
    LARGE: {"count": MANY_TASKS // 3},
}


class Timing(NamedTuple):
    """Answers a second, and the server's milliseconds of processor time an answer."""

    rate: float
    cost: float


async def timed(server: Server, visits: Sequence[Callable[[], Awaitable[None]]]) -> Timing:
    used, started = server.processor_time(), time.perf_counter()
    await asyncio.gather(*(visit() for visit in visits))
    seconds, answers = time.perf_counter() - started, JUDGES * ANSWERS_EACH
    return Timing(answers / seconds, 1000 * (server.processor_time() - used) / answers)


def is_idle(server: Server) -> bool:
    used = server.processor_time()
    time.sleep(0.5)
    return server.processor_time() - used < 0.03


async def drive_regen(server: Server, entry: str, asked: Questionnaire, tally: Tally) -> Timing:
    async def work(judge: Judge) -> None:
        for _ in range(ANSWERS_EACH):
            await judge.guess(asked, random)

    judges, random = [Judge(server.port, entry, tally) for _ in range(JUDGES)], Random(1)
    await asyncio.gather(*(judge.enter() for judge in judges))
    return await timed(server, [partial(work, judge) for judge in judges])


@cache
def launched(study: str) -> tuple[tempfile.TemporaryDirectory[str], str]:
    """Return a site that each round copies, and its judges' path."""
    folder = tempfile.TemporaryDirectory()
    site = Site(Path(folder.name))
    return folder, site.launch(**STUDIES[study], judgements_per_pair=1, pairs_per_judge=1000)


def time_regen(folder: Path, study: str) -> Timing:
    original, entry = launched(study)
    shutil.copytree(original.name, folder, dirs_exist_ok=True)
    os.sync()
    site, tally = Site(folder), Tally()
    with site.server() as server:
        wait_until(lambda: is_idle(server))  # The companion worker is still starting.
        timing = asyncio.run(drive_regen(server, entry, questionnaire_at(site, entry), tally))
    assert not tally.failures and not tally.refused
    assert sorted(stored_answers(site)) == sorted(tally.acknowledged)
    return timing


async def drive_pearmut(server: Server, users: list[str]) -> Timing:
    async def work(user: str) -> None:
        connection, who = Connection(server.port), {"campaign_id": "load", "user_id": user}
        for _ in range(ANSWERS_EACH):
            shown = await connection.post("/get-next-item", json.dumps(who), "application/json")
            item = json.loads(shown.text)["info"]["item_i"]
            scores = {"a": {"score": 100}, "b": {"score": 0}}
            payload = {"annotation": [scores], "actions": [{"time": 0}, {"time": 1}]}
            body = json.dumps(who | {"item_i": item, "payload": payload})
            assert (await connection.post("/log-response", body, "application/json")).status == 200

    return await timed(server, [partial(work, user) for user in users])


def time_pearmut(folder: Path, venv: Path) -> Timing:
    (folder / "data" / "progress").mkdir(parents=True)
    texts = zip(made_up_sentences(TASKS, 0), made_up_sentences(TASKS, 1), strict=True)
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
    with Server([*serve, "--no-access-log"], port, cwd=folder, env=env) as server:
        return asyncio.run(drive_pearmut(server, users))


def report(timings: dict[str, list[Timing]]) -> None:
    rate = {name: median(timing.rate for timing in each) for name, each in timings.items()}
    for name, each in timings.items():
        spread = f"{min(each).rate:.0f} to {max(each).rate:.0f}"
        cost = f"{median(timing.cost for timing in each):.2f} ms of processor time each"
        line = f"{name}: {rate[name]:.0f} a second ({spread}), {cost}"
        if name == PEARMUT:
            line += f". Regen is {rate[PAIR] / rate[name]:.2f} times as fast (target 2.5)"
        elif name != PAIR:
            line += f". That is {rate[name] / rate[PAIR]:.0%} of the pair's rate (target 80%)"
        click.echo(line)


@click.command(help=__doc__)
@click.option("--pearmut", type=click.Path(exists=True, resolve_path=True, path_type=Path))
@click.option("--large", is_flag=True, help=f"Also time a study of {MANY_TASKS:,} pairs.")
@click.option("--rounds", default=3, show_default=True, type=click.IntRange(1, 20))
def main(pearmut: Path | None, large: bool, rounds: int) -> None:
    runs = {study: partial(time_regen, study=study) for study in STUDIES if large or study != LARGE}
    if pearmut:
        runs[PEARMUT] = partial(time_pearmut, venv=pearmut)
    timings: dict[str, list[Timing]] = {name: [] for name in runs}
    for _ in range(rounds):
        for name, run in runs.items():
            with tempfile.TemporaryDirectory() as folder:
                timings[name].append(run(Path(folder)))
    report(timings)


if __name__ == "__main__":
    main()
