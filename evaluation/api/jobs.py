"""Calls whose work is a job. They wait for it, unless the caller prefers to follow it."""

from collections.abc import Callable
from typing import Any, TypeAlias, TypeVar

from django.http import HttpRequest, HttpResponse, JsonResponse, StreamingHttpResponse
from django.urls import reverse
from ninja import Router
from ninja.errors import HttpError

from evaluation.api.schemas import ErrorOut, JobOut
from evaluation.generation.status import job_progress
from evaluation.models import Job
from evaluation.reports.exports import as_download
from evaluation.studies.jobs.asking import visible_jobs
from evaluation.studies.jobs.exporting import fetch_export
from evaluation.studies.jobs.waiting import wait_for_job
from regen_core.errors import InputError

T = TypeVar("T")
Reply: TypeAlias = T | HttpResponse

router = Router(tags=["jobs"])


def is_async(request: HttpRequest) -> bool:
    """Tell whether the request has RFC 7240's `Prefer: respond-async`."""
    return "respond-async" in request.headers.get("Prefer", "").lower()


def answer(request: HttpRequest, job: Job, reply: Callable[[Job], T]) -> Reply[T]:
    """Return the `reply` to the finished job, or raise its error. A caller who will not wait gets a 202."""
    if is_async(request):
        return accepted(job)
    job = wait_for_job(job)
    if job.state == Job.State.CANCELLED:
        raise InputError("The job was cancelled.", "Send the request again.")
    if job.state == Job.State.FAILED:
        if refusal := job.outcome.get("refusal"):
            raise InputError(*refusal)
        raise HttpError(503 if job.outcome.get("disk_full") else 500, job.error)
    return reply(job)


def accepted(job: Job) -> HttpResponse:
    headers = {"Location": reverse("api:job", args=[job.pk]), "Preference-Applied": "respond-async"}
    return JsonResponse(_describe(job).model_dump(), status=202, headers=headers)


@router.get(
    "/jobs/{int:id}",
    response={200: JobOut, frozenset({401, 404}): ErrorOut},
    operation_id="job",
    url_name="job",
)
def get_job(request: HttpRequest, id: int) -> JobOut:
    """Follow a job, until an hour after it is done."""
    return _describe(_find(request, pk=id))


@router.get("/jobs/{int:id}/file", operation_id="job_file", url_name="job-file")
def job_file(request: HttpRequest, id: int) -> StreamingHttpResponse:
    """Give a finished export. One that is out of date gets a 410."""
    try:
        return as_download(fetch_export(_find(request, pk=id, kind=Job.Kind.EXPORT, state=Job.State.DONE)))
    except InputError as error:
        raise HttpError(410, str(error)) from None


def _find(request: HttpRequest, **wanted: Any) -> Job:
    if job := visible_jobs(request.user).filter(**wanted).first():
        return job
    raise HttpError(404, "There is no such job or file, or it is no longer kept.")


def _describe(job: Job) -> JobOut:
    done = job.state == Job.State.DONE
    return JobOut(
        id=job.pk,
        kind=job.kind,
        state=job.state,
        study=job.study.slug if job.study else None,
        progress=job_progress(job) if job.is_unfinished else None,
        error=job.error or None,
        warnings=job.outcome.get("warnings"),
        review=job.outcome.get("review"),
        file=reverse("api:job-file", args=[job.pk]) if done and job.kind == Job.Kind.EXPORT else None,
    )
