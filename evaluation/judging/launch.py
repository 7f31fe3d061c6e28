"""Opening a study to judges, adding to it, pausing it and closing it."""

from collections.abc import Sequence
from typing import Any

from django.db.models import Q, QuerySet
from django.utils import timezone

from evaluation.config.study import StudyConfig
from evaluation.judging.capacity import refit_rules
from evaluation.judging.locking import locked_study
from evaluation.judging.rules import Rules
from evaluation.judging.screening.automatic_gold import SpareOutputs
from evaluation.judging.screening.gold import make_gold
from evaluation.judging.screening.grading import screen_unfinished
from evaluation.judging.screening.standing import review_stopping
from evaluation.judging.session.entry import invite_judges
from evaluation.judging.tasks.layout import build_tasks
from evaluation.judging.tasks.seats import retake_seat, surplus
from evaluation.judging.wording import freeze_wording
from evaluation.models import Assignment, Gold, Study, Task
from evaluation.storage import batches
from evaluation.storage.holds import require_whole
from evaluation.storage.progress import begin_step
from regen_core.errors import InputError

CHANGES = {Study.State.RUNNING: "resumed", Study.State.PAUSED: "paused", Study.State.CLOSED: "closed"}


def open_study(
    study: Study,
    config: StudyConfig,
    uploaded_gold: Sequence[Gold] = (),
    spare: SpareOutputs | None = None,
    actor: Any = None,
) -> None:
    """Build the tasks and gold, freeze the rules and let judges in. A second call does nothing."""
    study.refresh_from_db()
    if study.launched_at:
        return
    begin_step("Making the gold questions")
    gold = make_gold(study, config, uploaded_gold, spare)
    begin_step("Laying out the tasks", study.items.filter(sampled=True).count() * config.screens_per_item)
    build_tasks(study, config)
    if not (tasks := study.tasks.filter(quota__gt=0).count()):
        mend = 'Check that the systems\' files differ, or set identical = "show".'
        raise InputError("There is nothing to judge: the outputs on every screen are identical.", mend)
    with locked_study(study) as current:
        if not current.launched_at:
            Gold.objects.bulk_create(gold, batch_size=500)
            for model in config.model_judges:
                current.model_judges.create(name=model.name, settings=model.model_dump())
            current.rules = Rules.derive(config, tasks, len(gold)).model_dump(mode="json")
            freeze_wording(current, config)
            current.state, current.launched_at = Study.State.RUNNING, timezone.now()
            current.save(update_fields=["rules", "state", "launched_at"])
            current.log("launched", actor=actor)
            if config.panel and not current.simulated:
                invite_judges(current, config.panel, actor)
    study.refresh_from_db()


def open_seats(study: Study, config: StudyConfig) -> None:
    """Bring a first batch of tasks up to the configuration's quota. Surplus answers take new seats first."""
    short, unseated = _short_of_seats(study, config), surplus().filter(judge__study=study)
    with locked_study(study) as current:
        first = Q(pk__in=unseated.values("task")) | Q(pk__in=short.values("pk")[: batches.BATCH])
        short.filter(first).update(quota=config.judgements_per_pair)
        for assignment in unseated:
            retake_seat(assignment)
        refit_rules(current, config)
        review_stopping(current)
        current.extended = True
        current.save(update_fields=["extended"])
    study.refresh_from_db()


def open_remaining_seats(study: Study, config: StudyConfig) -> None:
    """Bring up the tasks that `open_seats` has left, a batch at a time. The caller holds the study."""
    if not (short := _short_of_seats(study, config)).exists():
        return
    for batch in batches.in_batches(short, "Adding seats to"):
        with batches.brief_transaction(study), locked_study(study):
            Task.objects.filter(pk__in=batch).update(quota=config.judgements_per_pair)
    open_seats(study, config)


def _short_of_seats(study: Study, config: StudyConfig) -> QuerySet[Task]:
    return study.tasks.filter(quota__gt=0, quota__lt=config.judgements_per_pair)


def close_seats(study: Study, config: StudyConfig, tasks: QuerySet[Task]) -> None:
    """Take every seat from these tasks for good. Their answers are kept, but no longer count."""
    with locked_study(study) as current:
        Assignment.objects.filter(task__in=tasks).update(seat=None, expires_at=None)
        tasks.update(quota=0, filled=0, active=False)
        refit_rules(current, config)
        review_stopping(current)


def set_state(study: Study, state: str, actor: Any = None) -> None:
    """Pause, resume or close a launched study. An answer to a pair already on screen is still taken."""
    with locked_study(study) as current:
        require_whole(current)
        if not current.launched_at or state not in CHANGES:
            raise InputError(f"Study “{study.slug}” cannot be made {state}.", "Launch it first.")
        if current.state != state:
            current.state = state
            current.save(update_fields=["state"])
            if state == Study.State.CLOSED:
                screen_unfinished(current)
            current.log(CHANGES[Study.State(state)], actor=actor)
    study.refresh_from_db()
