"""The `spans` of a question's entry in the results document."""

from collections import Counter, defaultdict
from functools import cache

import numpy as np

from regen_core.stats.common.figures import Row
from regen_core.stats.scores.table import ScoreTable
from regen_core.stats.spans.agreement import span_agreement
from regen_core.text.spans import Span, read_spans

__all__ = ["analyse_spans"]

OMISSION, UNNAMED = "Omission", "Marked words"


def analyse_spans(table: ScoreTable) -> Row:
    """Describe the errors behind counted scores, or return nothing if none came with marks."""
    if table.spans is None or not len(table := table.where(table.spans != "")):
        return {}
    assert table.spans is not None
    read = cache(lambda written: [span for span in read_spans(written) if span.weight])
    output = table.output
    judged: dict[int, dict[int, str]] = defaultdict(dict)
    for at, judge, written in zip(output.tolist(), table.rater.tolist(), table.spans, strict=True):
        # Nobody is compared with themselves, and which of their answers is kept must not depend on order.
        judged[at][judge] = max(judged[at].get(judge, ""), written)
    marks, weights = list(map(read, table.spans)), 1 / np.bincount(output)[output]
    systems = [
        {"name": name} | _count_errors([(marks[row], weights[row]) for row in rows])
        for code, name in enumerate(table.systems)
        if len(rows := np.flatnonzero(table.system == code))
    ]
    agreement = span_agreement([list(map(read, judges.values())) for judges in judged.values()])
    return {"spans": {"systems": systems, "agreement": agreement}}


def _count_errors(answers: list[tuple[list[Span], float]]) -> Row:
    """Count one system's errors. Weights give each output one share, so penalties add up to the mean."""
    outputs = sum(weight for _, weight in answers)
    kinds: dict[str, Counter[str]] = defaultdict(Counter)
    penalties: dict[str, float] = defaultdict(float)
    for spans, weight in answers:
        for span in spans:
            name = span.category or (UNNAMED if span.covered else OMISSION)
            kinds[name]["major" if span.is_major else "minor"] += 1
            penalties[name] += weight * span.weight / outputs
    categories: list[Row] = [
        {"name": name, "minor": kind["minor"], "major": kind["major"], "penalty": _rounded(penalties[name])}
        for name, kind in sorted(kinds.items())
    ]
    return {
        "answers": len(answers),
        "minor": sum(kind["minor"] for kind in kinds.values()),
        "major": sum(kind["major"] for kind in kinds.values()),
        "penalty": _rounded(sum(penalties.values())),
        "error_free": _rounded(sum(weight for spans, weight in answers if not spans) / outputs),
        "categories": sorted(categories, key=lambda category: -category["penalty"]),
    }


def _rounded(total: float) -> float:
    """Drop the last digits of a sum, which depend on the order of the rows."""
    return round(float(total), 10)
