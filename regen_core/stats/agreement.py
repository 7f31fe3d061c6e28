"""How far judges agree, beyond chance. A tie is a category of its own."""

import numpy as np

from regen_core.stats.clustered import crossed
from regen_core.stats.figures import Row, figure, ratio
from regen_core.stats.judgements import TIE, Floats, Ints, Judgements, Mask

__all__ = ["measure_agreement"]


def measure_agreement(table: Judgements) -> Row:
    """For Fleiss and Krippendorff a unit is a sentence and two systems, whatever their screen order.

    Two answers agree if they chose the same text. Chance agreement needs a name for each text, and naming
    them by system would make the figures change when a system is renamed. So a unit's "first" text is the
    one that it mostly showed first; one shown equally often both ways adds half its votes each way.
    """
    unit = crossed(table.pair, table.unit)
    lean = np.sign(np.bincount(unit, np.where(table.first < table.second, 1, -1)))
    votes = tally(unit, table.outcome)
    shared = votes.sum(axis=1) > 1
    votes, upright = votes[shared], (1 + lean[shared]) / 2
    totals = upright @ votes + (1 - upright) @ votes[:, ::-1]
    return {
        **_wmt(table),
        "fleiss_kappa": fleiss_kappa(votes, totals),
        "krippendorff_alpha": krippendorff_alpha(votes, totals),
        "units": len(votes),
    }


def tally(unit: Ints, outcome: Ints, counted: Mask | None = None) -> Ints:
    """A row for each unit: its numbers of -1, 0 and +1."""
    cells = np.bincount(unit * 3 + outcome + 1, counted, 3 * (unit.max(initial=-1) + 1))
    return cells.astype(np.int64).reshape(-1, 3)


def fleiss_kappa(votes: Ints, totals: Floats) -> float | None:
    """Fleiss (1971), from the votes of each unit (two or more) and the total of each category."""
    if not len(votes):
        return None
    size = votes.sum(axis=1)
    observed = np.mean((votes * (votes - 1)).sum(axis=1) / (size * (size - 1)))
    chance = np.sum((totals / size.sum()) ** 2)
    return ratio(observed - chance, 1 - chance)


def krippendorff_alpha(votes: Ints, totals: Floats) -> float | None:
    """Krippendorff's nominal alpha, from the same two tables as `fleiss_kappa`."""
    size = votes.sum(axis=1)
    observed = np.sum((size**2 - (votes**2).sum(axis=1)) / (size - 1))
    expected = size.sum() ** 2 - np.sum(totals**2)
    return figure(1 - (size.sum() - 1) * observed / expected) if expected else None


def _wmt(table: Judgements) -> Row:
    """Bojar et al. (2016): any two answers on one item in one screen order are comparable."""
    votes = tally(crossed(table.first * len(table.systems) + table.second, table.unit), table.choice)
    size = votes.sum(axis=1)
    agreeing, comparable = int(np.sum(votes * (votes - 1)) // 2), int(np.sum(size * (size - 1)) // 2)
    kappa = None
    if comparable:
        ties = np.mean(table.choice == TIE)
        chance = ties**2 + 2 * ((1 - ties) / 2) ** 2
        kappa = ratio(agreeing / comparable - chance, 1 - chance)
    return {"wmt_kappa": kappa, "wmt_agreeing": agreeing, "wmt_comparable": comparable}
