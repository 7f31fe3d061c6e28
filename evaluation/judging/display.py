"""Texts as a judge sees them: their direction, and the words in which they differ."""

import re
import unicodedata
from collections import Counter
from dataclasses import dataclass
from difflib import SequenceMatcher

from django.utils.html import escape, format_html
from django.utils.safestring import SafeString, mark_safe

# A character of a script without spaces, a word with its vowel marks, white space, or any other mark.
PIECE = re.compile(
    r"[\u0e00-\u0eff\u2e80-\u9fff]|[^\s!-/:-@\[-`{-~\u0e00-\u0eff\u2010-\u205e\u2e80-\u9fff]+|\s+|."
)
LONG_TEXT = 300
# Beyond this, matching every common word would take seconds.
MOST_PIECES_MATCHED_EXACTLY = 2000


@dataclass(frozen=True)
class Shown:
    html: SafeString
    direction: str


def direction(text: str) -> str:
    """By the letters as a whole: a browser goes by the first, and misreads Hebrew that opens in Latin."""
    if text.isascii():
        return "ltr"
    kinds = Counter(map(unicodedata.bidirectional, text[:2000]))
    return "rtl" if 2 * (kinds["R"] + kinds["AL"]) > kinds["L"] else "ltr"


def show(text: str) -> Shown:
    return Shown(escape(text), direction(text))


def show_pair(first: str, second: str, mark_differences: bool) -> tuple[Shown, Shown]:
    if not mark_differences:
        return show(first), show(second)
    # Matching is not symmetric, so it runs in one fixed order and the marks never depend on the sides.
    low, high = sorted((first, second))
    marked = dict(zip((low, high), with_marks(PIECE.findall(low), PIECE.findall(high)), strict=True))
    return Shown(marked[first], direction(first)), Shown(marked[second], direction(second))


def with_marks(first: list[str], second: list[str]) -> tuple[SafeString, SafeString]:
    places = [[at for at, piece in enumerate(pieces) if not piece.isspace()] for pieces in (first, second)]
    words = [first[at] for at in places[0]], [second[at] for at in places[1]]
    matcher = SequenceMatcher(None, *words, autojunk=len(first) + len(second) > MOST_PIECES_MATCHED_EXACTLY)
    changes = [change for change in matcher.get_opcodes() if change[0] != "equal"]
    return (
        mark(first, [places[0][start:end] for _, start, end, _, _ in changes]),
        mark(second, [places[1][start:end] for _, _, _, start, end in changes]),
    )


def mark(pieces: list[str], runs: list[list[int]]) -> SafeString:
    html, done = [], 0
    for run in filter(None, runs):
        before, inside = "".join(pieces[done : run[0]]), "".join(pieces[run[0] : run[-1] + 1])
        html.append(format_html("{}<mark>{}</mark>", before, inside))
        done = run[-1] + 1
    return mark_safe("".join(html) + escape("".join(pieces[done:])))
