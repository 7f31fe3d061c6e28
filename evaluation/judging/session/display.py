"""Texts as a judge sees them: rendered by their kind, with their direction and their differences."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from difflib import SequenceMatcher
from html import unescape
from itertools import groupby

from django.utils.html import conditional_escape, escape
from django.utils.safestring import SafeString
from django.utils.text import Truncator

from evaluation.judging.session.markdown import render_markdown
from regen_core.text.conversations import SPEAKER_LINE, read_turns
from regen_core.text.media import media_kind
from regen_core.text.scripts import UNSPACED

# A character of a script without spaces, a word with its vowel marks, white space, or any other mark.
PIECE = re.compile(rf"[{UNSPACED}]|[^\s!-/:-@\[-`{{-~\u2010-\u205e{UNSPACED}]+|\s+|.")
TAG = re.compile("(<[^>]*>)")
RIGHT_TO_LEFT_SCRIPTS = {"adlm", "arab", "aran", "hebr", "mand", "nkoo", "rohg", "samr", "syrc", "thaa"}
RIGHT_TO_LEFT_LANGUAGES = {
    *("ar", "ara", "arb", "acm", "aeb", "afb", "ajp", "apc", "arq", "ars", "ary", "arz", "he", "heb", "iw"),
    *("fa", "fas", "per", "pes", "prs", "ur", "urd", "ps", "pus", "pbt", "sd", "snd", "ug", "uig", "ckb"),
    *("yi", "yid", "ydd", "dv", "div", "ks", "kas", "azb", "bal", "pnb", "syr", "nqo"),
}
# In characters. A line break counts as the part of a line that it leaves empty.
LONG_TEXT, LINE = 300, 20
# Beyond this, matching every common word would take seconds.
MOST_PIECES_MATCHED_EXACTLY = 2000


@dataclass(frozen=True)
class Shown:
    """`kind` is text, markdown, unformatted, conversation, audio or image."""

    html: SafeString
    direction: str
    kind: str = "text"
    turns: Sequence[tuple[str, "Shown"]] = ()
    address: str = ""
    #: The neighbouring texts of its document.
    before: Sequence[str] = ()
    after: Sequence[str] = ()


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


def show(text: str, language: str = "", *, markdown: bool = False, address: str = "") -> Shown:
    """Return a text ready for a page. `address` is where its file is, if it stands for one."""
    if kind := media_kind(text):
        return Shown(SafeString(), "ltr", kind, address=address)
    if turns := read_turns(text):
        said = [(speaker, show_written(text, language, markdown)) for speaker, text in turns]
        return Shown(SafeString(), "ltr", "conversation", turns=said)
    return show_written(text, language, markdown)


def show_written(text: str, language: str = "", markdown: bool = False) -> Shown:
    """Return a text as words, whatever it may stand for."""
    if markdown and text.strip():
        html = render_markdown(text)
        return Shown(html or escape(text), direction(text, language), "markdown" if html else "unformatted")
    return Shown(escape(text), direction(text, language))


def excerpt(*texts: str) -> str:
    """Return enough of the first text that is no file to know it again in a list."""
    text = next((each for each in texts if not media_kind(each)), "")
    return Truncator(" ".join(SPEAKER_LINE.sub("", text).split())).chars(140)


def is_long(text: str, context: Iterable[str] = ()) -> bool:
    """Say whether a text, with its context, takes much room. An image always does."""
    size = len(text) + LINE * text.count("\n") + sum(map(len, context))
    return media_kind(text) == "image" or size > LONG_TEXT


def with_differences(shown: list[Shown]) -> list[Shown]:
    """Mark the words in which two texts differ, or the last turns of two conversations."""
    if len(shown) != 2:
        return shown
    if all(each.turns for each in shown):
        ends = with_differences([each.turns[-1][1] for each in shown])
        return [
            replace(each, turns=[*each.turns[:-1], (each.turns[-1][0], end)])
            for each, end in zip(shown, ends, strict=True)
        ]
    if any(each.turns or each.address for each in shown):
        return shown
    # Matching is not symmetric, so it runs in one fixed order and the marks never depend on the sides.
    low, high = sorted(each.html for each in shown)
    marked = dict(zip((low, high), with_marks(pieces_of(low), pieces_of(high)), strict=True))
    return [replace(each, html=marked[each.html]) for each in shown]


def pieces_of(html: str) -> list[str]:
    """Split HTML into its tags, which stay safe strings, and the pieces of its text."""
    parts = enumerate(TAG.split(html))
    return [
        each
        for at, part in parts
        for each in ([SafeString(part)] if at % 2 else PIECE.findall(unescape(part)))
    ]


def with_marks(first: list[str], second: list[str]) -> tuple[SafeString, SafeString]:
    places = [
        [at for at, piece in enumerate(pieces) if not (piece.isspace() or isinstance(piece, SafeString))]
        for pieces in (first, second)
    ]
    words = [first[at] for at in places[0]], [second[at] for at in places[1]]
    matcher = SequenceMatcher(None, *words, autojunk=len(first) + len(second) > MOST_PIECES_MATCHED_EXACTLY)
    changes = [change for change in matcher.get_opcodes() if change[0] != "equal"]
    return (
        mark(first, [places[0][start:end] for _, start, end, _, _ in changes]),
        mark(second, [places[1][start:end] for _, _, _, start, end in changes]),
    )


def mark(pieces: list[str], runs: list[list[int]]) -> SafeString:
    """Join the pieces, with a mark round each run. A mark stops at a tag, and goes on after it."""
    inside = {at for run in filter(None, runs) for at in range(run[0], run[-1] + 1)}
    html = []
    for marked, group in groupby(
        range(len(pieces)), lambda at: at in inside and not isinstance(pieces[at], SafeString)
    ):
        text = "".join(conditional_escape(pieces[at]) for at in group)
        html.append(f"<mark>{text}</mark>" if marked and not text.isspace() else text)
    return SafeString("".join(html))
