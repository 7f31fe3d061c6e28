"""Handing out work. Callers hold the study's lock, through `locked_judge`."""

from enum import Enum

from django.db.models import Exists, F, OuterRef, QuerySet
from django.utils import timezone

from evaluation.judging import queries
from evaluation.judging.locking import is_sharing, require_whole_study
from evaluation.judging.rules import Rules
from evaluation.judging.screening.deck import gold_is_due, is_in_doubt, next_gold
from evaluation.judging.screening.grading import before_last_answer, screen_last_answer
from evaluation.judging.screening.standing import (
    end_visit,
    has_completed,
    may_return,
    reopen_visit,
    review_stopping,
)
from evaluation.judging.session.documents import has_documents, next_in_order
from evaluation.judging.status import AimState, aim_state
from evaluation.judging.tasks.seats import (
    expire_leases,
    lease_end,
    order_of,
    release_seats,
    retake_seat,
    surplus,
    take_seat,
)
from evaluation.models import Assignment, Judge, Study, Task, rows

Purpose, State = Assignment.Purpose, Assignment.State


class NoTask(Enum):
    """Why there is no task to show."""

    ENDED = "ended"
    PAUSED = "paused"
    WAITING = "waiting"


def assign_task(judge: Judge, rules: Rules) -> Assignment | NoTask:
    """Return the task that the judge is on, or lease their next. End or reopen their visit to match."""
    state = judge.study.state
    if state == Study.State.CLOSED and not judge.ending:
        cut_short(judge, rules)
    if state != Study.State.RUNNING:
        return NoTask.ENDED if judge.ending else NoTask.PAUSED
    if judge.ending and not may_return(judge, rules):
        # All that can be left is a last answer that was undone.
        return (resume(judge, rules) if has_completed(judge) else None) or NoTask.ENDED
    if assignment := (find_invited_work if rules.recruiting.mode == "invitation" else find_work)(
        judge, rules
    ):
        reopen_visit(judge, rules)
        return assignment
    if not judge.ending and judge.regular_answers < rules.cap and leases_wanted_by(judge).exists():
        return NoTask.WAITING
    finish(judge)
    return NoTask.ENDED


def find_work(judge: Judge, rules: Rules) -> Assignment | None:
    if queries.has_open_or_expired(judge):
        expire_leases(judge.study)
        if resumed := resume(judge, rules):
            return resumed
    return hand_out(judge, rules)


def find_invited_work(judge: Judge, rules: Rules) -> Assignment | None:
    """Find work, taking another judge's expired lease only when nothing else is left.

    Invited judges come back after a break. If others had filled their screen order meanwhile, they
    could never judge it, and a panel in which everyone is needed for every task could never finish.
    """
    assignment = resume(judge, rules) or hand_out(judge, rules)
    while not assignment and not judge.excluded_reason and (lease := lease_to_end(judge, rules)):
        release_seats([lease])
        assignment = hand_out(judge, rules)
    return assignment


def lease_to_end(judge: Judge, rules: Rules) -> Assignment | None:
    """Return an expired lease whose seat this judge, or a surplus answer, would take."""
    awaited = surplus().filter(task=OuterRef("task"), order=OuterRef("order"))
    leases = leases_in(judge.study).filter(Exists(awaited))
    if judge.regular_answers < rules.cap:
        leases |= leases_wanted_by(judge)
    return leases.filter(expires_at__lte=timezone.now()).first()


def resume(judge: Judge, rules: Rules) -> Assignment | None:
    """Return the judge's first open task with its lease renewed, passing over any that others have filled."""
    for assignment in queries.open_assignments(judge):
        if assignment.purpose == Purpose.REGULAR and assignment.seat is None:
            assignment.shown_at = timezone.now()
            unsettled = Task.objects.filter(assignments=assignment, active=True).exists()
            # An undone task comes back even without a seat: undo must look the same on every task.
            if not (unsettled and retake_seat(assignment)) and not assignment.revision:
                assignment.state = State.LAPSED
        if assignment.seat is not None:
            assignment.expires_at = lease_end(rules)
        rows.update(assignment, "state", "shown_at", "expires_at")
        if assignment.state == State.OPEN:
            return assignment
    return None


def hand_out(judge: Judge, rules: Rules) -> Assignment | None:
    task = (
        (pick_task(judge, rules) or pick_afresh(judge, rules)) if judge.regular_answers < rules.cap else None
    )
    if judge.quiz_answers < rules.quiz and not judge.qualified:
        worthwhile = task or judge.quiz_answers or leases_wanted_by(judge).exists()
        return hand_out_gold(judge, Purpose.QUIZ) if worthwhile else None
    if task is None:
        return resolve_doubt(judge, rules)
    if gold_is_due(judge, rules) and (gold := hand_out_gold(judge, Purpose.GOLD)):
        return gold
    seat = take_seat(task)
    assert seat is not None
    order = order_of(task, seat, rules.questionnaire.size)
    lease = {"task_id": task.pk, "item_id": task.item_id, "seat": seat, "expires_at": lease_end(rules)}
    return hand_to(judge, Purpose.REGULAR, order, **lease)


def resolve_doubt(judge: Judge, rules: Rules) -> Assignment | None:
    """Hand more gold to a judge who has run out of tasks before their final answers have cleared them."""
    if not is_in_doubt(before_last_answer(judge), rules):
        return None
    if not (gold := hand_out_gold(judge, Purpose.GOLD)):
        screen_last_answer(judge, rules)
    return gold


def hand_out_gold(judge: Judge, purpose: str) -> Assignment | None:
    if dealt := next_gold(judge):
        gold, order = dealt
        return hand_to(judge, purpose, order, gold_id=gold.pk)
    return None


def hand_to(judge: Judge, purpose: str, order: str, **shown: object) -> Assignment:
    judge.handed += 1
    return rows.insert(
        Assignment, judge_id=judge.pk, number=judge.handed, purpose=purpose, order=order, **shown
    )


def pick_task(judge: Judge, rules: Rules) -> Task | None:
    """Return the least judged task, on an item that is new to the judge if there is one.

    In a study of documents, that only chooses the document.
    """
    if in_order := has_documents(judge.study.token):
        require_whole_study()  # Passing over a task that another judge is taking would upset the order.
    for new_item in (True, False):
        # Beside other judges, pass over the tasks that they are taking at this moment.
        if task := queries.least_judged_task(judge, new_item=new_item, skip_locked=is_sharing()):
            return next_in_order(judge, rules, task, new_item=new_item) if in_order else task
        if is_sharing() and queries.least_judged_task(judge, new_item=new_item):
            require_whole_study()
    return None


def pick_afresh(judge: Judge, rules: Rules) -> Task | None:
    """Choose an open aim's pairs again if those last chosen have been filled since, and pick from them."""
    if aim_state(judge.study) != AimState.OPEN or has_seats(judge.study):
        return None
    require_whole_study()
    review_stopping(judge.study)
    return pick_task(judge, rules)


def leases_in(study: Study) -> QuerySet[Assignment]:
    return Assignment.objects.filter(expires_at__isnull=False, judge__study=study, task__active=True)


def leases_wanted_by(judge: Judge) -> QuerySet[Assignment]:
    """Return other judges' leases on tasks that this judge could take."""
    return leases_in(judge.study).filter(~Exists(judge.assignments.filter(task=OuterRef("task"))))


def is_full(study: Study) -> bool:
    """Return whether a new judge would find no work, even by waiting."""
    return not (has_seats(study) or aim_state(study) == AimState.OPEN)


def has_seats(study: Study) -> bool:
    """Return whether a task that is being handed out has a seat that is free, or only leased."""
    return study.tasks.filter(active=True, filled__lt=F("quota")).exists() or leases_in(study).exists()


def finish(judge: Judge) -> None:
    """End the visit for want of work. For one who came back and found none, only the reason can change."""
    ending = Judge.Ending.COMPLETE if judge.regular_answers else Judge.Ending.NO_WORK
    if not judge.ending:
        end_visit(judge, ending)
    elif not judge.excluded_reason:
        judge.ending = ending


def cut_short(judge: Judge, rules: Rules) -> None:
    """End the visit because the study has closed, or because the judge will not wait out a pause."""
    screen_last_answer(judge, rules)
    end_visit(judge, Judge.Ending.CLOSED)
