"""One lock for each study. Whatever moves a seat or changes a judge's standing holds it."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.db import transaction

from evaluation.models import Judge, Study


@contextmanager
def locked_study(study: Study) -> Iterator[Study]:
    """The study as it now stands. On SQLite the transaction itself is the lock."""
    with transaction.atomic():
        yield Study.objects.select_for_update(no_key=True).get(pk=study.pk)


@contextmanager
def locked_judge(token: str) -> Iterator[Judge]:
    """The judge as they now stand, saved afterwards. Raises `Judge.DoesNotExist`."""
    with transaction.atomic():
        owner = Judge.objects.filter(token=token).values("study")
        study = Study.objects.select_for_update(no_key=True).filter(pk__in=owner).first()
        judge = Judge.objects.get(token=token)
        assert study is not None
        judge.study = study
        yield judge
        if judge.pk:
            judge.save()
