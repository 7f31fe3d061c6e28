"""Taking and undoing answers. Callers hold the study's lock, through `locked_judge`."""

from django.utils import timezone

from evaluation.judging.deck import gold_of
from evaluation.judging.rules import Rules
from evaluation.judging.seats import lease_end, retake_seat
from evaluation.judging.standing import end_visit, qualify
from evaluation.models import Assignment, Gold, Judge, Judgement, Study, rows

Kind, State = Assignment.Kind, Assignment.State


def turn_of(assignment: Assignment) -> str:
    """Names one showing of a pair. A form sent twice, or from an old tab, names a turn that is over."""
    return f"{assignment.number}.{assignment.revision}"


def find_turn(judge: Judge, turn: str) -> Assignment | None:
    number, _, revision = turn.partition(".")
    if not (number.isdecimal() and revision.isdecimal()) or len(turn) > 12:
        return None
    clauses = "WHERE judge_id = %s AND number = %s AND revision = %s"
    return next(iter(rows.select(Assignment, clauses, judge.pk, int(number), int(revision))), None)


def right_choice(gold: Gold, swapped: bool) -> str:
    """The right answer as the judge saw the texts."""
    if gold.answer == Gold.Answer.TIE:
        return Judgement.Choice.TIE
    return Judgement.Choice.FIRST if (gold.answer == Gold.Answer.A) != swapped else Judgement.Choice.SECOND


def record_judgement(
    judge: Judge, rules: Rules, turn: str, choice: str, seconds: float | None = None
) -> Judgement | None:
    """Stores the answer, or nothing if that turn is over. `seconds` is the browser's own timing."""
    assignment = find_turn(judge, turn)
    allowed = choice in ("1", "2") or (choice == "tie" and rules.question.ties)
    if not assignment or assignment.state == State.ANSWERED or judge.ending or not allowed:
        return None
    if assignment.gold_id:
        assignment.gold = gold_of(judge.study.token)[assignment.gold_id]
    now = timezone.now()
    elapsed = max((now - assignment.shown_at).total_seconds(), 0)
    seconds = seconds if seconds is not None and 0 <= seconds <= elapsed else elapsed
    judgement = Judgement(
        assignment=assignment,
        revision=assignment.revision,
        choice=choice,
        answered_at=now,
        seconds=round(seconds, 3),
    )
    rows.insert(judgement)
    judge.last_answered, judge.last_seen_at = assignment.number, now
    assignment.state, assignment.expires_at = State.ANSWERED, None
    first_sight = assignment.gold is not None and assignment.correct is None
    if assignment.gold is not None and first_sight:
        assignment.correct = choice == right_choice(assignment.gold, assignment.swapped)
    rows.update(assignment, "state", "expires_at", "correct")
    if assignment.kind == Kind.REGULAR:
        count_regular(judge, assignment)
    elif first_sight:
        (grade_quiz if assignment.kind == Kind.QUIZ else grade_gold)(judge, rules, bool(assignment.correct))
    if not judge.qualified and judge.regular_answers:
        # Until the judge qualifies their answers only lease their seats, which lapse if they walk away.
        judge.assignments.filter(seat__isnull=False).update(expires_at=lease_end(rules))
    return judgement


def count_regular(judge: Judge, assignment: Assignment) -> None:
    judge.regular_answers += 1
    if assignment.seat is None and judge.study.state != Study.State.CLOSED:
        retake_seat(assignment)


def grade_quiz(judge: Judge, rules: Rules, correct: bool) -> None:
    judge.quiz_answers += 1
    judge.quiz_misses += not correct
    if not correct:
        judge.stage = Judge.Stage.FEEDBACK
    if judge.quiz_misses > rules.quiz - rules.quiz_pass and not judge.vouched:
        end_visit(judge, Judge.Ending.FAILED_QUIZ)
    elif judge.quiz_answers >= rules.quiz:
        qualify(judge)


def grade_gold(judge: Judge, rules: Rules, correct: bool) -> None:
    judge.gold_answers += 1
    judge.gold_misses += not correct
    if judge.gold_misses > rules.misses_allowed(judge.gold_answers) and not judge.vouched:
        end_visit(judge, Judge.Ending.FAILED_GOLD)
    elif not judge.qualified and judge.gold_answers - judge.gold_misses >= rules.gold_to_count:
        qualify(judge)


def can_undo(judge: Judge) -> bool:
    """Quiz questions are the first assignments, and their answers have been told."""
    return judge.last_answered > judge.quiz_answers and judge.study.state == Study.State.RUNNING


def undo_judgement(judge: Judge, rules: Rules, number: str) -> None:
    """Reopens the judge's last answer, if `number` still names it. The old answer stays stored."""
    if not can_undo(judge) or number != str(judge.last_answered):
        return
    assignment = judge.assignments.get(number=judge.last_answered)
    now = timezone.now()
    assignment.judgements.filter(undone_at=None).update(undone_at=now)
    assignment.state, assignment.shown_at = State.OPEN, now
    assignment.revision += 1
    if assignment.seat is not None:
        assignment.expires_at = lease_end(rules)
    assignment.save()
    judge.regular_answers -= assignment.kind == Kind.REGULAR
    judge.last_answered = 0
