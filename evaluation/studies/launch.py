"""Sending a draft, or the systems proposed for a launched study, to judges."""

from typing import Any

from evaluation.config.study import StudyConfig, parse_config
from evaluation.generation.queue import queue_opening
from evaluation.judging.launch import open_seats, open_study
from evaluation.judging.locking import locked_study
from evaluation.judging.pay.prolific import check_pay
from evaluation.judging.screening.gold import read_gold
from evaluation.judging.tasks.layout import build_tasks
from evaluation.judging.writers import check_exclusions
from evaluation.models import Gold, Job, Study, System
from evaluation.storage.files import open_file, remove_files, unused_files
from evaluation.storage.holds import hold_study, operating
from evaluation.storage.progress import begin_step
from evaluation.storage.proposed import proposed_systems, working_config
from evaluation.studies.checks.files import check_files
from evaluation.studies.importing import is_imported, prepare_study
from evaluation.studies.inputs.prefilling import store_prefill
from evaluation.studies.inputs.spare import spare_outputs
from regen_core.errors import InputError


def launch_study(study: Study, actor: Any = None) -> None:
    """Open a draft to judges, or send them a launched study's proposed systems.

    If outputs are still to be made, a job does so after the last of them.
    """
    with hold_study(study):
        if not can_launch(study):
            require_draft(study)
        if not (study.launched_at or study.simulated):
            check_pay(working_config(study).recruiting)
            check_exclusions(working_config(study))
        with operating(study, _operation(study)):
            prepare_study(study)
            begin_step("Checking the files")
            check_files(study).require()
            if study.jobs.exclude(system=None).exclude(state=Job.State.DONE).exists():
                queue_opening(study, str(actor or ""))
            else:
                study.jobs.filter(kind=Job.Kind.OPEN).delete()
                open_tasks(study, actor)


def can_launch(study: Study) -> bool:
    return not study.launched_at or proposed_systems(study).exists()


def require_draft(study: Study) -> None:
    if study.state != Study.State.DRAFT:
        raise InputError(f"The study is already {study.state}.", "Clone it to run it again.")


def open_tasks(study: Study, actor: Any = None) -> None:
    """Build the tasks that the study lacks, and open them to judges."""
    with hold_study(study), operating(study, _operation(study)):
        if not is_imported(study):
            raise InputError("The study's set-up changed while it was waiting.", "Launch it again.")
        config = working_config(study)
        store_prefill(study, config)
        if study.launched_at:
            _extend(study, config, actor)
        else:
            open_study(study, config, uploaded_gold(study, config), spare_outputs(study, config), actor)
        remove_files(unused_files(study))


def uploaded_gold(study: Study, config: StudyConfig) -> list[Gold]:
    if not config.screening.gold_file:
        return []
    with open_file(study.files.get(name=config.screening.gold_file)) as source:
        return read_gold(source, config.questionnaire)


def save_config(study: Study, config: StudyConfig) -> None:
    study.config, study.slug, study.title = config.to_dict(), config.slug, config.title or config.slug
    study.save(update_fields=["config", "slug", "title"])


def _operation(study: Study) -> str:
    return Study.Operation.EXTEND if study.launched_at else Study.Operation.LAUNCH


def _extend(study: Study, config: StudyConfig, actor: Any) -> None:
    screens = max(config.screens_per_item - parse_config(study.config).screens_per_item, 1)
    begin_step("Laying out the tasks", study.items.filter(sampled=True).count() * screens)
    lineups = build_tasks(study, config, active=False)
    with locked_study(study):
        for system in proposed_systems(study):
            study.log("system added", system.name, actor)
        proposed_systems(study).update(status=System.Status.COMPARED, options={})
        study.tasks.filter(lineup__in=lineups).update(active=True)
        save_config(study, config)
        open_seats(study, config)
