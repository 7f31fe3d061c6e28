"""Prolific's links, and the lists that its bulk approval and bonus boxes take."""

from decimal import ROUND_HALF_UP, Decimal

from django.db.models import Q, QuerySet

from evaluation.judging.rules import Rules
from evaluation.models import Judge, Study

ENTRY_QUERY = "?PROLIFIC_PID={{%PROLIFIC_PID%}}&STUDY_ID={{%STUDY_ID%}}&SESSION_ID={{%SESSION_ID%}}"
PAID_ENDINGS = (Judge.Ending.COMPLETE, Judge.Ending.NO_WORK, Judge.Ending.CLOSED)


def return_link(code: str) -> str:
    return f"https://app.prolific.com/submissions/complete?cc={code}"


def approved(study: Study) -> QuerySet[Judge]:
    """Participants who ended in good standing, were reinstated, or were at work when the study closed."""
    earned = Q(ending__in=PAID_ENDINGS) | Q(vouched=True)
    if study.state == Study.State.CLOSED:
        earned |= Q(ending="", regular_answers__gt=0)
    return study.judges.filter(earned, excluded_reason="", entry__has_key="PROLIFIC_PID").order_by("id")


def approval_list(study: Study) -> str:
    return "".join(f"{judge.external_id}\n" for judge in approved(study))


def bonus_list(study: Study) -> str:
    """Gold and surplus answers are paid like any other: the judge cannot tell them apart."""
    rate = Decimal(str(Rules.of(study).recruiting.bonus_per_pair))
    lines = []
    for judge in approved(study):
        amount = (rate * (judge.regular_answers + judge.gold_answers)).quantize(
            Decimal("0.01"), ROUND_HALF_UP
        )
        if amount:
            lines.append(f"{judge.external_id},{amount}\n")
    return "".join(lines)
