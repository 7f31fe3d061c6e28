"""The preview of systems that were added after launch, with the button that sends them to judges."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from evaluation.models import Study
from evaluation.site.access import manages_study
from evaluation.studies.importing import is_imported
from evaluation.studies.preview import preview_proposal
from evaluation.views.studies.dashboard import live_context


@require_safe
@never_cache
@manages_study
def added_page(request: HttpRequest, study: Study) -> HttpResponse:
    context = live_context(study) | {"tab": "overview", "previewing": True}
    if context["proposed"] and is_imported(study):
        context["preview"] = preview_proposal(study)
    return render(request, "studies/added.html", context)
