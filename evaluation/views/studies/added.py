"""The preview of systems that were added after launch, with the button that sends them to judges."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from evaluation.models import Study
from evaluation.site.access import manages_study
from evaluation.studies.importing import is_imported
from evaluation.studies.jobs.asking import ask_to_review
from evaluation.studies.jobs.work import proposal_of
from evaluation.views.jobs import follow
from evaluation.views.studies.dashboard import live_context


@require_safe
@never_cache
@manages_study
def added_page(request: HttpRequest, study: Study) -> HttpResponse:
    context = live_context(study) | {"tab": "overview", "previewing": True}
    if context["proposed"] and is_imported(study):
        if (job := ask_to_review(study, request.user)).is_unfinished:
            return redirect(follow(request, job))
        context["preview"] = proposal_of(job)
    return render(request, "studies/added.html", context)
