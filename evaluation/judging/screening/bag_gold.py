"""Automatic gold for word order: short sentences from outside the sample, graded leniently.

Most bags have several good orders, and nobody has listed them. Good orders share phrases with the original,
and careless ones hardly ever do, so an answer needs only some of the original's pairs of neighbouring words.
"""

import math
import unicodedata
from itertools import islice
from random import Random

from evaluation.config.study import StudyConfig
from evaluation.judging.screening.automatic_gold import SENTENCES, SpareOutputs, gold_random, originals
from evaluation.models import Gold, Item, Study
from evaluation.storage.casing import bag_maker
from regen_core.languages import phrase
from regen_core.questions.word_order import proper_words
from regen_core.text.scripts import count_words

REASON = phrase("Other orders can be right too, but yours separates too many words that belong together.")
FEWEST_WORDS, EASY_WORDS, MOST_WORDS, PLAIN_MARKS = 6, 12, 20, 2
# A random order keeps one pair on average, or more if many of the words are the same.
PAIRS_SHARE, LEAST_PAIRS, LEAST_DISTINCT = 1 / 4, 2, 0.8


def bag_gold(study: Study, config: StudyConfig, size: int, spare: SpareOutputs) -> list[Gold]:
    """Return up to `size` questions. None is in the sample, since the quiz shows its answers."""
    make_bag, key = bag_maker(study), config.questionnaire.primary.key
    bags = ((item, make_bag(item)) for item in _easiest_first(study, gold_random(study, config)))
    gold = (
        Gold(
            key=item.key,
            source=item.source,
            contents=[" ".join(bag)],
            expected={key: {"orders": [bag], "pairs": pairs}},
            reason=REASON,
        )
        for item, bag in bags
        if (pairs := pairs_needed(bag))
    )
    return list(islice(gold, size))


def _easiest_first(study: Study, random: Random) -> list[Item]:
    """Return the sentences outside the sample: short and plain ones first, and those as long as its own."""
    sample = set(study.items.filter(sampled=True).values_list("text", flat=True))
    lengths = set(map(count_words, sample))
    usual = range(min(lengths, default=0), max(lengths, default=0) + 1)
    items = {item.text: item for item in originals(study, False, SENTENCES, random)}

    def difficulty(text: str) -> tuple[bool, ...]:
        # Names, quotations and clauses set off by commas make a puzzle of a sentence.
        marks = sum(each.isupper() or unicodedata.category(each)[0] == "P" for each in text[1:-1])
        return count_words(text) > EASY_WORDS, marks > PLAIN_MARKS, count_words(text) not in usual

    return [items[text] for text in sorted(items, key=difficulty) if text not in sample]


def pairs_needed(bag: list[str]) -> int:
    """Return how many of a sentence's pairs of words an answer must keep, or 0 if it would make poor gold."""
    words = proper_words(bag)
    if not FEWEST_WORDS <= len(words) <= MOST_WORDS or len(set(words)) < LEAST_DISTINCT * len(words):
        return 0
    return max(LEAST_PAIRS, math.ceil(PAIRS_SHARE * (len(words) - 1)))
