"""Headers for every response, and a calm page for when the database or the disk is in trouble."""

import logging
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any

from django.conf import settings
from django.contrib.auth.middleware import AuthenticationMiddleware
from django.contrib.messages.middleware import MessageMiddleware
from django.contrib.sessions.middleware import SessionMiddleware
from django.db import InterfaceError, OperationalError
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.template.loader import render_to_string
from django.utils.deprecation import MiddlewareMixin
from django.views import defaults

from regen_core.languages import phrase
from regen_core.languages.loading import for_browser
from regen_core.saving import is_disk_full

logger = logging.getLogger(__name__)

POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; connect-src 'self'; "
    "media-src 'self'; frame-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
)
RETRY_SECONDS = 3
JUDGES_PATHS = ("/j/", "/judge/")
REDIRECTED = "regen_redirected"
SAFE = phrase("Everything saved so far is safe.")
NO_SCHEME = (
    "This site is set up wrongly: a request over HTTPS reached Regen as plain HTTP. "
    "The proxy must send X-Forwarded-Proto: https, and REGEN_PROXIES must be 1 or more."
)


class Middleware:
    def __init__(self, get_response: Callable[[HttpRequest], HttpResponse]) -> None:
        self.get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponse:
        return self.get_response(request)


class ForAccounts(MiddlewareMixin):
    """Makes a middleware pass over judges' pages. A judge has no account, and a crowd sends most requests."""

    def __call__(self, request: HttpRequest) -> Any:
        if request.path.startswith(JUDGES_PATHS):
            return self.get_response(request)
        return super().__call__(request)


class Sessions(ForAccounts, SessionMiddleware):
    pass


class Authentication(ForAccounts, AuthenticationMiddleware):
    pass


class Messages(ForAccounts, MessageMiddleware):
    pass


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
    if outage := outage_response(request, sys.exception()):
        return outage
    if not request.path.startswith(JUDGES_PATHS):
        return defaults.server_error(request)
    return trouble_page(
        request, 500, phrase("Something went wrong"), [SAFE, phrase("Reload the page to try again.")]
    )


def not_found(request: HttpRequest, exception: Exception) -> HttpResponse:
    if not request.path.startswith(JUDGES_PATHS):
        return defaults.page_not_found(request, exception)
    advice = phrase("Check that the link is complete, or ask the researchers for a new one.")
    return trouble_page(request, 404, phrase("Nothing here"), [advice])


def trouble_page(
    request: HttpRequest,
    status: int,
    heading: str,
    sentences: list[str],
    fields: Sequence[tuple[str, str]] = (),
) -> HttpResponse:
    """Return an error page, with a button that sends `fields` again.

    No study can be read here, so a judge gets their browser's language.
    """
    is_judge = request.path.startswith(JUDGES_PATHS)
    catalogue = for_browser(request.headers.get("Accept-Language", "") if is_judge else "")
    _ = catalogue.gettext
    words = {"heading": _(heading), "sentences": map(_, sentences), "button": _("Send my answer again")}
    # Rendered without the request: the page must not touch the session, which lives in the database.
    html = render_to_string("trouble.html", words | {"catalogue": catalogue, "fields": fields})
    return HttpResponse(html, status=status, headers={"Cache-Control": "no-store"})


def outage_response(request: HttpRequest, error: BaseException | None) -> HttpResponse | None:
    """Return a 503 that can be retried, if the error is a lost database or a full disk."""
    full = is_disk_full(error)
    if not (full or isinstance(error, OperationalError | InterfaceError)):
        return None
    if full:
        discard_uploads(request)
    cause = (
        phrase("The server's disk is full.") if full else phrase("The database cannot be reached just now.")
    )
    logger.error("%s %s", cause, str(error).strip())
    headers = {"Retry-After": str(RETRY_SECONDS), "Cache-Control": "no-store"}
    if request.path.startswith("/api/"):
        return JsonResponse({"detail": cause}, status=503, headers=headers)
    sentences, fields = [cause, SAFE], []
    if request.method == "POST" and request.path.startswith(JUDGES_PATHS):
        fields = [(name, each) for name, values in request.POST.lists() for each in values]
    if request.method == "GET":
        headers["Refresh"] = str(RETRY_SECONDS)
        sentences.append(phrase("This page tries again by itself."))
    elif not fields:
        sentences.append(phrase("This change was not saved. Reload the page to send it again."))
    response = trouble_page(request, 503, phrase("One moment, please"), sentences, fields)
    for name, value in headers.items():
        response[name] = value
    return response


def discard_uploads(request: HttpRequest) -> None:
    """Delete a half-received upload, which would keep the disk full until it was collected as garbage."""
    for handler in request.upload_handlers:
        with suppress(OSError):  # Closing it tries to write the rest.
            handler.upload_interrupted()
