"""Kills of web, worker, Redis and PostgreSQL under a mixed crowd, then an audit of all that was stored.

    python -m benchmarks.kills [--kills 200] [--database sqlite|postgresql] [--seed 1]

Every process that it kills is one that it started. Its exit status is 1 if it finds a fault.
"""

import asyncio
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Callable
from contextlib import ExitStack, closing, suppress
from itertools import cycle, islice
from pathlib import Path
from random import Random

import click
import httpx

from benchmarks.audit import audit, notices_planted_faults
from benchmarks.servers import PostgreSQL, Redis, Server, children, descendants, kill_tree
from benchmarks.sites import Site
from benchmarks.workload import SCREENS, Admin, Workload, make_token

#: What is killed on each database: a whole service, or one of its processes, as a lack of memory would.
REGEN = ["web", "web process", "worker", "worker process"]
TARGETS = {"sqlite": REGEN, "postgresql": [*REGEN, "PostgreSQL", "PostgreSQL process", "Redis"]}
# Longer than any lease or hold that a dead process leaves.
PATIENCE_SECONDS = 240
ITEMS, CHOOSING_SECONDS = 12, 4
RUNNING_JOBS = "SELECT kind, lease FROM evaluation_job WHERE state = 'running'"


class Killer:
    """Kills at a random moment while requests are under way, and a worker only with a job in hand."""

    def __init__(self, work: Workload, servers: dict[str, Server], tasks: asyncio.TaskGroup) -> None:
        self.work, self.servers, self.tasks, self.random = work, servers, tasks, work.random
        self.jobs_in_hand: Counter[str] = Counter()
        self.spare: asyncio.Task[None] | None = None

    async def strike(self, target: str) -> None:
        service, _, only_one = target.partition(" ")
        enough = len(self.work.tally.acknowledged) + self.random.randint(3, 15)
        await self.wait_until(lambda: len(self.work.tally.acknowledged) >= enough)
        if service == "worker":
            victim = await self.wait_for_job()
        else:
            self.give_work()
            self.work.rush.set()
            await asyncio.sleep(self.random.uniform(0.005, 0.2))
            self.work.rush.clear()
            victim = await self.wait_until(lambda: self.choose_process(service)) if only_one else 0
        if only_one:
            kill_tree(victim)
        elif service in self.servers:
            await asyncio.to_thread(self.servers[service].restart, self.random.uniform(0, 0.3))
        else:
            kill_tree(self.worker())  # The web server starts its own worker again.

    def give_work(self) -> None:
        if self.spare is None or self.spare.done():
            self.spare = self.tasks.create_task(self.work.run_unjudged_study())

    async def wait_for_job(self) -> int:
        """Return the id of one of the worker's processes, at a moment when it is running a job."""
        until = time.monotonic() + CHOOSING_SECONDS
        with closing(self.work.site.connect()) as database:
            while True:
                self.give_work()
                await asyncio.sleep(self.random.uniform(0.005, 0.08))
                ours = descendants(worker) if (worker := self.worker()) else []
                for kind, lease in database.execute(RUNNING_JOBS).fetchall():
                    # The longest kind of job would get nearly every kill, so it is passed over for a while.
                    is_due = 5 * self.jobs_in_hand[kind] <= self.jobs_in_hand.total()
                    if (pid := int(lease.split()[1])) in ours and (is_due or time.monotonic() > until):
                        self.jobs_in_hand[kind] += 1
                        return pid

    def worker(self) -> int:
        """Return the id of the worker's main process, or 0 while the web server has none."""
        if "worker" in self.servers:
            return self.servers["worker"].process.pid
        for pid in children(self.servers["web"].process.pid):
            with suppress(OSError):
                if b"--parent" in Path(f"/proc/{pid}/cmdline").read_bytes():
                    return pid
        return 0

    def choose_process(self, service: str) -> int:
        """Return the id of one of the service's own processes, or 0 if it has yet to start any."""
        started = [pid for pid in children(self.servers[service].process.pid) if pid != self.worker()]
        return self.random.choice(started or [0])

    async def wait_until(self, condition: Callable[[], int]) -> int:
        while not (result := condition()):
            await asyncio.sleep(0.05)
        return result


async def supervise(worker: Server) -> None:
    """Start the worker again if it exits with an error, as one does that starts with no database."""
    while True:
        await asyncio.sleep(0.5)
        if (worker.process.poll() or 0) > 0:
            click.echo(f"The worker stopped: {worker.log.splitlines()[-1]}", err=True)
            worker.start()


async def work_through(
    site: Site, servers: dict[str, Server], targets: list[str], seed: int, items: int = ITEMS
) -> tuple[Workload, Counter[str]]:
    """Run studies while the targets are killed, then finish them. Return the work, and the jobs cut short."""
    web = servers["web"]
    headers = {"Authorization": f"Bearer {make_token(site, web.url)}"}
    client = httpx.AsyncClient(base_url=web.url, headers=headers, trust_env=False, timeout=PATIENCE_SECONDS)
    work = Workload(site, web.port, Admin(client, Random(seed)), Random(seed), items)
    supervisor = asyncio.create_task(supervise(servers["worker"])) if "worker" in servers else None
    async with client, asyncio.timeout(PATIENCE_SECONDS) as deadline, asyncio.TaskGroup() as tasks:
        killer = Killer(work, servers, tasks)
        for screen in SCREENS:
            tasks.create_task(work.run_studies(screen))
        await killer.wait_until(lambda: len(work.asked) == len(SCREENS))
        for number, target in enumerate(targets, 1):
            await killer.strike(target)
            deadline.reschedule(asyncio.get_running_loop().time() + PATIENCE_SECONDS)
            click.echo(f"{time.strftime('%X')} Kill {number} of {len(targets)}: {target}", err=True)
        work.wind_up()
    if supervisor:
        supervisor.cancel()
    return work, killer.jobs_in_hand


def listed(counts: Counter[str]) -> str:
    return ", ".join(f"{name} {count:,}" for name, count in counts.items() if count) or "none"


def run_on(database: str, targets: list[str], seed: int) -> bool:
    """Print what came of these kills on a new site, and return whether it is sound."""
    with ExitStack() as stack:
        servers: dict[str, Server] = {}
        variables = {"REGEN_ENTRIES_PER_MINUTE": "10000"}
        if database == "postgresql":
            servers = {"PostgreSQL": stack.enter_context(PostgreSQL()), "Redis": stack.enter_context(Redis())}
            variables |= {
                "DATABASE_URL": servers["PostgreSQL"].url,
                "CELERY_BROKER_URL": servers["Redis"].url,
            }
        site = Site(Path(stack.enter_context(tempfile.TemporaryDirectory())), **variables)
        web = servers["web"] = stack.enter_context(site.server("--processes", 2))
        httpx.get(f"{web.url}/health", trust_env=False, timeout=PATIENCE_SECONDS)  # Wait for the migrations.
        if database == "postgresql":
            servers["worker"] = stack.enter_context(site.worker())
        try:
            work, jobs = asyncio.run(work_through(site, servers, targets, seed))
        except Exception:
            for name, server in servers.items():
                click.echo(f"The end of the log of {name}:\n{server.log[-5000:]}", err=True)
            unfinished = "SELECT study_id, kind, state, error FROM evaluation_job WHERE state != 'done'"
            click.echo(f"Unfinished jobs: {site.query(unfinished)}", err=True)
            raise
        click.echo(f"On {database}, {len(targets)} kills: {listed(Counter(targets))}")
        click.echo(f"  Jobs in a killed worker's hands: {listed(jobs)}")
        return report(work)


def report(work: Workload) -> bool:
    tally, plans, faults = work.tally, work.plans, audit(work)
    gold = work.site.count("evaluation_assignment WHERE purpose = 'gold' AND state = 'answered'")
    judged = [plan for plan in plans if plan.judged]
    is_alert = notices_planted_faults(work)
    lines = [
        f"{len(tally.acknowledged):,} answers acknowledged, {gold:,} to gold; {len(tally.undone):,} undone",
        f"{len(tally.refused):,} answers refused; {len(tally.failures):,} requests sent again",
        f"{len(plans)} studies made, launched, extended and exported",
        f"{len(judged)} judged to the end, with {sum(plan.tasks for plan in judged):,} tasks",
        f"{sum(plan.deleted for plan in plans)} deleted",
        f"The admin's trouble: {listed(work.admin.events)}",
        f"Faults: {listed(faults)}",
        f"A planted loss and a planted double: {'both found' if is_alert else 'NOT FOUND'}",
    ]
    click.echo("\n".join(f"  {line}" for line in lines))
    return is_alert and not faults


@click.command(help=__doc__)
@click.option("--kills", default=200, show_default=True, type=click.IntRange(1, 1000))
@click.option("--database", type=click.Choice(list(TARGETS)), help="By default, both.")
@click.option("--seed", default=1, show_default=True)
def main(kills: int, database: str | None, seed: int) -> None:
    databases = [database] if database else list(TARGETS)
    shares = list(islice(cycle((each, target) for each in databases for target in TARGETS[each]), kills))
    Random(seed).shuffle(shares)
    sound = [run_on(each, [target for on, target in shares if on == each], seed) for each in databases]
    sys.exit(not all(sound))


if __name__ == "__main__":
    main()
