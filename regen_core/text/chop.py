"""Chopping long sentences into pieces, as Horvat and Byrne (2014, section 4.3) did before ordering them."""

from collections.abc import Sequence

from regen_core.errors import InputError
from regen_core.text.tokenise import is_clitic

__all__ = ["MAX_PIECE", "SHORT_PIECE", "chop"]

MAX_PIECE = 20
#: The paper does not reorder a piece of this many words or fewer.
SHORT_PIECE = 4

# The paper does not say where it cut. These are the prices of a cut, cheapest at the strongest boundary.
_AFTER = {
    **dict.fromkeys([".", "!", "?", "…", "...", "。", "！", "？", "؟", "।"], 2),
    **dict.fromkeys([";", ":", "--", "—", "–", "；", "：", "؛"], 3),
    **dict.fromkeys([",", "，", "、", "،"], 4),
    **dict.fromkeys([")", "]", "”", "）"], 6),
}
_CLAUSE_WORDS = (
    "although and as because before but if or since so that though until when where which while who"
)
_PREPOSITIONS = (
    "about after against at between by during for from in into on over through to under with without"
)
_BEFORE = {
    **dict.fromkeys(["(", "[", "“", "（"], 6),
    **dict.fromkeys(_CLAUSE_WORDS.split(), 7),
    **dict.fromkeys(_PREPOSITIONS.split(), 10),
}
_ELSEWHERE, _TORN, _SHORT = 16, 40, 20
_LEANS_RIGHT = frozenset(["(", "[", "“", "（", "$", "£", "-", "a", "an", "the"])


def chop(tokens: Sequence[str], limit: int = MAX_PIECE) -> list[list[str]]:
    """Cut the sentence into pieces of at most `limit` tokens. One that fits is left whole.

    The cuts are the cheapest set: at punctuation if possible, then before a conjunction or preposition.
    Short pieces are avoided, and ties go to the more even split.
    """
    if limit < 1:
        raise InputError(f"Pieces cannot be limited to {limit} words.", "Give a limit of 1 or more.")
    if len(tokens) <= limit:
        return [list(tokens)] if tokens else []
    best = [(0, 0, 0)]  # for each prefix: its price, its pieces' squared lengths, and where its last starts
    for end in range(1, len(tokens) + 1):
        cut = _price(tokens[end - 1].lower(), tokens[end].lower()) if end < len(tokens) else 0
        options = []
        for start in range(max(0, end - limit), end):
            price, squares, _ = best[start]
            length = end - start
            options.append((price + cut + _SHORT * (length <= SHORT_PIECE), squares + length**2, start))
        best.append(min(options))
    pieces, end = [], len(tokens)
    while end:
        pieces.append(list(tokens[best[end][2] : end]))
        end = best[end][2]
    return pieces[::-1]


def _price(before: str, after: str) -> int:
    if after in _AFTER or after in ("-", "%") or is_clitic(after) or before in _LEANS_RIGHT:
        return _TORN
    return min(_AFTER.get(before, _ELSEWHERE), _BEFORE.get(after, _ELSEWHERE))
