"""Tokens that let a program act as the user who made them. Only a digest is kept."""

import hashlib
import secrets
from datetime import timedelta
from typing import Any

from django.core.exceptions import PermissionDenied
from django.http import HttpRequest
from django.utils import timezone
from ninja.errors import HttpError
from ninja.security import HttpBearer

from evaluation.models import ApiToken
from evaluation.studies.uploads import TOO_LARGE, is_too_large
from regen_core.errors import InputError

NAME_CHARACTERS = 100
# Polling for progress should not take the database's write lock each time.
USE_NOTED_EVERY = timedelta(minutes=1)


def create_token(user: Any, name: str) -> str:
    name = name.strip()
    if not (0 < len(name) <= NAME_CHARACTERS and name.isprintable()):
        raise InputError(
            "The token needs a name.", f"Say what it is for, in up to {NAME_CHARACTERS} characters."
        )
    token = f"regen_{secrets.token_urlsafe(32)}"
    ApiToken.objects.create(user=user, name=name, digest=_digest(token))
    return token


def _digest(token: str) -> str:
    return hashlib.sha256(token.encode()).hexdigest()


class TokenAuth(HttpBearer):
    """Runs before the request's body is read."""

    def authenticate(self, request: HttpRequest, token: str) -> Any:
        found = (
            ApiToken.objects.select_related("user")
            .filter(digest=_digest(token), user__is_active=True)
            .first()
        )
        if found is None:
            return None
        if not found.last_used_at or found.last_used_at < timezone.now() - USE_NOTED_EVERY:
            ApiToken.objects.filter(pk=found.pk).update(last_used_at=timezone.now())
        request.user = found.user
        if request.method != "GET" and not found.user.is_staff:
            raise PermissionDenied  # Researchers only read.
        if is_too_large(request):
            raise HttpError(413, " ".join(TOO_LARGE))
        return found.user
