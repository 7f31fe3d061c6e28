"""Every stored answer of a study, as rows of the judgement table."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from evaluation.judging.observations import Answer, iter_answers, observe
from evaluation.judging.rules import asked_in
from evaluation.models import Assignment, Study
from evaluation.reports.disclosure import PUBLIC, Disclosure
from regen_core.questions import Questionnaire
from regen_core.questions.observations import Preferred
from regen_core.report.writers.rows import COLUMNS, Cell

#: The item of a gold or quiz answer whose question is secret.
WITHHELD = "withheld"


def disclosed_answers(study: Study, disclosure: Disclosure = PUBLIC) -> Iterator[Answer]:
    """Yield every answer, without what the disclosure keeps back."""
    shows_gold = disclosure.shows_gold(study)
    for answer in iter_answers(study):
        if answer.excluded_reason:
            answer = answer._replace(excluded_reason=disclosure.reason(answer.excluded_reason))
        if answer.purpose != Assignment.Purpose.REGULAR and not shows_gold:
            answer = answer._replace(item=WITHHELD, texts=[""] * len(answer.texts))
        yield answer


def judgement_rows(asked: Questionnaire, answers: Iterable[Answer]) -> Iterator[list[Any]]:
    """Yield a row of `COLUMNS` for each choice between two outputs."""
    for answer, _, seen in observe(asked, answers):
        if isinstance(seen, Preferred):
            systems = answer.systems[seen.first], answer.systems[seen.second]
            winner = {"1": systems[0], "2": systems[1]}.get(seen.choice, "tie")
            yield [
                *(answer.judge, answer.item, *systems, seen.choice, winner),
                *(answer.texts[seen.first], answer.texts[seen.second], answer.purpose, answer.counted),
                *(answer.excluded_reason, answer.answered_at.isoformat(timespec="seconds"), answer.seconds),
            ]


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
        [*row, *flags.values(), *known.get(row[0], unknown)]
        for row in judgement_rows(asked_in(study), answers)
    )


def _identities(study: Study) -> tuple[list[str], dict[str, list[str]]]:
    questions = [question["name"] for question in study.rules.get("screening", {}).get("intake", [])]
    known = {
        pseudonym: [external_id, *(intake.get(name, "") for name in questions)]
        for pseudonym, external_id, intake in study.judges.values_list("pseudonym", "external_id", "intake")
    }
    return ["external_id", *(f"intake_{name}" for name in questions)], known
