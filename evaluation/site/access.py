"""Who may do what. Admins (staff accounts) configure; researchers read the studies shared with them."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django.contrib.auth.decorators import login_required
from django.core.exceptions import PermissionDenied
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import redirect

from evaluation.models import Study
from evaluation.storage.lookup import find_study

View = Callable[..., HttpResponseBase]


def visible_studies(user: Any) -> QuerySet[Study]:
    return Study.objects.all() if user.is_staff else Study.objects.filter(researchers=user)


def admin_only(view: View) -> View:
    @wraps(view)
    def checked(request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponseBase:
        if not request.user.is_staff:
            raise PermissionDenied
        return view(request, *args, **kwargs)

    return login_required(checked)


def reads_any_study(view: View) -> View:
    """Pass the view the study named by `slug`. One that is not shared looks as if it did not exist."""

    @wraps(view)
    def checked(request: HttpRequest, slug: str, **kwargs: Any) -> HttpResponseBase:
        return view(request, find_study(slug, visible_studies(request.user), whole=False), **kwargs)

    return login_required(checked)


def reads_study(view: View) -> View:
    """Pass the view its study, unless that is half made or half deleted: its Overview then says so."""

    @wraps(view)
    def checked(request: HttpRequest, study: Study, **kwargs: Any) -> HttpResponseBase:
        return view(request, study, **kwargs) if study.is_whole else redirect("study", study.slug)

    return reads_any_study(checked)


def manages_study(view: View) -> View:
    return reads_study(admin_only(view))
