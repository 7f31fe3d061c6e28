"""The one casing of a study, so that generated texts, originals and gold look alike."""

from functools import lru_cache

from evaluation.models import Item, Study
from regen_core.text.casing import Casing

# Enough to learn names from, and a second's work.
SENTENCES = 5000


def study_casing(study: Study) -> Casing:
    return _learn(study.pk, study.token, study.signature)


@lru_cache(maxsize=8)
def _learn(study: int, token: str, signature: str) -> Casing:
    """The token and the signature only tell the cache when the sentences have changed."""
    items = Item.objects.filter(study=study).exclude(text="").order_by("position")
    return Casing.learn(items.values_list("text", flat=True)[:SENTENCES])
