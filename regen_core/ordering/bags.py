"""A user's bag of words and its constraints, read from their text and shown in their style."""

import json
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from regen_core.errors import InputError
from regen_core.lm import LanguageModel
from regen_core.ordering.problem import Words
from regen_core.text.files import Source, name_of, read_lines
from regen_core.text.tokenise import detokenise, is_clitic, split_spaces

__all__ = ["Bag", "read_bags"]

_JSON_KEYS = {"bag": str, "phrases": list, "first": str, "last": str}


@dataclass(frozen=True)
class Bag:
    """Words in the user's own form, with any constraints on their order.

    Each phrase stays together, in its own copies of the words. `first` and `last` are each a phrase or a
    word; a word that is only at the edge of a phrase stands for that phrase. `spaced` and `contractions`
    record how the bag was typed, so that `show` can write a sentence in the same style.
    """

    words: Words
    phrases: tuple[Words, ...] = ()
    first: Words = ()
    last: Words = ()
    spaced: bool = True
    contractions: tuple[Words, ...] = ()

    @classmethod
    def from_text(cls, text: str, model: LanguageModel, *, tokenised: bool = False) -> "Bag":
        """Split a line of text. A contraction that was typed as one word stays one word."""
        if tokenised:
            return cls(tuple(split_spaces(text)))
        runs = [model.tokenise(run) for run in text.split()]
        contractions = sorted(
            (host, end)
            for run in runs
            for host, end in pairwise(run)
            if is_clitic(end) and host[-1].isalnum() and not is_clitic(host)
        )
        words = tuple(word for run in runs for word in run)
        spaced = len(words) - len(contractions) == len(runs)
        return cls(words, tuple(contractions), spaced=spaced, contractions=tuple(contractions))

    def holds(self, words: Sequence[str]) -> bool:
        """Say whether the bag has all these words, in any case."""
        return Counter(map(str.lower, words)) <= Counter(map(str.lower, self.words))

    def with_phrase(self, phrase: Sequence[str]) -> "Bag":
        """Return the bag with one more phrase, which takes in any contractions inside it."""
        others = list(self.phrases)
        for pair in pairwise(map(str.lower, phrase)):
            inside = (p for p in others if p in self.contractions and tuple(map(str.lower, p)) == pair)
            if contraction := next(inside, None):
                others.remove(contraction)
        loose = Counter(self.words) - Counter(word for other in others for word in other)
        taken: list[str] = []
        for word in phrase:
            taken.append(_own_form(word, (loose - Counter(taken)).keys()))
        return replace(self, phrases=(*others, tuple(taken)))

    def with_ends(self, first: Sequence[str] = (), last: Sequence[str] = ()) -> "Bag":
        """Return the bag with fixed first or last words. Several words become a phrase, if need be."""
        bag, opening = self._with_unit(first)
        bag, closing = bag._with_unit(last)
        return replace(bag, first=opening or self.first, last=closing or self.last)

    def _with_unit(self, words: Sequence[str]) -> tuple["Bag", Words]:
        if len(words) <= 1:
            return self, tuple(_own_form(word, self.words) for word in words)
        for phrase in self.phrases:
            if list(map(str.lower, phrase)) == list(map(str.lower, words)):
                return self, phrase
        bag = self.with_phrase(words)
        return bag, bag.phrases[-1]

    def show(self, words: Sequence[str]) -> str:
        """Write an order of the bag as text, with punctuation spaced off only if it was typed so."""
        if not self.spaced:
            return detokenise(words)
        joins, text = list(self.contractions), "".join(words[:1])
        for pair in pairwise(words):
            if pair in joins:
                joins.remove(pair)
                text += pair[1]
            else:
                text += " " + pair[1]
        return text

    def units(self) -> list[Words]:
        """Return the things to put in order: the phrases and the loose words."""
        if not self.phrases:
            return [(word,) for word in self.words]
        words, tied = Counter(self.words), Counter(word for phrase in self.phrases for word in phrase)
        for word in tied - words:
            cause = f"The phrases need {tied[word]} of {word!r}, and the bag has {words[word]}."
            raise InputError(cause, "Add the word to the bag, or join phrases that overlap into one.")
        return [*filter(None, self.phrases), *((word,) for word in (words - tied).elements())]

    def find_ends(self, units: Sequence[Words]) -> tuple[int | None, int | None]:
        """Find which of the units must come first, and which last."""
        for first in _candidates(units, self.first, 0):
            for last in _candidates(units, self.last, -1):
                if first is None or first != last or len(units) == 1:
                    return first, last
        cause = f"The same {' '.join(self.first)!r} cannot both start and end the sentence."
        raise InputError(cause, "Add another copy to the bag, or drop a constraint.")


def _candidates(units: Sequence[Words], end: Words, edge: int) -> Sequence[int | None]:
    if not end:
        return [None]
    found = [index for index, unit in enumerate(units) if unit == end]
    found += [index for index, unit in enumerate(units) if unit != end and (unit[edge],) == end]
    if not found:
        buried = any(end[0] in unit for unit in units)
        cause = f"The {'last' if edge else 'first'} word, {' '.join(end)!r}, "
        if buried:
            raise InputError(cause + "is held inside a phrase.", "Drop one of the two constraints.")
        raise InputError(cause + "is not in the bag.", "Add it, or choose another.")
    return found


def _own_form(word: str, available: Iterable[str]) -> str:
    """Return the bag's own spelling of a word that a constraint names. If it has none, solving says so."""
    forms = sorted(form for form in available if form.lower() == word.lower())
    return word if word in forms or not forms else forms[0]


def read_bags(source: Source, model: LanguageModel, *, tokenised: bool = False) -> list[Bag]:
    """Read one bag for each line, blank lines included.

    In a file named .jsonl a line is {"bag": ..., "phrases": [...], "first": ..., "last": ...}, all text.
    """
    name, lines = name_of(source), read_lines(source)
    if not name.lower().removesuffix(".gz").endswith(".jsonl"):
        return [Bag.from_text(line, model, tokenised=tokenised) for line in lines]
    bags = []
    for number, line in enumerate(lines, 1):
        try:
            bags.append(_parse_json(line, model, tokenised) if line.strip() else Bag(()))
        except InputError as error:
            raise InputError(error.cause, error.mend, name, number) from None
    return bags


def _parse_json(line: str, model: LanguageModel, tokenised: bool) -> Bag:
    mend = 'Write it like {"bag": "York in New rain", "phrases": ["New York"], "first": "rain"}.'
    try:
        record = {key: value for key, value in json.loads(line).items() if value is not None}
        json.dumps(record, ensure_ascii=False).encode()
    except (ValueError, AttributeError, RecursionError):
        raise InputError("The line is not a JSON object.", mend) from None
    for key, value in record.items():
        if key not in _JSON_KEYS:
            raise InputError(f"The key {key[:40]!r} is not one of {', '.join(_JSON_KEYS)}.", mend)
        if not isinstance(value, _JSON_KEYS[key]) or not all(isinstance(part, str) for part in value):
            raise InputError(f"The value of {key!r} has the wrong type.", mend)
    if "bag" not in record:
        raise InputError("The line has no 'bag'.", mend)
    split = split_spaces if tokenised else model.tokenise
    bag = Bag.from_text(record["bag"], model, tokenised=tokenised)
    for phrase in record.get("phrases", []):
        bag = bag.with_phrase(split(phrase))
    return bag.with_ends(split(record.get("first", "")), split(record.get("last", "")))
