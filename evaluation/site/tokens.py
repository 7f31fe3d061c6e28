"""Tokens that let a program act as the user who made them. Only a digest is kept."""

import hashlib
import secrets
from datetime import timedelta
from typing import Any

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from evaluation.models import ApiToken
from regen_core.errors import InputError

NAME_CHARACTERS = 100
# Polling for progress should not take the database's write lock each time.
USE_NOTED_EVERY = timedelta(minutes=1)


@transaction.atomic
def create_token(user: Any, name: str) -> str:
    """Return a new token. Its name must be new too, so a form that is sent twice makes only one."""
    name = name.strip()
    if not (0 < len(name) <= NAME_CHARACTERS and name.isprintable()):
        mend = f"Say what it is for, in up to {NAME_CHARACTERS} characters."
        raise InputError("The token needs a name.", mend)
    if User.objects.select_for_update().get(pk=user.pk).api_tokens.filter(name=name).exists():
        mend = "Choose another name, or revoke that one if you have no copy of it."
        raise InputError(f"You already have a token named “{name}”.", mend)
    token = f"regen_{secrets.token_urlsafe(32)}"
    ApiToken.objects.create(user=user, name=name, digest=_digest(token))
    return token


def use_token(token: str) -> User | None:
    """Return the active user whose token this is, and note that it was used."""
    found = (
        ApiToken.objects.select_related("user").filter(digest=_digest(token), user__is_active=True).first()
    )
    if found is None:
        return None
    if not found.last_used_at or found.last_used_at < timezone.now() - USE_NOTED_EVERY:
        ApiToken.objects.filter(pk=found.pk).update(last_used_at=timezone.now())
    return found.user


def visible_tokens(user: Any) -> QuerySet[ApiToken]:
    """Return the tokens that a user may see and revoke: their own, or for an admin everyone's."""
    return ApiToken.objects.all() if user.is_staff else ApiToken.objects.filter(user=user)


def _digest(token: str) -> str:
    return hashlib.sha256(token.encode()).hexdigest()
