"""Opening a study to judges, at once or as soon as its outputs are made."""

from typing import Any

from evaluation.generation.queue import queue_opening
from evaluation.judging.gold import UploadedGold, read_gold
from evaluation.judging.launch import extend_study, open_study
from evaluation.models import Job, Study
from evaluation.studies.config import StudyConfig, parse_config
from evaluation.studies.holding import hold_study
from evaluation.studies.importing import prepare_study
from evaluation.studies.signatures import is_prepared
from evaluation.studies.storage import open_file, remove_unused_files
from regen_core.errors import InputError


def launch_study(study: Study, actor: Any = None) -> None:
    """Opens the study if its outputs are there. Otherwise a job opens it after the last of them."""
    require_draft(study)
    prepare_study(study)
    open_when_ready(study, actor)


def require_draft(study: Study) -> None:
    if study.state != Study.State.DRAFT:
        raise InputError(f"The study is already {study.state}.", "Clone it to run it again.")


def open_when_ready(study: Study, actor: Any = None) -> None:
    if study.jobs.exclude(system=None).exclude(state=Job.State.DONE).exists():
        queue_opening(study, str(actor or ""))
    else:
        study.jobs.filter(kind=Job.Kind.OPEN).delete()
        open_comparisons(study, actor)


def open_comparisons(study: Study, actor: Any = None) -> None:
    """Builds the comparisons that the configuration calls for and the study lacks."""
    with hold_study(study):
        if not is_prepared(study):
            raise InputError("The study's set-up changed while it was waiting.", "Launch it again.")
        config = parse_config(study.config)
        if study.state != Study.State.DRAFT:
            extend_study(study, config)
            return
        open_study(study, config, uploaded_gold(study, config))
        study.log("launched", actor=actor)
        remove_unused_files(study)


def uploaded_gold(study: Study, config: StudyConfig) -> list[UploadedGold]:
    if not config.screening.gold_file:
        return []
    with open_file(study.files.get(name=config.screening.gold_file)) as source:
        return read_gold(source)
