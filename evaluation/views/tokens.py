"""Making, listing and revoking API tokens."""

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from evaluation.site.tokens import create_token, visible_tokens
from regen_core.errors import InputError

# Carries a new token across one redirect, so that it is never stored and a reload sends nothing again.
COOKIE, COOKIE_SECONDS = "regen_new_token", 60


@never_cache
@login_required
def tokens_page(request: HttpRequest) -> HttpResponse:
    if request.method != "POST":
        return list_tokens(request)
    try:
        token = create_token(request.user, request.POST.get("name", ""))
    except InputError as error:
        return list_tokens(request, error)
    response = redirect("tokens")
    private = {"secure": request.is_secure(), "httponly": True, "samesite": "Strict"}
    response.set_signed_cookie(
        COOKIE, token, str(request.user.pk), max_age=COOKIE_SECONDS, path=request.path, **private
    )
    return response


def list_tokens(request: HttpRequest, error: InputError | None = None) -> HttpResponse:
    tokens = visible_tokens(request.user).select_related("user").order_by("user__username", "-pk")
    context = {
        "tokens": tokens.filter(user=request.user.pk),
        "others": tokens.exclude(user=request.user.pk),
        "token": request.get_signed_cookie(COOKIE, None, str(request.user.pk), COOKIE_SECONDS),
        "error": error,
        "address": request.build_absolute_uri("/api/studies"),
    }
    response = render(request, "studies/tokens.html", context, status=400 if error else 200)
    response.delete_cookie(COOKIE, request.path)
    return response


@require_POST
@login_required
def revoke(request: HttpRequest, token: int) -> HttpResponse:
    found = get_object_or_404(visible_tokens(request.user), pk=token)
    found.delete()
    messages.success(request, f"“{found.name}” no longer works.")
    return redirect("tokens")


urlpatterns = [
    path("tokens/", tokens_page, name="tokens"),
    path("tokens/<int:token>/revoke/", revoke, name="revoke-token"),
]
