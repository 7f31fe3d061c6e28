"""Scores that need no model: expected wins (Bojar et al. 2013) and best-worst scaling."""

import numpy as np

from regen_core.stats.common.columns import Floats, Ints
from regen_core.stats.common.figures import Row, ratio
from regen_core.stats.preference.pairs import PairCounts
from regen_core.stats.preference.table import Judgements

__all__ = ["score_systems"]


def score_systems(table: Judgements, counts: PairCounts, unreadable: Judgements) -> list[Row]:
    """Total each system's results.

    Expected wins is the mean over opponents of wins / (wins + losses), so ties are left out.
    Best-worst is 100 * (wins - losses) / times shown; ties and `unreadable` answers were shown too.
    """
    size = len(table.systems)

    def total(as_a: Ints | Floats, as_b: Ints | Floats) -> Floats:
        return np.bincount(np.append(counts.a, counts.b), np.append(as_a, as_b), size).astype(float)

    wins, losses = total(counts.a_wins, counts.b_wins), total(counts.b_wins, counts.a_wins)
    ties = total(counts.ties, counts.ties)
    shown = wins + losses + ties + np.bincount(np.append(unreadable.first, unreadable.second), minlength=size)
    decisive = counts.a_wins + counts.b_wins
    shares = total(counts.a_wins / np.maximum(decisive, 1), counts.b_wins / np.maximum(decisive, 1))
    opponents = total(np.sign(decisive), np.sign(decisive))
    return [
        {
            "name": name,
            "wins": int(wins[at]),
            "losses": int(losses[at]),
            "ties": int(ties[at]),
            "shown": int(shown[at]),
            "expected_wins": ratio(shares[at], opponents[at]),
            "best_worst": ratio(100 * (wins[at] - losses[at]), shown[at]),
        }
        for at, name in enumerate(table.systems)
    ]
