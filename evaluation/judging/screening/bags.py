"""The bag of words that an assignment puts to its judge."""

from evaluation.judging.screening.deck import gold_of
from evaluation.models import Assignment, Item, Study
from regen_core.text.tiles import shuffle_words
from regen_core.text.tokenise import split_spaces


def original_words(assignment: Assignment, study: Study) -> str:
    """Return the assignment's words in their original order, which no page may see."""
    return _stored(assignment, study)[0]


def shuffled_bag(assignment: Assignment, study: Study) -> tuple[list[str], str]:
    """Return the words as the screen's one text, in an order that is the assignment's own, and the source."""
    words, source = _stored(assignment, study)
    return [" ".join(shuffle_words(split_spaces(words), str(assignment.pk)))], source


def _stored(assignment: Assignment, study: Study) -> tuple[str, str]:
    if assignment.gold_id:
        gold = gold_of(study.token)[assignment.gold_id]
        return gold.contents[0], gold.source
    return Item.objects.values_list("words", "source").get(pk=assignment.item_id or 0)
