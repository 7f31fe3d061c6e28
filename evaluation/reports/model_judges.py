"""Models' answers, as the statistics take them and as a file."""

from collections.abc import Iterator
from itertools import combinations
from typing import Any

from django.db.models import Q, QuerySet

from evaluation.judging.rules import asked_in
from evaluation.models import Lineup, ModelAnswer, ModelJudge, Output, Study
from evaluation.reports.disclosure import PUBLIC, Disclosure
from regen_core import stats
from regen_core.questions import Question
from regen_core.questions.observations import Observation, Preferred, Scored
from regen_core.questions.orders import arrange
from regen_core.report.writers.rows import write_jsonl

CHUNK = 2000
EXPORTED = ("outcome", "values", "correct", "problem", "request", "reply", "tokens")


def model_rows(study: Study) -> Iterator[stats.Judgement | stats.Score]:
    """Yield the models' choices and scores. A call that gave no answer gives no row."""
    if not study.model_judges.exists():
        return
    questions = [question for question in asked_in(study).questions if question.criterion()]
    lineups = {lineup.pk: lineup.names for lineup in study.lineups.with_systems()}
    outputs = Output.objects.filter(system__study=study).values_list("system__name", "item__key", "text")
    texts = {(system, item): text for system, item, text in outputs}
    documents = dict(study.items.filter(sampled=True).values_list("key", "document"))
    answers = _answers(study).filter(task__lineup__in=lineups)
    columns = ("judge__name", "judge__kind", "task__item__key", "task__lineup", "order", "values")
    for model, kind, item, lineup, order, values in answers.values_list(*columns).iterator(CHUNK):
        systems = arrange(lineups[lineup], order)
        for question in (each for each in questions if each.key in values):
            for seen in _observations(question, values[question.key], kind):
                if isinstance(seen, Scored):
                    system = systems[seen.place]
                    about = model, item, system, seen.score, question.key, documents[item]
                    yield stats.Score(*about, screen="\t".join(systems), characters=len(texts[system, item]))
                elif isinstance(seen, Preferred):
                    one, two = systems[seen.first], systems[seen.second]
                    shown = one, two, seen.choice, texts[one, item], texts[two, item]
                    yield stats.Judgement(
                        model,
                        item,
                        *shown,
                        question=question.key,
                        document=documents[item],
                        grade=seen.grade or None,
                    )


def _observations(question: Question, value: Any, kind: str) -> list[Observation]:
    """Turn ranks, and a metric's scores for anything but a rating, into pairs that keep their places."""
    criterion = stats.Criterion(**question.criterion() or {})
    if kind == ModelJudge.Kind.SCORES and criterion.kind == "rating":
        return [Scored(at, -score if criterion.lower_is_better else score) for at, score in enumerate(value)]
    if kind == ModelJudge.Kind.SCORES:
        return _pairs(value)
    seen = question.observe(value)
    if criterion.kind == "ranking":
        return _pairs([-float(each.score) for each in seen if isinstance(each, Scored)])
    return seen


def _pairs(merits: list[float]) -> list[Observation]:
    gaps = [(a, b, merits[b] - merits[a]) for a, b in combinations(range(len(merits)), 2)]
    return [Preferred(a, b, "tie" if not gap else "12"[gap > 0], abs(gap)) for a, b, gap in gaps]  # type: ignore[arg-type]


def export_model_answers(study: Study, disclosure: Disclosure = PUBLIC) -> Iterator[bytes]:
    """Write a line of JSON for each call or uploaded answer. Gold is left out while it is secret."""
    lineups = {each.pk: each.names for each in Lineup.with_hidden.filter(study=study).with_systems()}
    answers = _answers(study).filter(Q(task__lineup__in=lineups) | Q(task=None))
    if not disclosure.shows_gold(study):
        answers = answers.filter(gold=None)
    columns = (
        "judge__name",
        "task__item__key",
        "gold__key",
        "task__lineup",
        "gold__names",
        "order",
        "answered_at",
    )

    def rows() -> Iterator[list[Any]]:
        stored = answers.values_list(*columns, *EXPORTED).iterator(CHUNK // 10)
        for model, item, gold, lineup, names, order, at, *rest in stored:
            systems = arrange(names or lineups[lineup], order)
            yield [
                model,
                "gold" if gold else "regular",
                gold or item,
                systems,
                *rest,
                at.isoformat("T", "seconds"),
            ]

    return write_jsonl(["model_judge", "kind", "item", "systems", *EXPORTED, "answered_at"], rows())


def _answers(study: Study) -> QuerySet[ModelAnswer]:
    return ModelAnswer.objects.filter(judge__study=study).order_by("id")
