"""Splitting text into tokens with the Moses tokeniser, and joining them again.

A bag of words has no order, so each run of non-space characters is tokenised by itself, whatever its
neighbours are. That also lets a corpus be tokenised one distinct run at a time. Tokens are slices of the
text: nothing is escaped, normalised or dropped.
"""

import re
import unicodedata
from collections.abc import Sequence
from functools import cache, lru_cache
from itertools import accumulate, pairwise
from typing import Any

from regen_core.text.scripts import HAN_AND_KANA

__all__ = ["detokenise", "is_clitic", "split_spaces", "tokenise"]

# Written without spaces, and split into single characters.
_UNSPACED = re.compile(f"[{HAN_AND_KANA}]")
_NOT_ASCII_SPACE = re.compile(r"[^ \t\n\r\f\v\0]+")
_CLITIC = re.compile(r"['’](?:s|t|d|m|re|ve|ll)|n['’]t", re.IGNORECASE)
# Moses would cut these up, and nothing could tell afterwards that the parts had been one word:
# addresses, example.org, 10:30, AT&T, O'Neill, Hebrew abbreviations, and clitics that are already split off.
_LETTER = r"[^\W_\u2e80-\u9fff]"
_WHOLE = re.compile(
    rf"(?:https?://|www\.)[!-~]*[A-Za-z0-9/]|(?<={_LETTER})(?:::|[:/&@_+=])(?={_LETTER})"
    rf"|(?<![\w#@])[#@](?={_LETTER})|(?<=\b[ODL])['’](?=[A-Z][a-z])|(?<=\b[Oo])['’](?=clock)"
    r"|(?<=\w\w)\.(?=[a-z]{2})"
    r"|(?<=[א-ת])[\"״](?=[א-ת]{1,3}(?![א-ת\"]))|(?<=[א-ת])'(?=[א-ת])|׳"
    rf"|^(?i:{_CLITIC.pattern})(?=[.,;:!?]*$)"
)
_NEGATION = re.compile(
    r"(?i)(?:ai|are|ca|dare|did|do|does|ha[ds]|have|is|may|might|must|need|ought|sha"
    r"|could|should|would|was|were|wo)n['’]t"
)
_DASH = re.compile(r"-{2,}")
_OPENERS = frozenset("([{“‘„‚«‹¿¡$£€¥₪₹") | {"``", "`"}
_CLOSERS = frozenset(".,;:!?%)]}”’»›…،؛؟۔।॥°®™")
_QUOTE_ENDS = {'"': '"', "'": "'", "“": "”", "‘": "’", "„": "“”", "‚": "‘’", "«": "»", "»": "«"}


def tokenise(text: str) -> list[str]:
    """Return the text's words and punctuation, in their own case. Chinese and Japanese come as characters."""
    tokens: list[str] = []
    for run in text.replace("\0", " ").split():
        if run.isascii() and run.isalnum():
            tokens.append(run)
        else:
            tokens += _tokenise_run(run)
    return tokens


def split_spaces(text: str) -> list[str]:
    """Split text that is already tokenised as KenLM does: a no-break space stays inside its token."""
    return text.split() if text.isprintable() else _NOT_ASCII_SPACE.findall(text)


def is_clitic(token: str) -> bool:
    """Say whether the token is the end of an English contraction or possessive, such as 's or n't."""
    return _CLITIC.fullmatch(token) is not None


@cache
def _moses() -> Any:
    from sacremoses import MosesTokenizer  # Slow to import, and most processes never need it.

    return MosesTokenizer(lang="en")


@lru_cache(maxsize=500_000)
def _tokenise_run(run: str) -> tuple[str, ...]:
    """Cut the run where Moses cuts a stand-in of the same length."""
    shape = "".join(map(_stand_in, run)).replace("DOTMULTI", "dotmulti")
    for match in _WHOLE.finditer(run):
        shape = shape[: match.start()] + "x" * len(match[0]) + shape[match.end() :]
    shape = _DASH.sub(lambda dash: "." * len(dash[0]), shape)
    pieces = _moses().tokenize(f"A {shape} A", escape=False)[1:-1]
    cuts = [cut for cut in accumulate(map(len, pieces[:-1])) if not _continues(run, cut)]
    return tuple(run[start:end] for start, end in pairwise([0, *cuts, len(run)]))


def _stand_in(character: str) -> str:
    """Replace a character for Moses, which knows few scripts and only straight apostrophes."""
    if character == "’":
        return "'"
    if character.isascii() and character.isprintable():
        return character
    if _UNSPACED.match(character):
        return "*"
    kind = unicodedata.category(character)
    if kind == "Nd":
        return "0"
    return "x" if kind[0] in "LMNC" or character == "־" else "*"


def _continues(run: str, cut: int) -> bool:
    """Say whether a cut would part a symbol from its accent, or break up an emoji."""
    return run[cut - 1] == "\u200d" or unicodedata.category(run[cut]) in ("Mn", "Mc", "Me", "Cf", "Sk")


def detokenise(tokens: Sequence[str]) -> str:
    """Join the tokens as running text. Only spaces are added, so any order of any tokens is safe."""
    parts: list[str] = []
    awaited: list[str] = []  # for each open quotation, the marks that would close it
    joins_next = True
    for index, token in enumerate(tokens):
        previous = tokens[index - 1] if index else ""
        left, right = _attachment(tokens, index, awaited)
        if not (left or joins_next or _unspaced(previous, token)):
            parts.append(" ")
        parts.append(token)
        joins_next = right
    return "".join(parts)


def _attachment(tokens: Sequence[str], index: int, awaited: list[str]) -> tuple[bool, bool]:
    """Say whether the token leans on the one before it, and on the one after it."""
    token = tokens[index]
    if token in _QUOTE_ENDS or token in ("”", "’"):
        for depth in reversed(range(len(awaited))):
            if token in awaited[depth]:
                del awaited[depth]
                return True, False
        if token in ("”", "’") or _ends_unopened(tokens, index):
            return True, False
        awaited.append(_QUOTE_ENDS[token])
        return False, True
    if token in _OPENERS:
        return False, True
    if is_clitic(token):
        return bool(index) and _takes_clitic(tokens[index - 1], token), False
    return token == "''" or _CLOSERS.issuperset(token), False


def _takes_clitic(word: str, clitic: str) -> bool:
    """Say whether the two make a word. A reordering may put "'t" after "force", which makes none."""
    return clitic[-1] not in "tT" or _NEGATION.fullmatch(word + clitic) is not None


def _ends_unopened(tokens: Sequence[str], index: int) -> bool:
    """Say whether a quote marks a plural possessive, or ends an earlier sentence's quotation."""
    token, later = tokens[index], tokens[index + 1 :]
    if not index or token in "‘„‚«":
        return False
    if token == "»":
        return "«" not in later
    if not later or later[0] in _CLOSERS:
        return True
    has_partner = later.count(_QUOTE_ENDS[token]) % 2 == 1
    return not has_partner and tokens[index - 1][-1:] in (".,!?sS" if token == "'" else ".,!?")


def _unspaced(previous: str, token: str) -> bool:
    return bool(_UNSPACED.match(previous[-1:]) or _UNSPACED.match(token))
