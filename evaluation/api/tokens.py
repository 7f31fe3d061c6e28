"""Letting a request in by its token."""

from typing import Any

from django.core.exceptions import PermissionDenied
from django.http import HttpRequest
from ninja.errors import HttpError
from ninja.security import HttpBearer

from evaluation.site.tokens import use_token
from evaluation.studies.inputs.uploads import TOO_LARGE, is_too_large


class TokenAuth(HttpBearer):
    def authenticate(self, request: HttpRequest, token: str) -> Any:
        """Return the token's user, or refuse the request before its body is read."""
        if not (user := use_token(token)):
            return None
        request.user = user
        if request.method != "GET" and not user.is_staff:
            raise PermissionDenied  # Researchers only read.
        if is_too_large(request):
            raise HttpError(413, " ".join(TOO_LARGE))
        return user
