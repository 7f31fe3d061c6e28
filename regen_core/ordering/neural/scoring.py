"""Scoring the beginnings of a bag's sentences under both models, and learning which word follows which."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, partial
from itertools import accumulate, islice, pairwise, takewhile
from math import log
from operator import eq
from typing import TYPE_CHECKING, Any, NamedTuple

import kenlm
import numpy as np

from regen_core.lm import LanguageModel
from regen_core.lm.vocabulary import END
from regen_core.ordering.nearest import advance
from regen_core.ordering.neural.prefixes import Prefix, PrefixTree
from regen_core.ordering.neural.spelling import Form, list_forms, write_after

if TYPE_CHECKING:
    from regen_core.ordering.neural.model import NeuralModel

NGRAM_WEIGHT = 0.3
"""The n-gram model's weight beside the neural model's 1."""

OUT_OF_CONTEXT = 0.1
"""How much a pair of words seen alone counts, beside one seen in a sentence."""

_COMMA = Form(",", ",")


@dataclass(frozen=True, eq=False, slots=True)
class Hypothesis:
    """Some words and their forms, by index. `ngram` is their weighted n-gram score, in natural logs."""

    words: tuple[int, ...]
    forms: tuple[int, ...]
    text: str
    ngram: float
    state: Any


class _Continuations(NamedTuple):
    """What writing each form does to a text's tokens.

    It takes back the last `undone` ones, as n't does to do, and adds `token`. `has_rest` says if more follow.
    """

    undone: np.ndarray
    token: np.ndarray
    has_rest: np.ndarray


class Scorer:
    """Scores a bag's hypotheses. In tables of pairs, the index `size` is the sentence's start or end."""

    def __init__(
        self, words: Sequence[str], model: LanguageModel, neural: "NeuralModel", tree: PrefixTree
    ) -> None:
        self.words, self.size, self.neural, self.tree = words, len(words), neural, tree
        choices = [list_forms(word) for word in words]
        self._forms = [form for forms in choices for form in forms]
        bounds = list(accumulate(map(len, choices), initial=0))
        width = max(map(len, choices))
        self.choices = np.array([np.resize(np.arange(*span), width) for span in pairwise(bounds)])
        state = kenlm.State()
        model.kenlm.BeginSentenceWrite(state)
        self.empty = Hypothesis((), (), "", 0.0, state)
        self._advance = cache(partial(advance, model))
        self._lengths = np.ones(len(self._forms), int)
        self._prefixes: dict[Hypothesis, Prefix] = {}
        self._continuations: dict[Form | None, _Continuations] = {}
        self._spaced: list[tuple[int, int, bool]] = []
        self._rests = np.zeros(len(self._forms))  # the best score yet of a form's tokens after its first
        shape = self.size + 1, self.size + 1
        self._sums, self._counts = np.zeros((*shape, width)), np.zeros(shape)

    def survey(self) -> None:
        """Read each form alone in mid-sentence, for a first estimate of every word and pair of words."""
        texts = [_COMMA.text + " " + form.text for form in self._forms]
        opening, *sequences = self.neural.encode([_COMMA.text, *texts])
        self._spaced = [self._compare(opening, tokens) for tokens in sequences]
        prefixes = list(map(self.tree.add, sequences))
        self.submit([self.empty])
        self.tree.flush()
        for form, prefix in enumerate(prefixes):
            head = next(p for p in prefix.lineage() if p.depth <= len(opening) + 1)
            self._rests[form], self._lengths[form] = prefix.score - head.score, prefix.depth - head.depth + 1
        self.look_ahead(self.empty)
        for word, forms in enumerate(self.choices):
            form = max(forms, key=lambda form: prefixes[form].score)
            state = kenlm.State()
            alone = Hypothesis(
                (word,), (form,), texts[form], 0.0, self._advance(state, (self.words[word],))[1]
            )
            self._prefixes[alone] = prefixes[form]
            self.look_ahead(alone, OUT_OF_CONTEXT)

    def extend(self, hypothesis: Hypothesis, word: int, form: int) -> Hypothesis:
        gain, state = self._step(hypothesis, self.words[word])
        text = hypothesis.text + write_after(self._last_form(hypothesis), self._forms[form])
        return Hypothesis(
            (*hypothesis.words, word), (*hypothesis.forms, form), text, hypothesis.ngram + gain, state
        )

    def spell(self, order: Sequence[int], like: Hypothesis) -> list[Hypothesis]:
        """Return each beginning of an order, with every word in the form that has best followed the last.

        A word that follows the same one as in `like` keeps the form that it has there.
        """
        path, kept = [self.empty], dict(zip(pairwise([self.size, *like.words]), like.forms, strict=True))
        for previous, word in pairwise([self.size, *order]):
            usual = self.choices[word, self._sums[previous, word].argmax()]
            path.append(self.extend(path[-1], word, kept.get((previous, word), usual)))
        return path[1:]

    def submit(self, hypotheses: Sequence[Hypothesis]) -> None:
        """Add hypotheses to the tree. They can be scored once it is flushed."""
        self.tree.check()
        for hypothesis, tokens in zip(
            hypotheses, self.neural.encode([h.text for h in hypotheses]), strict=True
        ):
            self._prefixes[hypothesis] = self.tree.add(tokens)

    def score(self, hypothesis: Hypothesis) -> float:
        return self._prefixes[hypothesis].score + hypothesis.ngram

    def score_sentence(self, hypothesis: Hypothesis) -> tuple[float, float]:
        """Return the score of a finished sentence, and the neural model's part of it."""
        prefix = self._prefixes[hypothesis]
        neural = prefix.score + self.neural.score_end(prefix)
        return neural + hypothesis.ngram + self._step(hypothesis, END)[0], neural

    def look_ahead(self, hypothesis: Hypothesis, weight: float = 1.0) -> np.ndarray:
        """Estimate what each word would add to the score in each of its `choices`, and learn from it."""
        self.tree.check()
        prefix = self._prefixes[hypothesis]
        self._learn_rest(hypothesis)
        undone, token, has_rest = self._continue(self._last_form(hypothesis))
        by_form = np.empty(len(token))
        for steps, shorter in enumerate(islice(prefix.lineage(), undone.max() + 1)):
            these = undone >= steps
            by_form[these] = shorter.following[token[these]].astype(float) + shorter.score - prefix.score
        end = np.full(self.choices.shape[1], self.neural.score_end(prefix))
        gains = np.vstack([(by_form + has_rest * self._rests)[self.choices], end])
        unused, keys = sorted({*range(self.size + 1)} - {*hypothesis.words}), [*self.words, END]
        gains[unused] += [[self._step(hypothesis, keys[word])[0]] for word in unused]
        last = hypothesis.words[-1] if hypothesis.words else self.size
        self._sums[last, unused] += weight * np.exp(gains[unused])
        self._counts[last, unused] += weight
        return gains

    def estimate_pairs(self) -> np.ndarray:
        """Return the log of each word's mean probability after each other, in the contexts seen so far."""
        return np.log(self._sums.max(2) / np.maximum(self._counts, 1e-9) + 1e-30)

    def _learn_rest(self, hypothesis: Hypothesis) -> None:
        """Learn the cost of a word's later tokens in context, where they are far easier to guess."""
        for form in hypothesis.forms[-1:]:
            if hypothesis.text.endswith(f" {self._forms[form].text}"):
                prefixes = list(islice(self._prefixes[hypothesis].lineage(), self._lengths[form]))
                self._rests[form] = max(self._rests[form], prefixes[0].score - prefixes[-1].score)

    def _step(self, hypothesis: Hypothesis, word: str) -> tuple[float, Any]:
        log10prob, state = self._advance(hypothesis.state, (word,))
        return NGRAM_WEIGHT * log(10) * log10prob, state

    def _last_form(self, hypothesis: Hypothesis) -> Form | None:
        return self._forms[hypothesis.forms[-1]] if hypothesis.forms else None

    def _continue(self, previous: Form | None) -> _Continuations:
        if previous not in self._continuations:
            base, texts = (
                f" {previous.text}" if previous else "",
                [write_after(previous, f) for f in self._forms],
            )
            # A space starts a new token, so what follows one is split as it was in the survey.
            joined = [text for text in texts if not text.startswith(" ")]
            before, *afters = self.neural.encode([base, *(base + text for text in joined)])
            changes = {text: self._compare(before, after) for text, after in zip(joined, afters, strict=True)}
            rows = [changes.get(text, spaced) for text, spaced in zip(texts, self._spaced, strict=True)]
            self._continuations[previous] = _Continuations(*map(np.array, zip(*rows, strict=True)))
        return self._continuations[previous]

    def _compare(self, before: list[int], after: list[int]) -> tuple[int, int, bool]:
        """Return one row of `_Continuations`, from a text's tokens without and with a form."""
        kept = sum(takewhile(bool, map(eq, before, after)))
        if kept == len(after):  # The tokeniser drops this word.
            return 0, self.neural.start, False
        return len(before) - kept, after[kept], kept == len(before) < len(after) - 1
