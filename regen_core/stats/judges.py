"""A row for each judge."""

import numpy as np

from regen_core.stats.common.columns import REGULAR, Floats, Ints, Mask, Observations, crossed, sorted_by
from regen_core.stats.common.design import Design
from regen_core.stats.common.figures import Row, figure
from regen_core.stats.common.standing import answered, has_reason, set_aside
from regen_core.stats.preference.agreement import tally
from regen_core.stats.preference.table import FIRST, TIE, Judgements

__all__ = ["describe_judges"]


def describe_judges(table: Observations, design: Design) -> list[Row]:
    """Describe each judge from every stored answer. Rates are of regular answers, counted or not."""
    size = len(table.judges)
    answers = table.where(answered(table) & ~has_reason(table, "undone"))
    given, counted = (
        np.bincount(answers.judge, minlength=size),
        np.bincount(answers.judge, answers.counted, size),
    )
    rates = _rates(answers) if isinstance(answers, Judgements) else np.full((3, size), np.nan)
    seconds, excluded, aside = (
        _medians(answers.judge, answers.seconds, size),
        _excluded(table),
        set_aside(table),
    )
    reason, present = np.zeros(size, dtype=np.int64), np.bincount(table.judge, minlength=size)
    np.maximum.at(reason, table.judge[aside], table.reason[aside])
    return [
        {
            "name": name,
            "answers": int(given[at]),
            "counted": int(counted[at]),
            "excluded": bool(excluded[at]),
            "reason": (table.reasons[reason[at]] or None) if excluded[at] else None,
            "first_rate": figure(rates[0, at]),
            "tie_rate": figure(rates[1, at]),
            "agreement": figure(rates[2, at]),
            "median_seconds": figure(seconds[at]),
            "gold_correct": design.gold.get(name, (None, None))[0],
            "gold_asked": design.gold.get(name, (None, None))[1],
        }
        for at, name in enumerate(table.judges)
        if name and present[at]
    ]


def _rates(answers: Judgements) -> Floats:
    """Return each judge's rates of choosing the first text, of ties, and of matching other judges."""
    matching, compared = _against_others(answers)
    decisive = (answers.choice != TIE) & (not answers.implied)
    parts = [(answers.choice == FIRST) & decisive, answers.choice == TIE, matching]
    totals = [
        np.bincount(answers.judge, each, len(answers.judges)) for each in (*parts, decisive, None, compared)
    ]
    with np.errstate(invalid="ignore"):
        return np.divide(totals[:3], totals[3:])


def _excluded(table: Observations) -> Mask:
    size = len(table.judges)
    counts = np.bincount(table.judge[table.counted & (table.kind == REGULAR)], minlength=size) > 0
    return (np.bincount(table.judge[set_aside(table)], minlength=size) > 0) & ~counts


def _against_others(answers: Judgements) -> tuple[Ints, Ints]:
    """Count other judges' counted answers on each answer's comparison: those that match, and all."""
    unit, outcome = crossed(answers.pair, answers.unit), answers.outcome
    own = crossed(unit, answers.judge)
    others = tally(unit, outcome, answers.counted)[unit] - tally(own, outcome, answers.counted)[own]
    return others[np.arange(len(answers)), outcome + 1], others.sum(axis=1)


def _medians(group: Ints, values: Floats, size: int) -> Floats:
    known = np.isfinite(values)
    group, values = group[known], values[known]
    ordered = np.append(sorted_by(group, values), np.nan)
    count = np.bincount(group, minlength=size)
    start = np.cumsum(count) - count
    return np.where(count > 0, (ordered[start + (count - 1) // 2] + ordered[start + count // 2]) / 2, np.nan)
