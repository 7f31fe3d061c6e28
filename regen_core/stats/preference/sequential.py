"""A test that stays valid however often it is looked at, so that a settled pair can stop early.

The unit is a judge's whole batch on a pair, and a sentence is used once, so neither a judge's taste nor a
lopsided sentence is counted twice. If two systems are equal, a batch's margin (b's wins less a's) is as
likely to be -m as +m. Then 1 + tanh(c * m) has mean 1 for any c that does not depend on the sign, and the
product over judges is a martingale; so is its mean over several c. By Ville's inequality that evidence
ever reaches 1 / alpha with chance at most alpha. Ties are left out; logs are natural.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from regen_core.stats.common.columns import Floats, Ints, crossed
from regen_core.stats.common.verdicts import holm
from regen_core.stats.preference.table import Judgements

__all__ = ["SequentialTest", "sequential_test", "session_length", "settle", "weigh_batches"]

# These two set the size of the bets. Poor values would cost power, never validity.
PREFERENCES = np.array([0.55, 0.6, 0.65, 0.7, 0.75, 0.85])
TASTE_CORRELATION = 0.06
STAKES = np.log(PREFERENCES / (1 - PREFERENCES)) / 2

EARLY_SHARE = 0.5
"""The share of alpha spent on stopping early. The rest is for pairs that run to their quota, or an aim."""


@dataclass(frozen=True)
class SequentialTest:
    p: float
    """Two-sided, and valid at any time: 1 / the most evidence yet seen."""
    direction: int
    """+1 if that evidence favoured b, -1 if a, and 0 if there has been none."""
    judges: int
    answers: int
    wins: tuple[int, int] = (0, 0)
    log_evidence: tuple[float, float] = (0, 0)
    """The most yet seen for a, and for b, by the bets on that side alone."""


def session_length(system_pairs: int, top: int | None = None) -> int:
    """Return the regular pairs for each judge: six a pair of systems, as short batches settle soonest.

    A study that aims at the `top` systems spends most of its time on a pair or two.
    """
    return 12 if top else min(50, max(12, 6 * system_pairs))


def log_factors(losses: Ints | Floats, wins: Ints | Floats) -> Floats:
    """Return, for each batch and stake, the log of what a bet on the side with `wins` is multiplied by."""
    return np.log(2) - np.logaddexp(0, -2 * np.outer(_margins(losses, wins), STAKES))


def mix_stakes(log_wealth: Floats) -> Floats:
    """Return the log of each row's mean wealth."""
    return np.logaddexp.reduce(log_wealth, axis=1) - np.log(log_wealth.shape[1])


def _margins(losses: Ints | Floats, wins: Ints | Floats) -> Floats:
    return (wins - losses) / (1 + TASTE_CORRELATION * np.maximum(wins + losses - 1, 0))


def weigh_batches(a_wins: Ints, b_wins: Ints) -> SequentialTest:
    """Test one pair, from each judge's wins on it in the order in which the judges finished."""
    for_a, for_b = (
        np.append(0.0, mix_stakes(np.cumsum(log_factors(*sides), axis=0)))
        for sides in ((b_wins, a_wins), (a_wins, b_wins))
    )
    evidence = np.logaddexp(for_a, for_b) - np.log(2)
    peak, wins = int(np.argmax(evidence)), (int(a_wins.sum()), int(b_wins.sum()))
    direction = int(np.sign(_margins(a_wins, b_wins)[:peak].sum()))
    p = float(np.exp(-evidence[peak]))
    return SequentialTest(p, direction, len(a_wins), sum(wins), wins, (for_a.max(), for_b.max()))


def sequential_test(table: Judgements, finished: Sequence[str], pairs: Ints) -> list[SequentialTest]:
    """Test each of `pairs`, from the counted answers of the judges who have finished."""
    turns = {name: turn for turn, name in enumerate(finished)}
    turn = np.array([turns.get(name, -1) for name in table.judges], dtype=np.int64)[table.judge]
    rows = np.flatnonzero(turn >= 0)
    rows = rows[np.argsort(turn[rows], kind="stable")]
    fresh = np.unique(crossed(table.pair, table.item_cluster)[rows], return_index=True)[1]
    rows = rows[fresh]  # Now sorted by pair.
    pair, outcome, turn = table.pair[rows], table.outcome[rows], turn[rows]
    tests = []
    for own in map(slice, np.searchsorted(pair, pairs), np.searchsorted(pair, pairs, side="right")):
        judges, batch = np.unique(turn[own], return_inverse=True)
        wins = (np.bincount(batch[outcome[own] == side], minlength=len(judges)) for side in (-1, 1))
        tests.append(weigh_batches(*wins))
    return tests


def settle(tests: Sequence[SequentialTest], alpha: float = 0.05, questions: int = 1) -> list[bool]:
    """Tell which of a study's pairs may stop, after Holm's correction across all of them.

    The results also correct for the other `questions`, so a pair stops only if it wins whatever those show.
    """
    others = [1.0] * len(tests) * (questions - 1)
    p: Floats = holm([*(min(1, test.p / EARLY_SHARE) for test in tests), *others])
    return (p[: len(tests)] <= alpha).tolist()
