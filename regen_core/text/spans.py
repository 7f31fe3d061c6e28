"""Errors marked in a text: where they can start and end, what they weigh, and how they are written down.

Offsets count code points from 0, and `end` is the first one past the error.
"""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cache, lru_cache
from itertools import pairwise
from typing import NamedTuple

import regex

from regen_core.errors import InputError
from regen_core.text.scripts import UNSPACED

#: Freitag et al. (2021), with the further kinds that Google's viewer, Marot, tells apart.
WEIGHTS: dict[str, float] = {"non-translation": 25, "critical": 5, "major": 5, "minor": 1}
WEIGHTS |= dict.fromkeys(("minor punctuation", "trivial"), 0.1)
WEIGHTS |= dict.fromkeys(("no-error", "neutral", "source error", "reinterpretation", "hotw-test"), 0)
_SPECIAL = {
    "Minor punctuation": "minor:.*punctuation",
    "Reinterpretation": ":.*reinterpretation",
    "Source error": ":source",
    "Non-translation": "non.translation",
}
_LETTER = rf"(?![{UNSPACED}])(?=[\p{{L}}\p{{N}}])\X"
# Hebrew writes its abbreviations with a quotation mark inside.
_JOINER = r"""['’]|(?<=\p{Hebrew})["״׳]|(?<=\d)[.,:](?=\d)"""
_WORD = rf"(?:{_LETTER})+(?:(?:{_JOINER})(?:{_LETTER})+)*|(?=\S)\X"


class Span(NamedTuple):
    """One error. An omission has no offsets and quotes nothing."""

    start: int | None
    end: int | None
    severity: str
    category: str = ""
    quote: str = ""

    @property
    def covered(self) -> range:
        return range(self.start or 0, self.end or 0)

    @property
    def is_major(self) -> bool:
        return self.weight >= WEIGHTS["major"]

    @property
    def weight(self) -> float:
        return WEIGHTS.get(name_error(self.category, self.severity).lower(), 0)


@lru_cache(maxsize=1024)
def name_error(category: str, severity: str) -> str:
    """Return the name under which `WEIGHTS`, in lower case, has this error."""
    both = f"{severity}:{category}".lower()
    return next((name for name, pattern in _SPECIAL.items() if re.search(pattern, both)), severity)


def total_penalty(spans: Iterable[Span]) -> float:
    return round(sum(span.weight for span in spans), 6)


@cache
def _words() -> "regex.Pattern[str]":
    return regex.compile(_WORD)


def find_words(text: str) -> list[tuple[int, int]]:
    """Return the offsets of all that can be marked: words, signs, emoji, and unspaced scripts' characters."""
    return [match.span() for match in _words().finditer(text)]


def snap(text: str, start: int, end: int) -> tuple[int, int] | None:
    """Return the offsets of the whole words that these touch, if they touch any."""
    touched = [word for word in find_words(text) if word[0] < end and start < word[1]]
    return (touched[0][0], touched[-1][1]) if touched and start < end <= len(text) else None


def locate(text: str, quote: str, occurrence: int = 1) -> tuple[int, int] | None:
    """Find quoted words, whatever their case and spacing. Parts of words count if no whole ones match."""
    pattern = r"\s+".join(map(re.escape, quote.split()))
    found = [match.span() for match in re.finditer(pattern, text, re.IGNORECASE)]
    edges = {edge for word in find_words(text) for edge in word}
    found = [each for each in found if edges.issuperset(each)] or found
    return snap(text, *found[occurrence - 1]) if 0 < occurrence <= len(found) else None


def cut_at_marks(text: str, spans: Sequence[Span]) -> Iterator[tuple[str, str]]:
    """Yield the text in pieces, each with the severity of the worst error over it, or else with ""."""
    edges = {edge for span in spans for edge in (span.covered.start, span.covered.stop)}
    for start, end in pairwise(sorted({0, len(text), *edges})):
        over = [span for span in spans if start in span.covered]
        yield text[start:end], max(over, key=lambda span: span.weight).severity if over else ""


def write_spans(spans: Iterable[Span]) -> str:
    return json.dumps([span._asdict() for span in spans], ensure_ascii=False)


def read_spans(written: str) -> list[Span]:
    """Read what `write_spans` wrote."""
    try:
        spans = [Span(**each) for each in json.loads(written)]
        if all(span.covered.start >= 0 and all(isinstance(part, str) for part in span[2:]) for span in spans):
            return spans
    except (ValueError, TypeError):
        pass
    raise InputError(f"The spans “{written[:80]}” cannot be read.", "Export the table again.")
