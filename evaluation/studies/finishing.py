"""Finishing an operation that a crash or a full disk interrupted."""

from typing import Any

from evaluation.config.study import parse_config
from evaluation.judging.launch import open_remaining_seats
from evaluation.models import Study
from evaluation.storage.files import remove_stray_files
from evaluation.storage.holds import hold_study, is_interrupted, operating
from evaluation.studies.deletion import delete_study
from evaluation.studies.extending import remove_withdrawn
from evaluation.studies.importing import prepare_study
from evaluation.studies.launch import can_launch, launch_study
from regen_core.errors import InputError

Operation = Study.Operation

INTERRUPTED = {
    Operation.CREATE: "Creating this study was interrupted, so it is incomplete.",
    Operation.IMPORT: "Importing this draft's files was interrupted. Its set-up is saved.",
    Operation.LAUNCH: "Launching this study was interrupted.",
    Operation.PROPOSE: "Importing an added system was interrupted. Judges are not affected.",
    Operation.EXTEND: "Sending an added system to judges was interrupted. They get all of its pairs or none.",
    Operation.RAISE: "Adding judgements was interrupted, so only some pairs may have their new seats.",
    Operation.WITHDRAW: "Withdrawing a system was interrupted. The log says whether it took effect.",
    Operation.DELETE: "Deleting this study was interrupted. Part of it is gone, so it has no results.",
}


def describe_interruption(study: Study) -> str:
    """Say what was interrupted, if anything was."""
    return INTERRUPTED[Operation(study.operation)] if is_interrupted(study) else ""


def can_finish(study: Study) -> bool:
    """Return whether the study has what its operation needs. One cut short before its files does not."""
    if study.operation != Operation.CREATE:
        return True
    stored = set(study.files.values_list("name", flat=True))
    return bool(stored) and stored >= parse_config(study.config).file_kinds().keys()


def finish_operation(study: Study, actor: Any = None) -> None:
    """Run the study's interrupted operation again, if it has one. Each goes on from what it finds."""
    with hold_study(study, whole=False):
        if not can_finish(study):
            raise InputError("The study's files were not stored.", "Delete it, and make it again.")
        if study.operation == Operation.DELETE:
            delete_study(study)
        elif operation := study.operation:
            with operating(study, operation):
                _finish(study, operation, actor)


def _finish(study: Study, operation: str, actor: Any) -> None:
    if study.launched_at:
        remove_withdrawn(study)
    remove_stray_files(study)
    if operation in (Operation.LAUNCH, Operation.EXTEND) and can_launch(study):
        launch_study(study, actor)
    elif operation == Operation.RAISE:
        open_remaining_seats(study, parse_config(study.config))
    elif _has_enough_systems(study):
        prepare_study(study)


def _has_enough_systems(study: Study) -> bool:
    config = parse_config(study.config)
    return len(config.systems) >= min(config.questionnaire.size, 2)
