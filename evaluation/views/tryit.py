"""The "try it" page: type a bag of words, and see what each system makes of it."""

from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import path, reverse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_http_methods

from evaluation.models import Job, System
from evaluation.site.access import visible_studies
from evaluation.studies.jobs.asking import ask_to_try, visible_jobs
from evaluation.studies.jobs.waiting import wait_briefly
from evaluation.views.jobs import job_context

# Most bags are ordered by then, and need no page of progress. Waiting holds a thread that serves judges.
WAIT_SECONDS = 1.0


@login_required
@never_cache
@require_http_methods(["GET", "HEAD", "POST"])
def try_it(request: HttpRequest) -> HttpResponse:
    # These bring NumPy, which is not needed to serve judges.
    from evaluation.generation.trying.form import BagForm
    from evaluation.generation.trying.trials import SOLVE_SECONDS

    studies = visible_studies(request.user).filter(systems__kind=System.Kind.ORDERING).distinct()
    job = _asked_for(request)
    sent = job.payload["typed"] | {"study": job.payload["slug"]} if job else request.POST
    form = BagForm(sent or None, studies.order_by("simulated", "-created_at"))
    if request.method == "POST" and form.is_valid():
        typed = dict(form.cleaned_data)
        wait_briefly(job := ask_to_try(typed.pop("study"), typed, request.user), WAIT_SECONDS)
        return redirect(f"{reverse('try')}?job={job.pk}#orders")
    found = job.outcome.get("trials", []) if job else []
    context = (job_context(job) if job else {}) | {
        "form": form,
        "has_systems": studies.exists(),
        "trials": found,
        "unknown": list(
            dict.fromkeys(word for trial in found for word in trial["answer"].get("unknown", []))
        ),
        "seconds": SOLVE_SECONDS,
    }
    return render(request, "tryit/try.html", context, status=400 if request.POST else 200)


def _asked_for(request: HttpRequest) -> Job | None:
    number = request.GET.get("job", "")
    if request.method == "POST" or not (number.isdecimal() and len(number) < 19):
        return None
    return visible_jobs(request.user).filter(kind=Job.Kind.TRY, pk=int(number)).first()


urlpatterns = [path("", try_it, name="try")]
