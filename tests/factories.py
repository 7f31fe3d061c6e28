"""Small launched studies, and a judge who drives the real pages."""

import html
import re
from collections import Counter, defaultdict
from random import Random

from django.test import Client
from django.utils import timezone

from evaluation.config.study import parse_config
from evaluation.judging.launch import open_study
from evaluation.judging.observations import iter_answers
from evaluation.models import Assignment, Item, Judge, Judgement, Output, Study, System

SUBJECTS = ["The baker", "My neighbour", "Our teacher", "A young pilot", "The old farmer", "Her cousin"]
VERBS = ["painted", "repaired", "borrowed", "found", "carried", "sold"]
OBJECTS = ["a wooden boat", "two red chairs", "some heavy boxes", "that broken clock", "his green bicycle"]
TIMES = ["before lunch", "on Monday", "last winter", "after work", "at dawn", "in June"]
UNSCREENED = {"quiz": 0, "gold_rate": 0}


def sentences(count):
    every = [f"{s} {v} {o} {t}." for s in SUBJECTS for v in VERBS for o in OBJECTS for t in TIMES]
    return Random(0).sample(every, count)


def make_study(count=10, systems=("alpha", "bravo", "charlie"), spare=10, text=None, launch=True, **config):
    """`count` sampled sentences and `spare` for gold. `text(system's index, original)` gives an output."""
    simulated = config.pop("simulated", False)
    listed = [{"name": name, "file": f"{name}.txt"} for name in systems]
    parsed = parse_config({"slug": "test", "systems": listed, **config})
    study = Study.objects.create(slug=parsed.slug, title="Test", config=parsed.to_dict(), simulated=simulated)
    items = Item.objects.bulk_create(
        Item(study=study, position=at, key=str(at + 1), text=original, sampled=at < count)
        for at, original in enumerate(sentences(count + spare))
    )
    text = text or (lambda index, original: f"{original[:-1]}{' again' * (index + 1)}.")
    for index, name in enumerate(systems):
        system = System.objects.create(study=study, name=name, position=index)
        Output.objects.bulk_create(
            Output(system=system, item=item, text=text(index, item.text)) for item in items[:count]
        )
    if launch:
        open_study(study, parsed)
    return study


def counted(study):
    return Judgement.objects.of(study).counted()


def right_choice(assignment):
    """The right button for a gold pair, worked out from the texts' order and not by the code under test."""
    stored = assignment.gold.expected["choice"]
    return {"1": "2", "2": "1", "tie": "tie"}[stored] if assignment.order == "10" else stored


def outputs_of(task):
    return tuple(Output.objects.get(system=system, item=task.item).text for system in task.lineup.systems)


class Visitor:
    """A judge with a browser that runs no JavaScript."""

    def __init__(self, study=None, path=None, start=True):
        self.client = Client()
        self.path = path or study.judge_path
        self.load()
        if start:
            self.submit()

    def load(self):
        return self._take(self.client.get(self.path, follow=True))

    def send(self, fields):
        return self._take(self.client.post(self.path, fields, follow=True))

    def _take(self, response):
        self.response, self.page = response, response.content.decode()
        if response.redirect_chain:
            self.path = response.redirect_chain[-1][0]
            if self.path.startswith("/j/"):
                self.path = self.path.partition("?")[0]
        return self

    @property
    def form(self):
        """The hidden fields of the page's first form."""
        first = self.page.split("</form>")[0]
        found = re.findall(r'type="hidden" name="([^"]+)" value="([^"]*)"', first)
        return {name: html.unescape(value) for name, value in found}

    def submit(self, **fields):
        return self.send(self.form | fields)

    @property
    def notice(self):
        found = re.search(r'id="notice"[^>]*>(.*?)</p>', self.page)
        return found and html.unescape(found[1])

    def undo(self):
        return self.send({"undo": re.search(r'name="undo" value="(\d+)"', self.page)[1]})

    def has(self, element):
        return f'id="{element}"' in self.page

    @property
    def texts(self):
        return tuple(map(html.unescape, re.findall(r'id="sentence-\d"[^>]*>(.*?)</p>', self.page, re.DOTALL)))

    @property
    def judge(self):
        return Judge.objects.get(token=self.path.split("/")[2])

    @property
    def assignment(self):
        return Assignment.objects.get(judge=self.judge, number=int(self.form["turn"].split(".")[0]))

    def answer(self, regular="1", honest=True):
        """Answers the pair on screen: gold rightly or wrongly, and anything else with `regular`."""
        assignment = self.assignment
        choice = regular
        if assignment.gold:
            right = right_choice(assignment)
            choice = right if honest else "1" if right != "1" else "2"
        return self.submit(choice=choice)

    def work(self, answers=10_000, **how):
        """Goes on until that many answers are given, or there is no pair to answer."""
        while answers and (self.has("sentence-1") or self.form.get("step") == "feedback"):
            if self.has("sentence-1"):
                self.answer(**how)
                answers -= 1
            else:
                self.submit()
        return self

    def work_until(self, kind):
        while self.assignment.purpose != kind:
            self.answer()
        return self


def walk_away(*visitors):
    """As if the lease time had passed."""
    leases = Assignment.objects.filter(judge__in=[each.judge for each in visitors], expires_at__isnull=False)
    leases.update(expires_at=timezone.now())


def reasons(study):
    """How many regular answers the export gives each reason for not counting; "" for those that count."""
    return Counter(answer.excluded_reason for answer in iter_answers(study) if answer.purpose == "regular")


def assert_exactly_full(study, quota):
    """Each pair has its quota from different judges, and its two orders differ by at most one."""
    seen = defaultdict(list)
    for task, judge, order in counted(study).values_list(
        "assignment__task", "assignment__judge", "assignment__order"
    ):
        seen[task].append((judge, order == "10"))
    assert len(seen) == study.tasks.count()
    for answers in seen.values():
        assert len(answers) == len({judge for judge, _ in answers}) == quota
        assert abs(2 * sum(swapped for _, swapped in answers) - quota) <= 1
