"""Handing out work. Callers hold the study's lock, through `locked_judge`."""

from enum import Enum

from django.db.models import Exists, OuterRef
from django.utils import timezone

from evaluation.judging.deck import gold_is_due, gold_of, is_in_doubt, next_card
from evaluation.judging.locking import is_sharing, require_whole_study
from evaluation.judging.rules import Rules
from evaluation.judging.seats import EXPIRED, expire_leases, is_swapped, lease_end, retake_seat, take_seat
from evaluation.judging.standing import end_visit
from evaluation.models import Assignment, Comparison, Judge, Study, rows

Kind, State = Assignment.Kind, Assignment.State

# The conditions are spelt as in the partial indexes, so that the planner can use those.
OPEN = "WHERE judge_id = %s AND state = 'open' ORDER BY number"
LOOSE_ENDS = f"""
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
    """The pair that the judge is on, or else their next one. Ends their visit when nothing is left."""
    study = judge.study
    if study.state == Study.State.CLOSED and not judge.ending:
        end_visit(judge, Judge.Ending.CLOSED)
    if judge.ending:
        return NoPair.ENDED
    if study.state == Study.State.PAUSED:
        return NoPair.PAUSED
    if rows.execute(LOOSE_ENDS, judge.pk, timezone.now(), study.pk)[0][0]:
        expire_leases(study)
        if resumed := resume(judge, rules):
            return resumed
    return hand_out(judge, rules) or wait_or_end(judge, rules)


def resume(judge: Judge, rules: Rules) -> Assignment | None:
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
        worthwhile = comparison or judge.quiz_answers or may_reopen(judge)
        return hand_out_gold(judge, Kind.QUIZ) if worthwhile else None
    if comparison is None:
        return hand_out_gold(judge, Kind.GOLD) if is_in_doubt(judge, rules) else None
    if gold_is_due(judge, rules) and (gold := hand_out_gold(judge, Kind.GOLD)):
        return gold
    seat = take_seat(comparison)
    assert seat is not None
    assignment = Assignment(kind=Kind.REGULAR, comparison=comparison, item_id=comparison.item_id, seat=seat)
    assignment.swapped, assignment.expires_at = is_swapped(comparison, seat), lease_end(rules)
    return hand_to(judge, assignment)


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
    """The least judged comparison, on a sentence that is new to the judge if there is one."""
    for clauses in (NEXT_SENTENCE, NEXT_PAIR):
        # Beside other judges, pass over the comparisons that they are taking at this moment.
        untaken = f"{clauses} FOR NO KEY UPDATE SKIP LOCKED" if is_sharing() else clauses
        if found := rows.select(Comparison, untaken, judge.study_id, judge.pk):
            return found[0]
        if is_sharing() and rows.select(Comparison, clauses, judge.study_id, judge.pk):
            require_whole_study()
    return None


def may_reopen(judge: Judge) -> bool:
    """Whether someone else holds a lease on a pair that this judge could take."""
    leases = Assignment.objects.filter(expires_at__isnull=False, judge__study=judge.study_id)
    unseen = ~Exists(judge.assignments.filter(comparison=OuterRef("comparison")))
    return leases.filter(unseen, comparison__active=True).exists()


def wait_or_end(judge: Judge, rules: Rules) -> NoPair:
    if judge.regular_answers < rules.cap and may_reopen(judge):
        return NoPair.WAITING
    finish(judge)
    return NoPair.ENDED


def finish(judge: Judge) -> None:
    end_visit(judge, Judge.Ending.COMPLETE if judge.regular_answers else Judge.Ending.NO_WORK)
