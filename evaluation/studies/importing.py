"""Brings a study's sentences, outputs and jobs into line with its configuration.

A signature is written after the rows that it stands for, so an import that was cut short is done again.
"""

from collections.abc import Callable

from django.db.models import QuerySet

from evaluation.config.study import StudyConfig
from evaluation.generation.queue import queue_generation, requeue_jobs
from evaluation.models import Item, Job, Output, Segment, Study, System
from evaluation.storage.batches import delete_rows, insert_rows
from evaluation.storage.casing import upload_style
from evaluation.storage.files import open_files
from evaluation.storage.holds import operating
from evaluation.storage.progress import begin_step
from evaluation.storage.proposed import proposed_systems, working_config
from evaluation.storage.signatures import CHANGED, generates, is_prepared, sign
from evaluation.studies.checks.files import read_study
from evaluation.studies.deletion import delete_outputs, delete_system
from evaluation.studies.inputs.materials import Materials, choose_sample


def is_imported(study: Study) -> bool:
    """Return whether `prepare_study` has nothing to do."""
    return _has_its_rows(study) and not _stopped_by_a_change(study).exists()


def prepare_study(study: Study, materials: Materials | None = None) -> None:
    """Import whatever has changed and queue its generation. With nothing changed, read and write nothing."""
    if is_imported(study):
        return
    with operating(study, Study.Operation.PROPOSE if study.launched_at else Study.Operation.IMPORT):
        if not _has_its_rows(study):
            _import_changes(study, materials)
        requeue_jobs(_stopped_by_a_change(study))


def _has_its_rows(study: Study) -> bool:
    return (
        not proposed_systems(study).filter(signature="").exists() if study.launched_at else is_prepared(study)
    )


def _stopped_by_a_change(study: Study) -> QuerySet[Job]:
    """Return the jobs that stopped at a change. Any that outlast an import belong to settings put back."""
    return study.jobs.filter(state=Job.State.FAILED, error=CHANGED)


def _import_changes(study: Study, materials: Materials | None) -> None:
    config = working_config(study)
    config.require_complete()
    if materials is None:
        begin_step("Reading the files")
        with open_files(study) as files:
            materials = read_study(study, config, files)
    signature, signatures = sign(study, config)
    if not study.launched_at:
        sample = choose_sample(config, materials)
        _drop_stale(study, signature, signatures)
        if study.signature != signature:
            _import_sentences(study, materials, sample)
            study.signature = signature
            study.save(update_fields=["signature"])
        for position, options in enumerate(config.systems):
            known = {"position": position, "kind": options.kind}
            study.systems.update_or_create(
                name=options.name, defaults=known, create_defaults=known | {"ready": False}
            )
    for system in study.systems.filter(signature="", ready=False):
        delete_outputs(system)
        _import_system(system, config, materials, signatures[system.name])


def _drop_stale(study: Study, signature: str, signatures: dict[str, str]) -> None:
    study.jobs.filter(system=None).delete()
    if study.signature != signature:
        study.signature = ""
        study.save(update_fields=["signature"])
    for system in study.systems.all():
        if not study.signature or signatures.get(system.name) != system.signature:
            delete_system(system)
    if not study.signature:
        delete_rows(study, study.items.all())


def _import_sentences(study: Study, materials: Materials, sample: list[int]) -> None:
    positions, sampled = range(len(materials.keys)), set(sample)
    columns = {
        "position": positions,
        "key": materials.keys,
        "sampled": [position in sampled for position in positions],
        **materials.fields,
    }
    begin_step("Importing the items", len(positions))
    insert_rows(study, Item, list(columns), zip(*columns.values(), strict=True), study_id=study.pk)


def _import_system(system: System, config: StudyConfig, materials: Materials, signature: str) -> None:
    options, study = config.system(system.name), system.study
    items = list(study.items.filter(sampled=True).order_by("position").values_list("pk", "position"))
    # Beside generated texts, the original is tokenised and put together again as they are.
    if options.is_generated or (options.original and generates(config)):
        queue_generation(system, [pk for pk, _ in items])
    else:
        texts = materials.fields["text"] if options.original else materials.outputs[system.name]
        show = upload_style(study)
        rows = ((pk, show(texts[position])) for pk, position in items)
        begin_step(f"Importing the outputs of “{system.name}”", len(items))
        insert_rows(study, Output, ["item_id", "text"], rows, system_id=system.pk)
        if not (generates(config) or config.questionnaire.display.media):
            _import_segments(system, texts, show)
        system.ready = True
    system.signature = signature
    system.save(update_fields=["signature", "ready"])


def _import_segments(system: System, texts: list[str], show: Callable[[str], str]) -> None:
    places = list(system.study.items.filter(document__gt="").values_list("position", flat=True))
    rows = ((position, show(texts[position])) for position in places if texts[position])
    begin_step(f"Importing the documents of “{system.name}”", len(places))
    insert_rows(system.study, Segment, ["position", "text"], rows, system_id=system.pk)
