"""Taking away the capital that marks a sentence's start, and putting it on the new first word.

Left in a bag, that capital would turn up in mid-sentence and tell a judge which text was reordered.
"""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from regen_core.text.tokenise import detokenise, split_spaces, tokenise

__all__ = ["Casing"]

# A capital after one of these may open a sentence or a quotation, so it says nothing about the word.
_BREAKS = frozenset([".", "!", "?", ":", "...", "…", '"', "'", "“", "‘", "„", "«", "``", "¿", "¡"])
# English words that often open a sentence and are hardly ever names, for when the sentences are few.
_COMMON = frozenset(
    """a about above according across after again against all almost along already also although always
    among an and another any anyone are around as ask at be because before behind being below besides
    between beyond both but by can could despite did do does don during each earlier either even ever
    every everybody everyone everything few finally first five for four from further furthermore get give
    given had has have having he hence her here his how however if in indeed inside instead is it its just
    last later less let like likewise look make many maybe meanwhile more moreover most much must my
    neither never nevertheless next no nobody none nor not nothing now of often oh on once one only or
    other others otherwise our out outside over people perhaps please rather second several shall she
    should since so some someone something sometimes soon still such take thank thanks that the their then
    there therefore these they third this those though three through throughout thus to today together
    tomorrow tonight too two under unless unlike until upon very was we well were what whatever when
    whenever where whether which while who whose why with within without would yes yesterday yet you
    your""".split()  # noqa: SIM905 - a list of this many words is easier to read as text
)


@dataclass(frozen=True)
class Casing:
    """How a set of sentences uses capitals. The more sentences it learns from, the better it knows names."""

    capitalises: bool = False
    _inside: Counter[str] = field(default_factory=Counter, repr=False)
    _names: frozenset[tuple[str, str]] = field(default=frozenset(), repr=False)

    @classmethod
    def learn(cls, sentences: Iterable[str]) -> "Casing":
        inside: Counter[str] = Counter()
        names: set[tuple[str, str]] = set()
        capitals = 0
        for sentence in sentences:
            tokens = tokenise(sentence)
            start = _first_word(tokens)
            if start is None:
                continue
            capitals += tokens[start][0].isupper() - tokens[start][0].islower()
            for index in range(start + 1, len(tokens)):
                token = tokens[index]
                if not token[0].isupper():
                    inside[token] += 1
                elif tokens[index - 1] not in _BREAKS:
                    inside[token] += 1
                    if index + 1 < len(tokens) and tokens[index + 1][0].isupper():
                        names.add((token, tokens[index + 1]))
        return cls(capitals > 0, inside, frozenset(names))

    def bag(self, text: str, tokenised: bool = False) -> list[str]:
        """Return the text's tokens, without the capital that only marks its start."""
        return self.uncapitalise(split_spaces(text) if tokenised else tokenise(text))

    def uncapitalise(self, tokens: Sequence[str]) -> list[str]:
        """Treat tokens from another tokeniser, such as a model's, as `bag` does."""
        words = list(tokens)
        start = _first_word(words)
        if self.capitalises and start is not None:
            word, following = words[start], "".join(words[start + 1 : start + 2])
            if self._marks_start_only(word, following):
                words[start] = word[0].lower() + word[1:]
        return words

    def show(self, tokens: Sequence[str]) -> str:
        """Return the tokens as running text, starting with a capital if the sentences do."""
        words = list(tokens)
        start = _first_word(words)
        # A word such as iPhone keeps its own case.
        if self.capitalises and start is not None and words[start].split("-")[0].islower():
            words[start] = words[start][0].title() + words[start][1:]
        return detokenise(words)

    def _marks_start_only(self, word: str, following: str) -> bool:
        head = word.split("-")[0]
        if not word[0].isupper() or head[1:] != head[1:].lower() or word == "I":
            return False
        lower = word[0].lower() + word[1:]
        if len(lower) != len(word):
            return False
        if lower in _COMMON:
            return True
        if (word, following) in self._names:
            return False
        if self._inside[lower] or self._inside[word]:
            return self._inside[lower] >= self._inside[word]
        return self._looks_common(lower, following)

    def _looks_common(self, lower: str, following: str) -> bool:
        """Return a guess for a word seen only at the start, from its relatives and its ending."""
        if following[:1].isupper() and following != "I":
            return False
        stems = [lower.removesuffix(end) for end in ("s", "es", "ed", "d", "ing", "ly")]
        relatives = [*stems, lower + "s", lower.split("-")[0]]
        if any(len(form) > 3 and self._inside[form] for form in relatives):
            return True
        return len(lower) > 6 and lower.endswith(("ly", "ing", "ed", "tion", "tions", "ment", "ments", "ity"))


def _first_word(tokens: Sequence[str]) -> int | None:
    return next((index for index, token in enumerate(tokens) if token[:1].isalnum()), None)
