"""How far judges agree, beyond chance. A tie is a category of its own.

A unit is an item and two systems, whatever their screen order, and two answers agree if they chose the same
text. Chance needs a name for each text, and there are two. *By side*, a unit's first text is the one that it
mostly showed first; one shown equally often both ways adds half its votes each way. *By system*, it is that
of the system with the lower best-worst score, so agreeing that one system is the better counts as chance.
"""

from itertools import combinations

import numpy as np

from regen_core.stats.common.columns import Floats, Ints, Mask, crossed
from regen_core.stats.common.figures import Row, figure, ratio
from regen_core.stats.preference.table import TIE, Judgements

__all__ = ["agreement_two_by_two", "measure_agreement"]


def measure_agreement(table: Judgements) -> Row:
    """Return the `agreement` of the results document."""
    unit = crossed(table.pair, table.unit)
    votes = tally(unit, table.outcome)
    shared = votes.sum(axis=1) > 1
    votes = votes[shared]
    by_side, by_system = (_totals(votes, upright[shared]) for upright in _namings(table, unit))
    return {
        **_wmt(table.where(np.full(len(table), not table.implied))),
        "fleiss_kappa": fleiss_kappa(votes, by_side),
        "krippendorff_alpha": krippendorff_alpha(votes, by_side),
        "fleiss_kappa_by_system": fleiss_kappa(votes, by_system),
        "krippendorff_alpha_by_system": krippendorff_alpha(votes, by_system),
        "units": len(votes),
    }


def agreement_two_by_two(table: Judgements, judges: Ints) -> list[Row]:
    """Return Cohen's kappa for each two of `judges` who share a unit. Repeated answers share one vote."""
    unit = crossed(table.pair, table.unit)
    namings, rows = _namings(table, unit), []
    votes = {judge: tally(unit, table.outcome, table.judge == judge) for judge in judges}
    for one, other in combinations(judges, 2):
        if not (shared := votes[one].any(axis=1) & votes[other].any(axis=1)).any():
            continue
        left, right = (
            each / each.sum(axis=1)[:, None] for each in (votes[one][shared], votes[other][shared])
        )
        observed = np.sum(left * right) / len(left)
        row = {"a": table.judges[one], "b": table.judges[other], "comparisons": len(left)}
        row["agreement"] = figure(observed)
        for name, upright in zip(("kappa_by_side", "kappa_by_system"), namings, strict=True):
            chance = _totals(left, upright[shared]) @ _totals(right, upright[shared]) / len(left) ** 2
            row[name] = ratio(observed - chance, np.round(1 - chance, 12))
        rows.append(row)
    return rows


def _namings(table: Judgements, unit: Ints) -> tuple[Floats, Floats]:
    """Return, by side and by system, how far each unit's first text is system a's: 0, a half or 1."""
    system, upright = np.append(table.first, table.second), np.where(table.first < table.second, 1, -1)
    score = np.bincount(system, np.append(-table.choice, table.choice)) / np.maximum(np.bincount(system), 1)
    weaker_first = np.sign(score[table.second] - score[table.first])
    by_side, by_system = (
        (1 + np.sign(np.bincount(unit, upright * lean))) / 2 for lean in (not table.implied, weaker_first)
    )
    return by_side, by_system


def _totals(votes: Ints | Floats, upright: Floats) -> Floats:
    return upright @ votes + (1 - upright) @ votes[:, ::-1]


def tally(unit: Ints, outcome: Ints, counted: Mask | None = None) -> Ints:
    """Return a row for each unit: its numbers of -1, 0 and +1."""
    cells = np.bincount(unit * 3 + outcome + 1, counted, 3 * (unit.max(initial=-1) + 1))
    return cells.astype(np.int64).reshape(-1, 3)


def fleiss_kappa(votes: Ints, totals: Floats) -> float | None:
    """Compute Fleiss' (1971) kappa from the votes of each unit (two or more) and each category's total."""
    if not len(votes):
        return None
    size = votes.sum(axis=1)
    observed = np.mean((votes * (votes - 1)).sum(axis=1) / (size * (size - 1)))
    chance = np.sum((totals / size.sum()) ** 2)
    return ratio(observed - chance, 1 - chance)


def krippendorff_alpha(votes: Ints, totals: Floats) -> float | None:
    """Compute Krippendorff's nominal alpha, from the same two tables as `fleiss_kappa`."""
    size = votes.sum(axis=1)
    observed = np.sum((size**2 - (votes**2).sum(axis=1)) / (size - 1))
    expected = size.sum() ** 2 - np.sum(totals**2)
    return figure(1 - (size.sum() - 1) * observed / expected) if expected else None


def _wmt(table: Judgements) -> Row:
    """Compute the kappa of Bojar et al. (2016), who compare answers on one item in one screen order."""
    votes = tally(crossed(table.first * len(table.systems) + table.second, table.unit), table.choice)
    size = votes.sum(axis=1)
    agreeing, comparable = int(np.sum(votes * (votes - 1)) // 2), int(np.sum(size * (size - 1)) // 2)
    kappa = None
    if comparable:
        ties = np.mean(table.choice == TIE)
        chance = ties**2 + 2 * ((1 - ties) / 2) ** 2
        kappa = ratio(agreeing / comparable - chance, 1 - chance)
    return {"wmt_kappa": kappa, "wmt_agreeing": agreeing, "wmt_comparable": comparable}
