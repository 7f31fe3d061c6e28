"""The last step: what judges will see, what it will cost, and the button that launches it."""

from typing import Any

from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from evaluation.config.study import StudyConfig, parse_config
from evaluation.config.summary import describe_design
from evaluation.models import Study
from evaluation.studies.drafts.revising import revising
from evaluation.studies.jobs.asking import ask_to_launch, ask_to_review
from evaluation.studies.jobs.work import review_of
from evaluation.studies.launch import uploaded_gold
from evaluation.views.jobs import follow
from evaluation.views.studies.dashboard import live_context
from evaluation.views.studies.guards import draft_page
from evaluation.views.studies.samples import preview_screen, sample_outputs, sampled_items
from evaluation.views.studies.steps import needs_import, path_context
from regen_core.errors import InputError

SENTENCES_A_PAGE = 4
GOLD_SHOWN = 3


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
        if (job := ask_to_review(study, request.user)).is_unfinished:
            return redirect(follow(request, job))
        context["review"], gold = review_of(job), uploaded_gold(study, config)
        shown = [(row, config.questionnaire.describe(row.expected)) for row in gold[:GOLD_SHOWN]]
        context |= {"gold": shown, "gold_count": len(gold)}
        context |= live_context(study) | _samples(request, study, config)
    except InputError as error:
        context["problem"] = error
    return render(request, "studies/steps/review.html", context, status=400 if "refusal" in context else 200)


def _launch(request: HttpRequest, study: Study) -> HttpResponse:
    return redirect(follow(request, ask_to_launch(study, request.user)))


def _confirm_rows(request: HttpRequest, study: Study) -> HttpResponse:
    """Record the admin's word that a system's rows, or with no name the sentences', are in line."""
    name = request.POST["aligned"]
    with revising(study, f"Rows of {name or 'the sentences'} confirmed as in line", request.user) as revision:
        named = [each for each in revision.data["systems"] if each["name"] == name and each.get("file")]
        for section in named if name else [revision.data["sentences"]]:
            section["aligned"] = True
    return redirect("study-review", study.slug)


def _samples(request: HttpRequest, study: Study, config: StudyConfig) -> dict[str, Any]:
    page = Paginator(sampled_items(study), SENTENCES_A_PAGE).get_page(request.GET.get("page"))
    samples = sample_outputs(config, page)
    return {"page": page, "samples": samples, "preview": preview_screen(config, samples)}
