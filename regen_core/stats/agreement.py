"""How far judges agree, beyond chance. A tie is a category of its own."""

import numpy as np

from regen_core.stats.clustered import crossed
from regen_core.stats.figures import Row, figure, ratio
from regen_core.stats.judgements import TIE, Ints, Judgements

__all__ = ["fleiss_kappa", "krippendorff_alpha", "measure_agreement"]


def measure_agreement(table: Judgements) -> Row:
    votes = tally(crossed(table.pair, table.item_cluster), table.outcome)
    votes = votes[votes.sum(axis=1) > 1]
    return {
        **_wmt(table),
        "fleiss_kappa": fleiss_kappa(votes),
        "krippendorff_alpha": krippendorff_alpha(votes),
        "units": len(votes),
    }


def tally(unit: Ints, outcome: Ints) -> Ints:
    """A row for each unit: its numbers of -1, 0 and +1."""
    return np.bincount(unit * 3 + outcome + 1, minlength=3 * (unit.max(initial=-1) + 1)).reshape(-1, 3)


def fleiss_kappa(votes: Ints) -> float | None:
    """Fleiss (1971), from units by categories. Units may differ in size, and each needs two votes."""
    if not len(votes):
        return None
    size = votes.sum(axis=1)
    observed = np.mean((votes * (votes - 1)).sum(axis=1) / (size * (size - 1)))
    chance = np.sum((votes.sum(axis=0) / size.sum()) ** 2)
    return ratio(observed - chance, 1 - chance)


def krippendorff_alpha(votes: Ints) -> float | None:
    """Krippendorff's nominal alpha, from units by categories. Each unit needs two votes."""
    size, totals = votes.sum(axis=1), votes.sum(axis=0)
    observed = np.sum((size**2 - (votes**2).sum(axis=1)) / (size - 1))
    expected = size.sum() ** 2 - np.sum(totals**2)
    return figure(1 - (size.sum() - 1) * observed / expected) if expected else None


def _wmt(table: Judgements) -> Row:
    """Bojar et al. (2016): any two answers on one item in one screen order are comparable."""
    votes = tally(crossed(table.first * len(table.systems) + table.second, table.item_cluster), table.choice)
    size = votes.sum(axis=1)
    agreeing, comparable = int(np.sum(votes * (votes - 1)) // 2), int(np.sum(size * (size - 1)) // 2)
    kappa = None
    if comparable:
        ties = np.mean(table.choice == TIE)
        chance = ties**2 + 2 * ((1 - ties) / 2) ** 2
        kappa = ratio(agreeing / comparable - chance, 1 - chance)
    return {"wmt_kappa": kappa, "wmt_agreeing": agreeing, "wmt_comparable": comparable}
