"""A sentence to be built from its shuffled words.

The screen shows no outputs. The question is `about` one text: the bag's words, with spaces between them.
A value is those words in the judge's order. An expected value lists the `orders` that are right. If it has
`pairs`, any order is right that keeps that many of the first order's pairs of neighbouring words.
"""

from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from random import Random
from typing import Any, ClassVar, Literal

from pydantic import Field

from regen_core.languages import phrase
from regen_core.questions.base import MISSING, Question
from regen_core.questions.observations import Observation, Ordered
from regen_core.questions.text import MOST_CHARACTERS, TOO_LONG
from regen_core.text.tiles import fold, match_tiles, without_capital
from regen_core.text.tokenise import detokenise, split_spaces, tokenise

MOST_WORDS, ORDERING_SECONDS = 100, 45
MOST_NAMED, LONGEST_NAMED = 30, 40
#: A scripted judge moves a run of words once for about this many words.
WORDS_A_SLIP = 12


class WordOrder(Question):
    sizes: ClassVar[range] = range(1)
    reads_texts: ClassVar[bool] = True

    kind: Literal["word_order"] = "word_order"
    capitals: bool = Field(False, description="Names keep their capitals, which may hint at the first word")

    @property
    def per_output(self) -> bool:
        return False

    @property
    def is_custom(self) -> bool:
        return False

    @property
    def usual_noun(self) -> str:
        return phrase("Sentence")

    @property
    def usual_instructions(self) -> str:
        return phrase(
            "Use every word and punctuation mark once. If several orders work, give the most natural."
        )

    def usual_seconds(self, size: int) -> float:
        return ORDERING_SECONDS

    @property
    def bag(self) -> list[str]:
        return split_spaces(self.text_at(0))

    def tiles(self, words: Sequence[str]) -> list[str]:
        """Return the words as judges see them."""
        return list(words) if self.capitals else list(map(without_capital, words))

    # Forms

    def read(self, sent: Sequence[str], size: int) -> list[str]:
        if not sent:
            raise ValueError(MISSING)
        if sum(map(len, sent)) > MOST_CHARACTERS:
            raise ValueError(TOO_LONG)
        placed, missing, extra = match_tiles(" ".join(sent), self.bag)
        if missing or extra:
            raise ValueError(_describe_mismatch(self.tiles(missing), extra))
        return placed

    def fill(self, value: Any, size: int) -> dict[str, list[str]]:
        return {self.key: [" ".join(self.tiles(value))]}

    def field_schema(self, size: int) -> dict[str, Any]:
        return {"type": "string"}

    # Gold

    def read_expected(self, cells: Sequence[str], size: int) -> dict[str, Any]:
        first, *others = [order for order in cells[0].split("|") if order.strip()] or [""]
        orders = [tokenise(first)]
        if not 3 <= len(orders[0]) <= MOST_WORDS:
            raise ValueError(f"Write a sentence of 3 to {MOST_WORDS} words, and any other orders after a |.")
        for other in others:
            placed, missing, extra = match_tiles(other, orders[0])
            if missing or extra:
                raise ValueError(
                    f"Write each order with the first's words. {_describe_mismatch(missing, extra)}"
                )
            orders.append(placed)
        return {"orders": orders}

    def is_right(self, value: Any, expected: Any) -> bool:
        if "pairs" in expected:
            return kept_pairs(value, expected["orders"][0]) >= int(expected["pairs"])
        return list(map(fold, value)) in [list(map(fold, order)) for order in expected["orders"]]

    def describe_entry(self, entry: Any) -> str:
        orders = entry["orders"] if isinstance(entry, dict) else [entry]
        return " | ".join(detokenise(self.tiles(order)) for order in orders)

    # Simulation and analysis

    def simulate(self, qualities: Sequence[float], random: Random) -> list[str]:
        """Return the words nearly as the question has them, so it should be `about` the original order."""
        words = self.bag
        for _ in range(sum(random.random() < 1 / WORDS_A_SLIP for _ in words[2:])):
            start, middle, end = sorted(random.sample(range(len(words)), 3))
            words[start:end] = words[middle:end] + words[start:middle]
        return words

    def guess(self, size: int, random: Random) -> list[str]:
        return random.sample(sorted(self.bag), len(self.bag))

    def satisfy(self, expected: Any, size: int, random: Random) -> list[str]:
        return list(random.choice(expected["orders"]))

    def observe(self, value: Any) -> list[Observation]:
        return [Ordered(tuple(value))]

    def criterion(self) -> None:
        return None


def proper_words(tokens: Sequence[str]) -> list[str]:
    """Return the tokens that are not punctuation, folded."""
    return [fold(token) for token in tokens if any(map(str.isalnum, token))]


def kept_pairs(order: Sequence[str], original: Sequence[str]) -> int:
    """Count the original's pairs of neighbouring words that the order has too, whatever its punctuation."""
    return (Counter(pairwise(proper_words(order))) & Counter(pairwise(proper_words(original)))).total()


def _describe_mismatch(missing: Sequence[str], extra: Sequence[str]) -> str:
    if missing and extra:
        return phrase("Missing: {missing}. Extra: {extra}.", missing=_quote(missing), extra=_quote(extra))
    if missing:
        return phrase("Please use every word. Missing: {missing}.", missing=_quote(missing))
    return phrase("Please use only the given words, each once. Extra: {extra}.", extra=_quote(extra))


def _quote(words: Sequence[str]) -> str:
    return " ".join(f"“{word[:LONGEST_NAMED]}”" for word in words[:MOST_NAMED]) + "…" * bool(
        words[MOST_NAMED:]
    )
