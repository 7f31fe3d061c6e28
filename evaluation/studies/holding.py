"""The hold that keeps a study to one import, launch or change at a time."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta

from django.db.models import Q
from django.utils import timezone

from evaluation.models import Study
from regen_core.errors import InputError

HOLD = timedelta(seconds=60)


@contextmanager
def hold_study(study: Study) -> Iterator[None]:
    """Keeps two tabs or processes from changing a study at once. The hold lapses if its process dies."""
    free = Q(busy_until=None) | Q(busy_until__lt=timezone.now())
    for _ in range(20):
        if Study.objects.filter(free, pk=study.pk).update(busy_until=timezone.now() + HOLD):
            break
        time.sleep(0.1)
    else:
        raise InputError("The study is being imported or launched just now.", "Try again in a moment.")
    try:
        study.refresh_from_db()
        yield
    finally:
        Study.objects.filter(pk=study.pk).update(busy_until=None)


def renew_hold(study: Study) -> None:
    """For each batch of work that may outlast the hold."""
    Study.objects.filter(pk=study.pk, busy_until__isnull=False).update(busy_until=timezone.now() + HOLD)
