"""A user's API tokens."""

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from evaluation.models import ApiToken
from evaluation.site.tokens import create_token
from regen_core.errors import InputError


@never_cache
@login_required
def tokens_page(request: HttpRequest) -> HttpResponse:
    token = error = None
    if request.method == "POST":
        try:
            token = create_token(request.user, request.POST.get("name", ""))
        except InputError as refusal:
            error = refusal
    context = {
        "tokens": ApiToken.objects.filter(user=request.user.pk).order_by("-pk"),
        "token": token,
        "error": error,
        "address": request.build_absolute_uri("/api/studies"),
    }
    return render(request, "studies/tokens.html", context, status=400 if error else 200)


@require_POST
@login_required
def revoke(request: HttpRequest, token: int) -> HttpResponse:
    found = get_object_or_404(ApiToken, user=request.user.pk, pk=token)
    found.delete()
    messages.success(request, f"“{found.name}” no longer works.")
    return redirect("tokens")


urlpatterns = [
    path("tokens/", tokens_page, name="tokens"),
    path("tokens/<int:token>/revoke/", revoke, name="revoke-token"),
]
