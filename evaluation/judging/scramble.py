"""Scrambled copies of sentences, for gold questions."""

import unicodedata
from itertools import pairwise
from random import Random

from regen_core.text.casing import Casing
from regen_core.text.tokenise import is_clitic

# With fewer distinct words, a shuffle is too often a sentence of its own.
LEAST_WORDS = 4
MOST_NEIGHBOURS_KEPT = 0.25
TRIES = 40
# Written without spaces, and not split by the tokeniser as Chinese and Japanese are.
UNSPACED_SCRIPTS = ("THAI", "LAO", "KHMER", "MYANMAR", "TIBETAN")


def restyle(text: str, casing: Casing, tokenised: bool = False) -> str:
    """The text spaced and cased as a scrambled or generated one would be."""
    return "\n".join(casing.show(casing.bag(line, tokenised)) for line in text.split("\n"))


def scramble(text: str, casing: Casing, random: Random, tokenised: bool = False) -> str | None:
    """The same words in a clearly wrong order, or None if the text is too short to have one.

    Punctuation and line breaks keep their places, so that only reading tells the two apart.
    """
    lines = [casing.bag(line, tokenised) for line in text.split("\n")]
    scrambled = [scramble_tokens(tokens, random) for tokens in lines]
    moved = sum(len(tokens) for tokens, new in zip(lines, scrambled, strict=True) if new)
    if 2 * moved <= sum(map(len, lines)):
        return None
    return "\n".join(casing.show(new or tokens) for tokens, new in zip(lines, scrambled, strict=True))


def scramble_tokens(tokens: list[str], random: Random) -> list[str] | None:
    if any(map(is_unspaced, tokens)):
        changed = ["".join(derange(letters(t), random) or t) if is_unspaced(t) else t for t in tokens]
        return changed if changed != tokens else None
    units = with_clitics(tokens)
    places = [index for index, unit in enumerate(units) if any(map(str.isalnum, unit))]
    words = derange([units[index] for index in places], random)
    if words is None:
        return None
    for index, word in zip(places, words, strict=True):
        units[index] = word
    return units


def derange(words: list[str], random: Random) -> list[str] | None:
    """The shuffle that keeps the fewest neighbours together, of a few tried."""
    folded = [word.casefold() for word in words]
    if len(set(folded)) < LEAST_WORDS:
        return None
    neighbours = set(pairwise(folded))

    def kept(order: list[str]) -> int:
        return sum(pair in neighbours for pair in pairwise(word.casefold() for word in order))

    best = words
    for _ in range(TRIES):
        best = min(best, random.sample(words, len(words)), key=kept)
        if kept(best) <= len(words) // 20:
            break
    return best if kept(best) <= MOST_NEIGHBOURS_KEPT * (len(words) - 1) else None


def with_clitics(tokens: list[str]) -> list[str]:
    units: list[str] = []
    for token in tokens:
        if units and is_clitic(token):
            units[-1] += token
        else:
            units.append(token)
    return units


def is_unspaced(token: str) -> bool:
    return any(unicodedata.name(character, "").startswith(UNSPACED_SCRIPTS) for character in token[:3])


def letters(token: str) -> list[str]:
    """Characters, each with its vowel signs and tone marks."""
    clusters: list[str] = []
    for character in token:
        if clusters and unicodedata.category(character).startswith("M"):
            clusters[-1] += character
        else:
            clusters.append(character)
    return clusters
