"""How a judge comes in: by the open link, an invitation or Prolific, then consent and intake."""

import logging
import secrets
from collections.abc import Iterable, Mapping

from django.db import IntegrityError
from django.utils import timezone
from django.utils.crypto import salted_hmac

from evaluation.judging.locking import locked_study, shared_study
from evaluation.judging.rules import Rules
from evaluation.judging.screening.standing import end_visit
from evaluation.judging.writers import writers
from evaluation.models import Judge, Study
from regen_core.errors import InputError

logger = logging.getLogger(__name__)

Stage = Judge.Stage
LONGEST_INTAKE_ANSWER = 500
MOST_INVITATIONS = 5000


def new_judge(study: Study, **fields: object) -> Judge:
    """Return a judge who is not yet stored. In an unscreened study there is nothing to pass."""
    rules = Rules.of(study)
    defaults = {
        "pseudonym": f"{'simulated' if study.simulated else 'judge'}-{secrets.token_hex(5)}",
        "seed": secrets.randbits(62),
        "qualified": not (rules.quiz or rules.gold_to_count),
    }
    return Judge(study=study, **(defaults | fields))


def admit_judge(study: Study, visit: str = "", prolific: Mapping[str, str] | None = None) -> Judge:
    """Return the judge for this visit or participant, new or not. Start pressed twice names one visit."""
    if prolific:
        judge = new_judge(study, external_id=prolific["PROLIFIC_PID"], entry=dict(prolific))
        known = study.judges.filter(external_id=judge.external_id)
    else:
        name = f"{study.token}:{visit or secrets.token_hex()}"
        judge = new_judge(study, token=salted_hmac("regen.visit", name, algorithm="sha256").hexdigest()[:32])
        known = study.judges.filter(token=judge.token)
    try:
        with shared_study(study):
            if existing := known.first():
                return existing
            advance(judge, Rules.of(study))
            judge.save()
            return judge
    except IntegrityError:  # The other press was being stored at the same moment.
        return known.get()


def invite_judges(study: Study, labels: Iterable[str], actor: object = None) -> list[Judge]:
    """Make a personal link for each label, such as a name or a seat number: all of them, or none."""
    with locked_study(study):
        taken = set(study.judges.values_list("external_id", flat=True))
        judges, barred = [], writers(Rules.of(study).recruiting)
        for line, label in enumerate((" ".join(label.replace("\0", "").split()) for label in labels), 1):
            if not label:
                continue
            if label in taken:
                raise InputError(
                    f"“{label}” is already invited.", "Give each person their own label.", None, line
                )
            if label.casefold() in barred:
                cause = f"“{label}” wrote sentences for this study, and so cannot judge it blind."
                raise InputError(cause, "Invite someone else.", None, line)
            if len(label) > 200:
                raise InputError("The label is over 200 characters long.", "Shorten it.", None, line)
            taken.add(label)
            judges.append(new_judge(study, external_id=label))
        if not 0 < len(judges) <= MOST_INVITATIONS:
            raise InputError(f"There are {len(judges)} labels.", f"Give 1 to {MOST_INVITATIONS}, one a line.")
        study.log("invited judges", str(len(judges)), actor)
        return Judge.objects.bulk_create(judges)


def advance(judge: Judge, rules: Rules) -> None:
    """Move the judge on to the next stage that this study has."""
    judge.last_seen_at = timezone.now()
    if not judge.started_at:
        judge.started_at = judge.last_seen_at
        logger.info("%s: %s started", judge.study, judge)
    if judge.stage == Stage.INSTRUCTIONS and rules.screening.consent:
        judge.stage = Stage.CONSENT
    elif judge.stage in (Stage.INSTRUCTIONS, Stage.CONSENT) and rules.screening.intake:
        judge.stage = Stage.INTAKE
    else:
        judge.stage = Stage.JUDGING


def record_consent(judge: Judge, rules: Rules, agreed: bool) -> None:
    if agreed:
        judge.consented_at = timezone.now()
        advance(judge, rules)
    else:
        end_visit(judge, Judge.Ending.NO_CONSENT)


def intake_answers(rules: Rules, given: Mapping[str, str]) -> dict[str, str]:
    """Return the form's answer to each intake question: "" for none, or for one that was not offered."""
    answers = {}
    for question in rules.screening.intake:
        answer = given.get(f"intake-{question.name}", "").replace("\0", "").strip()
        offered = answer in question.options
        answers[question.name] = (
            answer if offered else "" if question.options else answer[:LONGEST_INTAKE_ANSWER]
        )
    return answers


def record_intake(judge: Judge, rules: Rules, given: Mapping[str, str]) -> None:
    """Keep the answers. The judge stays on this step until every question that needs one has one."""
    judge.intake = intake_answers(rules, given)
    answered = [(question, judge.intake[question.name]) for question in rules.screening.intake]
    if all(answer for question, answer in answered if question.needs_answer):
        advance(judge, rules)
        if any(question.accept and answer not in question.accept for question, answer in answered):
            end_visit(judge, Judge.Ending.SCREENED_OUT)
