"""Deleting in small batches, so that the judges of other studies carry on."""

from typing import Any

from django.db.models import QuerySet

from evaluation.models import Judgement, Study, System
from evaluation.models.studies import new_token
from evaluation.studies.batches import brief_transaction
from evaluation.studies.storage import remove_files
from regen_core.errors import InputError

BATCH = 500


def delete_study(study: Study, confirmation: str = "") -> None:
    """A study that has judgements goes only if `confirmation` is its slug."""
    if confirmation.strip() != study.slug and (count := Judgement.objects.of(study).count()):
        cause = f"The study has {count:,} judgement{'s' * (count > 1)}, which would be lost for good."
        raise InputError(cause, f"To delete it, confirm with its slug: {study.slug}")
    if study.launched_at:
        Study.objects.filter(pk=study.pk).update(state=Study.State.CLOSED, token=new_token())
    _delete(study.jobs.all())
    _delete(study.judges.all(), size=10)
    _delete(study.comparisons.all())
    for system in study.systems.all():
        delete_system(system)
    delete_sentences(study)
    remove_files(study.files.all())
    study.delete()


def delete_system(system: System) -> None:
    System.objects.filter(pk=system.pk).update(signature="", ready=False)
    _delete(system.jobs.all())
    _delete(system.outputs.all())
    system.delete()


def delete_sentences(study: Study) -> None:
    _delete(study.items.all())


def _delete(rows: QuerySet[Any], size: int = BATCH) -> None:
    while batch := list(rows.order_by().values_list("pk", flat=True)[:size]):
        with brief_transaction():
            rows.model._default_manager.filter(pk__in=batch).only("pk").delete()
