"""The "try it" page: type a bag of words, and see what each system makes of it."""

from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import path
from django.views.decorators.http import require_http_methods

from evaluation.models import System
from evaluation.site.access import visible_studies
from regen_core.errors import InputError

BUSY = "The server is ordering another bag. Try again in a moment."


@login_required
@require_http_methods(["GET", "HEAD", "POST"])
def try_it(request: HttpRequest) -> HttpResponse:
    # These bring NumPy, which is not needed to serve judges.
    from evaluation.generation.trying import trials
    from evaluation.generation.trying.form import BagForm

    studies = visible_studies(request.user).filter(systems__kind=System.Kind.ORDERING).distinct()
    form = BagForm(request.POST or None, studies.order_by("simulated", "-created_at"))
    found, status = [], 400 if form.errors else 200
    if form.is_valid():
        try:
            found = form.run()
        except InputError as error:
            form.add_error("bag", str(error))
            status = 400
        except trials.Busy:
            form.add_error(None, BUSY)
            status = 429
    context = {
        "form": form,
        "has_systems": studies.exists(),
        "trials": found,
        "unknown": list(dict.fromkeys(word for trial in found for word in trial.answer.get("unknown", []))),
        "seconds": trials.SOLVE_SECONDS,
    }
    return render(request, "tryit/try.html", context, status=status)


urlpatterns = [path("", try_it, name="try")]
