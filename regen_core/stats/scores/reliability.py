"""How far judges agree in their scores of one output. A judge's repeated scores of it are averaged first."""

from itertools import combinations

import numpy as np

from regen_core.stats.common.columns import Floats, Ints, crossed, first_rows, means_by, renumber
from regen_core.stats.common.figures import Row, correlation, figure, ratio
from regen_core.stats.scores.table import ScoreTable

__all__ = ["agreement_two_by_two", "measure_reliability", "nominal_alpha"]


def measure_reliability(table: ScoreTable, z: Floats) -> Row:
    """Return Krippendorff's alphas, and the one-way ICCs of scores and of z-scores."""
    output, (scores, z) = _repeated(table, table.score, z)
    _, value, counts = np.unique(scores, return_inverse=True, return_counts=True)
    midranks = (np.cumsum(counts) - counts / 2)[value]
    icc, icc_k = _icc(output, scores)
    z_icc, z_icc_k = _icc(output, z)
    return {
        "interval_alpha": _interval_alpha(output, scores),
        # The ordinal distance between two values is the difference between their midranks.
        "ordinal_alpha": _interval_alpha(output, midranks),
        "icc": icc,
        "icc_k": icc_k,
        "z_icc": z_icc,
        "z_icc_k": z_icc_k,
        "units": int(output.max(initial=-1)) + 1,
    }


def nominal_alpha(table: ScoreTable, chosen: list[Floats]) -> Row:
    """Return Krippendorff's nominal alpha from each label's column of 0 and 1.

    Where several labels may be chosen, the distance between two answers is the number on which they differ.
    """
    output, columns = _repeated(table, *chosen)
    observed, expected = np.sum([(0, 0), *(_disagreements(output, column) for column in columns)], axis=0)
    return {"nominal_alpha": ratio(expected - observed, expected), "units": int(output.max(initial=-1)) + 1}


def agreement_two_by_two(table: ScoreTable, judges: Ints) -> list[Row]:
    """Correlate the scores of each two of `judges`, over the outputs that both scored."""
    output, rows = table.output, []
    own = {
        j: means_by(output[table.judge == j], table.score[table.judge == j], output.max() + 1) for j in judges
    }
    for one, other in combinations(judges, 2):
        if (shared := np.isfinite(own[one] + own[other])).any():
            left, right = own[one][shared], own[other][shared]
            row = {"a": table.judges[one], "b": table.judges[other], "outputs": len(left)}
            rows.append(
                row | {"agreement": figure(np.mean(left == right)), "correlation": correlation(left, right)}
            )
    return rows


def _repeated(table: ScoreTable, *columns: Floats) -> tuple[Ints, list[Floats]]:
    """Keep one value for each judge of each output that has two judges or more."""
    output = table.output
    answer = crossed(output, table.rater)
    output = output[first_rows(answer)]
    kept = np.bincount(output)[output] > 1
    return renumber(output[kept]), [means_by(answer, column)[kept] for column in columns]


def _squares_within(output: Ints, values: Floats) -> Floats:
    return np.bincount(output, (values - means_by(output, values)[output]) ** 2).astype(float)


def _disagreements(output: Ints, values: Floats) -> tuple[float, float]:
    if not len(values) or not np.ptp(values):
        return 0, 0
    size = np.bincount(output)
    return np.sum(_squares_within(output, values) * size / (size - 1)) / len(values), values.var(ddof=1)


def _interval_alpha(output: Ints, values: Floats) -> float | None:
    observed, expected = _disagreements(output, values)
    return ratio(expected - observed, expected)


def _icc(output: Ints, values: Floats) -> tuple[float | None, float | None]:
    """Return ICC(1) and ICC(1,k) of Shrout and Fleiss (1979), allowing for unequal numbers of judges."""
    size = np.bincount(output)
    if len(size) < 2 or not np.ptp(values):
        return None, None
    within = _squares_within(output, values).sum() / (len(values) - len(size))
    between = size @ (means_by(output, values) - values.mean()) ** 2 / (len(size) - 1)
    judges = (len(values) - size @ size / len(values)) / (len(size) - 1)
    return ratio(between - within, between + (judges - 1) * within), ratio(between - within, between)
