"""Beam search with a unigram future cost (Schmaltz, Rush and Shieber 2016), in plain Python on KenLM."""

import heapq
from collections.abc import Sequence
from operator import itemgetter

import kenlm


def beam_search(words: Sequence[str], scorer: kenlm.Model, width: int) -> list[str]:
    """Rank each prefix by its score plus the unigram scores of the words that are left."""
    start, empty = kenlm.State(), kenlm.State()
    scorer.BeginSentenceWrite(start)
    scorer.NullContextWrite(empty)
    unigram = {word: scorer.BaseScore(empty, word, kenlm.State()) for word in words}
    beam: list[tuple[float, kenlm.State, tuple[str, ...], tuple[str, ...]]]
    beam = [(sum(unigram[word] for word in words), start, (), tuple(sorted(words)))]
    for _ in words:
        moves = []
        for promise, state, prefix, left in beam:
            for word in dict.fromkeys(left):
                after = kenlm.State()
                gain = scorer.BaseScore(state, word, after) - unigram[word]
                moves.append((promise + gain, after, word, prefix, left))
        # Only the survivors' prefixes and bags are built.
        beam = [
            (promise, state, (*prefix, word), left[: left.index(word)] + left[left.index(word) + 1 :])
            for promise, state, word, prefix, left in heapq.nlargest(width, moves, key=itemgetter(0))
        ]
    return list(max(beam, key=lambda end: end[0] + scorer.BaseScore(end[1], "</s>", kenlm.State()))[2])
