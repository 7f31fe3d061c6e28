"""The last step: what judges will see, what it will cost, and the button that launches it."""

from typing import Any

from django.contrib import messages
from django.core.paginator import Page, Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from evaluation.config.study import StudyConfig, parse_config
from evaluation.config.summary import describe_design
from evaluation.judging.session.pages import preview_page
from evaluation.judging.session.rendering import render_page
from evaluation.models import Item, Output, Study
from evaluation.studies.drafts.revising import revising
from evaluation.studies.launch import launch_study, uploaded_gold
from evaluation.studies.review import review_study
from evaluation.views.studies.dashboard import live_context
from evaluation.views.studies.guards import draft_page
from evaluation.views.studies.steps import needs_import, path_context
from regen_core.errors import InputError

SENTENCES_A_PAGE = 4
GOLD_SHOWN = 3

Sample = tuple[Item, dict[str, str | None]]


@draft_page
@needs_import
def review_page(request: HttpRequest, study: Study) -> HttpResponse:
    config = parse_config(study.config)
    context = path_context(study, "review") | {"config": config, "design": describe_design(config)}
    if request.method == "POST":
        try:
            return (_confirm_rows if "aligned" in request.POST else _launch)(request, study)
        except InputError as error:
            context["refusal"] = error
    try:
        context["review"], gold = review_study(study), uploaded_gold(study, config)
        context |= {"gold": gold[:GOLD_SHOWN], "gold_count": len(gold)}
        context |= live_context(study) | _samples(request, study, config)
    except InputError as error:
        context["problem"] = error
    return render(request, "studies/steps/review.html", context, status=400 if "refusal" in context else 200)


def _launch(request: HttpRequest, study: Study) -> HttpResponse:
    launch_study(study, request.user)
    if study.launched_at:
        messages.success(request, "The study is launched.")
    return redirect("study", study.slug)


def _confirm_rows(request: HttpRequest, study: Study) -> HttpResponse:
    """Record the admin's word that a system's rows, or with no name the sentences', are in line."""
    name = request.POST["aligned"]
    with revising(study, f"Rows of {name or 'the sentences'} confirmed as in line", request.user) as revision:
        named = [each for each in revision.data["systems"] if each["name"] == name and each.get("file")]
        for section in named if name else [revision.data["sentences"]]:
            section["aligned"] = True
    return redirect("study-review", study.slug)


def _samples(request: HttpRequest, study: Study, config: StudyConfig) -> dict[str, Any]:
    items = study.items.filter(sampled=True).order_by("position")
    page: Page[Item] = Paginator(items, SENTENCES_A_PAGE).get_page(request.GET.get("page"))
    rows = Output.objects.filter(item__in=list(page)).values_list("item", "system__name", "text")
    texts = {(item, name): text for item, name, text in rows}
    samples = [(item, {name: texts.get((item.pk, name)) for name in config.names}) for item in page]
    return {"page": page, "samples": samples, "preview": _judges_view(config, samples)}


def _judges_view(config: StudyConfig, samples: list[Sample]) -> str:
    """Preview a screen whose texts differ, if there is one."""
    screens = [
        ([outputs[name] or "" for name in names], item.source)
        for item, outputs in samples
        for names in config.lineups()
        if all(outputs[name] is not None for name in names)
    ]
    if not screens:
        return ""
    texts, source = max(screens, key=lambda screen: len(set(screen[0])))
    return render_page(preview_page(config.questionnaire, texts, source))
