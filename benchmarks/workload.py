"""A site's daily work, done over HTTP by people who try again: an admin's studies, and their judges."""

import asyncio
import re
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import count
from random import Random
from typing import Any

import httpx

from benchmarks.clients import Judge, Tally, questionnaire_at
from benchmarks.sites import Site, made_up_sentences
from regen_core.questions import Questionnaire

STUDIES = "/api/studies"
SYSTEMS = [
    {"name": "a", "file": "a.txt"},
    {"name": "b", "file": "b.txt"},
    {"name": "c", "corpus": "originals.txt", "order": 2, "solver": "nearest"},
]
ASKED = {"key": "answer", "text": "What do you make of it?"}
REASON = {"key": "reason", "kind": "text", "text": "Why?", "required": True}
#: Each kind of screen: its outputs, the tasks that three systems give an item, and its questions.
SCREENS: dict[str, tuple[int, int, list[dict[str, Any]]]] = {
    "preference": (2, 3, [ASKED | {"kind": "preference"}]),
    "graded": (2, 3, [ASKED | {"kind": "preference", "grades": 5}, REASON]),
    "ratings": (1, 3, [ASKED | {"kind": "rating", "key": key} for key in ("fluency", "sense", "style")]),
    "ranking": (3, 1, [ASKED | {"kind": "ranking"}]),
    "labels": (1, 3, [ASKED | {"kind": "label", "options": ["Odd", "Long", "Très vague"], "several": True}]),
    "spans": (1, 3, [ASKED | {"kind": "spans"}, ASKED | {"kind": "rating", "key": "s", "scale": [0, 100]}]),
    "word-order": (0, 1, [ASKED | {"kind": "word_order", "capitals": True}]),
}
FIRST_QUOTA, QUOTA, UNJUDGED_ITEMS = 3, 6, 60
JUDGES_A_STUDY, MOST_THINKING, POLL_SECONDS = 3, 4.0, 0.5
UNDOING, LEAVING = 0.08, 0.01
#: The share of the admin's requests that ask for a job, however small the work.
QUEUEING = 0.8

Progress = dict[str, Any]


@dataclass
class Plan:
    """A study as its admin wants it to end, and the export that they were given."""

    slug: str
    screen: str
    items: int
    judged: bool
    deleted: bool = False
    export: bytes = b""

    @property
    def path(self) -> str:
        return f"{STUDIES}/{self.slug}"

    @property
    def files(self) -> dict[str, list[str]]:
        names = ["a.txt", "b.txt", "originals.txt"]
        return {name: made_up_sentences(self.items, seed) for seed, name in enumerate(names)}

    @property
    def config(self) -> dict[str, Any]:
        size, _, questions = SCREENS[self.screen]
        return {
            "slug": self.slug,
            "sentences": {"file": "originals.txt"},
            "systems": SYSTEMS,
            "questions": questions,
            "display": {"outputs": size} if size else {},
            "judgements_per_pair": FIRST_QUOTA,
            "pairs_per_judge": 20,
            # These judges cannot read, so no number of misses excludes them.
            "screening": {"quiz": 0, "gold_to_count": 0, "gold_misses": 1000},
            "recruiting": {"lease_minutes": 0.1},
        }

    @property
    def tasks(self) -> int:
        return self.items * SCREENS[self.screen][1]


def make_token(site: Site, url: str) -> str:
    """Add an admin, sign in, and return a token from the API page."""
    with httpx.Client(base_url=url, trust_env=False, follow_redirects=True, timeout=120) as browser:
        browser.get("/health")  # It answers once it has migrated.
        password = site.run("user", "add", "admin", "--admin").split()[-1]
        forms = {"/login/": {"username": "admin", "password": password}, "/tokens/": {"name": "benchmark"}}
        for path, form in forms.items():
            browser.get(path)
            page = browser.post(path, data=form | {"csrfmiddlewaretoken": browser.cookies["csrftoken"]})
    return str(re.findall(r"regen_[\w-]{43}", page.text)[0])


@dataclass
class Admin:
    """Uses the API as its manual says. `events` counts what went wrong, and what was done about it."""

    client: httpx.AsyncClient
    random: Random
    events: Counter[str] = field(default_factory=Counter)

    async def send(self, method: str, url: str, **options: Any) -> httpx.Response:
        """Send the request until the server answers it."""
        while True:
            with suppress(httpx.TransportError):
                response = await self.client.request(method, url, **options)
                if response.status_code < 500:
                    return response
                self.events["server errors"] += response.status_code != 503
            await asyncio.sleep(POLL_SECONDS)

    async def carry_out(self, method: str, path: str, body: Any = None) -> httpx.Response | None:
        """Make a request, and follow any job that it becomes. Return None if it is refused or fails."""
        headers = {"Prefer": "respond-async"} if self.random.random() < QUEUEING else {}
        response = await self.send(method, path, json=body, headers=headers)
        if response.status_code == 202:
            job = response.json()
            while job["state"] in ("waiting", "running"):
                await asyncio.sleep(POLL_SECONDS)
                job = (await self.send("GET", response.headers["location"])).raise_for_status().json()
            if job["state"] != "done":
                self.events[f"failed to {job['kind']}: “{job['error']}”"] += 1
                return None
            response = await self.send("GET", job["file"]) if job["file"] else response
        return response if response.is_success else None

    async def ask(self, path: str, is_done: Callable[[Progress], Any], *request: Any) -> None:
        """Ask until the request is accepted, and wait for its effect. A missing study's progress is {}."""
        accepted = await self.carry_out(*request)
        while True:
            response = await self.send("GET", f"{path}/progress")
            progress = {} if response.status_code == 404 else response.json()
            is_whole = response.status_code != 400
            if is_whole and not progress.get("operation") and is_done(progress):
                return
            await asyncio.sleep(POLL_SECONDS)
            if progress.get("interrupted"):
                self.events["operations finished"] += bool(await self.carry_out("POST", f"{path}/finish"))
            elif progress.get("generation", {}).get("state") == "failed":
                errors = (failure["error"] for failure in progress["generation"]["failures"])
                self.events.update(f"retried “{error}”" for error in errors)
                await self.send("POST", f"{path}/retry")
            elif not accepted:
                accepted = await self.carry_out(*request)

    async def launch(self, plan: Plan) -> str:
        """Make the study and launch it, and return the judges' path."""
        path, files = plan.path, {name: "\n".join(lines) for name, lines in plan.files.items()}
        await self.ask(path, bool, "POST", STUDIES, {"config": plan.config, "files": files})
        await self.ask(path, lambda now: now["state"] == "running", "POST", f"{path}/launch")
        return str((await self.send("GET", path)).json()["judge_path"])

    async def extend(self, plan: Plan) -> None:
        request = "POST", f"{plan.path}/extend", {"judgements_per_pair": QUOTA}
        await self.ask(plan.path, lambda now: now["judging"]["wanted"] > plan.tasks * FIRST_QUOTA, *request)

    async def export(self, plan: Plan) -> bytes:
        while not (response := await self.carry_out("GET", f"{plan.path}/export?format=csv")):
            await asyncio.sleep(POLL_SECONDS)
        return response.content

    async def delete(self, plan: Plan) -> None:
        await self.ask(plan.path, lambda now: not now, "DELETE", plan.path)


class Workload:
    """Keeps a study of each kind of screen going. While `rush` is set, no judge stops to think."""

    def __init__(self, site: Site, port: int | None, admin: Admin, random: Random, items: int) -> None:
        self.site, self.port, self.admin, self.random, self.items = site, port, admin, random, items
        self.tally, self.rush, self.is_ending = Tally(), asyncio.Event(), False
        self.plans: list[Plan] = []
        self.tokens: list[str] = []
        self.asked: dict[str, Questionnaire] = {}

    async def run_studies(self, screen: str) -> None:
        """Run one study after another, each to its end, until `wind_up` is called."""
        for number in count(1):
            # Sizes differ, so that studies do not all end at once and leave the site idle.
            items = self.random.randint(self.items, 2 * self.items)
            await self.run_study(Plan(f"{screen}-{number}", screen, items, judged=True))
            if self.is_ending:
                return

    async def run_unjudged_study(self) -> None:
        """Give the worker something to do. Every second such study is deleted at its end."""
        number, screen = len(self.plans), self.random.choice(list(SCREENS))
        await self.run_study(Plan(f"spare-{number}", screen, UNJUDGED_ITEMS, False, deleted=number % 2 == 0))

    async def run_study(self, plan: Plan) -> None:
        self.plans.append(plan)
        entry = await self.admin.launch(plan)
        if plan.judged and plan.screen not in self.asked:
            self.asked[plan.screen] = questionnaire_at(self.site, entry)
        await self.fill(plan, entry)
        await self.admin.extend(plan)
        await self.fill(plan, entry)
        plan.export = await self.admin.export(plan)
        if plan.deleted:
            await self.admin.delete(plan)

    async def fill(self, plan: Plan, entry: str) -> None:
        """Send in judges, a few at a time, until newcomers find no work."""

        async def one_after_another() -> None:
            while await self.visit(entry, self.asked[plan.screen]):
                pass

        await asyncio.gather(*(one_after_another() for _ in range(JUDGES_A_STUDY * plan.judged)))

    async def visit(self, entry: str, asked: Questionnaire) -> bool:
        """Judge to the end, or now and then walk away from a screen. Return whether there was any work."""
        judge = Judge(self.port, entry, self.tally)
        await judge.enter()
        self.tokens.append(judge.token)
        had_work = not judge.finished
        while not judge.finished and (self.is_ending or self.random.random() > LEAVING):
            if not judge.turn:
                await asyncio.sleep(1)
                await judge.send()
                continue
            with suppress(TimeoutError):
                await asyncio.wait_for(self.rush.wait(), self.random.uniform(0, MOST_THINKING))
            await judge.guess(asked, self.random)
            if self.random.random() < UNDOING:
                await judge.undo()
        judge.connection.close()
        return had_work

    def wind_up(self) -> None:
        self.is_ending = True
        self.rush.set()
