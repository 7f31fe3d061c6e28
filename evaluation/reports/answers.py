"""Every stored answer of a study, as rows of the judgement table."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from django.db.models import BooleanField, ExpressionWrapper, Max

from evaluation.judging.screening.standing import excluded_reason
from evaluation.models import Judgement, Output, Study, System
from evaluation.models.judges import COUNTED
from evaluation.reports.disclosure import PUBLIC, Disclosure
from regen_core.report.rows import COLUMNS, Answer, Cell

CHUNK = 2000
#: The item of a gold or quiz answer whose question is secret.
WITHHELD = "withheld"


class Shown(NamedTuple):
    """What a comparison or gold pair puts on the screen when its sides are not swapped."""

    item: str
    systems: tuple[str, str]
    texts: tuple[str, str]
    withdrawn: bool = False


def iter_answers(study: Study, disclosure: Disclosure = PUBLIC) -> Iterator[Answer]:
    """Yield every answer, counted or not, in the order given. Judges appear under their pseudonyms."""
    stored = Judgement.objects.of(study)
    # Later answers are left out: they could belong to comparisons that are added while this runs.
    last = stored.aggregate(last=Max("id"))["last"]
    if last is None:
        return
    comparisons, gold = _comparisons(study), _gold(study, disclosure)
    rows = (
        stored.filter(id__lte=last)
        .annotate(counts=ExpressionWrapper(COUNTED, BooleanField()))
        .order_by("id")
        .values_list(
            *("choice", "counts", "answered_at", "seconds", "undone_at"),
            *(f"assignment__{name}" for name in ("kind", "comparison_id", "gold_id", "swapped", "seat")),
            *(f"assignment__judge__{name}" for name in ("pseudonym", "qualified", "excluded_reason")),
        )
    )
    for row in rows.iterator(CHUNK):
        choice, counts, at, seconds, undone_at, kind, comparison, gold_id, swapped, seat = row[:10]
        judge, qualified, exclusion = row[10:]
        shown = comparisons[comparison] if comparison else gold[gold_id]
        system_1, system_2 = shown.systems[::-1] if swapped else shown.systems
        text_1, text_2 = shown.texts[::-1] if swapped else shown.texts
        winner = {"1": system_1, "2": system_2}.get(choice, "tie")
        reason = excluded_reason(
            kind=kind,
            undone=bool(undone_at),
            seated=seat is not None,
            qualified=qualified,
            judge_reason=disclosure.reason(exclusion),
        )
        if shown.withdrawn and not undone_at:
            reason = "system withdrawn"
        yield Answer(
            *(judge, shown.item, system_1, system_2, choice, winner, text_1, text_2, kind, bool(counts)),
            excluded_reason=reason,
            answered_at=at.isoformat(timespec="seconds"),
            seconds=round(seconds, 3),
        )


def judgement_table(
    study: Study, answers: Iterable[Answer], *, identities: bool = False
) -> tuple[list[str], Iterator[Sequence[Cell]]]:
    """Return the header and rows of an export. Extra columns keep a study's warnings with its data."""
    warnings = {
        "simulated": study.simulated,
        "optional_stopping": study.rules.get("stopping", {}).get("enabled"),
    }
    flags: dict[str, Cell] = {name: True for name, applies in warnings.items() if applies}
    columns, known = _identities(study) if identities else ([], {})
    unknown = [""] * len(columns)
    return [*COLUMNS, *flags, *columns], (
        [*answer, *flags.values(), *known.get(answer.judge, unknown)] for answer in answers
    )


def _identities(study: Study) -> tuple[list[str], dict[str, list[str]]]:
    questions = [question["name"] for question in study.rules.get("screening", {}).get("intake", [])]
    known = {
        pseudonym: [external_id, *(intake.get(name, "") for name in questions)]
        for pseudonym, external_id, intake in study.judges.values_list("pseudonym", "external_id", "intake")
    }
    return ["external_id", *(f"intake_{name}" for name in questions)], known


def _comparisons(study: Study) -> dict[int, Shown]:
    # Each text is fetched once and shared, however many comparisons and answers repeat it.
    outputs = {
        output: (system, text, status == System.Status.WITHDRAWN)
        for output, system, text, status in Output.objects.filter(system__study=study).values_list(
            "id", "system__name", "text", "system__status"
        )
    }
    rows = study.comparisons.values_list("id", "item__key", "output_a_id", "output_b_id")
    shown = {}
    for comparison, item, a, b in rows:
        if a in outputs and b in outputs:
            systems, texts, withdrawn = zip(outputs[a], outputs[b], strict=True)
            shown[comparison] = Shown(item, systems, texts, any(withdrawn))
    return shown


def _gold(study: Study, disclosure: Disclosure) -> dict[int, Shown]:
    if disclosure.shows_gold(study):
        return {g.id: Shown(g.key, g.names, (g.text_a, g.text_b)) for g in study.gold.all()}
    return {gold.id: Shown(WITHHELD, gold.names, ("", "")) for gold in study.gold.all()}
