"""The words of a bag as tiles: how they are shown and shuffled, and which of them a typed sentence uses."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from random import Random

from regen_core.text.scripts import UNSPACED

__all__ = ["fold", "is_same_order", "match_tiles", "shuffle_words", "without_capital"]

# Keyboards lack most of these marks, and phones put them in unasked.
_PLAIN = str.maketrans("“”„«»‘’‚–—‑\xa0\u202f", '"""""\'\'\'---  ')
_UNSPACED = re.compile(f"[{UNSPACED}]")


def without_capital(word: str) -> str:
    """Lower a capital that the word would also have at a sentence's start. BBC and English I keep theirs."""
    head = word.split("-")[0]
    return word if word == "I" or head[1:] != head[1:].lower() else word[:1].lower()[:1] + word[1:]


def fold(text: str) -> str:
    """Return the text without case, and with plain quotes and dashes. Each character keeps its place."""
    return "".join(each.upper()[0].lower()[0] for each in text).translate(_PLAIN)


def is_same_order(one: str, other: str) -> bool:
    """Say whether two sentences differ only in case, spacing and the style of their quotes and dashes."""
    first, second = ("".join(unicodedata.normalize("NFC", text).lower().split()) for text in (one, other))
    return first.translate(_PLAIN) == second.translate(_PLAIN)


def shuffle_words(words: Sequence[str], seed: str) -> list[str]:
    """Return the words in any order but their own. Nothing else about that order has a bearing on it."""
    random, shuffled, own = Random(seed), sorted(words), list(map(fold, words))
    random.shuffle(shuffled)
    # Of two tiles, the order that is not shown would be the answer.
    while len(set(own)) > 2 and list(map(fold, shuffled)) == own:
        random.shuffle(shuffled)
    return shuffled


def match_tiles(typed: str, bag: Sequence[str]) -> tuple[list[str], list[str], list[str]]:
    """Return the bag's words in the order typed, those that are missing, and typed words that are extra.

    Case does not matter, and nor does the spacing of punctuation: "Don't," is the tiles don, 't and a comma.
    """
    text = unicodedata.normalize("NFC", " ".join(typed.replace("\0", " ").split()))
    left = {word: fold(unicodedata.normalize("NFC", word)) for word in sorted(bag)}
    counts, folded = Counter(bag), fold(text)
    placed: list[str] = []
    extra, at = [], 0

    def cover(start: int, dead: set[int]) -> list[str]:
        """Take tiles from here to the end of a word, or none. `dead` holds places that lead nowhere."""
        fitting = [word for word in left if counts[word] and folded.startswith(left[word], start)]
        # The longest comes first, and among tiles that are typed alike, the one that was typed exactly.
        for word in sorted(fitting, key=lambda word: (-len(left[word]), not text.startswith(word, start))):
            end = start + len(left[word])
            counts[word] -= 1
            if not _is_inside_word(text, end):
                return [word]
            if end not in dead and (rest := cover(end, dead)):
                return [word, *rest]
            counts[word] += 1
        dead.add(start)
        return []

    while at < len(text):
        if text[at] == " ":
            at += 1
        elif found := cover(at, set()):
            placed += found
            at += sum(len(left[word]) for word in found)
        else:
            end = next(end for end in range(at + 1, len(text) + 1) if not _is_inside_word(text, end))
            extra.append(text[at:end])
            at = end
    return placed, sorted(counts.elements(), key=fold), extra


def _is_inside_word(text: str, at: int) -> bool:
    pair = text[at - 1 : at + 1]
    is_letters = len(pair) == 2 and all(unicodedata.category(each)[0] in "LMN" for each in pair)
    return is_letters and not _UNSPACED.search(pair)
