"""Finding the model's n-grams that can be spelled from a bag, in as few queries as possible."""

from collections.abc import Sequence
from math import inf
from typing import NamedTuple

import kenlm

from regen_core.ordering.exact.kernel import now

ROOT = 0
"""The empty context. Word w alone is context w + 1, and the start of the sentence follows the last word."""


class Ngrams(NamedTuple):
    """The contexts, shortest first, and the words that the model lists after each.

    Any other word scores the context's `backoff` plus its score after the `parent`, which is the
    context without its oldest word. Context c lists `word[first[c]:first[c + 1]]`, each with a
    `score` and a `child`: the longer context that it makes, or -1 if that is too long to matter.
    The word after the bag's last stands for </s>.
    """

    parent: list[int]
    backoff: list[float]
    first: list[int]
    word: list[int]
    score: list[float]
    child: list[int]


def find_ngrams(
    vocabulary: Sequence[str], counts: Sequence[int], scorer: kenlm.Model, deadline: float
) -> Ngrams | None:
    """Query KenLM for the bag's n-grams; None if the deadline passes first.

    KenLM finds "a b c" only by way of "b c", even in pruned models, so a context need only try
    the words that its parent lists. That leaves a few per cent of all pairs of context and word.
    """
    full_score, new_state, longest = scorer.BaseFullScore, kenlm.State, scorer.order - 1
    names = [*vocabulary, "</s>"]
    end = len(vocabulary)
    parents, backoffs, first, words, scores, children = ngrams = _unigram_lists(end)
    histories: list[tuple[int, ...]] = [(), *((word,) for word in range(end + 1))]
    states = [new_state() for _ in histories]
    out = new_state()
    scorer.NullContextWrite(states[ROOT])
    scores.extend(scorer.BaseScore(states[ROOT], name, states[word + 1]) for word, name in enumerate(names))
    scorer.BeginSentenceWrite(states[end + 1])
    supply = [*counts, inf]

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
                if backoff is None:
                    backoff = found.log_prob - scores[arc]
                continue
            words.append(word)
            scores.append(found.log_prob)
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
        context += 1
        if not context & 15 and now() > deadline:
            return None
    return ngrams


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
            if found.ngram_length <= len(history):
                return found.log_prob - scorer.BaseScore(parent, name, out)
    return 0.0
