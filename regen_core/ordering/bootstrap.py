"""The paired bootstrap of differences in corpus BLEU (Koehn 2004)."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np
from sacrebleu.metrics import BLEU

from regen_core.stats.common.verdicts import holm
from regen_core.text.bleu import choose_tokeniser

__all__ = ["RESAMPLES", "Difference", "bootstrap_differences"]

RESAMPLES = 2000
FEWEST = 10
"""Resampling fewer sentences than this says little about other sentences."""


@dataclass(frozen=True)
class Difference:
    """BLEU of `b` less that of `a`, with its 95% percentile interval.

    `p` is two-sided, and `holm_p` is corrected for all the pairs. With few sentences, there is no test.
    """

    a: str
    b: str
    difference: float
    interval: tuple[float, float] | None
    p: float | None
    holm_p: float | None


def bootstrap_differences(
    outputs: Mapping[str, Sequence[str]], references: Sequence[str], *, seed: int = 0
) -> list[Difference]:
    """Compare each pair of systems on the same resamples of the sentences. BLEU is as `score_bleu` has it."""
    metric = BLEU(lowercase=True, tokenize=choose_tokeniser(references), force=True, effective_order=True)
    kept = [index for index, reference in enumerate(references) if reference.strip()]
    counts = np.array([[_count(metric, texts[i], references[i]) for i in kept] for texts in outputs.values()])
    generator = np.random.default_rng(seed % 2**63)
    draws = (
        np.bincount(generator.integers(len(kept), size=len(kept)), minlength=len(kept))
        for _ in range(RESAMPLES)
    )
    resampled = np.array([list(map(_score, draw @ counts)) for draw in draws])
    observed, names = list(map(_score, counts.sum(1))), list(outputs)
    pairs = list(combinations(range(len(names)), 2))
    if len(kept) < FEWEST:
        return [Difference(names[a], names[b], observed[b] - observed[a], None, None, None) for a, b in pairs]
    gaps = [resampled[:, b] - resampled[:, a] for a, b in pairs]
    p_values = [min(1.0, 2 * (1 + int(min(np.sum(g <= 0), np.sum(g >= 0)))) / (1 + RESAMPLES)) for g in gaps]
    return [
        Difference(names[a], names[b], observed[b] - observed[a], _find_interval(gap), p, float(corrected))
        for (a, b), gap, p, corrected in zip(pairs, gaps, p_values, holm(p_values), strict=True)
    ]


def _count(metric: BLEU, hypothesis: str, reference: str) -> list[int]:
    score = metric.sentence_score(hypothesis, [reference])
    return [*score.counts, *score.totals, score.sys_len, score.ref_len]


def _score(counts: np.ndarray) -> float:
    row = counts.tolist()
    return BLEU.compute_bleu(row[:4], row[4:8], row[8], row[9], smooth_method="exp").score


def _find_interval(gaps: np.ndarray) -> tuple[float, float]:
    low, high = np.percentile(gaps, [2.5, 97.5])
    return float(low), float(high)
