"""What the set-up pages check before they do anything."""

from functools import wraps
from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.csrf import csrf_exempt, csrf_protect
from django.views.decorators.http import require_http_methods

from evaluation.models import Study
from evaluation.site.access import View, manages_study
from evaluation.studies.inputs.uploads import TOO_LARGE, is_too_large


def form_page(view: View) -> View:
    """Guard a page that shows a form and takes it back, files and all.

    Checking the CSRF token reads the whole body, so here that comes after the sign-in and the size.
    """
    protected = csrf_protect(view)

    @wraps(view)
    def checked(request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponseBase:
        if is_too_large(request):
            return render(request, "studies/too_large.html", {"message": " ".join(TOO_LARGE)}, status=413)
        return protected(request, *args, **kwargs)

    return csrf_exempt(never_cache(require_http_methods(["GET", "HEAD", "POST"])(checked)))


def draft_page(view: View) -> View:
    @wraps(view)
    def checked(request: HttpRequest, study: Study, **kwargs: Any) -> HttpResponseBase:
        if not study.launched_at:
            return view(request, study, **kwargs)
        messages.info(
            request, "The study is launched, so its set-up is fixed. Clone it to run it another way."
        )
        return redirect("study", study.slug)

    return manages_study(form_page(checked))


def sent(request: HttpRequest) -> tuple[Any, ...]:
    """Return the arguments that bind a form, if it was sent."""
    return (request.POST, request.FILES) if request.method == "POST" else ()
