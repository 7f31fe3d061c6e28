"""Headers for every response, and a calm page for when the database or the disk is in trouble."""

import logging
import sys
from collections.abc import Callable
from contextlib import suppress

from django.conf import settings
from django.db import InterfaceError, OperationalError
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.template.loader import render_to_string
from django.views import defaults

from regen_core.saving import is_disk_full

logger = logging.getLogger(__name__)

POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; connect-src 'self'; "
    "media-src 'self'; frame-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
)
RETRY_SECONDS = 3
REDIRECTED = "regen_redirected"
NO_SCHEME = (
    "This site is set up wrongly: a request over HTTPS reached Regen as plain HTTP. "
    "The proxy must send X-Forwarded-Proto: https, and REGEN_PROXIES must be 1 or more."
)


class Middleware:
    def __init__(self, get_response: Callable[[HttpRequest], HttpResponse]) -> None:
        self.get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponse:
        return self.get_response(request)


class ContentSecurityPolicy(Middleware):
    def __call__(self, request: HttpRequest) -> HttpResponse:
        response = self.get_response(request)
        response.headers.setdefault("Content-Security-Policy", POLICY)
        return response


class RedirectLoops(Middleware):
    """Ends the endless redirect to HTTPS behind a proxy that does not pass on the scheme.

    A browser sends a secure cookie only over HTTPS, so one that brings it back is there already.
    """

    def __call__(self, request: HttpRequest) -> HttpResponse:
        response = self.get_response(request)
        if response.status_code != 301 or not settings.SECURE_SSL_REDIRECT or request.is_secure():
            return response
        if REDIRECTED in request.COOKIES:
            logger.error(NO_SCHEME)
            response = HttpResponse(NO_SCHEME, "text/plain", status=500)
        else:
            response.set_cookie(REDIRECTED, "1", max_age=10, secure=True, httponly=True)
        response["Cache-Control"] = "no-store"
        return response


class Outages(Middleware):
    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        return outage_response(request, error)


def server_error(request: HttpRequest) -> HttpResponse:
    """Answer an error from outside a view, such as an upload or a session that does not fit on the disk."""
    return outage_response(request, sys.exception()) or defaults.server_error(request)


def outage_response(request: HttpRequest, error: BaseException | None) -> HttpResponse | None:
    """Return a 503 that can be retried, if the error is a lost database or a full disk."""
    full = is_disk_full(error)
    if not (full or isinstance(error, OperationalError | InterfaceError)):
        return None
    if full:
        discard_uploads(request)
    cause = "The server's disk is full." if full else "The database cannot be reached just now."
    logger.error("%s %s", cause, str(error).strip())
    headers = {"Retry-After": str(RETRY_SECONDS), "Cache-Control": "no-store"}
    if request.path.startswith("/api/"):
        return JsonResponse({"detail": cause}, status=503, headers=headers)
    resend = request.method == "POST" and request.path.startswith(("/j/", "/judge/"))
    if request.method == "GET":
        headers["Refresh"] = str(RETRY_SECONDS)
    # Rendered without the request: the page must not touch the session, which lives in the database.
    fields = [(name, each) for name, values in request.POST.lists() for each in values] if resend else None
    context = {"cause": cause, "method": request.method, "fields": fields}
    return HttpResponse(render_to_string("503.html", context), status=503, headers=headers)


def discard_uploads(request: HttpRequest) -> None:
    """Delete a half-received upload, which would keep the disk full until it was collected as garbage."""
    for handler in request.upload_handlers:
        with suppress(OSError):  # Closing it tries to write the rest.
            handler.upload_interrupted()
