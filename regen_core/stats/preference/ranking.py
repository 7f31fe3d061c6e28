"""Davidson strengths, with clustered sandwich intervals, and rank ranges.

A system's rank range leaves out only the places held by systems that are clearly better or clearly worse,
after Holm's correction over its comparisons with all the others.
"""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import coo_array, csr_array
from scipy.sparse.csgraph import connected_components
from scipy.special import ndtri

from regen_core.english import plural
from regen_core.stats.common.clustered import (
    Clusters,
    bound_weights,
    critical_t,
    indicators,
    inflation,
    spreads,
    t_test,
)
from regen_core.stats.common.columns import Floats, Ints, crossed
from regen_core.stats.common.design import Design
from regen_core.stats.common.figures import Row, figure, interval, name_some
from regen_core.stats.common.verdicts import holm
from regen_core.stats.preference.davidson import derivatives, fit_davidson
from regen_core.stats.preference.pairs import PairCounts, count_pairs
from regen_core.stats.preference.table import Judgements

__all__ = ["rank_systems"]

MAX_SYSTEMS = 2000


def rank_systems(table: Judgements, design: Design | None = None, *, panel: bool = False) -> Row:
    """Return the `ranking` of the results document. Groups of systems that never met are ranked apart.

    A `panel`'s ranking speaks for these judges: all answers weigh the same, and only items are clusters.
    """
    design = design or Design()
    ranking: Row = {"systems": [], "groups": [], "notes": []}
    judged = set(table.system_names())
    if not judged:
        return ranking | {"notes": ["There is no ranking yet: no judgement counts."]}
    if len(judged) > MAX_SYSTEMS:
        return ranking | {"notes": [f"There is no ranking: it takes at most {MAX_SYSTEMS:,} systems."]}
    counts = count_pairs(table)
    component = _components(counts.a, counts.b, len(table.systems), "weak")
    for label in np.unique(component[counts.a]):
        names = [table.systems[code] for code in np.flatnonzero(component == label)]
        _add_group(ranking, table.where(component[table.first] == label).with_systems(names), design, panel)
    if len(ranking["groups"]) > 1:
        ranking["notes"].append(
            f"The systems fall into {len(ranking['groups'])} groups that were never compared with each "
            "other. Each is ranked by itself: strengths in different groups cannot be compared."
        )
    if any(group["weighted"] for group in ranking["groups"]):
        ranking["notes"].append("Judges who gave far more answers than the rest are given less weight.")
    if unjudged := [name for name in table.systems if name not in judged]:
        ranking["notes"].append(f"Not ranked, for want of counted judgements: {name_some(unjudged)}.")
    return ranking


def _add_group(ranking: Row, table: Judgements, design: Design, panel: bool) -> None:
    size = len(table.systems)
    group: Row = {"systems": list(table.systems), "tie_parameter": None, "smoothed": False, "weighted": False}
    group["times_as_many"] = None
    strengths, margins, ranges = np.zeros(size), np.full(size, np.nan), [[1, size] for _ in range(size)]
    if np.any(table.choice):
        model = StrengthModel(table, panel)
        strengths, gaps, anytime = np.round(model.fit.strengths, 9) + 0.0, model.gaps(), bool(design.stopping)
        margins = critical_t(np.diag(gaps.df), design.alpha, anytime) * np.diag(gaps.error)
        ranges = gaps.rank_ranges(design.alpha, anytime)
        first, second = np.argsort(-strengths, kind="stable")[:2]
        group |= {
            "tie_parameter": figure(model.fit.tie_parameter),
            "smoothed": bool(model.extra.any()),
            "weighted": bool(model.weights.min() < 1),
            "times_as_many": gaps.growth_to_part(first, second, design.alpha),
        }
        if model.extra.any():
            ranking["notes"].append(_explain_smoothing(table, model.counts))
        lacking = [table.systems[at] for at in np.flatnonzero(~np.isfinite(margins))]
        if lacking and table.identified:
            what = plural(design.item_noun) if panel else f"judges or {plural(design.item_noun)}"
            ranking["notes"].append(f"No interval for {name_some(lacking)}: there are too few {what}.")
    else:
        ranking["notes"].append(
            f"Every judgement of {name_some(table.systems)} was a tie: none ranks higher."
        )
    ranking["systems"] += [
        {
            "name": table.systems[at],
            "group": len(ranking["groups"]),
            "rank": 1 + int(np.sum(strengths > strengths[at])),
            "rank_range": ranges[at],
            "strength": figure(strengths[at]),
            "interval": interval(*np.round(strengths[at] + np.array([-1, 1]) * margins[at], 9)),
        }
        for at in np.argsort(-strengths, kind="stable")
    ]
    ranking["groups"].append(group)


def _components(tails: Ints, heads: Ints, size: int, connection: str) -> Ints:
    graph = coo_array((np.ones(len(tails)), (tails, heads)), shape=(size, size))
    return connected_components(graph, connection=connection)[1]


def _smoothing(counts: PairCounts, size: int) -> Floats:
    """Return the wins to add each way where a gap would be infinite: a half, shared among opponents."""
    a_won, b_won = counts.a_wins > 0, counts.b_wins > 0
    winners, losers = np.append(counts.a[a_won], counts.b[b_won]), np.append(counts.b[a_won], counts.a[b_won])
    tier = _components(winners, losers, size, "strong")
    opponents = np.bincount(np.append(counts.a, counts.b))
    return (tier[counts.a] != tier[counts.b]) * 0.5 / np.minimum(opponents[counts.a], opponents[counts.b])


def _explain_smoothing(table: Judgements, counts: PairCounts) -> str:
    systems, facts = np.append(counts.a, counts.b), []
    for verb, wins in (("lost", (counts.b_wins, counts.a_wins)), ("won", (counts.a_wins, counts.b_wins))):
        if never := [table.systems[at] for at in np.flatnonzero(np.bincount(systems, np.append(*wins)) == 0)]:
            facts.append(f"{name_some(never)} never {verb}")
    cause = "; ".join(facts) or "One set of systems never lost to the rest"
    return (
        f"{cause}. The model would make such a gap infinite, so half a win was added each way. "
        "Trust the order more than the size of the gap."
    )


@dataclass(frozen=True)
class Gaps:
    """Square tables: each column's strength less each row's. The diagonal describes the strengths."""

    gap: Floats
    error: Floats
    df: Floats

    def rank_ranges(self, alpha: float, anytime: bool) -> list[list[int]]:
        p = t_test(self.gap / self.error, self.df, anytime)
        np.fill_diagonal(p, np.nan)
        clear = np.array([holm(row) <= alpha for row in p])
        above, below = np.sum(clear & (self.gap > 0), axis=1), np.sum(clear & (self.gap < 0), axis=1)
        return np.stack([1 + above, len(p) - below], 1).tolist()

    def growth_to_part(self, one: int, other: int, alpha: float) -> float | None:
        """Estimate how many times larger a study must be to part two systems with 80% power."""
        if not (gap := round(self.gap[one, other], 9)):
            return None
        needed = ndtri(1 - alpha / 2 / (len(self.gap) - 1)) + ndtri(0.8)
        return figure(round((needed * self.error[one, other] / gap) ** 2, 2))


class StrengthModel:
    """The fit to one connected group of systems."""

    def __init__(self, table: Judgements, panel: bool) -> None:
        self.table, self.panel, self.counts = table, panel, count_pairs(table)
        self.weights = (
            np.ones(len(table)) if panel else bound_weights(table.judge_cluster, self.counts.of_row)
        )
        self.extra = _smoothing(self.counts, len(table.systems))
        self.fit = fit_davidson(self.counts.a, self.counts.b, self._tally(self.weights), len(table.systems))
        self.estimates, self.covariance = self.fit.strengths, self.fit.covariance

    def gaps(self) -> Gaps:
        """Give every difference its standard error. The variance is the largest, as in the pairs' test."""
        judge, item = self.table.judge_cluster, self.table.item_cluster
        scores, df = self._scores(), self._df(item)

        def clustered(cluster: Ints) -> Floats:
            summed = indicators(cluster).T.tocsr() @ scores
            return self._sandwich((summed.T @ summed).toarray())

        variances = [clustered(item) * inflation(df)]
        if not self.panel:
            judge_df = self._df(judge)
            by_judge = clustered(judge) * inflation(judge_df)
            variances += [by_judge, variances[0] + by_judge - clustered(crossed(judge, item))]
            df = np.minimum(df, judge_df)
        error = np.sqrt(np.maximum.reduce([*variances, self._sandwich(self._independent())]))
        return Gaps(self.estimates[None, :] - self.estimates[:, None], error, df)

    def _independent(self) -> Floats:
        tally, size = self._tally(self.weights**2), len(self.table.systems)
        return derivatives(self.counts.a, self.counts.b, tally, self.fit.chances, size)[1]

    def _tally(self, weights: Floats) -> Floats:
        cells = np.bincount(self.counts.of_row * 3 + self.table.outcome + 1, weights, 3 * len(self.extra))
        return cells.reshape(-1, 3) + np.outer(self.extra, [1, 0, 1])

    def _df(self, cluster: Ints) -> Floats:
        system, size = np.append(self.table.first, self.table.second), len(self.table.systems)
        df = Clusters(system, np.tile(cluster, 2), size, np.tile(self.weights, 2)).df()
        return np.minimum.outer(df, df)

    def _scores(self) -> csr_array:
        """Return a row for each answer: the gradient of its weighted log likelihood."""
        pair, outcome = self.counts.of_row, self.table.outcome
        loses, ties, wins = self.fit.chances.T
        surplus = self.weights * (outcome - wins[pair] + loses[pair]) / 2
        return self._gradients(surplus, self.weights * ((outcome == 0) - ties[pair]))

    def _gradients(self, surplus: Floats, *others: Floats) -> csr_array:
        """Give each answer's `surplus` to its system b and take it from a. Further columns hold `others`."""
        values, size = np.stack([-surplus, surplus, *others], 1), len(self.table.systems)
        places = np.broadcast_arrays(self.counts.a, self.counts.b, *range(size, size + len(others)))
        columns = np.stack(places, 1)[self.counts.of_row].ravel()
        return csr_array((values.ravel(), columns, np.arange(0, values.size + 1, len(places))))

    def _sandwich(self, meat: Floats) -> Floats:
        return spreads((self.covariance @ meat @ self.covariance)[:-1, :-1])
