"""The studies that a user may see."""

from django.contrib.auth.decorators import login_required
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from evaluation.judging.progress import study_progress
from evaluation.site.access import visible_studies
from evaluation.storage.holds import is_interrupted
from evaluation.studies.examples.making import examples

STUDIES_A_PAGE = 20


@require_safe
@login_required
def studies_page(request: HttpRequest) -> HttpResponse:
    studies = visible_studies(request.user).order_by("-created_at", "-pk")
    if wanted := request.GET.get("find", "").replace("\0", "").strip():
        # SQLite ignores case in ASCII letters only.
        names = studies.values_list("pk", "title", "slug")
        found = [pk for pk, title, slug in names if wanted.casefold() in f"{title}\n{slug}".casefold()]
        studies = studies.filter(pk__in=found)
    page = Paginator(studies, STUDIES_A_PAGE).get_page(request.GET.get("page"))
    rows = [
        (
            study,
            study_progress(study) if study.launched_at and study.is_whole else None,
            is_interrupted(study),
        )
        for study in page
    ]
    offered = {name: each["title"].removeprefix("Example: ") for name, each in examples().items()}
    context = {"page": page, "rows": rows, "wanted": wanted, "examples": offered}
    return render(request, "studies/list.html", context)
