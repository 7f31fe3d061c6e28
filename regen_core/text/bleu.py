"""BLEU (Papineni et al. 2002), computed by sacreBLEU."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from regen_core.errors import InputError

__all__ = ["BleuScore", "score_bleu"]

_HAN_OR_KANA = re.compile("[\u3040-\u30ff\u3400-\u9fff]")


@dataclass(frozen=True)
class BleuScore:
    """The corpus score and each sentence's, from 0 to 100, and sacreBLEU's signature of the settings."""

    bleu: float
    sentences: list[float]
    signature: str


def score_bleu(
    hypotheses: Sequence[str],
    references: Sequence[str],
    *,
    lowercase: bool = True,
    tokeniser: str | None = None,
) -> BleuScore:
    """Scores each hypothesis against the reference at its position.

    The defaults are those of Horvat and Byrne (2014): NIST's 13a tokeniser, ignoring case. References that
    are mostly Chinese or Japanese, where 13a finds no words, are split by character instead.
    """
    from sacrebleu.metrics import BLEU

    if len(hypotheses) != len(references):
        cause = f"There are {len(hypotheses):,} hypotheses but {len(references):,} references."
        raise InputError(cause, "Give one of each for every sentence.")
    if not references:
        raise InputError("There are no sentences to score.", "Give one sentence on each line.")
    tokeniser = tokeniser or _choose_tokeniser(references)
    corpus = BLEU(lowercase=lowercase, tokenize=tokeniser, force=True)
    single = BLEU(lowercase=lowercase, tokenize=tokeniser, force=True, effective_order=True)
    total = corpus.corpus_score(list(hypotheses), [list(references)]).score
    sentences = [single.sentence_score(h, [r]).score for h, r in zip(hypotheses, references, strict=True)]
    # A perfect match comes out of exp(log) as 100.00000000000004.
    return BleuScore(min(total, 100.0), [min(s, 100.0) for s in sentences], str(corpus.get_signature()))


def _choose_tokeniser(references: Sequence[str]) -> str:
    text = "".join(references[:1000])
    return "zh" if 4 * len(_HAN_OR_KANA.findall(text)) > len(text) else "13a"
