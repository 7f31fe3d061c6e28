"""How close realised sentences come to the originals. Everything is scored lower-cased."""

import time
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from regen_core.text.bleu import score_bleu
from regen_core.trees.realiser import DEFAULT_BEAM, Realiser
from regen_core.trees.tree import Tree


@dataclass(frozen=True, kw_only=True)
class Scores:
    """The four measures are percentages over the whole set. WER counts the treebank's words.

    `seconds` is for realising alone, and `optimal` counts the trees whose order was proved.
    """

    beam: int
    sentences: int
    bleu: float
    chrf: float
    wer: float
    exact_match: float
    optimal: int
    seconds: float
    signature: str


def score_realiser(realiser: Realiser, trees: Sequence[Tree], *, beam: int = DEFAULT_BEAM) -> Scores:
    """Realise the trees and compare each with its own words, both joined by spaces."""
    from sacrebleu.metrics import CHRF  # Slow to import.

    started = time.perf_counter()
    found = [realiser.realise(tree, beam=beam) for tree in trees]
    seconds = time.perf_counter() - started
    originals = [[word.lower() for word in tree.words] for tree in trees]
    texts, references = [each.text for each in found], [" ".join(words) for words in originals]
    bleu = score_bleu(texts, references)
    edits = [count_edits(each.words, words) for each, words in zip(found, originals, strict=True)]
    return Scores(
        beam=beam,
        sentences=len(trees),
        bleu=bleu.bleu,
        chrf=CHRF().corpus_score(texts, [references]).score,
        wer=100 * sum(edits) / sum(map(len, originals)),
        exact_match=100 * edits.count(0) / len(trees),
        optimal=sum(each.optimal for each in found),
        seconds=seconds,
        signature=bleu.signature,
    )


def count_edits(words: Sequence[str], reference: Sequence[str]) -> int:
    """Return the Levenshtein distance, a row at a time, so that thousands of words are no burden."""
    wanted, steps = np.array(reference, dtype=object), np.arange(len(reference) + 1)
    row = steps
    for done, word in enumerate(words, 1):
        row = np.append(done, np.minimum(row[1:] + 1, row[:-1] + (wanted != word)))
        row = np.minimum.accumulate(row - steps) + steps
    return int(row[-1])
