"""BLEU (Papineni et al. 2002), computed by sacreBLEU."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from regen_core.errors import InputError
from regen_core.text.scripts import KANA, SOUTHEAST_ASIAN, UNSPACED, count_words

__all__ = ["BleuScore", "choose_tokeniser", "score_bleu"]

LANGUAGES = {"zh": "zh", "yue": "zh", **dict.fromkeys(("ja", "th", "lo", "km", "my", "bo", "dz"), "char")}
_UNSPACED = re.compile(f"[{UNSPACED}]")
_NOT_CHINESE = re.compile(f"[{KANA}{SOUTHEAST_ASIAN}]")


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
    """Score each hypothesis against the reference at its position.

    The defaults are those of Horvat and Byrne (2014): NIST's 13a tokeniser, ignoring case. References in a
    script without spaces, where 13a finds no words, get the tokeniser that `choose_tokeniser` names.
    """
    from sacrebleu.metrics import BLEU

    if len(hypotheses) != len(references):
        cause = f"There are {len(hypotheses):,} hypotheses but {len(references):,} references."
        raise InputError(cause, "Give one of each for every sentence.")
    if not references:
        raise InputError("There are no sentences to score.", "Give one sentence on each line.")
    tokeniser = tokeniser or choose_tokeniser(references)
    corpus = BLEU(lowercase=lowercase, tokenize=tokeniser, force=True)
    single = BLEU(lowercase=lowercase, tokenize=tokeniser, force=True, effective_order=True)
    total = corpus.corpus_score(list(hypotheses), [list(references)]).score
    sentences = [single.sentence_score(h, [r]).score for h, r in zip(hypotheses, references, strict=True)]
    # A perfect match comes out of exp(log) as 100.00000000000004.
    return BleuScore(min(total, 100.0), [min(s, 100.0) for s in sentences], str(corpus.get_signature()))


def choose_tokeniser(references: Sequence[str], language: str = "") -> str:
    """Name the sacreBLEU tokeniser that finds words in these texts. `language` is a BCP 47 tag, if known.

    Chinese gets zh. Japanese, Thai and the other languages without spaces are split by character: zh would
    leave their runs of letters whole.
    """
    text = " ".join(references)
    unspaced, named = len(_UNSPACED.findall(text)), LANGUAGES.get(language.partition("-")[0].lower())
    if unspaced and named:
        return named
    if 2 * unspaced <= count_words(text):
        return "13a"
    # Chinese borrows a few signs from kana, such as the dot in foreign names.
    return "char" if 10 * len(_NOT_CHINESE.findall(text)) > unspaced else "zh"
