"""Acting on a form that a judge sent. A form from a step that is over changes nothing."""

from collections.abc import Mapping

from evaluation.judging.answers import record_judgement, undo_judgement
from evaluation.judging.assignment import NoPair, assign_pair, finish
from evaluation.judging.entry import advance, record_consent, record_intake
from evaluation.judging.rules import Rules
from evaluation.judging.standing import end_visit
from evaluation.models import Judge

Stage = Judge.Stage


def take_step(judge: Judge, rules: Rules, form: Mapping[str, str]) -> None:
    """The caller holds the study's lock, through `locked_judge`."""
    step = form.get("step")
    if judge.ending:
        return
    if "choice" in form:
        record_judgement(judge, rules, form.get("turn", ""), form["choice"], seconds_in(form))
    elif "undo" in form:
        undo_judgement(judge, rules, form["undo"])
    elif step == "leave" and judge.stage == Stage.JUDGING:
        leave(judge, rules)
    elif step != judge.stage:
        return
    elif step == Stage.CONSENT:
        record_consent(judge, rules, agreed="decline" not in form)
    elif step == Stage.INTAKE:
        record_intake(judge, rules, form)
    else:
        advance(judge, rules)


def leave(judge: Judge, rules: Rules) -> None:
    """A judge need not wait for work, but cannot finish early while there is some."""
    match assign_pair(judge, rules):
        case NoPair.WAITING:
            finish(judge)
        case NoPair.PAUSED:
            end_visit(judge, Judge.Ending.CLOSED)


def seconds_in(form: Mapping[str, str]) -> float | None:
    try:
        return float(form.get("seconds", ""))
    except ValueError:
        return None
