"""Seats on comparisons: taking them, leasing them and giving them back. Callers hold the study's lock."""

from collections.abc import Iterable
from datetime import datetime, timedelta

from django.db.models import F, QuerySet
from django.utils import timezone

from evaluation.judging.locking import require_whole_study
from evaluation.judging.rules import Rules
from evaluation.models import Assignment, Comparison, Study, rows

# Each seat taken moves a comparison's place in the queue by one step of a Lehmer generator, so that
# successive judges meet the pairs in different orders.
SHUFFLE_MULTIPLIER, SHUFFLE_MODULUS = 48_271, 2**31 - 1

SEATS_TAKEN = "SELECT seat FROM evaluation_assignment WHERE comparison_id = %s"
FILL_SEAT = "UPDATE evaluation_comparison SET filled = filled + 1, shuffle = %s WHERE id = %s"
EXPIRED = "WHERE expires_at <= %s AND (SELECT study_id FROM evaluation_judge WHERE id = this.judge_id) = %s"


def lease_end(rules: Rules) -> datetime:
    return timezone.now() + timedelta(minutes=rules.recruiting.lease_minutes)


def is_swapped(comparison: Comparison, seat: int) -> bool:
    return comparison.first_swapped != (seat % 2 == 1)


def take_seat(comparison: Comparison, swapped: bool | None = None) -> int | None:
    """Take the first free seat, on the given side if one is given. The caller stores it on an assignment."""
    taken = {seat for (seat,) in rows.execute(SEATS_TAKEN, comparison.pk)} if comparison.filled else set()
    free = (seat for seat in range(comparison.quota) if seat not in taken)
    seat = next((seat for seat in free if swapped in (None, is_swapped(comparison, seat))), None)
    if seat is not None:
        rows.execute(FILL_SEAT, comparison.shuffle * SHUFFLE_MULTIPLIER % SHUFFLE_MODULUS, comparison.pk)
    return seat


def retake_seat(assignment: Assignment) -> bool:
    """Seat an assignment that lost its seat, if one is free on the side that its judge saw."""
    require_whole_study()
    comparison = Comparison.objects.get(assignments=assignment)
    assignment.seat = take_seat(comparison, assignment.swapped)
    assignment.save(update_fields=["seat"])
    return assignment.seat is not None


def surplus() -> QuerySet[Assignment]:
    """Return the answers by judges in good standing that have no seat, oldest first."""
    unseated = Assignment.objects.filter(
        kind=Assignment.Kind.REGULAR, state=Assignment.State.ANSWERED, seat=None
    )
    return unseated.filter(judge__qualified=True, judge__excluded_reason="").order_by("id")


def release_seats(assignments: Iterable[Assignment]) -> None:
    """Give each seat to a surplus answer on the same side if there is one, and back to the queue if not."""
    for assignment in list(assignments):
        require_whole_study()
        Assignment.objects.filter(pk=assignment.pk).update(seat=None, expires_at=None)
        rivals = surplus().filter(comparison=assignment.comparison_id, swapped=assignment.swapped)
        if replacement := rivals.exclude(pk=assignment.pk).first():
            Assignment.objects.filter(pk=replacement.pk).update(seat=assignment.seat)
        else:
            Comparison.objects.filter(assignments=assignment).update(filled=F("filled") - 1)


def expire_leases(study: Study) -> None:
    release_seats(rows.select(Assignment, EXPIRED, timezone.now(), study.pk))
