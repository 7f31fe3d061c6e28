"""The last step: what judges will see, what it will cost, and the button that launches it."""

from typing import Any

from django.contrib import messages
from django.core.paginator import Page, Paginator
from django.db.models import Avg
from django.db.models.functions import Length
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from evaluation.judging.pages import preview_context
from evaluation.models import Item, Output, Study
from evaluation.studies.concerns import Concern
from evaluation.studies.config import StudyConfig, parse_config
from evaluation.studies.launch import launch_study
from evaluation.studies.review import review_study
from evaluation.studies.summary import describe_design
from evaluation.views.studies.dashboard import live_context
from evaluation.views.studies.guards import draft_page
from evaluation.views.studies.steps import path_context
from regen_core.errors import InputError

SENTENCES_A_PAGE = 4
CHARACTERS_A_SECOND = 20  # About 200 English words a minute.

Sample = tuple[Item, dict[str, str | None]]


@draft_page
def review_page(request: HttpRequest, study: Study) -> HttpResponse:
    config = parse_config(study.config)
    context = path_context(study, "review") | {"config": config, "design": describe_design(config)}
    if request.method == "POST":
        try:
            return _launch(request, study)
        except InputError as error:
            context["refusal"] = error
    try:
        context["review"] = review = review_study(study)
        context["warnings"] = [*review.warnings, *_check_reading_time(study, config)]
        context |= live_context(study) | _samples(request, study, config)
    except InputError as error:
        context["problem"] = error
    return render(request, "studies/steps/review.html", context, status=400 if "refusal" in context else 200)


def _launch(request: HttpRequest, study: Study) -> HttpResponse:
    launch_study(study, request.user)
    if study.launched_at:
        messages.success(request, "The study is launched.")
    return redirect("study", study.slug)


def _check_reading_time(study: Study, config: StudyConfig) -> list[Concern]:
    """The default time suits single sentences. With long answers it misleads and underpays judges."""
    outputs = Output.objects.filter(item__study=study, item__sampled=True)
    characters = outputs.aggregate(mean=Avg(Length("text")))["mean"] or 0
    reading, allowed = 2 * characters / CHARACTERS_A_SECOND, config.recruiting.seconds_per_pair
    if reading <= 2 * allowed:
        return []
    message = (
        f"A pair takes about {reading:,.0f} seconds to read, but the cost and the time promised to judges "
        f"assume {allowed:g}. Raise the seconds a pair."
    )
    return [Concern("design", message, "recruiting")]


def _samples(request: HttpRequest, study: Study, config: StudyConfig) -> dict[str, Any]:
    items = study.items.filter(sampled=True).order_by("position")
    page: Page[Item] = Paginator(items, SENTENCES_A_PAGE).get_page(request.GET.get("page"))
    rows = Output.objects.filter(item__in=list(page)).values_list("item", "system__name", "text")
    texts = {(item, name): text for item, name, text in rows}
    samples = [(item, {name: texts.get((item.pk, name)) for name in config.names}) for item in page]
    return {"page": page, "samples": samples, "preview": _judges_view(config, samples)}


def _judges_view(config: StudyConfig, samples: list[Sample]) -> dict[str, Any] | None:
    """Of a pair whose texts differ, if there is one."""
    pairs = [
        (first, second, item.source)
        for item, outputs in samples
        for a, b in config.system_pairs()
        if (first := outputs[a]) is not None and (second := outputs[b]) is not None
    ]
    return preview_context(config, *min(pairs, key=lambda pair: pair[0] == pair[1])) if pairs else None
