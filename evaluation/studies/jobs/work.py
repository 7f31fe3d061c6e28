"""What each job that a user asks for does. A worker may die, so each goes on from what it finds."""

import json
from collections.abc import Callable
from dataclasses import asdict
from functools import partial
from typing import Any

from pydantic import TypeAdapter

from evaluation.config.study import parse_config
from evaluation.models import Job, Study
from evaluation.storage.files import Files
from evaluation.storage.holds import hold_study, is_held
from evaluation.studies.creation import create_study
from evaluation.studies.deletion import delete_study
from evaluation.studies.examples.making import make_example
from evaluation.studies.extending import add_judgements, added_systems, propose_system, withdraw_system
from evaluation.studies.finishing import finish_operation
from evaluation.studies.importing import prepare_study
from evaluation.studies.jobs.exporting import write_export
from evaluation.studies.jobs.stamps import review_stamp, set_up_stamp
from evaluation.studies.launch import can_launch, launch_study, require_draft
from evaluation.studies.preview import Proposal, preview_proposal
from evaluation.studies.review import Review, review_study, study_warnings
from regen_core.errors import InputError

Outcome = dict[str, Any]

_REVIEW, _PROPOSAL = TypeAdapter(Review), TypeAdapter(Proposal)


def do_work(job: Job, files: Files) -> None:
    """Do the job and set its result. It need not be a stored one."""
    job.result = json.dumps(WORK[job.kind](job, files) or {})


def review_of(job: Job) -> Review:
    return _REVIEW.validate_python(job.outcome["review"])


def proposal_of(job: Job) -> Proposal:
    return _PROPOSAL.validate_python(job.outcome["review"])


def _study(job: Job) -> Study:
    """Return the job's study, having first finished whatever an earlier attempt left half done."""
    if not job.study:
        raise InputError("The study has been deleted.")
    if job.is_resumed and job.study.is_whole and job.study.operation and not is_held(job.study):
        finish_operation(job.study, job.user)
    return job.study


def _adopt(job: Job, study: Study) -> None:
    """Record the study that the job is making, so that its Overview and a later attempt can find it."""
    job.study = study
    if job.pk:
        job.save(update_fields=["study"])


def _warnings(job: Job, study: Study) -> Outcome:
    return {"warnings": [asdict(each) for each in study_warnings(study)]} if job.payload["check"] else {}


def _create(job: Job, files: Files) -> Outcome:
    if job.study and not job.study.is_whole:
        delete_study(job.study)
        job.study = None
    if not job.study:
        create_study(parse_config(job.payload["config"]), files, job.user, started=partial(_adopt, job))
    assert job.study
    try:
        if job.payload["launch"] and can_launch(_study(job)):
            launch_study(job.study, job.user)
    except InputError:
        delete_study(job.study)
        raise
    return _warnings(job, job.study)


def _example(job: Job, _: Files) -> None:
    if job.study:
        delete_study(job.study, job.study.slug)
    try:
        make_example(job.payload["name"], job.user, started=partial(_adopt, job))
    except (InputError, OSError):
        if job.study and Study.objects.filter(pk=job.study.pk).exists():
            delete_study(job.study, job.study.slug)  # Or the next press would take it for a finished one.
        raise


def _review(job: Job, _: Files) -> Outcome:
    prepare_study(study := _study(job))
    stamp = review_stamp(study)
    found = preview_proposal(study) if job.payload["added"] else review_study(study)
    return {"stamp": stamp, "review": asdict(found)}


def _launch(job: Job, _: Files) -> Outcome:
    with hold_study(study := _study(job)):
        if can_launch(study):
            if job.payload["set_up"] != set_up_stamp(study):
                cause = "The study was changed while its launch was waiting."
                raise InputError(cause, "Look it over, and launch it again.")
            launch_study(study, job.user)
        elif not job.is_resumed:
            require_draft(study)
    return _warnings(job, study)


def _propose(job: Job, files: Files) -> Outcome:
    propose_system(study := _study(job), job.payload["system"], files, job.user)
    if not (job.pk or job.payload["check"]):
        return {}  # The page that follows previews a small study by itself.
    return {"stamp": review_stamp(study), "review": asdict(preview_proposal(study))}


def _raise(job: Job, _: Files) -> None:
    study, per_pair = _study(job), job.payload["per_pair"]
    if not (job.is_resumed and parse_config(study.config).judgements_per_pair >= per_pair):
        add_judgements(study, per_pair, job.user)


def _withdraw(job: Job, _: Files) -> None:
    study, name = _study(job), job.payload["name"]
    if not job.is_resumed or added_systems(study).filter(name=name).exists():
        withdraw_system(study, name, job.user, confirmed=job.payload["confirmed"])


def _finish(job: Job, _: Files) -> None:
    if job.study:
        finish_operation(job.study, job.user)


def _export(job: Job, _: Files) -> Outcome:
    assert job.study
    return write_export(job, job.study)


def _try(job: Job, _: Files) -> Outcome:
    from evaluation.generation.trying.trials import Typed, try_bag  # It brings NumPy.

    assert job.study
    return {"trials": [asdict(each) for each in try_bag(job.study, Typed(**job.payload["typed"]))]}


WORK: dict[str, Callable[[Job, Files], Outcome | None]] = {
    Job.Kind.CREATE: _create,
    Job.Kind.EXAMPLE: _example,
    Job.Kind.REVIEW: _review,
    Job.Kind.LAUNCH: _launch,
    Job.Kind.PROPOSE: _propose,
    Job.Kind.RAISE: _raise,
    Job.Kind.WITHDRAW: _withdraw,
    Job.Kind.FINISH: _finish,
    # The request has already shut the study and marked it, so all that is left is to finish.
    Job.Kind.DELETE: _finish,
    Job.Kind.EXPORT: _export,
    Job.Kind.TRY: _try,
}
