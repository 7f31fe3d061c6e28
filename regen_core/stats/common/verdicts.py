"""From the tests of pairs of systems to their two verdicts, with Holm's correction over all that is claimed.

`verdict` speaks for new judges and new items, and `panel_verdict` for these judges and new items.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from regen_core.stats.common.clustered import Clusters, bound_weights
from regen_core.stats.common.columns import Floats, Ints, Observations, is_named
from regen_core.stats.common.figures import Row, figure

FEW = 5
"""With fewer judges or items than this, a test that finds nothing says little."""
LARGEST_PANEL = 10
"""Up to this many judges, each one's own result is given."""


class Claim(NamedTuple):
    """A test, and the verdict that follows if it is significant or if it is not."""

    p: float
    if_significant: str
    otherwise: str


@dataclass(frozen=True)
class PairTests:
    """A row of `pairs`, and what `decide` needs to complete it."""

    row: Row
    clustered_p: float
    general: Claim
    panel: Claim


def holm(p_values: ArrayLike) -> Floats:
    """Adjust p-values by Holm's (1979) method. A NaN is a test not made, and does not enlarge the family."""
    p = np.asarray(p_values, dtype=float)
    made = np.argsort(p, kind="stable")[: np.count_nonzero(~np.isnan(p))]
    adjusted = np.full(len(p), np.nan)
    adjusted[made] = np.minimum(1, np.maximum.accumulate(p[made] * np.arange(len(made), 0, -1)))
    return adjusted


def decide(pairs: Sequence[PairTests], alpha: float, *, beside: Sequence[PairTests] = ()) -> Row:
    """Write the corrected p-values and verdicts into the rows, and return the size of each correction.

    The tests in `beside` enlarge the family, and their rows are left alone.
    """
    family = [*pairs, *beside]
    clustered = holm([pair.clustered_p for pair in family])
    general, panel = holm([pair.general.p for pair in family]), holm([pair.panel.p for pair in family])
    for at, pair in enumerate(pairs):
        pair.row.update(
            holm_p=figure(clustered[at]),
            verdict_p=figure(general[at]),
            verdict=pair.general.if_significant if general[at] <= alpha else pair.general.otherwise,
            panel_holm_p=figure(panel[at]),
            panel_verdict=pair.panel.if_significant if panel[at] <= alpha else pair.panel.otherwise,
        )
    return {"verdict": int(np.isfinite(general).sum()), "panel": int(np.isfinite(panel).sum())}


def explain_no_verdict(items: int, judges: int | None = None) -> str:
    """Name the verdict of a test that is not significant. Leave `judges` out for the panel's."""
    if judges is not None and judges < FEW and judges <= items:
        return "too_few_judges"
    return "too_few_items" if items < FEW else "no_difference_shown"


def is_panel(table: Observations, group: Ints) -> bool:
    """Tell whether the judges are too few to speak for judges in general. Only the design decides it.

    They are if they amount to fewer than five in all, or in most groups (pairs or systems) where that is not
    simply for want of items. One who gave a few answers and left hardly adds to their number.
    """
    if not len(table) or not table.identified:
        return False
    judge, groups = table.judge_cluster, int(group.max()) + 1
    overall = Clusters(np.zeros_like(judge), judge, 1, bound_weights(judge)).effective()[0]
    each = Clusters(group, judge, groups, bound_weights(judge, group)).effective()
    items = Clusters(group, table.item_cluster, groups).count
    short_of_judges = (each < FEW - 0.5) & (items >= 2 * FEW)
    return bool(overall < FEW - 0.5 or np.mean(short_of_judges[items > 0]) > 0.5)


def panel_members(table: Observations) -> Ints:
    """Return the codes of the named judges, or none if they are too many to describe one by one."""
    judges = np.flatnonzero(np.bincount(table.judge[is_named(table.judge, table.judges)]))
    return judges if len(judges) <= LARGEST_PANEL else judges[:0]


def lead_verdict(pair: Row, speaks_for: str) -> str:
    """Return the verdict that the finding leads with."""
    return pair["panel_verdict" if speaks_for == "panel" else "verdict"]


def winners_and_losers(question: Row) -> list[tuple[str, str]]:
    """List the pairs of a question that the leading verdict decides, the better system first."""
    sides = {"a_better": "ab", "b_better": "ba"}
    decided = ((pair, sides.get(lead_verdict(pair, question["speaks_for"]))) for pair in question["pairs"])
    return [(pair[order[0]], pair[order[1]]) for pair, order in decided if order]


def ranges_by_verdicts(question: Row, names: Sequence[str]) -> dict[str, list[int]]:
    """Return the best and the worst place that the leading verdicts leave open to each system."""
    ranges = {name: [1, len(names)] for name in names}
    for winner, loser in winners_and_losers(question):
        ranges[winner][1] -= 1
        ranges[loser][0] += 1
    return ranges


def ranked_systems(question: Row) -> list[Row]:
    """List a question's systems best first, if one ranking holds them all."""
    if "ranking" not in question:
        return sorted(question["systems"], key=lambda system: system["rank"])
    return question["ranking"]["systems"] if len(question["ranking"]["groups"]) == 1 else []


def contenders(question: Row) -> list[str]:
    """List the systems that could be the best, best first. A clear best stands alone."""
    ranked, beats = ranked_systems(question), winners_and_losers(question)
    beaten = {loser for _, loser in beats}
    if not ranked:
        return []
    first = ranked[0]
    wins = sum(winner == first["name"] for winner, _ in beats)
    if first["name"] not in beaten and (wins == len(ranked) - 1 or first["rank_range"] == [1, 1]):
        return [first["name"]]
    unbeaten = [
        system["name"] for system in ranked if system["name"] not in beaten and system["rank_range"][0] == 1
    ]
    # A lone unbeaten system that has not beaten all the rest still has a rival; so has one in a cycle.
    return unbeaten if len(unbeaten) > 1 else _with_rival(ranked, unbeaten, beats)


def _with_rival(ranked: list[Row], unbeaten: list[str], beats: list[tuple[str, str]]) -> list[str]:
    leader = unbeaten[0] if unbeaten else ranked[0]["name"]
    others = [system["name"] for system in ranked if system["name"] != leader]
    return [leader, next((name for name in others if (leader, name) not in beats), others[0])]
