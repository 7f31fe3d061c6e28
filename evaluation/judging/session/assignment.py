"""Handing out work. Callers hold the study's lock, through `locked_judge`."""

from enum import Enum

from django.db.models import Exists, F, OuterRef, QuerySet
from django.utils import timezone

from evaluation.judging.locking import is_sharing, require_whole_study
from evaluation.judging.rules import Rules
from evaluation.judging.screening.deck import gold_is_due, gold_of, is_in_doubt, next_card
from evaluation.judging.screening.grading import before_last_answer, screen_last_answer
from evaluation.judging.screening.standing import end_visit, has_completed, may_return, reopen_visit
from evaluation.judging.tasks.seats import (
    EXPIRED,
    expire_leases,
    is_swapped,
    lease_end,
    release_seats,
    retake_seat,
    surplus,
    take_seat,
)
from evaluation.models import Assignment, Comparison, Judge, Study, rows

Kind, State = Assignment.Kind, Assignment.State

# The conditions are spelt as in the partial indexes, so that the planner can use those.
OPEN = "WHERE judge_id = %s AND state = 'open' ORDER BY number"
ANY_OPEN_OR_EXPIRED = f"""
    SELECT EXISTS (SELECT 1 FROM evaluation_assignment {OPEN})
        OR EXISTS (SELECT 1 FROM evaluation_assignment this {EXPIRED})"""
NEXT_UNMET = """
    WHERE study_id = %s AND active AND filled < quota
    AND NOT EXISTS (SELECT 1 FROM evaluation_assignment met WHERE met.judge_id = %s AND {})
    ORDER BY filled, sweep, shuffle, id LIMIT 1"""
NEXT_SENTENCE = NEXT_UNMET.format("met.item_id = this.item_id")
NEXT_PAIR = NEXT_UNMET.format("met.comparison_id = this.id")


class NoPair(Enum):
    """Why there is no pair to show."""

    ENDED = "ended"
    PAUSED = "paused"
    WAITING = "waiting"


def assign_pair(judge: Judge, rules: Rules) -> Assignment | NoPair:
    """Return the pair that the judge is on, or lease their next. End or reopen their visit to match."""
    state = judge.study.state
    if state == Study.State.CLOSED and not judge.ending:
        cut_short(judge, rules)
    if state != Study.State.RUNNING:
        return NoPair.ENDED if judge.ending else NoPair.PAUSED
    if judge.ending and not may_return(judge, rules):
        # All that can be left is a last answer that was undone.
        return (resume(judge, rules) if has_completed(judge) else None) or NoPair.ENDED
    if assignment := (find_invited_work if rules.recruiting.mode == "invitation" else find_work)(
        judge, rules
    ):
        reopen_visit(judge, rules)
        return assignment
    if not judge.ending and judge.regular_answers < rules.cap and leases_wanted_by(judge).exists():
        return NoPair.WAITING
    finish(judge)
    return NoPair.ENDED


def find_work(judge: Judge, rules: Rules) -> Assignment | None:
    if rows.execute(ANY_OPEN_OR_EXPIRED, judge.pk, timezone.now(), judge.study_id)[0][0]:
        expire_leases(judge.study)
        if resumed := resume(judge, rules):
            return resumed
    return hand_out(judge, rules)


def find_invited_work(judge: Judge, rules: Rules) -> Assignment | None:
    """Find work, taking another judge's expired lease only when nothing else is left.

    Invited judges come back after a break. If others had filled their side of the pair meanwhile, they
    could never judge it, and a panel in which everyone is needed for every pair could never finish.
    """
    assignment = resume(judge, rules) or hand_out(judge, rules)
    while not assignment and not judge.excluded_reason and (lease := lease_to_end(judge, rules)):
        release_seats([lease])
        assignment = hand_out(judge, rules)
    return assignment


def lease_to_end(judge: Judge, rules: Rules) -> Assignment | None:
    """Return an expired lease whose seat this judge, or a surplus answer, would take."""
    awaited = surplus().filter(comparison=OuterRef("comparison"), swapped=OuterRef("swapped"))
    leases = leases_in(judge.study).filter(Exists(awaited))
    if judge.regular_answers < rules.cap:
        leases |= leases_wanted_by(judge)
    return leases.filter(expires_at__lte=timezone.now()).first()


def resume(judge: Judge, rules: Rules) -> Assignment | None:
    """Return the judge's first open pair with its lease renewed, passing over any that others have filled."""
    for assignment in rows.select(Assignment, OPEN, judge.pk):
        if assignment.kind == Kind.REGULAR and assignment.seat is None:
            assignment.shown_at = timezone.now()
            unsettled = Comparison.objects.filter(assignments=assignment, active=True).exists()
            # An undone pair comes back even without a seat: undo must look the same on every pair.
            if not (unsettled and retake_seat(assignment)) and not assignment.revision:
                assignment.state = State.LAPSED
        if assignment.seat is not None:
            assignment.expires_at = lease_end(rules)
        rows.update(assignment, "state", "shown_at", "expires_at")
        if assignment.state == State.OPEN:
            return assignment
    return None


def hand_out(judge: Judge, rules: Rules) -> Assignment | None:
    comparison = pick_comparison(judge) if judge.regular_answers < rules.cap else None
    if judge.quiz_answers < rules.quiz and not judge.qualified:
        worthwhile = comparison or judge.quiz_answers or leases_wanted_by(judge).exists()
        return hand_out_gold(judge, Kind.QUIZ) if worthwhile else None
    if comparison is None:
        return resolve_doubt(judge, rules)
    if gold_is_due(judge, rules) and (gold := hand_out_gold(judge, Kind.GOLD)):
        return gold
    seat = take_seat(comparison)
    assert seat is not None
    assignment = Assignment(kind=Kind.REGULAR, comparison=comparison, item_id=comparison.item_id, seat=seat)
    assignment.swapped, assignment.expires_at = is_swapped(comparison, seat), lease_end(rules)
    return hand_to(judge, assignment)


def resolve_doubt(judge: Judge, rules: Rules) -> Assignment | None:
    """Hand more gold to a judge who has run out of pairs before their final answers have cleared them."""
    if not is_in_doubt(before_last_answer(judge), rules):
        return None
    if not (gold := hand_out_gold(judge, Kind.GOLD)):
        screen_last_answer(judge, rules)
    return gold


def hand_out_gold(judge: Judge, kind: str) -> Assignment | None:
    if dealt := next_card(judge.study, judge):
        card, swapped = dealt
        gold = gold_of(judge.study.token)[card.gold_id]
        return hand_to(judge, Assignment(kind=kind, gold=gold, swapped=swapped))
    return None


def hand_to(judge: Judge, assignment: Assignment) -> Assignment:
    judge.handed += 1
    assignment.judge, assignment.number = judge, judge.handed
    return rows.insert(assignment)


def pick_comparison(judge: Judge) -> Comparison | None:
    """Return the least judged comparison, on a sentence that is new to the judge if there is one."""
    for clauses in (NEXT_SENTENCE, NEXT_PAIR):
        # Beside other judges, pass over the comparisons that they are taking at this moment.
        untaken = f"{clauses} FOR NO KEY UPDATE SKIP LOCKED" if is_sharing() else clauses
        if found := rows.select(Comparison, untaken, judge.study_id, judge.pk):
            return found[0]
        if is_sharing() and rows.select(Comparison, clauses, judge.study_id, judge.pk):
            require_whole_study()
    return None


def leases_in(study: Study) -> QuerySet[Assignment]:
    return Assignment.objects.filter(expires_at__isnull=False, judge__study=study, comparison__active=True)


def leases_wanted_by(judge: Judge) -> QuerySet[Assignment]:
    """Return other judges' leases on pairs that this judge could take."""
    return leases_in(judge.study).filter(~Exists(judge.assignments.filter(comparison=OuterRef("comparison"))))


def is_full(study: Study) -> bool:
    """Return whether a new judge would find no work, even by waiting."""
    free = study.comparisons.filter(active=True, filled__lt=F("quota"))
    return not (free.exists() or leases_in(study).exists())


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
