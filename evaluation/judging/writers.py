"""Keeping the people who ordered words out of a study that judges their sentences.

A writer is known by their Prolific id or invitation's label, and by a cookie that their screens leave.
"""

import hashlib
from collections.abc import Container

from django.db.models import QuerySet

from evaluation.config.options import Recruiting
from evaluation.config.study import StudyConfig
from evaluation.judging.pay.ledger import digest_of
from evaluation.judging.rules import asked_in
from evaluation.models import Judge, Participant, Study
from regen_core.errors import InputError


def writers_cookie(slug: str) -> str:
    """Name the cookie of a study's writers. The slug itself may name the systems."""
    return f"regen_wrote_{hashlib.sha256(slug.encode()).hexdigest()[:12]}"


def has_writers_cookie(recruiting: Recruiting, cookies: Container[str]) -> bool:
    return any(writers_cookie(slug) in cookies for slug in recruiting.exclude_writers_of)


def writers(recruiting: Recruiting) -> set[str]:
    """Return the ids and labels, without case, of all who were shown a bag in the studies that are named."""
    return {label.casefold() for label in _shown_a_bag(recruiting).values_list("external_id", flat=True)}


def is_writer(recruiting: Recruiting, prolific_id: str) -> bool:
    """Say whether a participant was shown a bag, or has been erased and so may have been."""
    if not (prolific_id and recruiting.exclude_writers_of):
        return False
    erased = Participant.objects.filter(
        study__slug__in=recruiting.exclude_writers_of, erased_at__isnull=False
    )
    shown = _shown_a_bag(recruiting).filter(external_id__iexact=prolific_id)
    return shown.exists() or erased.filter(digest=digest_of(prolific_id)).exists()


def check_exclusions(config: StudyConfig) -> None:
    """Refuse a launch that would keep nobody out, or whose panel has a writer on it."""
    for slug in config.recruiting.exclude_writers_of:
        earlier = Study.objects.filter(slug=slug).first()
        if not (earlier and asked_in(earlier).orders_words):
            cause = f"exclude_writers_of names “{slug}”, which is no study of word order on this site."
            raise InputError(cause, "Correct it, or remove it and keep those people out yourself.")
    barred = writers(config.recruiting)
    if name := next((name for name in config.panel if " ".join(name.casefold().split()) in barred), None):
        raise InputError(f"“{name}” wrote sentences for this study.", "Take them off the panel.")


def require_unneeded(study: Study) -> None:
    """Refuse to delete the record of who wrote the sentences that an open study is judging."""
    for other in studies_excluding(study):
        if other != study and other.state != Study.State.CLOSED and not other.simulated:
            cause = f"{other.slug} needs this study, to keep its writers out."
            raise InputError(cause, "Close or delete that one first.")


def studies_excluding(study: Study) -> list[Study]:
    """Return the studies that keep this one's writers out, the oldest first."""
    named = Study.objects.filter(config__recruiting__exclude_writers_of__0__isnull=False).order_by("pk")
    return [each for each in named if study.slug in each.config["recruiting"]["exclude_writers_of"]]


def _shown_a_bag(recruiting: Recruiting) -> QuerySet[Judge]:
    return Judge.objects.filter(study__slug__in=recruiting.exclude_writers_of, handed__gt=0)
