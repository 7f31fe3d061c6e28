"""Deleting in small batches, so that the judges of other studies carry on."""

from typing import Any

from django.db import connection
from django.db.models import Q, QuerySet

from evaluation.models import Judgement, Study, System
from evaluation.models.studies import new_token
from evaluation.studies.batches import brief_transaction
from evaluation.studies.storage import remove_files
from regen_core.errors import InputError

BATCH = 2000
JUDGES_A_BATCH = 10


def delete_study(study: Study, confirmation: str = "") -> None:
    """A study that has judgements goes only if `confirmation` is its slug."""
    if confirmation.strip() != study.slug and (count := Judgement.objects.of(study).count()):
        cause = f"The study has {count:,} judgement{'s' * (count > 1)}, which would be lost for good."
        raise InputError(cause, f"To delete it, confirm with its slug: {study.slug}")
    if study.launched_at:
        Study.objects.filter(pk=study.pk).update(state=Study.State.CLOSED, token=new_token())
    _delete(study.jobs.all())
    while judges := list(study.judges.values_list("pk", flat=True)[:JUDGES_A_BATCH]):
        with brief_transaction():
            study.judges.filter(pk__in=judges).delete()
    _delete(study.comparisons.all())
    for system in study.systems.all():
        delete_system(system)
    delete_sentences(study)
    remove_files(study.files.all())
    study.delete()


def delete_system(system: System) -> None:
    System.objects.filter(pk=system.pk).update(signature="", ready=False)
    _delete(system.jobs.all())
    # An interrupted launch may have left some.
    _delete(system.study.comparisons.filter(Q(matchup__a=system) | Q(matchup__b=system)))
    _delete(system.outputs.all())
    system.delete()


def delete_sentences(study: Study) -> None:
    _delete(study.items.all())


def _delete(rows: QuerySet[Any]) -> None:
    """For rows that nothing refers to any more. Plain SQL spares Django's search for what does."""
    while batch := list(rows.order_by().values_list("pk", flat=True)[:BATCH]):
        places = ", ".join(["%s"] * len(batch))
        with brief_transaction(), connection.cursor() as cursor:
            cursor.execute(f"DELETE FROM {rows.model._meta.db_table} WHERE id IN ({places})", batch)
