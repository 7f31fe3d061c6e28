"""Asking for work on a user's behalf. Small work is done at once, and the rest is queued for a worker.

Each function returns a job: a finished one that was never stored, or one to follow. What can be refused
cheaply is refused here. With `queue`, even small work is queued. With `check`, the result has warnings.
"""

import json
from contextlib import ExitStack
from typing import IO, Any

from django.db import IntegrityError, transaction
from django.db.models import Q, QuerySet
from django.utils import timezone

from evaluation.config.study import StudyConfig, parse_config
from evaluation.generation.queue import wake_workers
from evaluation.models import Job, Study
from evaluation.reports.disclosure import Disclosure
from evaluation.reports.exports.formats import check_export
from evaluation.site.access import visible_studies
from evaluation.storage.files import Files, open_source, sha256_of
from evaluation.storage.holds import hold_study
from evaluation.storage.job_files import remove_paths, store_job_file
from evaluation.storage.proposed import proposed_systems
from evaluation.storage.sizes import is_large, size_of, would_be_large
from evaluation.studies.deletion import begin_deletion
from evaluation.studies.examples.making import examples, find_example
from evaluation.studies.extending import require_withdrawable, with_more_judgements
from evaluation.studies.importing import is_imported
from evaluation.studies.jobs.stamps import digest, review_stamp, set_up_stamp
from evaluation.studies.jobs.work import do_work
from evaluation.studies.launch import can_launch, require_draft
from regen_core.errors import InputError

Kind = Job.Kind


def ask_to_create(
    config: StudyConfig,
    files: Files,
    user: Any,
    *,
    launch: bool = False,
    check: bool = False,
    queue: bool = False,
) -> Job:
    kinds = config.file_kinds()
    payload = {
        "title": config.title or config.slug,
        "config": config.to_dict(),
        "launch": launch,
        "check": check,
    }
    job = Job(kind=Kind.CREATE, key=creation_key(config.slug), user=user, payload=payload)
    size = sum(size_of(files[name]) for name, kind in kinds.items() if kind == "text")
    return _start(job, queue or would_be_large(config, size), {name: files[name] for name in kinds})


def creation_key(slug: str) -> str:
    return f"create {slug}"


def ask_for_example(name: str, user: Any) -> Job:
    payload = {"title": examples()[name]["title"], "name": name}
    job = Job(kind=Kind.EXAMPLE, key=f"example {name}", user=user, payload=payload)
    # In this order, since a study that is still being answered is found too.
    made, making = find_example(name), unfinished(job.key)
    if made and not making:
        job.study, job.state = made, Job.State.DONE
        return job
    return _start(job, queue=True)


def ask_to_review(study: Study, user: Any, *, queue: bool = False) -> Job:
    """Import a draft, or the systems added to a launched study, and check them."""
    job = _about(study, user, Kind.REVIEW, added=bool(study.launched_at))
    job.key = f"review {study.pk} {set_up_stamp(study)}"
    return _reviewed(study) or _start(job, queue or is_large(study))


def _reviewed(study: Study) -> Job | None:
    """Return the job that has reviewed the study as it now stands, if one has."""
    jobs = Job.objects.filter(study=study, kind__in=[Kind.REVIEW, Kind.PROPOSE], state=Job.State.DONE)
    job = jobs.order_by("finished_at").last()
    return job if job and job.outcome["stamp"] == review_stamp(study) and is_imported(study) else None


def ask_to_launch(study: Study, user: Any, *, check: bool = False, queue: bool = False) -> Job:
    added = [system.name for system in proposed_systems(study)]
    job = _about(study, user, Kind.LAUNCH, set_up=set_up_stamp(study), added=added, check=check)
    if not (unfinished(job.key) or can_launch(study)):
        require_draft(study)
    return _start(job, queue or is_large(study))


def ask_to_propose(
    study: Study, system: dict[str, Any], files: Files, user: Any, *, check: bool = False, queue: bool = False
) -> Job:
    parse_config({"slug": study.slug, "systems": [system]})
    job = _about(study, user, Kind.PROPOSE, system=system, check=check)
    return _start(job, queue or is_large(study, sum(map(size_of, files.values()))), files)


def ask_for_judgements(study: Study, per_pair: int, user: Any, *, queue: bool = False) -> Job:
    job = _about(study, user, Kind.RAISE, per_pair=per_pair)
    if not unfinished(job.key):
        with_more_judgements(study, per_pair)
    return _start(job, queue or is_large(study))


def ask_to_withdraw(study: Study, name: str, user: Any, *, confirmed: bool, queue: bool = False) -> Job:
    job = _about(study, user, Kind.WITHDRAW, name=name, confirmed=confirmed)
    if not unfinished(job.key):
        require_withdrawable(study, name, confirmed=confirmed)
    return _start(job, queue or is_large(study))


def ask_to_finish(study: Study, user: Any, *, queue: bool = False) -> Job:
    if study.operation == Study.Operation.DELETE:
        return ask_to_delete(study, "", user, queue=queue)
    return unfinished(_change_key(study)) or _start(
        _about(study, user, Kind.FINISH), queue or is_large(study)
    )


def ask_to_delete(study: Study, confirmation: str, user: Any, *, queue: bool = False) -> Job:
    """Shut the study at once, so that no answer comes between the confirmation and the deletion."""
    job = _about(study, user, Kind.DELETE)
    if same := _repeated(job):
        return same
    with hold_study(study, whole=False):
        begin_deletion(study, confirmation)
        job = _start(job, queue or is_large(study))
    if job.is_unfinished:
        wake_workers()  # No worker takes a job while its study is held.
    return job


def ask_to_export(study: Study, format: str, user: Any, *, identities: bool, secrets: bool) -> Job:
    check_export(study, format, Disclosure(identities=identities, secrets=secrets), user)
    job = _about(study, user, Kind.EXPORT, format=format, identities=identities, secrets=secrets)
    job.key = f"export {study.pk} {user.pk} {digest(job.payload)}"
    return _start(job, queue=True)


def ask_to_try(study: Study, typed: dict[str, Any], user: Any) -> Job:
    """Order a bag. It replaces the user's last one if that is unfinished, so nobody can fill the queue."""
    job = _about(study, user, Kind.TRY, typed=typed, slug=study.slug)
    job.key = f"try {user.pk}"
    if (last := unfinished(job.key)) and last.payload != job.payload:
        cancel_job(last)
    return _start(job, queue=True)


def visible_jobs(user: Any) -> QuerySet[Job]:
    """Return the jobs that a user may follow: their own exports and bags, and for an admin any change."""
    own = Q(kind__in=Job.PRIVATE, user=user, study__in=visible_studies(user))
    return Job.objects.exclude(key="").filter(own | ~Q(kind__in=Job.PRIVATE) if user.is_staff else own)


def can_cancel(job: Job) -> bool:
    """Tell whether the job can be dropped without leaving anything half done."""
    untouched = job.state == Job.State.WAITING and not job.is_resumed and job.kind != Kind.DELETE
    return untouched or (job.is_unfinished and job.kind in Job.PRIVATE)


def cancel_job(job: Job) -> None:
    unchanged = Job.objects.filter(pk=job.pk, state__in=Job.UNFINISHED)
    if job.kind not in Job.PRIVATE:
        unchanged = unchanged.filter(progress={}, state=Job.State.WAITING)
    ending = {"state": Job.State.CANCELLED, "lease": "", "finished_at": timezone.now(), "files": {}}
    if can_cancel(job) and unchanged.update(**ending):
        remove_paths(job.files.values())


def unfinished(key: str) -> Job | None:
    return Job.objects.filter(key=key, state__in=Job.UNFINISHED).first()


def _change_key(study: Study) -> str:
    return f"change {study.pk}"


def _about(study: Study, user: Any, kind: str, **payload: Any) -> Job:
    """Describe a job on a study. With this key, the study has only one at a time."""
    return Job(
        kind=kind, key=_change_key(study), study=study, user=user, payload={"title": study.title, **payload}
    )


def _start(job: Job, queue: bool, files: Files | None = None) -> Job:
    files = files or {}
    if not (queue or unfinished(job.key)):
        do_work(job, files)
        job.state = Job.State.DONE
        return job
    _require_storable([job.payload, *files])
    with ExitStack() as stack:
        opened = {name: open_source(source, stack) for name, source in files.items()}
        if files:
            job.payload["sent"] = digest({name: sha256_of(file) for name, file in opened.items()})
        return _repeated(job) or _store(job, opened)


def _require_storable(value: Any) -> None:
    """Refuse what PostgreSQL cannot keep as JSON."""
    try:
        text = json.dumps(value, allow_nan=False, ensure_ascii=False).encode()
    except ValueError:
        text = None
    if text is None or b"\\u0000" in text.replace(b"\\\\", b""):
        cause = "A setting or a file's name has a broken character, or a number that is not finite."
        raise InputError(cause, "Mend it, and send it again.")


def _repeated(job: Job) -> Job | None:
    """Return the unfinished job that this one repeats. Refuse this one if a different job is in its way."""
    other = unfinished(job.key)
    if other and (other.kind, other.payload) != (job.kind, job.payload):
        cause = (
            f"“{other.payload['title']}” has a job that is not finished: {other.get_kind_display().lower()}."
        )
        raise InputError(cause, "Try again when that is done.")
    return other


def _store(job: Job, files: dict[str, IO[bytes]]) -> Job:
    try:
        for name, file in files.items():
            job.files[name] = store_job_file(file)
        with transaction.atomic():
            job.save()
    except BaseException as error:
        remove_paths(job.files.values())
        if isinstance(error, IntegrityError) and (same := _repeated(job)):
            return same
        raise
    transaction.on_commit(wake_workers)
    return job
