"""A study's results, and the worked example.

The statistics and the page's renderer are imported late, as every command that starts Django loads the views.
"""

from functools import cache
from importlib import import_module

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import reverse
from django.utils.safestring import mark_safe
from django.views.decorators.cache import cache_control, never_cache
from django.views.decorators.http import require_safe

from evaluation.models import Study
from evaluation.site.access import reads_study


def warm_up() -> None:
    """Loads what a results page needs, which takes several times as long as making one. Needs no database."""
    for module in ("evaluation.reports.methods", "evaluation.reports.results", "sacrebleu"):
        import_module(module)
    _example_body()


@require_safe
@never_cache
@reads_study
def study_page(request: HttpRequest, study: Study) -> HttpResponse:
    from evaluation.reports.methods import describe_methods
    from evaluation.reports.results import study_results
    from regen_core.report.writers.page import render_body

    def link(system: str, opponent: str | None) -> str:
        query = {"system": system, "against": opponent} if opponent else {"system": system}
        return reverse("study-sentences", args=[study.slug], query=query)

    results = study_results(study)
    methods = describe_methods(study, results) if results["judgements"] else ""
    body = render_body(results, link=link, methods=methods)
    context = {"study": study, "tab": "results", "results": results, "body": mark_safe(body)}
    return render(request, "reports/results.html", context)


@require_safe
def example_page(request: HttpRequest) -> HttpResponse:
    return render(request, "reports/example.html", {"body": _example_body()})


@cache
def _example_body() -> str:
    from regen_core.report.example import published_results
    from regen_core.report.writers.page import render_body

    return mark_safe(render_body(published_results()))


@require_safe
@cache_control(public=True, max_age=600)
def stylesheet(request: HttpRequest) -> HttpResponse:
    """It lives in the library, because the report that stands alone embeds it too."""
    from regen_core.report.writers.page import stylesheet

    return HttpResponse(stylesheet(), content_type="text/css; charset=utf-8")
