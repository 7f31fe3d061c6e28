"""The studies that a user may see."""

from django.contrib.auth.decorators import login_required
from django.core.paginator import Paginator
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from evaluation.judging.progress import study_progress
from evaluation.models import Job
from evaluation.site.access import visible_studies
from evaluation.storage.holds import is_interrupted
from evaluation.studies.examples.making import examples
from evaluation.studies.jobs.asking import visible_jobs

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
    context = {
        "page": page,
        "rows": rows,
        "wanted": wanted,
        "examples": offered,
        "jobs": _recent_jobs(request),
    }
    return render(request, "studies/list.html", context)


def _recent_jobs(request: HttpRequest) -> QuerySet[Job]:
    """Return the jobs that the user may want to come back to: unfinished, failed, or with a file."""
    jobs = visible_jobs(request.user).filter(user=request.user.pk).exclude(kind=Job.Kind.TRY)
    # A failure is old news once the same thing has been asked for again.
    again = Job.objects.filter(key=OuterRef("key"), pk__gt=OuterRef("pk"))
    ended = Q(state=Job.State.FAILED) | Q(state=Job.State.DONE, kind=Job.Kind.EXPORT)
    return jobs.filter(Q(state__in=Job.UNFINISHED) | (ended & ~Exists(again))).order_by("-pk")
