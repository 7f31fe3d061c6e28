"""Scrambling part of a text, for gold. Only words move: spaces and punctuation keep their places."""

import math
import re
from itertools import pairwise, zip_longest
from random import Random

import regex

from regen_core.text.casing import Casing
from regen_core.text.conversations import SPEAKER_LINE
from regen_core.text.scripts import UNSPACED

# A shorter run, shuffled, too often reads as a phrase of its own, and a smaller share is too easily missed.
LEAST_WORDS, LEAST_RUN, LEAST_CHARACTERS = 4, 6, 8
LEAST_SHARE = 0.4
ONE_NEIGHBOUR_IN = 8
TRIES = 12

# A letter of a script without spaces, with its marks; or a word, with whatever it holds, as in #NAME# or 3.5.
_CHARACTER = regex.compile(rf"(?=\p{{L}})[{UNSPACED}]\p{{M}}*")
_EDGE = rf"[^\s{UNSPACED}\p{{Ps}}\p{{Pe}}\p{{Pi}}\p{{Pf}}\p{{Pd}}\p{{Term}}\"'…*`¿¡]"
_WORD = regex.compile(rf"{_CHARACTER.pattern}|{_EDGE}(?:[^\s{UNSPACED}]*{_EDGE})?")
_SENTENCE_BREAK = re.compile(r"[.!?:]\W*\s|\n")
# Moving code, a link's address or a word that holds one of Markdown's marks would spoil the layout, and show.
_MARKUP = re.compile(r"(?ms)^[ \t]*(```|~~~).*?(?:^[ \t]*\1|\Z)|`[^`\n]*`|\]\([^)\n]*\)|[|_~*\\<>&\[\]]")


def words_of(text: str) -> list[str]:
    """Return the text's words in lower case, or its characters in a script without spaces."""
    return _WORD.findall(text.casefold())


class Scrambler:
    """Makes scrambled copies of one text."""

    def __init__(self, text: str, casing: Casing, *, markdown: bool = False) -> None:
        spans = [
            match.span() for each in [SPEAKER_LINE] + [_MARKUP] * markdown for match in each.finditer(text)
        ]
        fixed = {at for span in spans for at in range(*span)}
        every = [match for match in _WORD.finditer(text) if any(map(str.isalpha, match[0]))]
        found = [match for match in every if fixed.isdisjoint(range(*match.span()))]
        if 2 * len(found) < len(every):
            found = []  # Jumbling the few words round a program would not make it clearly worse.
        characters = [match for match in found if _CHARACTER.match(match[0])]
        # Words and characters never change places, which would join words or put spaces between characters.
        unspaced = 2 * len(characters) > len(found)
        slots = [match for match in found if bool(_CHARACTER.match(match[0])) == unspaced]
        self.words: list[str] = []
        self.shown: list[str] = []
        self.gaps: list[str] = []
        self.capitals: set[int] = set()
        done = last = 0
        for slot, following in zip_longest(slots, slots[1:]):
            word = slot[0]
            opens = word[0].isupper() and (not last or _SENTENCE_BREAK.search(text, last, slot.start()))
            last = slot.end()
            if opens:
                word = casing.uncapitalise([word, following[0] if following else ""])[0]
                if word == slot[0]:
                    continue  # It may be no name, and its capital in mid-sentence would give the text away.
                self.capitals.add(len(self.words))
            self.words.append(word)
            self.shown.append(slot[0])
            self.gaps.append(text[done : slot.start()])
            done = last
        self.gaps.append(text[done:])
        self.least_run = min(LEAST_CHARACTERS if unspaced else LEAST_RUN, len(self.words))

    def scramble(self, random: Random, least_share: float = LEAST_SHARE) -> str | None:
        """Return a copy with a run of its words in a clearly wrong order, or None if this run has none."""
        count = len(self.words)
        least = max(self.least_run, math.ceil(least_share * count))
        # Mostly short runs, since regular pairs have much of their order in common.
        length = min(random.randint(least, count) for _ in range(3))
        start = random.randint(0, count - length)
        if not (moved := derange(self.words[start : start + length], random)):
            return None
        shown = list(self.shown)
        for place, word in enumerate(moved, start):
            shown[place] = word[0].title() + word[1:] if place in self.capitals and word.islower() else word
        return "".join(gap + word for gap, word in zip(self.gaps, [*shown, ""], strict=True))


def derange(words: list[str], random: Random) -> list[str] | None:
    """Return a shuffle that keeps hardly any neighbours together, or None if a few tries find none."""
    folded = [word.casefold() for word in words]
    if len(set(folded)) < LEAST_WORDS:
        return None
    neighbours = set(pairwise(folded))
    order = list(range(len(words)))
    for _ in range(TRIES):
        random.shuffle(order)
        kept = sum((folded[left], folded[right]) in neighbours for left, right in pairwise(order))
        if kept <= len(words) // ONE_NEIGHBOUR_IN:
            return [words[index] for index in order]
    return None
