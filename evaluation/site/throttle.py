"""Rate limits that store no address."""

from datetime import UTC, datetime
from time import time

from django.conf import settings
from django.db import transaction
from django.db.models import F
from django.http import HttpRequest
from django.utils import timezone
from django.utils.crypto import salted_hmac

from evaluation.models import RateLimit


def client_address(request: HttpRequest) -> str:
    """Return the address that the outermost trusted proxy saw. Entries further left are only claims."""
    forwarded = request.headers.get("X-Forwarded-For", "").split(",")
    if settings.REGEN_PROXIES and len(forwarded) >= settings.REGEN_PROXIES:
        return forwarded[-settings.REGEN_PROXIES].strip()
    return request.META.get("REMOTE_ADDR", "")


def bucket(key: str, seconds: int) -> tuple[str, datetime]:
    """Return the counter for `key` in the present window, and when the window ends.

    The name is a keyed hash that changes with each window, cut so short that thousands of addresses share it.
    """
    window = int(time()) // seconds
    name = salted_hmac("regen.throttle", f"{window}:{key}", algorithm="sha256").hexdigest()[:5]
    return f"{seconds}:{window}:{name}", datetime.fromtimestamp((window + 1) * seconds, UTC)


def hits(key: str, seconds: int) -> int:
    counter = RateLimit.objects.filter(bucket=bucket(key, seconds)[0]).first()
    return counter.hits if counter else 0


@transaction.atomic
def hit(key: str, seconds: int) -> int:
    """Count one more, and return the count for this window."""
    name, ends = bucket(key, seconds)
    counter, new = RateLimit.objects.get_or_create(bucket=name, defaults={"expires_at": ends})
    if new:
        RateLimit.objects.filter(expires_at__lt=timezone.now()).delete()
    RateLimit.objects.filter(pk=counter.pk).update(hits=F("hits") + 1)
    return counter.hits + 1
