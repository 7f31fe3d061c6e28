"""Taking and undoing answers. Callers hold the study's lock, through `locked_judge`."""

from datetime import datetime, timedelta

from django.utils import timezone

from evaluation.judging import queries
from evaluation.judging.rules import Rules
from evaluation.judging.screening.deck import expected_on_screen
from evaluation.judging.screening.grading import grade_quiz, screen_judge, tally_gold
from evaluation.judging.screening.standing import has_completed, review_stopping
from evaluation.judging.session.notices import Notice, NotRecorded
from evaluation.judging.tasks.seats import lease_end, retake_seat
from evaluation.models import Assignment, Judge, Judgement, Study, rows
from regen_core.questions import Values

Purpose, State = Assignment.Purpose, Assignment.State


def turn_of(assignment: Assignment) -> str:
    """Name one showing of a task. A form sent twice, or from an old tab, names a turn that is over."""
    return f"{assignment.number}.{assignment.revision}"


def record_judgement(
    judge: Judge, rules: Rules, turn: str, values: Values, seconds: float | None = None
) -> None:
    """Store the answer, unless its twin is stored already. `seconds` is the browser's own timing.

    Raises `NotRecorded` for an answer that comes after its turn and is no repeat.
    """
    assignment, revision = find_turn(judge, turn)
    if revision != assignment.revision or assignment.state == State.ANSWERED:
        require_repeat(assignment, revision, values)
        return
    # A judge who has completed the study has an open task only by undoing their last answer.
    if judge.ending and not (has_completed(judge) and assignment.state == State.OPEN):
        raise NotRecorded(Notice.ENDED)
    judge.last_seen_at = timezone.now()
    store_judgement(assignment, values, judge.last_seen_at, seconds)
    if assignment.gold_id:
        asked = rules.questionnaire
        assignment.correct = asked.is_right(values, expected_on_screen(assignment, judge.study, asked))
    if assignment.purpose == Purpose.QUIZ and not assignment.correct and revision + 1 < rules.quiz_tries:
        reopen(assignment, rules)
    else:
        count_answer(judge, rules, assignment)


def find_turn(judge: Judge, turn: str) -> tuple[Assignment, int]:
    """Return the assignment and the revision that `turn` names."""
    number, _, revision = turn.partition(".")
    is_turn = number.isdecimal() and revision.isdecimal() and len(turn) <= 12
    if is_turn and (assignment := queries.numbered_assignment(judge, int(number))):
        return assignment, int(revision)
    raise NotRecorded(Notice.STALE)


def require_repeat(assignment: Assignment, revision: int, values: Values) -> None:
    """Raise `NotRecorded`, unless a double click or a retry has sent the stored answer again."""
    stored = assignment.judgements.filter(revision=revision, undone_at=None).first()
    if stored is None:
        raise NotRecorded(Notice.STALE)
    if stored.values != values:
        raise NotRecorded(Notice.ANSWERED)


def store_judgement(assignment: Assignment, values: Values, now: datetime, seconds: float | None) -> None:
    elapsed = max((now - assignment.shown_at).total_seconds(), 0)
    seconds = round(seconds if seconds is not None and 0 <= seconds <= elapsed else elapsed, 3)
    rows.append(
        Judgement,
        assignment_id=assignment.pk,
        revision=assignment.revision,
        values=values,
        answered_at=now,
        seconds=seconds,
    )


def count_answer(judge: Judge, rules: Rules, assignment: Assignment) -> None:
    """Close the assignment, and bring the judge's counts, standing and seats up to date."""
    assignment.state, assignment.expires_at = State.ANSWERED, None
    rows.update(assignment, "state", "expires_at", "correct")
    judge.last_answered = assignment.number
    if assignment.purpose == Purpose.QUIZ:
        grade_quiz(judge, rules, bool(assignment.correct))
        return
    if assignment.purpose == Purpose.REGULAR:
        judge.regular_answers += 1
        if assignment.seat is None and judge.study.state != Study.State.CLOSED:
            retake_seat(assignment)
    # This answer has made the one before it final. It is itself tallied only afterwards.
    screen_judge(judge, rules)
    if assignment.purpose == Purpose.GOLD:
        tally_gold(judge, assignment, 1)
    if not judge.qualified and judge.regular_answers:
        # Until the judge qualifies their answers only lease their seats, which lapse if they walk away.
        judge.assignments.filter(seat__isnull=False).update(expires_at=lease_end(rules))
    if has_completed(judge):
        review_stopping(judge.study)


def reopen(assignment: Assignment, rules: Rules) -> None:
    """Put the same task to the judge again, as a new turn."""
    assignment.state, assignment.shown_at, assignment.correct = State.OPEN, timezone.now(), None
    assignment.revision += 1
    if assignment.seat is not None:
        assignment.expires_at = lease_end(rules)
    assignment.save()


def can_undo(judge: Judge, rules: Rules) -> bool:
    """Return whether the last answer can be undone. Quiz answers cannot: the judge has been told of them."""
    if judge.last_answered <= judge.quiz_answers or judge.study.state != Study.State.RUNNING:
        return False
    if not judge.ending:
        return True
    # Not for ever, or a finished study could lose an answer weeks later.
    until = judge.last_seen_at and judge.last_seen_at + timedelta(minutes=rules.recruiting.lease_minutes)
    return has_completed(judge) and until is not None and timezone.now() < until


def undo_judgement(judge: Judge, rules: Rules, number: str) -> None:
    """Reopen the judge's last answer, which `number` must name. The old answer stays stored.

    Raises `NotRecorded` if the answer has to stand.
    """
    assignment, _ = find_turn(judge, f"{number}.0")
    if assignment.state != State.ANSWERED:
        return  # The form was sent twice.
    if assignment.number != judge.last_answered or not can_undo(judge, rules):
        paused = judge.study.state == Study.State.PAUSED
        raise NotRecorded(Notice.UNDO_PAUSED if paused else Notice.UNDO_LATE)
    assignment.judgements.filter(undone_at=None).update(undone_at=timezone.now())
    if assignment.purpose == Purpose.GOLD:
        tally_gold(judge, assignment, -1)
    else:
        judge.regular_answers -= 1
    judge.last_answered = 0
    reopen(assignment, rules)
