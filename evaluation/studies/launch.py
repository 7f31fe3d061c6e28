"""Opening a study to judges, at once or as soon as its outputs are made."""

from typing import Any

from evaluation.generation.queue import queue_opening
from evaluation.judging.gold import read_gold
from evaluation.judging.launch import extend_study, open_study
from evaluation.models import Job, Study
from evaluation.studies.config import parse_config
from evaluation.studies.importing import hold_study, is_prepared, prepare_study
from evaluation.studies.storage import open_file
from regen_core.errors import InputError


def launch_study(study: Study, actor: Any = None) -> None:
    """Opens the study if its outputs are there. Otherwise a job opens it after the last of them."""
    if study.state != Study.State.DRAFT:
        raise InputError(f"The study is already {study.state}.", "Clone it to run it again.")
    prepare_study(study)
    open_when_ready(study, actor)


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
        gold = []
        if config.screening.gold_file:
            with open_file(study.files.get(name=config.screening.gold_file)) as source:
                gold = read_gold(source)
        open_study(study, config, gold)
        study.log("launched", actor=actor)
