"""Finding the model's n-grams that can be spelled from a bag, in as few queries as possible."""

import inspect
from collections.abc import Sequence
from math import inf
from typing import Any, NamedTuple

import kenlm
import numpy as np
from numba import typeof
from numba.extending import register_jitable

from regen_core.ordering.exact.kernel import OPTIONS, is_past, kernel
from regen_core.ordering.exact.lookup import Binding, Direct, ask, is_direct

ROOT = 0
"""The empty context. Word w alone is context w + 1, and the start of the sentence follows the last word."""

MAX_CELLS = 30_000_000
"""The most that states times (distinct words + words) may come to. The tables take about 25 bytes a cell."""

_IMPOSSIBLE = -1000.0
"""Stands for a model's own -inf, so that orders which cannot avoid one can still be compared."""

_OVERFLOW = -1


class Ngrams(NamedTuple):
    """The contexts, shortest first, and the words that the model lists after each.

    Any other word scores the context's `backoff` plus its score after the `parent`, which is the
    context without its oldest word. Context c lists `word[first[c]:first[c + 1]]`, each with a
    `score` and a `child`: the longer context that it makes, or -1 if that is too long to matter.
    The word after the bag's last stands for </s>.
    """

    parent: np.ndarray
    backoff: np.ndarray
    first: np.ndarray
    word: np.ndarray
    score: np.ndarray
    child: np.ndarray


class _Histories(NamedTuple):
    """Context c has `length[c]` words: those of context `prefix[c]`, and then `newest[c]`."""

    length: np.ndarray
    prefix: np.ndarray
    newest: np.ndarray


def find_ngrams(
    vocabulary: Sequence[str], counts: Sequence[int], scorer: kenlm.Model, deadline: float
) -> tuple[Ngrams, bool]:
    """Return the bag's n-grams, and whether that is all of them.

    If time or memory runs out, the longer contexts list nothing, and scores only approximate the model's.
    """
    words, supply = [*vocabulary, "</s>"], np.array([*counts, 1])
    limits = scorer.order, MAX_CELLS // (len(counts) + sum(counts)), deadline
    capacity, contexts = len(words) * (len(words) + 4), _OVERFLOW
    while contexts == _OVERFLOW:
        capacity *= 4
        ngrams, histories = _make_room(capacity)
        if is_direct(scorer):
            contexts, done = _walk(Direct.of(scorer, words, capacity), ngrams, histories, supply, *limits)
        else:
            # The same walk, uncompiled. Python reads a memoryview several times as fast as an array.
            views = [row.data for row in ngrams], [row.data for row in histories], supply.data
            contexts, done = inspect.unwrap(_walk)(Binding.of(scorer, words), *views, *limits)
    parent, backoff, first, *listed = ngrams
    return Ngrams(parent[:contexts], backoff[:contexts], first[: contexts + 1], *listed), done == contexts


def _make_room(capacity: int) -> tuple[Ngrams, _Histories]:
    parent, first, word, child, *histories = [np.empty(capacity, np.int32) for _ in range(7)]
    return Ngrams(parent, np.empty(capacity), first, word, np.empty(capacity), child), _Histories(*histories)


@kernel
def _walk(
    lookup: Any,
    ngrams: Ngrams,
    histories: _Histories,
    supply: np.ndarray,
    order: int,
    room: int,
    deadline: float,
) -> tuple[int, int]:
    """Fill `ngrams`. Return the number of contexts, or `_OVERFLOW`, and how many of them were looked up.

    KenLM finds "a b c" only by way of "b c", even in pruned models, so a context need only try
    the words that its parent lists. That leaves a few per cent of all pairs of context and word.
    """
    _, backoff, first, listed, _, _ = ngrams
    context, contexts = 1, _list_unigrams(lookup, ngrams, histories, len(supply) - 1)
    while context < contexts and (context & 255 or (room > 0 and not is_past(deadline))):
        if first[context] + len(supply) + 3 > len(listed):
            return _OVERFLOW, 0
        contexts = _list_followers(lookup, ngrams, histories, supply, order, context, contexts)
        room -= first[context + 1] > first[context]
        context += 1
    for unread in range(context, contexts):
        backoff[unread], first[unread + 1] = 0.0, first[context]
    return contexts, context


@register_jitable(**OPTIONS)
def _list_unigrams(lookup: Any, ngrams: Ngrams, histories: _Histories, end: int) -> int:
    """List every word after the root, and make a context of each. Return the number of contexts."""
    parent, backoff, first, listed, score, child = ngrams
    length, prefix, newest = histories
    parent[ROOT], backoff[ROOT], length[ROOT], first[ROOT], first[1] = -1, 0.0, 0, 0, end + 1
    for word in range(end + 1):
        # The context after the last word's is the start of the sentence, so </s> must not write its state.
        found, _ = ask(lookup, ROOT, word, word + 1 + (word == end))
        listed[word], score[word], child[word] = word, max(found, _IMPOSSIBLE), word + 1
        parent[word + 1], length[word + 1], prefix[word + 1], newest[word + 1] = ROOT, 1, ROOT, word
    child[end] = newest[end + 1] = -1
    return end + 2


@register_jitable(**OPTIONS)
def _list_followers(
    lookup: Any,
    ngrams: Ngrams,
    histories: _Histories,
    supply: np.ndarray,
    order: int,
    context: int,
    contexts: int,
) -> int:
    """List the words after one context, and find its backoff. Return the new number of contexts."""
    parent, backoff, first, listed, score, child = ngrams
    length, prefix, newest = histories
    shorter, made, end, weight = parent[context], int(first[context]), len(supply) - 1, inf
    for arc in range(first[shorter], first[shorter + 1]):
        word, left, earlier = listed[arc], supply[listed[arc]], context
        while earlier != ROOT:
            left, earlier = left - (newest[earlier] == word), prefix[earlier]
        listed[made], score[made], child[made] = word, -inf, -1
        if left <= 0:
            made += score[arc] > -inf  # Ruling out "a b a" when there is one "a" tightens the bound.
            continue
        found, matched = ask(lookup, context, word, contexts)
        if matched <= length[context]:
            if weight == inf and found > -inf:
                weight = found - score[arc]
            continue
        score[made] = max(found, _IMPOSSIBLE)
        if matched < order and word != end:
            child[made], parent[contexts] = contexts, child[arc]
            length[contexts], prefix[contexts], newest[contexts] = matched, context, word
            contexts += 1
        made += 1
    # KenLM does not give out backoff weights, but any word that backs off reveals one.
    for word in range(end + 1 if weight == inf else 0):
        found, matched = ask(lookup, context, word, contexts)
        if matched <= length[context] and found > -inf:
            weight = found - ask(lookup, shorter, word, contexts)[0]
            break
    backoff[context], first[context + 1] = 0.0 if weight == inf else weight, made
    return contexts


def compile_walk() -> Ngrams:
    """Compile the walk, with no model to ask. Return two equally likely words to compile the rest on."""
    ngrams, histories = _make_room(0)
    lookup = Direct(0, 0, np.empty(0, np.uint32), np.empty((0, 0), np.uint32), np.empty(0, np.float32))
    arguments = lookup, ngrams, histories, np.ones(1, np.int64), 2, 1, inf
    _walk.compile(tuple(map(typeof, arguments)))  # type: ignore[attr-defined]
    parent, first, word, child = (
        np.array(column, np.int32) for column in ([-1, 0, 0, 0], [0, 3, 3, 3, 3], [0, 1, 2], [1, 2, -1])
    )
    return Ngrams(parent, np.zeros(4), first, word, np.full(3, -1.0), child)
