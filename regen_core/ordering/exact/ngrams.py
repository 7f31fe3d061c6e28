"""Finding the model's n-grams that can be spelled from a bag, in as few queries as possible."""

from collections.abc import Sequence
from math import inf
from typing import NamedTuple

import kenlm

from regen_core.ordering.exact.kernel import now

ROOT = 0
"""The empty context. Word w alone is context w + 1, and the start of the sentence follows the last word."""

MAX_CELLS = 30_000_000
"""The most that states times (distinct words + words) may come to. The tables take about 25 bytes a cell."""

_IMPOSSIBLE = -1000.0
"""Stands for a model's own -inf, so that orders which cannot avoid one can still be compared."""


class Ngrams(NamedTuple):
    """The contexts, shortest first, and the words that the model lists after each.

    Any other word scores the context's `backoff` plus its score after the `parent`, which is the
    context without its oldest word. Context c lists `word[first[c]:first[c + 1]]`, each with a
    `score` and a `child`: the longer context that it makes, or -1 if that is too long to matter.
    The word after the bag's last stands for </s>. Unless `is_complete`, the longer contexts are
    missing, and the scores only approximate the model's.
    """

    parent: list[int]
    backoff: list[float]
    first: list[int]
    word: list[int]
    score: list[float]
    child: list[int]
    is_complete: bool = True


def find_ngrams(
    vocabulary: Sequence[str], counts: Sequence[int], scorer: kenlm.Model, deadline: float
) -> Ngrams:
    """Queries KenLM for the bag's n-grams, shortest first, for as long as time and memory last.

    KenLM finds "a b c" only by way of "b c", even in pruned models, so a context need only try
    the words that its parent lists. That leaves a few per cent of all pairs of context and word.
    """
    full_score, new_state, longest = scorer.BaseFullScore, kenlm.State, scorer.order - 1
    names = [*vocabulary, "</s>"]
    end = len(vocabulary)
    parents, backoffs, first, words, scores, children, _ = ngrams = _unigram_lists(end)
    histories: list[tuple[int, ...]] = [(), *((word,) for word in range(end + 1))]
    states = [new_state() for _ in histories]
    out = new_state()
    scorer.NullContextWrite(states[ROOT])
    for word, name in enumerate(names):
        scores.append(max(scorer.BaseScore(states[ROOT], name, states[word + 1]), _IMPOSSIBLE))
    scorer.BeginSentenceWrite(states[end + 1])
    supply, room = [*counts, inf], MAX_CELLS // (end + sum(counts))

    context = ROOT + 1
    while context < len(histories):
        history, state, parent = histories[context], states[context], parents[context]
        length, backoff = len(history), None
        for arc in range(first[parent], first[parent + 1]):
            word = words[arc]
            if word in history and history.count(word) >= supply[word]:
                if scores[arc] > -inf:
                    # Ruling out "a b a" when there is one "a" tightens the bound.
                    words.append(word)
                    scores.append(-inf)
                    children.append(-1)
                continue
            found = full_score(state, names[word], out)
            if found.ngram_length <= length:
                if backoff is None and found.log_prob > -inf:
                    backoff = found.log_prob - scores[arc]
                continue
            words.append(word)
            scores.append(found.log_prob if found.log_prob > -inf else _IMPOSSIBLE)
            if length < longest and word != end:
                children.append(len(histories))
                histories.append((*history, word))
                parents.append(children[arc])
                states.append(out)
                out = new_state()
            else:
                children.append(-1)
        first.append(len(words))
        if backoff is None:
            backoff = _probe_backoff(scorer, state, states[parent], names, words[first[context] :], history)
        backoffs.append(backoff)
        room -= first[-1] > first[-2]
        context += 1
        if not context & 31 and (room < 0 or now() > deadline):
            break
    return _close(ngrams)


def _close(ngrams: Ngrams) -> Ngrams:
    """Lets the contexts that were never looked up list nothing."""
    missing = len(ngrams.parent) - len(ngrams.backoff)
    ngrams.first.extend([len(ngrams.word)] * missing)
    ngrams.backoff.extend([0.0] * missing)
    return ngrams._replace(is_complete=not missing)


def _unigram_lists(end: int) -> Ngrams:
    words = list(range(end + 1))
    return Ngrams([-1] + [ROOT] * (end + 1), [0.0], [0, end + 1], words, [], [*range(1, end + 1), -1])


def _probe_backoff(
    scorer: kenlm.Model,
    state: kenlm.State,
    parent: kenlm.State,
    names: list[str],
    listed: list[int],
    history: tuple[int, ...],
) -> float:
    """KenLM does not give out backoff weights, but any word that backs off reveals one."""
    out = kenlm.State()
    for word, name in enumerate(names):
        if word not in listed:
            found = scorer.BaseFullScore(state, name, out)
            if found.ngram_length <= len(history) and found.log_prob > -inf:
                return found.log_prob - scorer.BaseScore(parent, name, out)
    return 0.0
