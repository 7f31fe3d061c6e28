"""Gold for marking errors: a text in which a few words in a row are replaced by words from other texts."""

from collections.abc import Iterator, Sequence
from itertools import cycle, islice
from random import Random

import regex

from evaluation.config.study import StudyConfig
from evaluation.judging.screening.automatic_gold import (
    LEAST_SENTENCES,
    STYLE_SENTENCES,
    Sentence,
    SpareOutputs,
    gold_random,
    style_of,
    texts_of,
)
from evaluation.models import Gold, Study
from evaluation.storage.casing import study_casing
from regen_core.languages import phrase
from regen_core.text.scripts import UNSPACED
from regen_core.text.spans import find_words

REASON = phrase("Those words were put into the text at random, so they make no sense there.")
#: The shortest and longest run that is replaced, in words and in characters of a script without spaces.
WORDS, CHARACTERS = (2, 4), (4, 7)
#: A run takes up this much of its text at most, so that a mark made at random seldom hits it.
MOST_SHARE = 1 / 3
TRIES_EACH = 5
_UNSPACED = regex.compile(rf"[{UNSPACED}]")


def planted_gold(study: Study, config: StudyConfig, size: int, spare: SpareOutputs) -> list[Gold]:
    """Return up to `size` questions, from items outside the sample if there are enough of them."""
    random, asked = gold_random(study, config), config.questionnaire
    items = list(study.items.order_by("position").defer("tree"))
    random.shuffle(items)
    inside = texts_of([item for item in items if item.sampled][: max(size, LEAST_SENTENCES)])
    outside = [
        Sentence(item, {str(at): text for at, text in enumerate(spare.get(item.key, ()))})
        for item in items
        if not item.sampled and (item.text or any(spare.get(item.key, ())))
    ][: max(size, LEAST_SENTENCES)]
    style = style_of(study, inside[:STYLE_SENTENCES], study_casing(study))
    pool = [word for each in inside for text in each.outputs.values() for word in plain_words(text)]
    pool = pool or [word for each in inside for word in plain_words(each.item.text)]
    gold: dict[str, Gold] = {}
    for item, outputs in islice(
        cycle(outside if len(outside) >= size else outside + inside), TRIES_EACH * size
    ):
        texts = random.sample(list(outputs.values()), len(outputs)) or [style(item.text)]
        # The fewer errors a text has of its own, the fairer the question.
        sound = style(item.text) if item.text else texts[0]
        if len(gold) < size and (planted := plant(sound, pool, random)):
            text, place = planted
            gold[text] = Gold(
                key=item.key,
                source=item.source,
                contents=[text, texts[-1]][: asked.size],
                names=["planted", "output"][: asked.size],
                expected={
                    asked.primary.key: [asked.primary.expect_errors(text, [place]), None][: asked.size]
                },
                reason=REASON,
            )
    return list(gold.values())


def is_plain(word: str) -> bool:
    """Say whether a word can stand anywhere without a capital or a digit giving it away."""
    return word[0].isalpha() and not word[1:].isupper() and not word[1:].isdigit()


def plain_words(text: str) -> Iterator[str]:
    words = (text[start:end] for start, end in find_words(text))
    return (word for word in words if is_plain(word) and word == word.lower())


def plant(text: str, pool: Sequence[str], random: Random) -> tuple[str, tuple[int, int]] | None:
    """Return the text with an error in it, and the error's offsets. A very short text gives None."""
    places = find_words(text)
    words = [text[start:end] for start, end in places]
    unspaced = 2 * sum(bool(_UNSPACED.match(word)) for word in words) > len(words)

    def fits(word: str) -> bool:
        return is_plain(word) and bool(_UNSPACED.match(word)) == unspaced

    least, most = CHARACTERS if unspaced else WORDS
    length = min(most, int(MOST_SHARE * sum(map(fits, words))))
    starts = [at for at in range(1, len(words) - length + 1) if all(map(fits, words[at : at + length]))]
    own = set(map(str.lower, words))
    drawn = dict.fromkeys(random.sample(pool, min(len(pool), 200)))
    foreign = [word for word in drawn if fits(word) and word not in own]
    if length < least or not starts or len(foreign) < length:
        return None
    first = random.choice(starts)
    start, end, wrong = (
        places[first][0],
        places[first + length - 1][1],
        ("" if unspaced else " ").join(foreign[:length]),
    )
    return text[:start] + wrong + text[end:], (start, start + len(wrong))
