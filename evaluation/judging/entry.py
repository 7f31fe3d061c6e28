"""How a judge comes in: by the open link, an invitation or Prolific, then consent and intake."""

import logging
import re
import secrets
from collections.abc import Iterable, Mapping

from django.utils import timezone
from django.utils.crypto import salted_hmac

from evaluation.judging.locking import locked_study
from evaluation.judging.rules import Rules
from evaluation.judging.standing import end_visit
from evaluation.models import Judge, Study
from regen_core.errors import InputError

logger = logging.getLogger(__name__)

Stage = Judge.Stage
PROLIFIC_ID = re.compile(r"[A-Za-z0-9][A-Za-z0-9_-]{0,63}")
LONGEST_INTAKE_ANSWER = 500
MOST_INVITATIONS = 5000


def new_judge(study: Study, **fields: object) -> Judge:
    """Not yet stored. In an unscreened study there is nothing to pass."""
    rules = Rules.of(study)
    defaults = {
        "pseudonym": f"{'simulated' if study.simulated else 'judge'}-{secrets.token_hex(5)}",
        "seed": secrets.randbits(62),
        "qualified": not (rules.quiz or rules.gold_to_count),
    }
    return Judge(study=study, **(defaults | fields))


def admit_judge(study: Study, visit: str = "", prolific: Mapping[str, str] | None = None) -> Judge:
    """The judge for this visit or participant, new or not. A start button pressed twice names one visit."""
    with locked_study(study):
        if prolific:
            judge = new_judge(study, external_id=prolific["PROLIFIC_PID"], entry=dict(prolific))
            known = study.judges.filter(external_id=judge.external_id)
        else:
            name = f"{study.token}:{visit or secrets.token_hex()}"
            judge = new_judge(
                study, token=salted_hmac("regen.visit", name, algorithm="sha256").hexdigest()[:32]
            )
            known = study.judges.filter(token=judge.token)
        if existing := known.first():
            return existing
        advance(judge, Rules.of(study))
        judge.save()
        return judge


def prolific_entry(given: Mapping[str, str]) -> dict[str, str] | None:
    """Prolific's entry parameters, or None without a usable participant id."""
    values = {name: given.get(name, "").strip() for name in ("PROLIFIC_PID", "STUDY_ID", "SESSION_ID")}
    entry = {name: value for name, value in values.items() if PROLIFIC_ID.fullmatch(value)}
    return entry if "PROLIFIC_PID" in entry else None


def invite_judges(study: Study, labels: Iterable[str], actor: object = None) -> list[Judge]:
    """A personal link for each label, such as a name or a seat number. All are made, or none."""
    with locked_study(study):
        taken = set(study.judges.values_list("external_id", flat=True))
        judges = []
        for line, label in enumerate((" ".join(label.replace("\0", "").split()) for label in labels), 1):
            if not label:
                continue
            if label in taken:
                raise InputError(
                    f"“{label}” is already invited.", "Give each person their own label.", None, line
                )
            if len(label) > 200:
                raise InputError("The label is over 200 characters long.", "Shorten it.", None, line)
            taken.add(label)
            judges.append(new_judge(study, external_id=label))
        if not 0 < len(judges) <= MOST_INVITATIONS:
            raise InputError(f"There are {len(judges)} labels.", f"Give 1 to {MOST_INVITATIONS}, one a line.")
        study.log("invited judges", str(len(judges)), actor)
        return Judge.objects.bulk_create(judges)


def advance(judge: Judge, rules: Rules) -> None:
    """Moves the judge on to the next stage that this study has."""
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


def record_intake(judge: Judge, rules: Rules, given: Mapping[str, str]) -> None:
    """Keeps the answers. The judge stays on this step until every question that needs one has one."""
    missing = refused = False
    for question in rules.screening.intake:
        answer = given.get(f"intake-{question.name}", "").replace("\0", "").strip()
        if question.options and answer not in question.options:
            answer = ""
        judge.intake = judge.intake | {question.name: answer[:LONGEST_INTAKE_ANSWER]}
        missing |= question.needs_answer and not answer
        refused |= bool(question.accept) and answer not in question.accept
    if not missing:
        advance(judge, rules)
        if refused:
            end_visit(judge, Judge.Ending.SCREENED_OUT)
