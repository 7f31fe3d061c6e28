"""Interpolated modified Kneser-Ney (Chen and Goodman 1998), as KenLM's lmplz estimates it.

The n-grams of each order are numbered in sorted order and point to their two (n-1)-grams, so the whole
estimate is sorting, counting and indexing.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from regen_core.lm.corpus import END_ID, START_ID, Corpus

Ids = NDArray[np.int32]
Discounts = tuple[float, float, float]

FALLBACK_DISCOUNTS: Discounts = (0.5, 1.0, 1.5)


@dataclass(frozen=True)
class CountedNgrams:
    """The distinct n-grams of one order.

    `context` and `suffix` number the (n-1)-grams left without the last word and without the first.
    `opens` marks those that begin with `<s>`.
    """

    word: Ids
    context: Ids
    suffix: Ids
    count: Ids
    opens: NDArray[np.bool_]

    def __len__(self) -> int:
        return len(self.word)


@dataclass(frozen=True)
class Estimate:
    """One order's log10 probabilities and back-off weights. The highest order has no back-offs."""

    log10prob: NDArray[np.float32]
    log10backoff: NDArray[np.float32] | None
    discounts: Discounts
    fell_back: bool


def count_ngrams(corpus: Corpus, order: int) -> Iterator[CountedNgrams]:
    """Yield the unigrams, the bigrams and so on up to `order`."""
    ids, size = corpus.ids, len(corpus.words)
    words, root = np.arange(size, dtype=np.int32), np.zeros(size, dtype=np.int32)
    lower = CountedNgrams(
        words, root, root, np.bincount(ids, minlength=size).astype(np.int32), words == START_ID
    )
    yield lower
    ends = np.arange(len(ids), dtype=np.int32)  # the positions at which an n-gram of this order ends
    numbers = ids.copy()  # at those positions, that n-gram's number
    for _ in range(2, order + 1):
        ends = ends[ids[ends] != END_ID] + 1
        keys = numbers[ends - 1].astype(np.int64) * size + ids[ends]
        ranking = np.argsort(keys)
        keys, positions = keys[ranking], ends[ranking]
        del ranking
        is_new = np.ones(len(keys), dtype=bool)
        is_new[1:] = keys[1:] != keys[:-1]
        del keys
        firsts = np.flatnonzero(is_new)
        example = positions[firsts]
        context, counts = numbers[example - 1], np.diff(firsts, append=len(positions)).astype(np.int32)
        lower = CountedNgrams(ids[example], context, numbers[example], counts, lower.opens[context])
        numbers[positions] = np.cumsum(is_new, dtype=np.int32) - 1
        yield lower


def estimate(tables: Sequence[CountedNgrams]) -> list[Estimate]:
    """Return the model whose highest order is the last of `tables`."""
    # The unigrams are interpolated with a uniform distribution over every word but <s>.
    lower = np.array([1 / (len(tables[0]) - 1)])
    probabilities, backoffs, discounts = [], [], []
    for index, table in enumerate(tables):
        counts = _adjusted_counts(tables, index)
        discounts.append(_estimate_discounts(counts))
        taken = np.array([0.0, *(discounts[-1] or FALLBACK_DISCOUNTS)])[np.minimum(counts, 3)]
        totals = np.bincount(table.context, counts, minlength=len(lower))
        freed = np.bincount(table.context, taken, minlength=len(lower))
        weights = np.divide(freed, totals, out=np.ones(len(lower)), where=totals > 0)
        lower = (counts - taken) / totals[table.context] + weights[table.context] * lower[table.suffix]
        probabilities.append(np.log10(lower).astype(np.float32))
        backoffs.append(np.log10(weights).astype(np.float32))
    probabilities[0][START_ID] = -99  # ARPA's way to say that <s> is never predicted
    return [
        Estimate(log10prob, log10backoff, found or FALLBACK_DISCOUNTS, found is None)
        for log10prob, log10backoff, found in zip(
            probabilities, [*backoffs[1:], None], discounts, strict=True
        )
    ]


def _adjusted_counts(tables: Sequence[CountedNgrams], index: int) -> Ids:
    """Return one order's adjusted counts.

    Below the highest order, an n-gram counts the distinct words before it, if any can stand there.
    """
    table = tables[index]
    if index == len(tables) - 1:
        return table.count
    counts = np.bincount(tables[index + 1].suffix, minlength=len(table)).astype(np.int32)
    return np.where(table.opens, table.count, counts) if index else counts


def _estimate_discounts(counts: Ids) -> Discounts | None:
    """Solve Chen and Goodman's equation 26, or return None if the counts are too few or too odd."""
    _, n1, n2, n3, n4 = np.bincount(np.minimum(counts, 5), minlength=5)[:5].tolist()
    if not (n1 and n2 and n3):
        return None
    y = n1 / (n1 + 2 * n2)
    found = (1 - 2 * y * n2 / n1, 2 - 3 * y * n3 / n2, 3 - 4 * y * n4 / n3)
    return found if min(found) > 0 else None
