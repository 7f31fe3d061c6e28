"""A study's stored answers, and what they say as observations, for results, exports and stopping."""

from collections.abc import Iterable, Iterator
from datetime import datetime
from typing import TYPE_CHECKING, NamedTuple

from django.db.models import Max, QuerySet

from evaluation.models import Assignment, Judgement, Lineup, Output, Study, System
from regen_core.questions import Questionnaire, Values
from regen_core.questions.observations import Observation, Preferred, Scored
from regen_core.questions.orders import arrange

if TYPE_CHECKING:
    from regen_core import stats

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


def iter_answers(study: Study, among: QuerySet[Judgement] | None = None) -> Iterator[Answer]:
    """Yield the study's answers, counted or not, in the order given. Judges appear under their pseudonyms."""
    stored = Judgement.objects.of(study) if among is None else among
    # Later answers are left out: they could belong to lineups that are added while this runs.
    if (last := stored.aggregate(last=Max("id"))["last"]) is None:
        return
    lineups = {each.pk: each.systems for each in Lineup.with_hidden.filter(study=study).with_systems()}
    names = {lineup: [system.name for system in systems] for lineup, systems in lineups.items()}
    withdrawn = {
        pk for pk, systems in lineups.items() if System.Status.WITHDRAWN in (s.status for s in systems)
    }
    keys = dict(study.items.filter(sampled=True).values_list("id", "key"))
    # Each text is fetched once and shared, however many answers repeat it.
    outputs = Output.objects.filter(system__study=study).values_list("system", "item", "text")
    texts = {(system, item): text for system, item, text in outputs}
    gold = study.gold.in_bulk()
    rows = (
        stored.filter(id__lte=last)
        .with_exclusions()
        .order_by("id")
        .values_list(
            *("values", "counts", "exclusion", "answered_at", "seconds", "assignment__judge__pseudonym"),
            *(f"assignment__{name}" for name in ("purpose", "order", "task__lineup", "item", "gold")),
        )
    )
    for values, counts, reason, at, seconds, judge, purpose, order, lineup, item, card in rows.iterator(
        CHUNK
    ):
        if purpose == Assignment.Purpose.REGULAR:
            key, systems = keys[item], names[lineup]
            shown = [texts[system.pk, item] for system in lineups[lineup]]
            reason = "system withdrawn" if lineup in withdrawn and reason != "undone" else reason
        else:
            key, systems, shown = gold[card].key, gold[card].names, gold[card].contents
        systems, shown = arrange(systems, order), arrange(shown, order)
        yield Answer(judge, key, systems, shown, values, purpose, counts, reason, at, round(seconds, 3))


def observe(asked: Questionnaire, answers: Iterable[Answer]) -> Iterator[tuple[Answer, str, Observation]]:
    """Yield each observation, with its answer and the key of its question."""
    for answer in answers:
        for question in asked.questions:
            for observation in question.observe(answer.values[question.key]):
                yield answer, question.key, observation


def tabulate(asked: Questionnaire, answers: Iterable[Answer]) -> "tuple[stats.Judgements, stats.Scores]":
    """Return the choices and the scores among the answers, as the statistics take them."""
    from regen_core import stats  # SciPy is slow to import, and judging seldom needs it.

    scores: list[stats.Score] = []

    def choices() -> Iterator[stats.Judgement]:
        for answer, key, seen in observe(asked, answers):
            who, systems, texts = (answer.judge, answer.item), answer.systems, answer.texts
            standing = answer.purpose, answer.counted, answer.excluded_reason, answer.seconds
            if isinstance(seen, Scored):
                scores.append(
                    stats.Score(*who, systems[seen.place], seen.score, key, "", *standing, "\t".join(systems))
                )
            elif isinstance(seen, Preferred):
                first, second = seen.first, seen.second
                shown = systems[first], systems[second], seen.choice, texts[first], texts[second]
                yield stats.Judgement(*who, *shown, *standing, question=key, grade=seen.grade)

    return stats.Judgements.from_rows(choices()), stats.Scores.from_rows(scores)
