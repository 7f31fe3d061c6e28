"""Opening a study to judges, adding to it, pausing it and closing it."""

from collections.abc import Sequence
from typing import Any

from django.db.models import F
from django.utils import timezone

from evaluation.judging.comparisons import build_comparisons
from evaluation.judging.gold import UploadedGold, make_gold
from evaluation.judging.locking import locked_study
from evaluation.judging.rules import Configuration, Rules
from evaluation.judging.seats import retake_seat, surplus
from evaluation.judging.standing import review_stopping
from evaluation.models import Gold, Study
from regen_core.errors import InputError

CHANGES = {Study.State.RUNNING: "resumed", Study.State.PAUSED: "paused", Study.State.CLOSED: "closed"}


def open_study(study: Study, config: Configuration, uploaded_gold: Sequence[UploadedGold] = ()) -> None:
    """Builds the comparisons and gold, freezes the rules and lets judges in. A second call does nothing."""
    study.refresh_from_db()
    if study.launched_at:
        return
    gold = make_gold(study, config, uploaded_gold)
    drop_leftovers(study, config)
    build_comparisons(study, config)
    if not (comparisons := study.comparisons.count()):
        mend = 'Check that the systems\' files differ, or set identical = "show".'
        raise InputError("There is nothing to judge: the outputs of every pair are identical.", mend)
    with locked_study(study) as current:
        if not current.launched_at:
            Gold.objects.bulk_create(gold, batch_size=500)
            current.rules = Rules.derive(config, comparisons, len(gold)).model_dump(mode="json")
            current.state, current.launched_at = Study.State.RUNNING, timezone.now()
            current.save(update_fields=["rules", "state", "launched_at"])
    study.refresh_from_db()


def drop_leftovers(study: Study, config: Configuration) -> None:
    """Removes what an interrupted launch built for a configuration that has changed since."""
    with locked_study(study) as current:
        if current.launched_at:
            return
        for matchup in study.matchups.select_related("a", "b"):
            if (matchup.a.name, matchup.b.name) not in config.system_pairs():
                matchup.delete()
        study.comparisons.exclude(quota=config.judgements_per_pair).delete()
        if config.identical == "skip":
            study.comparisons.filter(output_a__text=F("output_b__text")).delete()


def extend_study(study: Study, config: Configuration) -> None:
    """Adds the comparisons of new systems, and raises the quota. Surplus answers take the new seats first."""
    build_comparisons(study, config)
    with locked_study(study) as current:
        study.comparisons.filter(quota__lt=config.judgements_per_pair).update(
            quota=config.judgements_per_pair
        )
        for assignment in surplus().filter(judge__study=study):
            retake_seat(assignment)
        review_stopping(current)
        current.extended = True
        current.save(update_fields=["extended"])
    study.refresh_from_db()


def set_state(study: Study, state: str, actor: Any = None) -> None:
    """Pauses, resumes or closes a launched study. An answer to a pair already on screen is still taken."""
    with locked_study(study) as current:
        if not current.launched_at or state not in CHANGES:
            raise InputError(f"Study “{study.slug}” cannot be made {state}.", "Launch it first.")
        if current.state != state:
            current.state = state
            current.save(update_fields=["state"])
            current.log(CHANGES[Study.State(state)], actor=actor)
    study.refresh_from_db()
