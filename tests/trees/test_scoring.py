import random
from functools import cache

import pytest
import sacrebleu

from regen_core.trees import score_realiser
from regen_core.trees.scoring import count_edits


@cache
def edits_by_definition(a, b):
    if not a or not b:
        return len(a) + len(b)
    changed = edits_by_definition(a[1:], b[1:]) + (a[0] != b[0])
    return min(changed, edits_by_definition(a[1:], b) + 1, edits_by_definition(a, b[1:]) + 1)


def test_edits_follow_the_definition():
    chance = random.Random(1)
    for _ in range(200):
        a, b = (tuple(chance.choices(["x", "y", "zz"], k=chance.randint(1, 7))) for _ in range(2))
        assert count_edits(a, b) == edits_by_definition(a, b)


def test_scores_are_those_of_the_lower_cased_sentences(realisers, held_out):
    scores = score_realiser(realisers["pos"], held_out, beam=3)
    texts = [realisers["pos"].realise(tree, beam=3).text for tree in held_out]
    references = [" ".join(tree.words).lower() for tree in held_out]
    pairs = [(tuple(a.split()), tuple(b.split())) for a, b in zip(texts, references, strict=True)]
    assert scores.bleu == pytest.approx(sacrebleu.corpus_bleu(texts, [references]).score)
    assert scores.chrf == pytest.approx(sacrebleu.corpus_chrf(texts, [references]).score)
    edits = sum(edits_by_definition(*pair) for pair in pairs)
    assert scores.wer == pytest.approx(100 * edits / len(" ".join(references).split()))
    assert 0 < scores.exact_match == 5 * sum(a == b for a, b in pairs) < 100
