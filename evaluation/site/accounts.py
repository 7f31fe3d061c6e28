"""Ending an account's access, whether a page, a command or a script changes the account."""

from typing import Any

from django.contrib.auth import SESSION_KEY
from django.contrib.auth.hashers import UNUSABLE_PASSWORD_PREFIX
from django.contrib.auth.models import User
from django.contrib.sessions.models import Session
from django.db import connection
from django.utils import timezone

from evaluation.models import ApiToken


def end_access(instance: User, **_: Any) -> None:
    """Revoke a user's tokens and sessions just before their password or active state changes.

    Django itself ends the sessions that were opened with an earlier password.
    """
    if not (stored := User.objects.filter(pk=instance.pk).first()):
        return
    # A sign-in may store a stronger hash of the same password, and then Django clears `_password`.
    is_chosen = instance._password is not None or not instance.has_usable_password()  # type: ignore[attr-defined]
    switched = instance.is_active != stored.is_active
    if switched or (instance.password != stored.password and is_chosen):
        ApiToken.objects.filter(user=stored).delete()
    if switched:
        for session in Session.objects.filter(expire_date__gt=timezone.now()):
            if session.get_decoded().get(SESSION_KEY) == str(stored.pk):
                session.delete()


def is_last_superuser(user: User) -> bool:
    """Tell whether nobody else can sign in and manage accounts. In a transaction, lock those who can."""
    able = User.objects.filter(is_active=True, is_staff=True, is_superuser=True).order_by("pk")
    able = able.exclude(password__startswith=UNUSABLE_PASSWORD_PREFIX)
    return list(able.select_for_update() if connection.in_atomic_block else able) == [user]
