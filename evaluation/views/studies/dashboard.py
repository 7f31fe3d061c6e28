"""A study's overview: its link, its progress as it happens, and what an admin can do to it."""

from typing import Any
from urllib.parse import urlsplit

from django.contrib.auth.models import User
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse, StreamingHttpResponse
from django.shortcuts import render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from evaluation.config.study import parse_config
from evaluation.config.summary import describe_design, words_of
from evaluation.generation.status import worker_is_alive
from evaluation.judging.rules import Rules, asked_in
from evaluation.models import Job, Study
from evaluation.reports.bundle import describe_withheld, export_bundle, export_toml
from evaluation.reports.exports import as_download
from evaluation.site.access import reads_any_study, reads_study
from evaluation.storage.holds import pending_jobs
from evaluation.storage.proposed import proposed_systems
from evaluation.studies.changes import clone_title
from evaluation.studies.checks.concerns import model_warnings
from evaluation.studies.creation import free_slug
from evaluation.studies.deletion import describe_loss
from evaluation.studies.extending import added_systems, answers_on
from evaluation.studies.finishing import can_finish, describe_interruption
from evaluation.studies.importing import is_imported
from evaluation.studies.overview import (
    describe_duration,
    panel_progress,
    progress_rows,
    recruiting_link,
    recruiting_mode,
    site_address,
    study_overview,
)
from evaluation.views.jobs import job_context
from evaluation.views.studies.samples import preview_screen, sample_outputs, sampled_items
from regen_core.english import name_aim

EVENTS_A_PAGE = 15


@require_safe
@never_cache
@reads_any_study
def overview_page(request: HttpRequest, study: Study) -> HttpResponse:
    return show_overview(request, study)


def show_overview(request: HttpRequest, study: Study, errors: dict[str, str] | None = None) -> HttpResponse:
    """Render the overview. `errors` has a refusal under the name of the action that met it."""
    if not study.is_whole:
        context = _operation_context(study) | {"errors": errors}
        return render(request, "studies/incomplete.html", context, status=400 if errors else 200)
    config, link = parse_config(study.config), recruiting_link(study, request)
    context = live_context(study) | {
        "site": site_address(request),
        "tab": "overview",
        "config": config,
        "design": describe_design(config),
        "preview": preview_screen(config, sample_outputs(config, sampled_items(study)[:1])),
        "mode": recruiting_mode(study),
        "link": link,
        "is_local": urlsplit(link).hostname in ("127.0.0.1", "localhost", "::1"),
        "model_warnings": model_warnings(study),
        "events": Paginator(study.events.order_by("-pk"), EVENTS_A_PAGE).get_page(request.GET.get("page")),
        "errors": errors,
        "withheld": describe_withheld(study),
    }
    if request.user.is_staff:
        others = User.objects.filter(is_staff=False, is_active=True).exclude(shared_studies=study)
        context["others"] = others.order_by("username")
        context["clone_slug"] = free_slug(study.slug)
        context["clone_title"] = clone_title(study)
        context["loss"] = describe_loss(study)
        context["is_imported"] = is_imported(study)
        context["added"] = [(system, answers_on(system).count()) for system in added_systems(study)]
    return render(request, "studies/overview.html", context, status=400 if errors else 200)


@require_safe
@never_cache
@reads_study
def progress_fragment(request: HttpRequest, study: Study) -> HttpResponse:
    """Render the part of the overview, and of the review, that keeps itself up to date."""
    return render(
        request, "studies/live.html", live_context(study) | {"previewing": "previewing" in request.GET}
    )


def live_context(study: Study) -> dict[str, Any]:
    overview = study_overview(study)
    generation, judging = overview.generation, overview.judging
    return _operation_context(study) | {
        "proposed": list(proposed_systems(study)),
        "words": words_of(asked := asked_in(study)),
        "outputs": asked.size,
        "generation": generation,
        "judging": judging,
        "panel": panel_progress(study) if judging else [],
        "aim": name_aim(Rules.of(study).stopping.sought) if judging and judging.aim else "",
        "lineups": progress_rows(judging) if judging else [],
        "shortfall": overview.shortfall,
        "time_left": describe_duration(judging.seconds_left) if judging and judging.seconds_left else None,
        "no_worker": generation.state == "running" and not worker_is_alive(),
        "can_leave_out": not study.launched_at and any(each.item for each in generation.failures),
    }


def _operation_context(study: Study) -> dict[str, Any]:
    context = {"study": study, "interruption": describe_interruption(study), "can_finish": can_finish(study)}
    opening = study.jobs.filter(kind=Job.Kind.OPEN, state=Job.State.RUNNING)
    job = pending_jobs(study).first() or opening.first()
    return context | (job_context(job) if job else {"failed_job": _failed_job(study)})


def _failed_job(study: Study) -> Job | None:
    """Return the last change that was asked of the study, if it failed and nothing has been done since."""
    job = Job.objects.filter(study=study).exclude(key="").exclude(kind__in=Job.PRIVATE).order_by("pk").last()
    if job and job.state == Job.State.FAILED and not study.events.filter(at__gt=job.finished_at).exists():
        return job
    return None


@require_safe
@reads_study
def toml_download(request: HttpRequest, study: Study) -> StreamingHttpResponse:
    return as_download(export_toml(study, secrets=request.GET.get("secrets") == "true", actor=request.user))


@require_safe
@reads_study
def bundle_download(request: HttpRequest, study: Study) -> StreamingHttpResponse:
    return as_download(export_bundle(study, secrets=request.GET.get("secrets") == "true", actor=request.user))
