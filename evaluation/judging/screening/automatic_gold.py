"""Automatic gold: a sound text against a partly scrambled one, chosen to look like the study's own pairs.

Many such pairs are made. For each of a random set of regular pairs, the one that looks most like it is kept.
A screen of one output shows one of the two. A larger one shows both, among the systems' own outputs.
"""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import islice
from random import Random
from typing import NamedTuple

from django.utils.crypto import salted_hmac

from evaluation.config.study import StudyConfig
from evaluation.judging.screening.likeness import Surface, overlap, profile
from evaluation.judging.screening.scramble import LEAST_SHARE, Scrambler
from evaluation.models import Gold, Item, Output, Study, System
from evaluation.storage.casing import study_casing, upload_style
from regen_core.languages import phrase
from regen_core.questions import Questionnaire
from regen_core.text.casing import Casing
from regen_core.text.conversations import read_turns
from regen_core.text.formatting import count_formatting
from regen_core.text.tokenise import tokenise

#: The uploaded systems' texts for sentences outside the sample, by the sentence's key.
SpareOutputs = Mapping[str, Sequence[str]]
Style = Callable[[str], str]

REASON = phrase("Some of the other text's words are in a jumbled order, so it is clearly the worse one.")
REASON_AMONG_MANY = phrase("Some of the worse text's words are in a jumbled order.")
REASON_SOUND = phrase("This text is well formed, so it belongs in the better half of the scale.")
REASON_SCRAMBLED = phrase(
    "This text's words are in a jumbled order, so it belongs in the worse half of the scale."
)
# With nothing beside it, a text must be jumbled nearly throughout to be clearly bad.
LONE_SHARE = 0.9
SENTENCES = 5000
LEAST_SENTENCES, STYLE_SENTENCES = 300, 40
CANDIDATES_EACH, MOST_CANDIDATES, MOST_CHARACTERS = 25, 5000, 400_000
MOST_COMPARED = 1000
# Of the original's word pairs: the least that a sound text has, and the most of that left to a scrambled one.
LEAST_FAITHFUL, MOST_KEPT = 0.3, 0.6
SPACED_MARK = re.compile(r"\w [,.，。](\s|$)")
REPEAT_COST = 0.5


class Sentence(NamedTuple):
    item: Item
    outputs: dict[str, str]


class GoldPair(NamedTuple):
    item: Item
    sound: str
    scrambled: str
    others: list[str]
    profile: tuple[float, ...]


def automatic_gold(study: Study, config: StudyConfig, size: int, spare: SpareOutputs) -> list[Gold]:
    """Return up to `size` questions, from sentences outside the sample if any will do."""
    random = gold_random(study, config)
    inside = texts_of(originals(study, True, max(size, LEAST_SENTENCES), random))
    casing, regular = study_casing(study), regular_profiles(inside, config, size, random)
    style = style_of(study, inside[:STYLE_SENTENCES], casing)
    asked, outside = config.questionnaire, spare_sentences(study, inside, spare, random)
    if asked.size > 2:
        outside = [each for each in outside if len(each.outputs) >= asked.size]
    if asked.size == 1 and len(outside) < size:
        outside += inside  # A sentence gives only one sound text.
    for sentences in (outside, inside):
        makers = (pairs_from(sentence, asked, style, casing, random) for sentence in sentences)
        if candidates := gather(makers, size):
            chosen = list(closest(candidates, regular, size, random))
            return list(lone_gold(chosen, asked)) if asked.size == 1 else [as_gold(c, asked) for c in chosen]
    return []


def gold_random(study: Study, config: StudyConfig) -> Random:
    # The seed is published, and a clone shares it, so people's gold must not follow from it.
    return Random(config.seed if study.simulated else salted_hmac("gold", study.token).hexdigest())


def as_gold(pair: GoldPair, asked: Questionnaire) -> Gold:
    return Gold(
        key=pair.item.key,
        source=pair.item.source,
        contents=[pair.sound, pair.scrambled, *pair.others],
        names=["original", "scrambled", *(f"output {at + 1}" for at in range(len(pair.others)))],
        expected=asked.expect(0, 1),
        reason=REASON_AMONG_MANY if pair.others else REASON,
    )


def lone_gold(pairs: list[GoldPair], asked: Questionnaire) -> Iterator[Gold]:
    """Yield sound and scrambled texts in equal numbers. None is used twice, which would stand out."""
    sound = list({pair.sound: pair for pair in pairs}.values())[: len(pairs) // 2]
    scrambled = [pair for pair in pairs if pair not in sound]
    for good, bad in zip(sound, scrambled, strict=False):
        for item, text, name, expected, reason in (
            (good.item, good.sound, "original", asked.expect(0, None), REASON_SOUND),
            (bad.item, bad.scrambled, "scrambled", asked.expect(None, 0), REASON_SCRAMBLED),
        ):
            shown = {"source": item.source, "contents": [text], "names": [name]}
            yield Gold(key=item.key, expected=expected, reason=reason, **shown)


def originals(study: Study, sampled: bool, count: int, random: Random) -> list[Item]:
    items = study.items.filter(sampled=sampled).exclude(text="").order_by("position")
    found = list(items.only("study", "key", "text", "source")[:SENTENCES])
    return random.sample(found, min(count, len(found)))


def texts_of(items: list[Item]) -> list[Sentence]:
    texts: dict[int, dict[str, str]] = defaultdict(dict)
    outputs = Output.objects.filter(item__in=items).order_by("system__position")
    for item, system, text in outputs.values_list("item", "system__name", "text"):
        texts[item][system] = text
    return [Sentence(item, texts[item.pk]) for item in items]


def spare_sentences(
    study: Study, inside: list[Sentence], spare: SpareOutputs, random: Random
) -> list[Sentence]:
    """Return those outside the sample, with the ones first that are as long as the sampled ones."""
    items = originals(study, False, SENTENCES, random)
    if not only_reorders(inside[:STYLE_SENTENCES]):
        # The original against its own words would stand out among systems that word things differently.
        items = [item for item in items if any(spare.get(item.key, ()))]
    lengths = [len(sentence.item.text) for sentence in inside]
    shortest, longest = min(lengths, default=0), max(lengths, default=0)
    items.sort(key=lambda item: not shortest <= len(item.text) <= longest)
    return [
        Sentence(item, {str(n): text for n, text in enumerate(spare.get(item.key, ()))}) for item in items
    ]


def only_reorders(sentences: list[Sentence]) -> bool:
    """Return whether most outputs have just their original's letters. True too if none is made yet."""
    same = [
        sorted(filter(str.isalnum, text.casefold())) == sorted(filter(str.isalnum, item.text.casefold()))
        for item, outputs in sentences
        for text in outputs.values()
    ]
    return 2 * sum(same) >= len(same)


def style_of(study: Study, sentences: list[Sentence], casing: Casing) -> Style:
    """Return the way to write an original so that it is cased and spaced as the outputs are."""
    outputs = [text for sentence in sentences for text in sentence.outputs.values()]
    texts = [sentence.item.text for sentence in sentences]
    lowered, spaced = (
        share(habit, outputs) > 0.5 >= share(habit, texts) for habit in (str.islower, SPACED_MARK.search)
    )
    generates = study.systems.filter(kind__in=(System.Kind.ORDERING, System.Kind.TREES)).exists()
    tokenised, as_upload = bool(study.config.get("sentences", {}).get("tokenised")), upload_style(study)

    def restyle(line: str) -> str:
        line = casing.show(casing.bag(line, tokenised)) if generates else as_upload(line)
        line = " ".join(tokenise(line)) if spaced else line
        return line.lower() if lowered else line

    return lambda text: "\n".join(map(restyle, text.split("\n")))


def share(habit: Callable[[str], object], texts: list[str]) -> float:
    return sum(bool(habit(text)) for text in texts) / (len(texts) or 1)


def regular_profiles(
    sentences: list[Sentence], config: StudyConfig, count: int, random: Random
) -> list[tuple[float, ...]]:
    """Return the profiles of `count` regular pairs, or none if the outputs are not made yet."""
    alone = config.questionnaire.size == 1
    system_pairs = [(name, name) for name in config.names] if alone else config.system_pairs()
    pairs = [
        (outputs[a], outputs[b])
        for _, outputs in sentences
        for a, b in random.sample(system_pairs, min(len(system_pairs), 10))
        if a in outputs and b in outputs and (alone or outputs[a] != outputs[b])
    ]
    return [profile(Surface(a), Surface(b)) for a, b in random.choices(pairs, k=count if pairs else 0)]


def pairs_from(
    sentence: Sentence, asked: Questionnaire, style: Style, casing: Casing, random: Random
) -> Iterator[GoldPair | None]:
    """Yield pairs from one sentence without end, and None for each try that gives no fair one."""
    size, markdown = asked.size, asked.display.format == "markdown"
    outputs = [Surface(text) for text in dict.fromkeys(sentence.outputs.values()) if text]
    original = stand_in(Surface(style(sentence.item.text)), outputs, markdown)
    sound = sound_texts(original, outputs) if size > 1 else [original]
    scramblers = [
        (each.text, Scrambler(each.text, casing, markdown=markdown)) for each in outputs or [original]
    ]
    while True:
        good, (base, scrambler) = random.choice(sound), random.choice(scramblers)
        copy = scrambler.scramble(random, LEAST_SHARE if size > 1 else LONE_SHARE)
        bad = Surface(copy or "")
        kept = overlap(bad.bigrams, original.bigrams)
        fair = copy and len(good.sequence) > 1 and kept <= MOST_KEPT * overlap(good.bigrams, original.bigrams)
        others = fill_screen(sentence, good.text, base, size, random) if size > 2 else []
        looks = profile(good, bad) if size > 1 else profile(good, good)
        yield GoldPair(sentence.item, good.text, bad.text, others, looks) if fair else None


def stand_in(original: Surface, outputs: list[Surface], markdown: bool) -> Surface:
    """Return the original, or the output nearest to it if no output is laid out as the original is."""

    def layout(each: Surface) -> tuple[int, bool]:
        return len(read_turns(each.text)), markdown and bool(count_formatting(each.text))

    if not outputs or layout(original) in map(layout, outputs):
        return original
    return max(outputs, key=lambda each: overlap(each.bigrams, original.bigrams))


def fill_screen(sentence: Sentence, sound: str, base: str, size: int, random: Random) -> list[str]:
    """Return outputs for a screen's other places, from systems other than those whose texts are there."""
    texts = list(sentence.outputs.values())
    for used in (base, sound):
        if used in texts:
            texts.remove(used)
    random.shuffle(texts)
    # Review counts the gold before generated outputs exist.
    return (texts + [sound] * size)[: size - 2]


def sound_texts(original: Surface, outputs: list[Surface]) -> list[Surface]:
    """Return the original, and the output closest to it if that is close, and no mere reordering of it."""
    reworded = [each for each in outputs if each.words != original.words]
    best = max(reworded, key=lambda each: overlap(each.bigrams, original.bigrams), default=original)
    in_order = overlap(best.bigrams, original.bigrams)
    return (
        [original, best]
        if in_order >= max(LEAST_FAITHFUL, overlap(best.words, original.words) / 2)
        else [original]
    )


def gather(makers: Iterator[Iterator[GoldPair | None]], size: int) -> list[GoldPair]:
    """Take candidates from each sentence in turn, until there are enough or none gives a new one."""
    found: dict[str, GoldPair] = {}
    wanted, characters = min(CANDIDATES_EACH * size, MOST_CANDIDATES), 0
    while True:
        fruitful = []
        for maker in makers:
            new = {pair.scrambled: pair for pair in islice(maker, 6) if pair and pair.scrambled not in found}
            found |= new
            characters += sum(map(len, new))
            if len(found) >= wanted or (characters > MOST_CHARACTERS and len(found) >= 3 * size):
                return list(found.values())
            fruitful += [maker] if new else []
        if not fruitful:
            return list(found.values())
        makers = iter(fruitful)


def closest(
    candidates: list[GoldPair], regular: list[tuple[float, ...]], size: int, random: Random
) -> Iterator[GoldPair]:
    """Yield the unused candidate nearest to each regular pair, preferring a sentence not yet used."""
    used: Counter[str] = Counter()
    targets = (regular or [each.profile for each in candidates])[: min(size, len(candidates))]
    random.shuffle(candidates)
    for target in targets:
        # A run of the shuffled list from a random place is a random sample, at no cost.
        start = random.randrange(len(candidates))
        candidates = candidates[start:] + candidates[:start]
        costs = [
            math.dist(target, each.profile) + REPEAT_COST * used.get(each.item.key, 0)
            for each in candidates[:MOST_COMPARED]
        ]
        best = candidates.pop(costs.index(min(costs)))
        used[best.item.key] += 1
        yield best
