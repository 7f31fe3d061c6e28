"""The one casing of a study, so that generated texts, originals and gold look alike."""

from collections.abc import Callable
from functools import lru_cache

from evaluation.models import Item, Study
from regen_core.text.casing import Casing
from regen_core.text.conversations import SPEAKER_LINE
from regen_core.text.media import media_kind
from regen_core.text.tokenise import split_spaces

# Enough to learn names from, and a second's work.
SENTENCES = 5000


def study_casing(study: Study) -> Casing:
    return _learn(study.pk, study.token, study.signature)


def bag_maker(study: Study) -> Callable[[Item], list[str]]:
    """Return what cuts an item into the words that a generator is given, in their original order."""
    casing, tokenised = study_casing(study), bool(study.config["sentences"].get("tokenised"))

    def make_bag(item: Item) -> list[str]:
        if item.tree and tokenised:
            from regen_core.trees import parse_tree  # NumPy is slow to import.

            return casing.uncapitalise(parse_tree(item.tree).words)
        return casing.bag(item.text, tokenised)

    return make_bag


def upload_style(study: Study) -> Callable[[str], str]:
    """Return what makes an upload into the text that judges see: tokens are joined as a generator's are."""
    if not study.config["sentences"].get("tokenised"):
        return str
    casing = study_casing(study)

    def join(line: str) -> str:
        return line if SPEAKER_LINE.match(line) or media_kind(line) else casing.show(split_spaces(line))

    return lambda text: "\n".join(map(join, text.split("\n")))


@lru_cache(maxsize=8)
def _learn(study: int, token: str, signature: str) -> Casing:
    """Learn the casing. The token and the signature only tell the cache when the sentences have changed."""
    items = Item.objects.filter(study=study).exclude(text="").order_by("position")
    return Casing.learn(items.values_list("text", flat=True)[:SENTENCES])
