"""A study's Models tab: what its model judges are worth, their progress, and the forms that add them."""

from collections.abc import Iterator
from typing import Any

from django import forms
from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import path
from django.utils.safestring import mark_safe
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_http_methods, require_safe

from evaluation.config.model_judges import NAME, ModelJudgeConfig
from evaluation.generation.model_judges.endpoints import endpoint_names
from evaluation.generation.model_judges.status import model_status
from evaluation.generation.status import worker_is_alive
from evaluation.judging.rules import asked_in
from evaluation.models import Output, Study
from evaluation.site.access import reads_study
from evaluation.studies import model_judges
from evaluation.studies.inputs.uploads import TOO_LARGE, as_upload, is_too_large
from regen_core.errors import InputError

DEFAULTS = {name: field.default for name, field in ModelJudgeConfig.model_fields.items()}


class NamedForm(forms.Form):
    name = forms.RegexField(
        NAME,
        strip=True,
        help_text="What results and exports call it.",
        error_messages={"invalid": "Use up to 60 letters, digits, ., - and _, and no spaces."},
    )


class AddForm(NamedForm):
    endpoint = forms.ChoiceField(
        choices=lambda: [(name, name) for name in endpoint_names()],
        help_text="The study's texts are sent there.",
    )
    model = forms.CharField(max_length=200, help_text="As the endpoint calls it.")
    temperature = forms.FloatField(min_value=0, max_value=2, initial=DEFAULTS["temperature"])
    reply_tokens = forms.IntegerField(
        min_value=1,
        initial=DEFAULTS["reply_tokens"],
        label="Longest reply",
        help_text="In tokens, reasoning included.",
    )


class UploadForm(NamedForm):
    file = forms.FileField(
        help_text="A table of item, system_1, system_2 and choice; or of item, system and score."
    )
    lower_is_better = forms.BooleanField(required=False, label="Lower scores are better")


@require_http_methods(["GET", "HEAD", "POST"])
@never_cache
@reads_study
def models_page(request: HttpRequest, study: Study) -> HttpResponse:
    shown = {"add": AddForm(auto_id="add-%s"), "upload": UploadForm(auto_id="upload-%s")}
    if request.method == "POST":
        if not request.user.is_staff:
            raise PermissionDenied
        action = "" if is_too_large(request) else request.POST.get("action", "")
        if action not in shown:
            _act(request, study, action)
            return redirect("study-models", study.slug)
        shown[action] = form = type(shown[action])(request.POST, request.FILES, auto_id=f"{action}-%s")
        if form.is_valid() and _add(request, study, form):
            return redirect("study-models", study.slug)
    context = _progress(study) | _findings(study) | shown | {"tab": "models", "endpoints": endpoint_names()}
    context["orders_words"] = asked_in(study).orders_words
    return render(request, "models/models.html", context, status=400 if request.method == "POST" else 200)


@require_safe
@never_cache
@reads_study
def progress(request: HttpRequest, study: Study) -> HttpResponse:
    return render(request, "models/progress.html", _progress(study))


def _add(request: HttpRequest, study: Study, form: forms.Form) -> bool:
    """Add the form's judge, or else put the refusal on the form and return False."""
    given = form.cleaned_data
    try:
        if isinstance(form, AddForm):
            model_judges.add_model_judge(study, given, request.user)
            note = f"{given['name']} is added. Nothing is sent until you start it."
        else:
            _, note = model_judges.upload_model_judge(
                study,
                given["name"],
                as_upload(given["file"]),
                request.user,
                lower_is_better=given["lower_is_better"],
            )
    except InputError as error:
        form.add_error(None, str(error))
        return False
    messages.success(request, note)
    return True


def _act(request: HttpRequest, study: Study, action: str) -> None:
    try:
        if is_too_large(request):
            raise InputError(TOO_LARGE[0])
        judge = model_judges.find_model_judge(study, request.POST.get("name", ""))
        if action == "start":
            model_judges.start_model_judge(judge, request.user, request.POST.get("token_cap") or None)
        elif action == "stop":
            model_judges.stop_model_judge(judge, request.user)
        elif action == "remove":
            model_judges.remove_model_judge(judge, request.user, confirmed="confirm" in request.POST)
    except InputError as error:
        messages.error(request, str(error))


def _progress(study: Study) -> dict[str, Any]:
    statuses = [model_status(judge) for judge in study.model_judges.all()]
    running = any(status.state == "running" for status in statuses)
    return {
        "study": study,
        "models": statuses,
        "running": running,
        "no_worker": running and not worker_is_alive(),
    }


def _findings(study: Study) -> dict[str, Any]:
    if not study.model_judges.filter(answers__isnull=False).exists():
        return {}
    # SciPy is slow to import.
    from evaluation.reports.results import study_results
    from regen_core.report.tables.models import describe_model, model_tables
    from regen_core.report.writers.page import render_tables

    results = study_results(study)
    names = dict.fromkeys(row["name"] for row in results["model_judges"])
    return {
        "answered": True,
        "findings": [describe_model(results, name) for name in names],
        "tables": mark_safe(render_tables(model_tables(results, summary=False))),
        "differences": list(_differences(study, results)),
    }


def _differences(study: Study, results: dict[str, Any]) -> Iterator[dict[str, Any]]:
    """Yield the texts on which models differ most from people, once each."""
    rows = (row for model in results["model_judges"] for row in model["most_different"])
    for item, systems in dict.fromkeys((row["item"], tuple(row["systems"])) for row in rows):
        outputs = Output.objects.filter(system__study=study, item__key=item, system__name__in=systems)
        yield {
            "item": item,
            "outputs": outputs.order_by("system__position").values_list("system__name", "text"),
        }


urlpatterns = [
    path("studies/<slug:slug>/models/", models_page, name="study-models"),
    path("studies/<slug:slug>/models/progress/", progress, name="study-models-progress"),
]
