"""Headers for every response, and a calm page for when the database or the disk is in trouble."""

import logging
from collections.abc import Callable

from django.db import InterfaceError, OperationalError, connection
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.template.loader import render_to_string

from evaluation.site.database import is_disk_full

logger = logging.getLogger(__name__)

POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; connect-src 'self'; "
    "frame-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
)
RETRY_SECONDS = 3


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


class Outages(Middleware):
    """Turns a lost database or a full disk into a 503 that can be retried."""

    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        full = is_disk_full(error)
        if not (full or isinstance(error, OperationalError | InterfaceError)):
            return None
        cause = "The server's disk is full." if full else "The database cannot be reached just now."
        logger.error("%s %s", cause, str(error).strip())
        if pool := getattr(connection, "pool", None):
            # If the database has restarted, the idle connections are as dead as this one.
            pool.check()
        headers = {"Retry-After": str(RETRY_SECONDS), "Cache-Control": "no-store"}
        if request.path.startswith("/api/"):
            return JsonResponse({"detail": cause}, status=503, headers=headers)
        resend = request.method == "POST" and request.path.startswith(("/j/", "/judge/"))
        if request.method == "GET":
            headers["Refresh"] = str(RETRY_SECONDS)
        # Rendered without the request: the page must not touch the session, which lives in the database.
        context = {"cause": cause, "method": request.method, "fields": request.POST if resend else None}
        return HttpResponse(render_to_string("503.html", context), status=503, headers=headers)
