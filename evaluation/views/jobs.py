"""Following a job that a user asked for, to its result or its error."""

from typing import Any

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path, reverse
from django.utils.http import urlencode
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST, require_safe

from evaluation.config.summary import words_of
from evaluation.generation.status import job_progress
from evaluation.judging.rules import asked_in
from evaluation.models import Job
from evaluation.reports.exports import as_download
from evaluation.studies.jobs.asking import can_cancel, cancel_job, visible_jobs
from evaluation.studies.jobs.exporting import fetch_export, why_spoilt
from evaluation.studies.launch import can_launch
from regen_core.errors import InputError

Kind = Job.Kind


def follow(request: HttpRequest, job: Job) -> str:
    """Return where the user goes next: to the job's page, or with word of its result to where that is."""
    if job.state != Job.State.DONE or job.kind == Kind.EXPORT:
        return reverse("job", args=[job.pk])
    if job.kind == Kind.TRY:
        return f"{reverse('try')}?job={job.pk}#orders"
    if not (study := job.study) or job.kind == Kind.DELETE:
        messages.success(request, f"“{job.payload['title']}” is deleted.")
        return reverse("studies")
    if news := _news(job):
        messages.success(request, news)
    pages: dict[str, str] = {
        Kind.CREATE: "study" if study.launched_at else "study-review",
        Kind.EXAMPLE: "study-results",
        Kind.REVIEW: "study-added" if study.launched_at else "study-review",
        Kind.PROPOSE: "study-added",
    }
    return reverse(pages.get(job.kind, "study"), args=[study.slug])


def _news(job: Job) -> str:
    assert job.study
    payload = job.payload
    match job.kind:
        case Kind.LAUNCH if not can_launch(job.study):
            added = ", ".join(payload["added"])
            return f"Judges now get the outputs of {added}." if added else "The study is launched."
        case Kind.RAISE:
            return (
                f"Each {words_of(asked_in(job.study))['screen']} now gets {payload['per_pair']} judgements."
            )
        case Kind.WITHDRAW:
            return f"“{payload['name']}” is withdrawn."
        case Kind.FINISH:
            return "It is finished."
    return ""


def job_context(job: Job) -> dict[str, Any]:
    """Return what jobs/job.html shows."""
    return {"job": job, "progress": job_progress(job), "can_cancel": can_cancel(job)}


@require_safe
@never_cache
@login_required
def job_page(request: HttpRequest, number: int) -> HttpResponse:
    """Show the job, or go on to its result. The page's script asks with `watching`, and is never sent on."""
    job = get_object_or_404(visible_jobs(request.user), pk=number)
    context = job_context(job)
    if job.kind == Kind.EXPORT and job.study:
        asked = {name: "true" for name in ("identities", "secrets") if job.payload[name]}
        again = reverse("study-download", args=[job.study.slug, job.payload["format"]])
        context |= {
            "again": f"{again}?{urlencode(asked)}",
            "spoilt": job.state == Job.State.DONE and why_spoilt(job),
        }
    elif job.state == Job.State.DONE and "watching" not in request.GET:
        return redirect(follow(request, job))
    return render(request, "jobs/page.html", context)


@require_safe
@login_required
def job_file(request: HttpRequest, number: int) -> HttpResponseBase:
    job = get_object_or_404(visible_jobs(request.user), pk=number, kind=Kind.EXPORT, state=Job.State.DONE)
    try:
        return as_download(fetch_export(job))
    except InputError:
        return redirect("job", job.pk)


@require_POST
@login_required
def cancel(request: HttpRequest, number: int) -> HttpResponse:
    cancel_job(job := get_object_or_404(visible_jobs(request.user), pk=number))
    return redirect("job", job.pk)


urlpatterns = [
    path("jobs/<int:number>/", job_page, name="job"),
    path("jobs/<int:number>/file/", job_file, name="job-file"),
    path("jobs/<int:number>/cancel/", cancel, name="job-cancel"),
]
