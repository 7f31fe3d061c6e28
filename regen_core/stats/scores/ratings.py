"""The result of a question that gives each output a number."""

import numpy as np

from regen_core.errors import InputError
from regen_core.stats.common.clustered import clustered_mean
from regen_core.stats.common.columns import Floats, Ints, first_rows, means_by
from regen_core.stats.common.design import Criterion, Design
from regen_core.stats.common.figures import Row, figure, interval
from regen_core.stats.common.verdicts import PairTests, is_panel, panel_members, ranges_by_verdicts
from regen_core.stats.scores.pairs import ScoreTests
from regen_core.stats.scores.reliability import agreement_two_by_two, measure_reliability
from regen_core.stats.scores.table import ScoreTable

__all__ = ["add_rank_ranges", "analyse_ratings", "average", "standardise"]

#: A scale of whole numbers with at most this many points is counted by point; any other in BINS equal bins.
MOST_POINTS, BINS = 11, 10


def analyse_ratings(table: ScoreTable, criterion: Criterion, design: Design) -> tuple[Row, list[PairTests]]:
    """Describe counted ratings and test their pairs. Every system of `table` must have one."""
    _check_scale(table, criterion)
    panel, z, size = is_panel(table, table.system), standardise(table), len(table.systems)
    means, low, high = average(table, table.score, design, panel=panel)
    low, high = np.clip([low, high], *(criterion.scale or (-np.inf, np.inf)))
    verdicts = ["a_better", "b_better"][:: -1 if criterion.lower_is_better else 1]
    tests = ScoreTests(table, design)
    adjusted, pairs = tests.run(table.score, means, verdicts)
    worse = np.round(adjusted if criterion.lower_is_better else -adjusted, 9)
    rank = 1 + np.searchsorted(np.sort(worse), worse)
    bins, counts = _distribution(table, criterion)
    output = table.output
    of_output = table.system[first_rows(output)]
    z_means, outputs = means_by(of_output, means_by(output, z), size), np.bincount(of_output, minlength=size)
    systems = [
        {
            "name": name,
            "scores": int(counts[at].sum()),
            "outputs": int(outputs[at]),
            "mean": figure(means[at]),
            "z": figure(round(z_means[at], 12) + 0.0),
            "interval": interval(low[at], high[at]),
            "adjusted_mean": figure(adjusted[at]),
            "rank": int(rank[at]),
            "distribution": counts[at].tolist(),
        }
        for at, name in enumerate(table.systems)
    ]
    return {
        "scale": criterion.scale and list(criterion.scale),
        "lower_is_better": criterion.lower_is_better,
        "speaks_for": "panel" if panel else "judges",
        "within_items": bool(tests.model and tests.model.within_items),
        "systems": systems,
        "bins": bins,
        "agreement": measure_reliability(table, z),
        "panel": _describe_panel(table),
    }, pairs


def add_rank_ranges(question: Row) -> None:
    """Give each system the places that the leading verdicts leave open."""
    ranges = ranges_by_verdicts(question, [system["name"] for system in question["systems"]])
    for system in question["systems"]:
        system["rank_range"] = ranges[system["name"]]


def standardise(table: ScoreTable) -> Floats:
    """Return each score's z among its judge's, by the population SD; 0 for a judge who never varies."""
    deviation = table.score - means_by(table.judge, table.score)[table.judge]
    spread = np.sqrt(means_by(table.judge, deviation**2))[table.judge]
    varies = spread > 1e-9 * np.abs(table.score).max(initial=0)
    return np.divide(deviation, spread, out=np.zeros(len(table)), where=varies)


def average(
    table: ScoreTable, values: Floats, design: Design, *, panel: bool
) -> tuple[Floats, Floats, Floats]:
    """Average each output and then each system's outputs, and return that with its interval's ends."""
    output = table.output
    found = clustered_mean(
        values,
        None if panel else table.judge_cluster,
        table.item_cluster,
        group=table.system,
        groups=len(table.systems),
        weights=1 / np.bincount(output)[output],
    )
    return found.mean, *found.interval(design.alpha, bool(design.stopping))


def _check_scale(table: ScoreTable, criterion: Criterion) -> None:
    low, high = criterion.scale or (-np.inf, np.inf)
    if len(outside := table.score[(table.score < low) | (table.score > high)]):
        raise InputError(
            f"A score for “{criterion.key}” is {outside[0]:g}, and its scale is from {low:g} to {high:g}.",
            "Correct the score or the scale.",
        )


def _distribution(table: ScoreTable, criterion: Criterion) -> tuple[list[list[float | None]], Ints]:
    """Return the ends of each bin, and each system's counts. Only the last bin holds its upper end."""
    if not len(table):
        return [], np.zeros((0, 0), dtype=np.int64)
    low, high = criterion.scale or (table.score.min(), table.score.max())
    if low == high or (high - low < MOST_POINTS and not np.any(np.append(table.score, low) % 1)):
        starts = ends = np.arange(low, high + 0.5)
    else:
        edges = np.linspace(low, high, BINS + 1)
        starts, ends = edges[:-1], edges[1:]
    cell = table.system * len(starts) + np.searchsorted(np.round(starts[1:], 12), table.score, side="right")
    counts = np.bincount(cell, minlength=len(table.systems) * len(starts)).reshape(-1, len(starts))
    return [[figure(start), figure(end)] for start, end in zip(starts, ends, strict=True)], counts


def _describe_panel(table: ScoreTable) -> Row | None:
    if not len(judges := panel_members(table)):
        return None
    own = []
    for judge in judges:
        scored = table.where(table.judge == judge)
        output = scored.output
        means = means_by(
            scored.system[first_rows(output)], means_by(output, scored.score), len(table.systems)
        )
        own.append(
            {"name": table.judges[judge], "means": dict(zip(table.systems, map(figure, means), strict=True))}
        )
    return {"judges": own, "agreement": agreement_two_by_two(table, judges)}
