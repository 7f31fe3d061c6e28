"""A study's stored answers, and what they say as observations, for results, exports and stopping."""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator
from datetime import datetime
from itertools import combinations
from typing import Any, NamedTuple

from django.db.models import TextField
from django.db.models.functions import Cast

from evaluation.models import Assignment, Judgement, Member, Output, Study, System
from evaluation.models.answers import JudgementQuerySet
from regen_core.batching import batched
from regen_core.questions import Question, Questionnaire, Values
from regen_core.questions.observations import Observation, Preferred, Scored
from regen_core.questions.orders import arrange

CHUNK = 2000
#: Who was shown what, and why the answer may not count.
ASSIGNED = (
    *(f"assignment__{name}" for name in ("judge", "item", "gold", "task__lineup", "order", "purpose")),
    "exclusion",
)


class Answer(NamedTuple):
    """A judge's answers to one screen. Systems, texts and values are in screen order."""

    judge: str
    item: str
    systems: list[str]
    texts: list[str]
    values: Values
    purpose: str
    counted: bool
    excluded_reason: str
    answered_at: datetime
    seconds: float
    document: str = ""


class Lineups:
    """The names of the systems in each of a study's lineups, hidden ones included, by the lineup's id."""

    def __init__(self, study: Study) -> None:
        self.names: dict[int, list[str]] = defaultdict(list)
        self.withdrawn: set[int] = set()
        members = Member.objects.filter(lineup__study=study)
        for lineup, name, status in members.values_list("lineup", "system__name", "system__status"):
            self.names[lineup].append(name)
            if status == System.Status.WITHDRAWN:
                self.withdrawn.add(lineup)


class StoredAnswers:
    """A study's answers as rows of ids, and what those ids stand for."""

    def __init__(self, study: Study, among: JudgementQuerySet | None = None) -> None:
        # Chosen first, so that no answer refers to a lineup or a judge that is added while this runs.
        self._stored = Judgement.objects.of(study) if among is None else among
        self.study, self._lineups, self._gold = study, Lineups(study), study.gold.in_bulk()
        self._judges = dict(study.judges.values_list("id", "pseudonym"))
        sample = study.items.filter(sampled=True).values_list("id", "key", "document")
        self._items = {pk: (key, document) for pk, key, document in sample}

    def rows(self, first: str, *order_by: str) -> Iterator[tuple[Any, ...]]:
        """Yield for each answer the column `first`, its seconds, its values as JSON, and `ASSIGNED`."""
        stored = self._stored.with_exclusions().annotate(written=Cast("values", TextField()))
        return stored.order_by(*order_by).values_list(first, "seconds", "written", *ASSIGNED).iterator(CHUNK)

    def judge(self, judge: int) -> str:
        return self._judges.get(judge, "")

    def item(self, item: int, gold: int | None) -> tuple[str, str]:
        """Return the key of the item or gold question, and its document."""
        return (self._gold[gold].key, self._items.get(item, ("", ""))[1]) if gold else self._items[item]

    def systems(self, gold: int | None, lineup: int, order: str) -> list[str]:
        """Return the systems' names in screen order."""
        return arrange(self._gold[gold].names if gold else self._lineups.names[lineup], order)

    def standing(self, lineup: int, purpose: str, exclusion: str) -> tuple[bool, str]:
        """Return whether an answer counts, and if not, why."""
        withdrawn = lineup in self._lineups.withdrawn and exclusion != "undone"
        counts = purpose == Assignment.Purpose.REGULAR and not exclusion
        return counts, "system withdrawn" if withdrawn else exclusion

    def __iter__(self) -> Iterator[Answer]:
        # Each text is fetched once, when its item is first met, and shared by the answers that repeat it.
        texts: dict[int, dict[str, str]] = defaultdict(dict)
        for chunk in batched(self.rows("answered_at", "id"), CHUNK):
            met = {item for _, _, _, _, item, *_ in chunk if item and item not in texts}
            texts |= load_texts(self.study, met)
            for at, seconds, values, judge, item, gold, lineup, order, purpose, exclusion in chunk:
                (key, document), names = self.item(item, gold), self.systems(gold, lineup, order)
                shown = arrange(self._gold[gold].contents, order) if gold else [texts[item][n] for n in names]
                standing = purpose, *self.standing(lineup, purpose, exclusion), at, round(seconds, 3)
                yield Answer(self.judge(judge), key, names, shown, json.loads(values), *standing, document)


def iter_answers(study: Study, among: JudgementQuerySet | None = None) -> Iterator[Answer]:
    """Yield the study's answers, counted or not, in the order given. Judges appear under their pseudonyms."""
    yield from StoredAnswers(study, among)


def load_texts(study: Study, items: Iterable[int]) -> dict[int, dict[str, str]]:
    """Return the outputs for some items, by the item's id and the system's name."""
    texts: dict[int, dict[str, str]] = defaultdict(dict)
    for chunk in batched(items, CHUNK):
        outputs = Output.objects.filter(item__in=chunk, system__study=study)
        for item, system, text in outputs.values_list("item", "system__name", "text"):
            texts[item][system] = text
    return texts


def observe(asked: Questionnaire, answers: Iterable[Answer]) -> Iterator[tuple[Answer, str, Observation]]:
    """Yield each observation, with its answer and the key of its question."""
    for answer in answers:
        for question in asked.questions:
            for observation in question.observe(answer.values[question.key]):
                yield answer, question.key, observation


def analysed_as(question: Question) -> str:
    """Return the kind of `Criterion` that the question is, or "" if its answers are not analysed."""
    return str((question.criterion() or {}).get("kind", ""))


def is_lower_better(question: Question) -> bool:
    return analysed_as(question) == "ranking" or bool((question.criterion() or {}).get("lower_is_better"))


def compare_outputs(question: Question, value: Any) -> Iterator[tuple[int, int, float]]:
    """Yield each two places that an answer compares, and the first one's lead in grades, points or ranks."""
    scores, sign = [], -1 if is_lower_better(question) else 1
    for seen in question.observe(value):
        if isinstance(seen, Preferred):
            yield seen.first, seen.second, {"1": 1, "2": -1}.get(seen.choice, 0) * (seen.grade or 1)
        elif isinstance(seen, Scored) and not isinstance(seen.score, str):
            scores.append((seen.place, sign * seen.score))
    for (first, one), (second, other) in combinations(scores, 2):
        yield first, second, one - other
