"""How far two judges of one output mark the same characters."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from math import comb

from regen_core.stats.common.figures import Row, figure
from regen_core.text.spans import Span

__all__ = ["span_agreement"]


def span_agreement(outputs: Iterable[Sequence[Sequence[Span]]]) -> Row:
    """Pool every two judges of an output. Each output has a list of errors for each of its judges.

    `f1` is twice the characters that both marked, over those that each marked, as in WMT's shared task on
    error spans (Blain et al. 2023). `severity_f1` counts only those that both found major, or both not.
    `any_error` is the share of the pairs that agree on whether the output has an error at all.
    """
    sums: Counter[str] = Counter()
    for judges in (each for each in outputs if len(each) > 1):
        faulting = sum(map(bool, judges))
        sums.update(outputs=1, pairs=comb(len(judges), 2))
        sums["alike"] += comb(faulting, 2) + comb(len(judges) - faulting, 2)
        for length, minor, major in _stretches(judges):
            sums["marked"] += length * (minor + major) * (len(judges) - 1)
            sums["both"] += 2 * length * comb(minor + major, 2)
            sums["same"] += 2 * length * (comb(minor, 2) + comb(major, 2))

    def share(part: str, whole: str) -> float | None:
        return figure(sums[part] / sums[whole]) if sums[whole] else None

    shares = {"f1": share("both", "marked"), "severity_f1": share("same", "marked")}
    return {
        "outputs": sums["outputs"],
        "pairs": sums["pairs"],
        **shares,
        "any_error": share("alike", "pairs"),
    }


def _stretches(judges: Sequence[Sequence[Span]]) -> Iterator[tuple[int, int, int]]:
    """Yield the length of each stretch between marks' ends, and how many judges find it minor and major."""
    cuts = {edge for spans in judges for span in spans for edge in (span.covered.start, span.covered.stop)}
    for start, end in pairwise(sorted(cuts)):
        worst = Counter(
            max((1 + span.is_major for span in spans if start in span.covered), default=0) for spans in judges
        )
        yield end - start, worst[1], worst[2]
