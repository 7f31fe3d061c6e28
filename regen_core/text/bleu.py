"""BLEU (Papineni et al. 2002), with sacreBLEU's tokenisers, formula and signature."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray

from regen_core.errors import InputError
from regen_core.text.scripts import KANA, SOUTHEAST_ASIAN, UNSPACED, count_words

__all__ = ["BleuScore", "choose_tokeniser", "corpus_bleu", "count_ngrams", "score_bleu"]

Ints = NDArray[np.int64]

ORDER = 4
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
    counts, signature = count_ngrams(hypotheses, references, lowercase=lowercase, tokeniser=tokeniser)
    sentences = [corpus_bleu(row, effective_order=True) for row in counts.tolist()]
    return BleuScore(corpus_bleu(counts.sum(axis=0).tolist()), sentences, signature)


def corpus_bleu(row: list[Any], *, effective_order: bool = False) -> float:
    """Score a row of `count_ngrams`, or a sum of them, which may be weighted."""
    from sacrebleu.metrics import BLEU

    found = BLEU.compute_bleu(row[2:6], row[6:], row[0], row[1], "exp", effective_order=effective_order)
    # A perfect match comes out of exp(log) as 100.00000000000004.
    return min(found.score, 100.0)


def count_ngrams(
    hypotheses: Sequence[str],
    references: Sequence[str],
    *,
    lowercase: bool = True,
    tokeniser: str | None = None,
) -> tuple[Ints, str]:
    """Return each sentence's row of the counts that BLEU is made from, and the settings' signature."""
    from sacrebleu.metrics import BLEU

    if len(hypotheses) != len(references):
        cause = f"There are {len(hypotheses):,} hypotheses but {len(references):,} references."
        raise InputError(cause, "Give one of each for every sentence.")
    if not references:
        raise InputError("There are no sentences to score.", "Give one sentence on each line.")
    tokeniser = tokeniser or choose_tokeniser(references)
    metric = BLEU(lowercase=lowercase, tokenize=tokeniser, force=True)
    metric.corpus_score([""], [[""]])  # It gives no signature before it has seen a reference.
    lines = [(text.lower() if lowercase else text).rstrip() for text in (*hypotheses, *references)]
    counts = _count_ngrams(*_tokenise(lines, metric.tokenizer, by_word=tokeniser == "13a"))
    return counts, str(metric.get_signature())


def _tokenise(lines: list[str], tokenise: Callable[[str], str], *, by_word: bool) -> tuple[Ints, Ints]:
    """Return a number for each token, and each line's count of them.

    13a looks past a space only to join a word broken over lines, so other words are tokenised once each.
    """
    numbers: dict[str, int] = {}

    @cache
    def encode(piece: str) -> list[int]:
        return [numbers.setdefault(token, len(numbers)) for token in tokenise(piece).split()]

    pieces = (line.split() if by_word and "\n" not in line else [line] for line in lines)
    encoded = [list(chain.from_iterable(map(encode, each))) for each in pieces]
    return np.fromiter(chain.from_iterable(encoded), np.int64), np.array(list(map(len, encoded)))


def _count_ngrams(tokens: Ints, lengths: Ints) -> Ints:
    """Return each sentence's two lengths, then its matching n-grams, then all its n-grams, for n from 1 to 4.

    The first half of the lines are the hypotheses. sacreBLEU counts the same, several times more slowly.
    """
    size = len(lengths) // 2
    line = np.repeat(np.arange(len(lengths)), lengths)
    start, end, gram = np.arange(len(tokens)), np.cumsum(lengths), line % size
    matches = []
    for n in range(ORDER):
        fits = start + n < end[line]
        start, line = start[fits], line[fits]
        kinds, gram = np.unique(gram[fits] * (len(tokens) + 1) + tokens[start + n], return_inverse=True)
        own, wanted = (np.bincount(gram[side], minlength=len(kinds)) for side in (line < size, line >= size))
        sentence = np.zeros(len(kinds), np.int64)
        sentence[gram] = line % size
        matches.append(np.bincount(sentence, np.minimum(own, wanted), size))
    totals = [np.maximum(lengths[:size] - n, 0) for n in range(ORDER)]
    return np.column_stack([lengths[:size], lengths[size:], *matches, *totals]).astype(np.int64)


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
