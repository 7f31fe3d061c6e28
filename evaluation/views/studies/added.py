"""The preview of systems that were added after launch, with the button that sends them to judges."""

from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from evaluation.models import Study
from evaluation.site.access import manages_study
from evaluation.studies.importing import is_imported
from evaluation.studies.preview import preview_proposal, side_by_side
from evaluation.views.studies.dashboard import live_context

SENTENCES_A_PAGE = 4


@require_safe
@never_cache
@manages_study
def added_page(request: HttpRequest, study: Study) -> HttpResponse:
    context = live_context(study) | {"tab": "overview", "previewing": True}
    if context["proposed"] and is_imported(study):
        items = study.items.filter(sampled=True).order_by("position")
        page = Paginator(items, SENTENCES_A_PAGE).get_page(request.GET.get("page"))
        context |= {"preview": preview_proposal(study), "page": page, "samples": side_by_side(study, page)}
    return render(request, "studies/added.html", context)
