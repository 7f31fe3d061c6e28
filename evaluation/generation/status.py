"""How far a study's generation has got, or a single job."""

from collections.abc import Set
from dataclasses import dataclass
from datetime import timedelta

from django.db.models import Count
from django.utils import timezone

from evaluation.models import Job, Study, WorkerHeartbeat
from evaluation.storage.signatures import CHANGED

WORKER_SILENCE = timedelta(seconds=45)


@dataclass(frozen=True)
class Failure:
    system: str
    error: str
    item: int | None

    def __str__(self) -> str:
        return f"{self.system}: {self.error}" if self.system else self.error


@dataclass(frozen=True)
class GenerationStatus:
    """`state` is running until nothing more can be done, and then done, failed or cancelled."""

    state: str
    made: int
    total: int
    preparing: list[str]
    failures: list[Failure]
    opens_after: bool


@dataclass(frozen=True)
class JobProgress:
    """`total` is 0 for a step of unknown length."""

    step: str
    done: int
    total: int
    no_worker: bool


def job_progress(job: Job) -> JobProgress:
    running = job.state == Job.State.RUNNING
    step = job.progress.get("step") or ("Starting" if running else "Waiting for a worker")
    total = job.progress.get("total", 0)
    is_tended = running and job.lease_expires_at and job.lease_expires_at > timezone.now()
    return JobProgress(
        step, min(job.progress.get("done", 0), total), total, not (is_tended or worker_is_alive())
    )


def generation_status(study: Study) -> GenerationStatus:
    unfinished = study.jobs.exclude(state=Job.State.DONE)
    groups = set(unfinished.values_list("kind", "state", "system").distinct())
    systems = study.systems.filter(pk__in=study.jobs.values("system")).annotate(made=Count("outputs"))
    made = {system: system.made for system in systems}
    return GenerationStatus(
        state=_overall(groups),
        made=sum(made.values()),
        total=len(made) * study.items.filter(sampled=True).count() if made else 0,
        preparing=[each.name for each in made if (Job.Kind.PREPARE, Job.State.RUNNING, each.pk) in groups],
        failures=[
            Failure(job.system.name if job.system else "", job.error, _only_item(job))
            for job in unfinished.filter(state=Job.State.FAILED).select_related("system").order_by("pk")
        ],
        opens_after=any(kind == Job.Kind.OPEN for kind, _, _ in groups),
    )


def worker_is_alive() -> bool:
    return WorkerHeartbeat.objects.filter(seen_at__gt=timezone.now() - WORKER_SILENCE).exists()


def _only_item(job: Job) -> int | None:
    """Return the sentence that is to blame, if one is."""
    items = job.payload.get("items", [])
    return items[0] if len(items) == 1 and job.error != CHANGED else None


def _overall(groups: Set[tuple[str, str, int | None]]) -> str:
    stopped = {group for group in groups if group[1] in (Job.State.FAILED, Job.State.CANCELLED)}
    without_model = {system for kind, _, system in stopped if kind == Job.Kind.PREPARE}
    for kind, _, system in groups - stopped:
        if system not in without_model and not (kind == Job.Kind.OPEN and stopped):
            return "running"
    if not stopped:
        return "done"
    return "failed" if any(state == Job.State.FAILED for _, state, _ in stopped) else "cancelled"
