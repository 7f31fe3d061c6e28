"""Deleting in small batches, so that the judges of other studies carry on."""

from django.db import transaction

from evaluation.judging.pay.ledger import unpaid
from evaluation.judging.tasks.layout import delete_lineups
from evaluation.judging.writers import require_unneeded
from evaluation.models import Assignment, Job, Judgement, Lineup, ModelAnswer, ModelJudge, Study, System
from evaluation.models.studies import new_token
from evaluation.storage.batches import brief_transaction, delete_rows, in_batches
from evaluation.storage.files import remove_files, remove_stray_files
from evaluation.storage.holds import hold_study, mark
from evaluation.storage.job_files import remove_jobs
from regen_core.errors import InputError

ANSWERS_A_BATCH = 200


def delete_study(study: Study, confirmation: str = "") -> None:
    """Delete a study. If that loses any record, `confirmation` must be its slug."""
    with hold_study(study, whole=False):
        begin_deletion(study, confirmation)
        remove_jobs(Job.objects.filter(study=study, kind__in=Job.PRIVATE))
        for model in study.model_judges.all():
            delete_model_judge(model)
        delete_rows(study, study.jobs.all())
        for rows in (Assignment.objects.filter(judge__study=study), study.judges.all()):
            # Through Django, which takes along any answer that a judge sends meanwhile.
            for batch in in_batches(rows, "Deleting", ANSWERS_A_BATCH):
                with brief_transaction(study):
                    rows.model.objects.filter(pk__in=batch).delete()
        delete_rows(study, study.tasks.all())
        for system in System.with_withdrawn.filter(study=study):
            delete_system(system)
        delete_rows(study, study.items.all())
        remove_files(study.files.all())
        remove_stray_files(study)
        with transaction.atomic():
            # Users' jobs outlive the study, to say how they ended.
            Job.objects.filter(study=study).exclude(key="").exclude(kind__in=Job.PRIVATE).update(study=None)
            Study.objects.filter(pk=study.pk).delete()


def begin_deletion(study: Study, confirmation: str) -> None:
    """Check the confirmation and shut the study, unless that has been done. The caller holds the study."""
    if study.operation != Study.Operation.DELETE:
        require_unneeded(study)
        if confirmation.strip() != study.slug and (loss := describe_loss(study)):
            raise InputError(loss, f"To delete it, confirm with its slug: {study.slug}")
        _shut(study)


def describe_loss(study: Study) -> str:
    """Say what deleting the study would lose for good, if anything."""
    count, owed = Judgement.objects.of(study).count(), len(unpaid(study)) if study.launched_at else 0
    losses = [f"{count:,} judgement{'s' * (count > 1)}"] if count else []
    if answers := ModelAnswer.objects.filter(judge__study=study).count():
        losses.append(f"{answers:,} answer{'s' * (answers > 1)} by models")
    losses += [f"the record of {owed:,} participant{'s' * (owed > 1)} not yet paid"] if owed else []
    return f"The study has {' and '.join(losses)}, which would be lost for good." if losses else ""


@transaction.atomic
def _shut(study: Study) -> None:
    """Mark the study as being deleted, and shut out its judges and researchers."""
    mark(study, Study.Operation.DELETE)
    study.researchers.clear()
    if study.launched_at:
        Study.objects.filter(pk=study.pk).update(state=Study.State.CLOSED, token=new_token())


def delete_model_judge(judge: ModelJudge) -> None:
    """Stop a model judge's job, and delete it with its answers."""
    delete_rows(judge.study, Job.objects.filter(model_judge=judge))
    delete_rows(judge.study, judge.answers.all())
    judge.delete()


def delete_system(system: System) -> None:
    """Delete a system that no judge has been shown."""
    delete_outputs(system)
    system.delete()


def delete_outputs(system: System) -> None:
    """Delete a system's outputs, with the jobs that make them and the tasks that show them."""
    study = system.study
    system.signature, system.ready = "", False
    system.save(update_fields=["signature", "ready"])
    delete_rows(study, system.jobs.all())
    delete_lineups(study, Lineup.with_hidden.filter(members__system=system))
    delete_rows(study, system.outputs.all())
    delete_rows(study, system.segments.all())
