"""A study's status. Every page, command, API reply and report takes it from here."""

from typing import Any

from django.db import models
from django.db.models import F

from evaluation.models import Assignment, Study

CLEANED = "cleaned after closing"
#: After any of these, a study that was cleaned has to be completed again.
REOPENING = ("resumed", "paused", "judgements added", "system added")


class AimState(models.TextChoices):
    """How a study's aim stands. Each change is an event in its log, whose action is the label."""

    OPEN = "open", "reopened the aim"
    SETTLED = "settled", "settled the aim"
    UNSETTLED = "unsettled", "ran out of pairs for the aim"


def aim_state(study: Study) -> AimState | None:
    """Return how the aim stood when pairs were last chosen, or None for a study without one."""
    stopping = study.rules.get("stopping", {})
    if not (stopping.get("enabled") and stopping.get("aim")):
        return None
    last = study.events.filter(action__in=AimState.labels).last()
    return next((state for state in AimState if last and last.action == state.label), AimState.OPEN)


class Status(models.TextChoices):
    """`Study.state` is what an admin last asked for. The status also says how far the judges have got."""

    DRAFT = "draft", "draft"
    RUNNING = "running", "running"
    PAUSED = "paused", "paused"
    COMPLETE = "complete", "complete"
    CLOSED = "closed", "closed"
    CLOSED_EARLY = "closed_early", "closed early"
    BEING_CREATED = "being_created", "being created"
    BEING_DELETED = "being_deleted", "being deleted"


def study_status(study: Study) -> Status:
    """Return the status. A closed study stays complete when judges are excluded or erased afterwards."""
    if not study.is_whole:
        return Status.BEING_DELETED if study.operation == Study.Operation.DELETE else Status.BEING_CREATED
    if not study.launched_at:
        return Status.DRAFT
    if study.state == Study.State.CLOSED:
        return Status.CLOSED if was_cleaned(study) or _is_complete(study) else Status.CLOSED_EARLY
    return Status.COMPLETE if _is_complete(study) else Status(study.state)


def was_cleaned(study: Study) -> bool:
    """Return whether judges were taken out of the study after it had closed with all its judgements."""
    last = study.events.filter(action__in=[CLEANED, *REOPENING]).last()
    return last is not None and last.action == CLEANED


def note_cleaning(study: Study, actor: Any = None) -> None:
    """Log that a closed study was complete. Call this before a judge's answers are taken out of it."""
    if study.state == Study.State.CLOSED and not was_cleaned(study) and _is_complete(study):
        study.log(CLEANED, "Every pair had its judgements until then.", actor)


def _is_complete(study: Study) -> bool:
    """Tell whether every seat has an answer that counts. Indexes find one that lacks it, with no counting."""
    seated = Assignment.objects.filter(seat__isnull=False, task__active=True)
    return study.lineups.exists() and not (
        aim_state(study) == AimState.OPEN
        or study.tasks.filter(active=True, filled__lt=F("quota")).exists()
        or seated.filter(state=Assignment.State.OPEN, judge__study=study).exists()
        or seated.filter(judge__in=study.judges.filter(qualified=False)).exists()
    )
