"""Texts as a judge sees them: their direction, and the words in which they differ."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher

from django.utils.html import escape, format_html
from django.utils.safestring import SafeString, mark_safe
from django.utils.text import Truncator

from regen_core.text.scripts import UNSPACED

# A character of a script without spaces, a word with its vowel marks, white space, or any other mark.
PIECE = re.compile(rf"[{UNSPACED}]|[^\s!-/:-@\[-`{{-~\u2010-\u205e{UNSPACED}]+|\s+|.")
RIGHT_TO_LEFT_SCRIPTS = {"adlm", "arab", "aran", "hebr", "mand", "nkoo", "rohg", "samr", "syrc", "thaa"}
RIGHT_TO_LEFT_LANGUAGES = {
    *("ar", "ara", "arb", "acm", "aeb", "afb", "ajp", "apc", "arq", "ars", "ary", "arz", "he", "heb", "iw"),
    *("fa", "fas", "per", "pes", "prs", "ur", "urd", "ps", "pus", "pbt", "sd", "snd", "ug", "uig", "ckb"),
    *("yi", "yid", "ydd", "dv", "div", "ks", "kas", "azb", "bal", "pnb", "syr", "nqo"),
}
LONG_TEXT = 300
# Beyond this, matching every common word would take seconds.
MOST_PIECES_MATCHED_EXACTLY = 2000


@dataclass(frozen=True)
class Shown:
    html: SafeString
    direction: str


def direction(text: str, language: str = "") -> str:
    """Return the direction of the language's tag, or else that of the text's letters as a whole.

    A browser goes by the first letter, and so misreads Hebrew that opens with a Latin name.
    """
    base, *subtags = language.lower().split("-")
    if script := next((tag for tag in subtags if len(tag) == 4 and tag.isalpha()), None):
        return "rtl" if script in RIGHT_TO_LEFT_SCRIPTS else "ltr"
    if base in RIGHT_TO_LEFT_LANGUAGES:
        return "rtl"
    if text.isascii():
        return "ltr"
    kinds = Counter(map(unicodedata.bidirectional, text[:2000]))
    # Under another language's tag, only a text that is plainly right to left overrules it.
    weight = 0.5 if language else 2
    return "rtl" if weight * (kinds["R"] + kinds["AL"]) > kinds["L"] else "ltr"


def show(text: str, language: str = "") -> Shown:
    return Shown(escape(text), direction(text, language))


def excerpt(text: str) -> str:
    """Return enough of a text to know it again in a list."""
    return Truncator(" ".join(text.split())).chars(140)


def show_all(texts: Sequence[str], mark_differences: bool, language: str = "") -> list[Shown]:
    """Return the texts ready for a page. Differences are marked only between two."""
    if not mark_differences or len(texts) != 2:
        return [show(text, language) for text in texts]
    # Matching is not symmetric, so it runs in one fixed order and the marks never depend on the sides.
    low, high = sorted(texts)
    marked = dict(zip((low, high), with_marks(PIECE.findall(low), PIECE.findall(high)), strict=True))
    return [Shown(marked[text], direction(text, language)) for text in texts]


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
