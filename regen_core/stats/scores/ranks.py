"""Rankings as the choices between two outputs that they imply."""

from dataclasses import fields
from functools import reduce

import numpy as np

from regen_core.stats.common.columns import Ints, Observations, crossed
from regen_core.stats.preference.table import Judgements
from regen_core.stats.scores.table import ScoreTable

__all__ = ["implied_pairs"]


def implied_pairs(ranks: ScoreTable) -> Judgements:
    """Pair every two outputs of each ranking. The lower rank wins, and equal ranks are a tie."""
    ranking = _number_rankings(ranks)
    order = np.lexsort((ranks.system, ranking))
    later = np.cumsum(np.bincount(ranking))[ranking[order]] - np.arange(len(order)) - 1
    one = np.repeat(np.arange(len(order)), later)
    other = one + 1 + np.arange(len(one)) - np.repeat(np.cumsum(later) - later, later)
    first, second, size = ranks.where(order[one]), order[other], len(one)
    return Judgements(
        **{field.name: getattr(first, field.name) for field in fields(Observations)},
        tags=("",),
        first=first.system,
        second=ranks.system[second],
        choice=np.sign(first.score - ranks.score[second]).astype(np.int64),
        both_bad=np.zeros(size, dtype=bool),
        grade=np.full(size, np.nan),
        tag=np.zeros(size, dtype=np.int64),
        length_gap=np.zeros(size),
        formatting_gap=np.zeros(size),
        words=np.full(size, np.nan),
        implied=True,
    )


def _number_rankings(ranks: ScoreTable) -> Ints:
    """Group rows into rankings. Where nothing else parts two, a system's second row is in the second."""
    shared = (ranks.judge, ranks.item, ranks.document, ranks.question, ranks.screen, ranks.kind, ranks.reason)
    screen = reduce(crossed, shared, ranks.counted.astype(np.int64))
    output = crossed(screen, ranks.system)
    order, size = np.argsort(output, kind="stable"), np.bincount(output)
    repeat = np.empty(len(order), dtype=np.int64)
    repeat[order] = np.arange(len(order)) - np.repeat(np.cumsum(size) - size, size)
    return crossed(screen, repeat)
