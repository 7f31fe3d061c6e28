"""The studies that a user may see."""

from django.contrib.auth.decorators import login_required
from django.core.paginator import Paginator
from django.db.models import Q
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from evaluation.judging.progress import study_progress
from evaluation.site.access import visible_studies

STUDIES_A_PAGE = 20


@require_safe
@login_required
def studies_page(request: HttpRequest) -> HttpResponse:
    studies = visible_studies(request.user).order_by("-created_at", "-pk")
    if wanted := request.GET.get("find", "").replace("\0", "").strip():
        studies = studies.filter(Q(title__icontains=wanted) | Q(slug__icontains=wanted))
    page = Paginator(studies, STUDIES_A_PAGE).get_page(request.GET.get("page"))
    rows = [(study, study_progress(study) if study.launched_at else None) for study in page]
    return render(request, "studies/list.html", {"page": page, "rows": rows, "wanted": wanted})
