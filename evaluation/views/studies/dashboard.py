"""A study's overview: its link, its progress as it happens, and what an admin can do to it."""

from typing import Any
from urllib.parse import urlsplit

from django.contrib.auth.models import User
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse, StreamingHttpResponse
from django.shortcuts import render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from evaluation.generation.status import worker_is_alive
from evaluation.models import Judgement, Study
from evaluation.reports.exports import Export
from evaluation.site.access import reads_study
from evaluation.studies.bundle import export_bundle, study_toml
from evaluation.studies.concerns import model_warnings
from evaluation.studies.config import parse_config
from evaluation.studies.creation import free_slug
from evaluation.studies.overview import describe_duration, recruiting_link, recruiting_mode, study_overview
from evaluation.studies.summary import describe_design
from evaluation.views.reports.downloads import as_download

EVENTS_A_PAGE = 15


@require_safe
@never_cache
@reads_study
def overview_page(request: HttpRequest, study: Study) -> HttpResponse:
    return show_overview(request, study)


def show_overview(request: HttpRequest, study: Study, errors: dict[str, str] | None = None) -> HttpResponse:
    """`errors` has a refusal under the name of the action that met it."""
    config, link = parse_config(study.config), recruiting_link(study, request)
    context = live_context(study) | {
        "tab": "overview",
        "config": config,
        "design": describe_design(config),
        "mode": recruiting_mode(study),
        "link": link,
        "is_local": urlsplit(link).hostname in ("127.0.0.1", "localhost", "::1"),
        "model_warnings": model_warnings(study),
        "events": Paginator(study.events.order_by("-pk"), EVENTS_A_PAGE).get_page(request.GET.get("page")),
        "errors": errors,
    }
    if request.user.is_staff:
        others = User.objects.filter(is_staff=False, is_active=True).exclude(shared_studies=study)
        context["others"] = others.order_by("username")
        context["clone_slug"] = free_slug(study.slug)
        context["has_judgements"] = Judgement.objects.of(study).exists()
    return render(request, "studies/overview.html", context, status=400 if errors else 200)


@require_safe
@never_cache
@reads_study
def progress_fragment(request: HttpRequest, study: Study) -> HttpResponse:
    """The part of the overview, and of the review, that keeps itself up to date."""
    return render(request, "studies/live.html", live_context(study))


def live_context(study: Study) -> dict[str, Any]:
    overview = study_overview(study)
    generation, judging = overview.generation, overview.judging
    return {
        "study": study,
        "generation": generation,
        "judging": judging,
        "time_left": describe_duration(judging.seconds_left) if judging and judging.seconds_left else None,
        "no_worker": generation.state == "running" and not worker_is_alive(),
        "can_leave_out": not study.launched_at and any(each.item for each in generation.failures),
    }


@require_safe
@reads_study
def toml_download(request: HttpRequest, study: Study) -> StreamingHttpResponse:
    chunks = iter([study_toml(study).encode()])
    return as_download(Export(f"{study.slug}.toml", "application/toml; charset=utf-8", chunks))


@require_safe
@reads_study
def bundle_download(request: HttpRequest, study: Study) -> StreamingHttpResponse:
    return as_download(export_bundle(study))
