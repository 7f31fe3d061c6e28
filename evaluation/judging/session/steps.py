"""A judge's request in two steps: acting on the form that they sent, then moving them to their next screen.

Callers hold the study's lock, through `locked_judge`.
"""

from collections.abc import Mapping
from typing import NamedTuple

from evaluation.judging.rules import Rules
from evaluation.judging.screening.standing import may_return, reopen_visit
from evaluation.judging.session.answers import find_turn, record_judgement, undo_judgement
from evaluation.judging.session.assignment import NoTask, assign_task, cut_short, finish, is_full
from evaluation.judging.session.changes import change_judgement, may_change
from evaluation.judging.session.contents import contents_of
from evaluation.judging.session.entry import advance, intake_answers, record_consent, record_intake
from evaluation.judging.session.fields import takes_one_press
from evaluation.judging.session.notices import Notice, NotRecorded
from evaluation.models import Assignment, Judge, Study
from regen_core.questions import Form, Unanswered

Stage = Judge.Stage


class Incomplete(NamedTuple):
    """A form that goes back to its judge, with what is wrong in each field."""

    assignment: Assignment
    sent: Form
    problems: dict[str, str]


class Changed(NamedTuple):
    """An earlier answer that a panellist has gone back to, and saved."""

    assignment: Assignment


#: What a judge is to see: a task, a stage on the way to the tasks, or the reason that there is neither.
Screen = Assignment | Stage | NoTask


def take_step(judge: Judge, rules: Rules, sent: Form) -> Notice | Incomplete | Changed | None:
    """Act on the form. Return None if the judge simply goes on, and a notice if it was not recorded."""
    form = {name: values[-1] for name, values in sent.items() if values}
    try:
        if "turn" in form:
            return answer(judge, rules, sent, form)
        if "undo" in form:
            undo_judgement(judge, rules, form["undo"])
        elif form.get("step") == "leave":
            leave(judge, rules)
        else:
            pass_stage(judge, rules, form)
    except NotRecorded as refusal:
        return refusal.notice
    return None


def answer(judge: Judge, rules: Rules, sent: Form, form: Mapping[str, str]) -> Incomplete | Changed | None:
    """Record the answers, or hand the form back if its turn is not over, even during a pause."""
    is_change = form.get("step") == "change"
    asked = rules.questionnaire
    if asked.reads_texts:
        asked = asked.about(contents_of(find_turn(judge, form["turn"])[0], judge.study)[0])
    try:
        values = asked.parse(sent)
    except Unanswered as error:
        if takes_one_press(asked):
            raise NotRecorded(Notice.INVALID) from None
        assignment, revision = find_turn(judge, form["turn"])
        is_open = assignment.state != Assignment.State.ANSWERED and not judge.excluded_reason
        if revision != assignment.revision or not (is_open or (is_change and may_change(judge, rules))):
            raise NotRecorded(Notice.STALE) from None
        return Incomplete(assignment, sent, error.problems)
    if is_change:
        return Changed(change_judgement(judge, rules, form["turn"], values))
    record_judgement(judge, rules, form["turn"], values, seconds_in(form))
    return None


def pass_stage(judge: Judge, rules: Rules, form: Mapping[str, str]) -> None:
    step, agreed = form.get("step"), "decline" not in form
    if step != judge.stage or judge.ending:
        differs = (step == Stage.CONSENT and agreed != bool(judge.consented_at)) or (
            step == Stage.INTAKE and intake_answers(rules, form) != judge.intake
        )
        if differs:
            raise NotRecorded(Notice.ENDED if judge.ending else Notice.ANSWERED)
    elif step == Stage.CONSENT:
        record_consent(judge, rules, agreed)
    elif step == Stage.INTAKE:
        record_intake(judge, rules, form)
    else:
        advance(judge, rules)


def leave(judge: Judge, rules: Rules) -> None:
    """End the visit of a judge who is waiting. Nobody can finish early while there is work for them."""
    match next_screen(judge, rules):
        case NoTask.WAITING:
            finish(judge)
        case NoTask.PAUSED:
            cut_short(judge, rules)
        case NoTask.ENDED:
            pass
        case _:
            raise NotRecorded(Notice.WORK_LEFT)


def seconds_in(form: Mapping[str, str]) -> float | None:
    try:
        return float(form.get("seconds", ""))
    except ValueError:
        return None


def next_screen(judge: Judge, rules: Rules) -> Screen:
    """Hand the judge work, or end or reopen their visit, as the study now stands. Return what they see."""
    is_over = judge.study.state == Study.State.CLOSED or (judge.ending and not may_return(judge, rules))
    if is_over or judge.stage == Stage.JUDGING:
        return assign_task(judge, rules)
    if judge.stage != Stage.FEEDBACK and is_full(judge.study):
        finish(judge)
        return NoTask.ENDED
    reopen_visit(judge, rules)
    return Stage(judge.stage)
