"""A study's stored answers, and what they say as observations, for results, exports and stopping."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from datetime import datetime
from itertools import combinations
from typing import Any, NamedTuple

from django.db.models import Max

from evaluation.models import Assignment, Judgement, Member, Output, Study, System
from evaluation.models.answers import JudgementQuerySet
from regen_core.batching import batched
from regen_core.questions import Question, Questionnaire, Values
from regen_core.questions.observations import Observation, Preferred, Scored
from regen_core.questions.orders import arrange

CHUNK = 2000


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

    def reason(self, lineup: int | None, exclusion: str) -> str:
        """Return why an answer on this lineup does not count."""
        return "system withdrawn" if lineup in self.withdrawn and exclusion != "undone" else exclusion


def iter_answers(study: Study, among: JudgementQuerySet | None = None) -> Iterator[Answer]:
    """Yield the study's answers, counted or not, in the order given. Judges appear under their pseudonyms."""
    stored = Judgement.objects.of(study) if among is None else among
    # Later answers are left out: they could belong to lineups that are added while this runs.
    if (last := stored.aggregate(last=Max("id"))["last"]) is None:
        return
    lineups, gold = Lineups(study), study.gold.in_bulk()
    keys, documents = load_sample(study)
    # Each text is fetched once, when its item is first met, and shared by the answers that repeat it.
    texts: dict[int, dict[str, str]] = {}
    rows = (
        stored.filter(id__lte=last)
        .with_exclusions()
        .order_by("id")
        .values_list(
            *("values", "counts", "exclusion", "answered_at", "seconds", "assignment__judge__pseudonym"),
            *(f"assignment__{name}" for name in ("purpose", "order", "task__lineup", "gold", "item")),
        )
    )
    for chunk in batched(rows.iterator(CHUNK), CHUNK):
        texts |= load_texts(study, {row[-1] for row in chunk if row[-1] and row[-1] not in texts})
        for values, counts, reason, at, seconds, judge, purpose, order, lineup, card, item in chunk:
            if purpose == Assignment.Purpose.REGULAR:
                key, systems, reason = keys[item], lineups.names[lineup], lineups.reason(lineup, reason)
                shown = [texts[item][system] for system in systems]
            else:
                key, systems, shown = gold[card].key, gold[card].names, gold[card].contents
            systems, shown = arrange(systems, order), arrange(shown, order)
            standing = purpose, counts, reason, at, round(seconds, 3)
            yield Answer(judge, key, systems, shown, values, *standing, documents.get(item, ""))


def load_sample(study: Study) -> tuple[dict[int, str], dict[int, str]]:
    """Return the sampled items' keys, and their documents, by the item's id."""
    sample = study.items.filter(sampled=True).values_list("id", "key", "document")
    return {pk: key for pk, key, _ in sample}, {pk: document for pk, _, document in sample}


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
