"""Seats on tasks: taking them, leasing them and giving them back. Callers hold the study's lock."""

from collections.abc import Iterable
from datetime import datetime, timedelta

from django.db.models import F, QuerySet
from django.utils import timezone

from evaluation.judging import queries
from evaluation.judging.locking import require_whole_study
from evaluation.judging.rules import Rules
from evaluation.models import Assignment, Study, Task
from regen_core.questions.orders import screen_orders

# Each seat taken moves a task's place in the queue by one step of a Lehmer generator, so that
# successive judges meet the tasks in different orders.
SHUFFLE_MULTIPLIER, SHUFFLE_MODULUS = 48_271, 2**31 - 1


def lease_end(rules: Rules) -> datetime:
    return timezone.now() + timedelta(minutes=rules.recruiting.lease_minutes)


def order_of(task: Task, seat: int, size: int) -> str:
    orders = screen_orders(size)
    return orders[(task.rotation + seat) % len(orders)]


def take_seat(task: Task, order: str | None = None) -> int | None:
    """Take the first free seat, with the given screen order if one is given. The caller stores it."""
    taken = queries.seats_taken(task) if task.filled else set()
    free = (seat for seat in range(task.quota) if seat not in taken)
    seat = next((seat for seat in free if order is None or order == order_of(task, seat, len(order))), None)
    if seat is not None:
        queries.fill_seat(task, task.shuffle * SHUFFLE_MULTIPLIER % SHUFFLE_MODULUS)
    return seat


def retake_seat(assignment: Assignment) -> bool:
    """Seat an assignment that lost its seat, if one is free with the order that its judge saw."""
    require_whole_study()
    task = Task.objects.get(assignments=assignment)
    assignment.seat = take_seat(task, assignment.order)
    if assignment.seat is None and task.filled < task.quota and task.study.rules.get("panel"):
        # Nobody else could fill a member's seat, and a finished study matters more than one screen's order.
        assignment.seat = take_seat(task)
    assignment.save(update_fields=["seat"])
    return assignment.seat is not None


def surplus() -> QuerySet[Assignment]:
    """Return the answers by judges in good standing that have no seat, oldest first."""
    unseated = Assignment.objects.filter(
        purpose=Assignment.Purpose.REGULAR, state=Assignment.State.ANSWERED, seat=None
    )
    return unseated.filter(judge__qualified=True, judge__excluded_reason="").order_by("id")


def release_seats(assignments: Iterable[Assignment]) -> None:
    """Give each seat to a surplus answer in the same order if there is one, and back to the queue if not."""
    for assignment in list(assignments):
        require_whole_study()
        Assignment.objects.filter(pk=assignment.pk).update(seat=None, expires_at=None)
        rivals = surplus().filter(task=assignment.task_id, order=assignment.order)
        if replacement := rivals.exclude(pk=assignment.pk).first():
            Assignment.objects.filter(pk=replacement.pk).update(seat=assignment.seat)
        else:
            Task.objects.filter(assignments=assignment).update(filled=F("filled") - 1)


def expire_leases(study: Study) -> None:
    release_seats(queries.expired_leases(study))
