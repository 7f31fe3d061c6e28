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

from evaluation.judging.rules import asked_in
from evaluation.models import Study
from evaluation.reports.exports.answers import written_in
from evaluation.site.access import reads_study
from evaluation.studies.follow_up import find_follow_up


def warm_up() -> None:
    """Load what a results page needs, which takes several times as long as making one. Needs no database."""
    for module in ("evaluation.reports.methods", "evaluation.reports.results", "sacrebleu"):
        import_module(module)
    _example_body()


@require_safe
@never_cache
@reads_study
def study_page(request: HttpRequest, study: Study) -> HttpResponse:
    from evaluation.reports.methods import describe_methods, is_answered
    from evaluation.reports.results import study_results
    from regen_core.report.writers.page import render_body

    asked = asked_in(study)

    def link(question: str, system: str, opponent: str | None) -> str:
        query = {"system": system, "against": opponent, "question": len(asked.questions) > 1 and question}
        return reverse("study-sentences", args=[study.slug], query={k: v for k, v in query.items() if v})

    results, written = study_results(study), written_in(asked)
    judged = is_answered(study) if written == asked.questions else results["sample"]["judgements"]
    methods = describe_methods(study, results) if judged else ""
    context = {"study": study, "tab": "results", "judged": judged, "written": written, "methods": methods}
    if asked.orders_words:
        context |= {"orders_words": True, "follow_up": request.user.is_staff and find_follow_up(study)}
    if written != asked.questions:
        context["body"] = mark_safe(render_body(results, link=link, methods=methods))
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
    """Serve the library's stylesheet. It lives there because the report that stands alone embeds it too."""
    from regen_core.report.writers.page import stylesheet

    return HttpResponse(stylesheet(), content_type="text/css; charset=utf-8")
