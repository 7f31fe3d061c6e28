"""A study's files."""

from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render
from django.views.decorators.http import require_safe

from evaluation.judging.observations import analysed_as
from evaluation.judging.rules import asked_in
from evaluation.models import Judgement, Study
from evaluation.reports.disclosure import gold_is_secret
from evaluation.reports.exports import (
    EXPORTS,
    WITH_ANSWERS,
    as_download,
    export_study,
    lacking_exports,
    list_plots,
)
from evaluation.site.access import reads_study
from evaluation.storage.sizes import is_large
from evaluation.studies.jobs.asking import ask_to_export
from regen_core.errors import InputError

#: These grow with the study. The others are drawn from its results, and are as quick as that page.
LISTS_ANSWERS = (*WITH_ANSWERS, "training")


@require_safe
@reads_study
def downloads_page(request: HttpRequest, study: Study) -> HttpResponse:
    questions = asked_in(study).questions
    context = {
        "study": study,
        "tab": "downloads",
        "judged": Judgement.objects.of(study).counted().exists(),
        "lacking": lacking_exports(study),
        "plots": list_plots(
            [kind for each in questions if (kind := analysed_as(each) or each.kind) != "text"]
        ),
        "gold_withheld": study.gold.exists() and gold_is_secret(study),
    }
    return render(request, "reports/downloads.html", context)


@require_safe
@reads_study
def download(request: HttpRequest, study: Study, format: str) -> HttpResponseBase:
    if format not in EXPORTS:
        raise Http404
    identities, secrets = (request.GET.get(name) == "true" for name in ("identities", "secrets"))
    try:
        if format in LISTS_ANSWERS and is_large(study):
            job = ask_to_export(study, format, request.user, identities=identities, secrets=secrets)
            return redirect("job", job.pk)
        export = export_study(study, format, identities=identities, secrets=secrets, actor=request.user)
    except InputError as error:
        messages.error(request, str(error))
        return redirect("study-downloads", study.slug)
    return as_download(export)
