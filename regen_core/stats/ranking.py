"""Davidson strengths, with sandwich intervals clustered on sentence and judge, and rank ranges.

A system's rank range leaves out only the places held by systems that are clearly better or clearly worse,
after Holm's correction over its comparisons with all the others.
"""

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from scipy.special import stdtr, stdtrit

from regen_core.stats.clustered import Clusters, crossed
from regen_core.stats.davidson import DavidsonFit, fit_davidson
from regen_core.stats.figures import Row, figure, interval, name_some
from regen_core.stats.holm import holm
from regen_core.stats.judgements import Floats, Ints, Judgements
from regen_core.stats.pairs import PairCounts, count_pairs

__all__ = ["rank_systems"]

MAX_SYSTEMS = 2000


def rank_systems(table: Judgements, alpha: float = 0.05) -> Row:
    """The `ranking` of the results document. Groups of systems that never met are ranked apart."""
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
        _add_group(ranking, table.where(component[table.first] == label).with_systems(names), alpha)
    if len(ranking["groups"]) > 1:
        ranking["notes"].append(
            f"The systems fall into {len(ranking['groups'])} groups that were never compared with each "
            "other. Each is ranked by itself: strengths in different groups cannot be compared."
        )
    if unjudged := [name for name in table.systems if name not in judged]:
        ranking["notes"].append(f"Not ranked, for want of counted judgements: {name_some(unjudged)}.")
    return ranking


def _add_group(ranking: Row, table: Judgements, alpha: float) -> None:
    size, counts = len(table.systems), count_pairs(table)
    group: Row = {"systems": list(table.systems), "tie_parameter": None, "smoothed": False}
    strengths, margins, ranges = np.zeros(size), np.full(size, np.nan), [[1, size] for _ in range(size)]
    if np.any(table.choice):
        extra = _smoothing(counts, size)
        wins = np.stack([counts.a_wins + extra, counts.ties, counts.b_wins + extra], axis=1)
        fit = fit_davidson(counts.a, counts.b, wins, size)
        group |= {"tie_parameter": figure(fit.tie_parameter), "smoothed": bool(extra.any())}
        strengths = np.round(fit.strengths, 9) + 0.0
        margins, ranges = _uncertainty(table, counts, fit, alpha)
        if extra.any():
            ranking["notes"].append(_explain_smoothing(table, counts))
        if lacking := [table.systems[at] for at in np.flatnonzero(np.isnan(margins))]:
            ranking["notes"].append(
                f"No interval for {name_some(lacking)}: that takes at least two judges and two sentences."
            )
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
    """Wins to add each way where a gap would be infinite: half a win, shared among a system's opponents."""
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


def _uncertainty(
    table: Judgements, counts: PairCounts, fit: DavidsonFit, alpha: float
) -> tuple[Floats, list[list[int]]]:
    """Each strength's margin of error and rank range. The variance is the largest, as in the pairs' test."""
    size = len(table.systems)
    judge, item = table.judge_cluster, table.item_cluster
    judge_df, item_df = _df(table, judge), _df(table, item)
    df = np.minimum(judge_df, item_df)
    by_judge = _spreads(_sandwich(table, counts, fit, judge)) * _inflation(judge_df)
    by_item = _spreads(_sandwich(table, counts, fit, item)) * _inflation(item_df)
    by_both = _spreads(_sandwich(table, counts, fit, crossed(judge, item)))
    independent = _spreads(fit.covariance[:-1, :-1])
    error = np.sqrt(np.maximum.reduce([by_judge, by_item, by_judge + by_item - by_both, independent]))
    gap = fit.strengths[None, :] - fit.strengths[:, None]
    p = 2 * stdtr(np.minimum.outer(df, df), -np.abs(gap) / error)
    np.fill_diagonal(p, np.nan)
    clear = np.array([holm(row) <= alpha for row in p])
    ranges = np.stack([1 + np.sum(clear & (gap > 0), axis=1), size - np.sum(clear & (gap < 0), axis=1)], 1)
    return stdtrit(df, 1 - alpha / 2) * np.diag(error), ranges.tolist()


def _df(table: Judgements, cluster: Ints) -> Floats:
    clusters = Clusters(np.append(table.first, table.second), np.tile(cluster, 2), len(table.systems))
    return np.where(clusters.count > 1, clusters.df(), np.nan)


def _inflation(df: Floats) -> Floats:
    """G / (G - 1) for G equal clusters."""
    return 1 + 1 / np.minimum.outer(df, df)


def _sandwich(table: Judgements, counts: PairCounts, fit: DavidsonFit, cluster: Ints) -> Floats:
    size, chances, outcome = len(table.systems), fit.chances[counts.of_row], table.outcome
    surplus = (outcome - chances[:, 2] + chances[:, 0]) / 2
    values = np.concatenate([-surplus, surplus, (outcome == 0) - chances[:, 1]])
    columns = np.concatenate([counts.a[counts.of_row], counts.b[counts.of_row], np.full(len(table), size)])
    scores = coo_array((values, (np.tile(cluster, 3), columns))).tocsr()
    return (fit.covariance @ (scores.T @ scores).toarray() @ fit.covariance)[:-1, :-1]


def _spreads(covariance: Floats) -> Floats:
    """The variance of each strength on the diagonal, and of each difference off it."""
    own = np.diag(covariance)
    spreads = own[:, None] + own[None, :] - 2 * covariance
    np.fill_diagonal(spreads, own)
    return spreads
