"""A row for each judge, and what the results would be had nobody been excluded."""

from dataclasses import replace

import numpy as np

from regen_core.stats.agreement import tally
from regen_core.stats.clustered import crossed
from regen_core.stats.design import Design
from regen_core.stats.figures import Row, figure, ratio
from regen_core.stats.judgements import FIRST, INVALID, REGULAR, TIE, Floats, Ints, Judgements, Mask
from regen_core.stats.pairs import compare_pairs

__all__ = ["describe_judges", "with_excluded"]

# These set one answer aside, and say nothing about its judge.
ANSWER_REASONS = ("undone", "surplus")


def describe_judges(table: Judgements, design: Design) -> list[Row]:
    """From every stored answer. The rates are of regular answers, whether they count or not."""
    size = len(table.judges)
    answers = table.where(_answered(table) & ~_has_reason(table, "undone"))

    def total(values: Mask | Ints | None = None) -> Ints:
        return np.bincount(answers.judge, values, size).astype(np.int64)

    given, counted = total(), total(answers.counted)
    first, ties = total(answers.choice == FIRST), total(answers.choice == TIE)
    matching, compared = map(total, _against_others(answers))
    seconds, excluded = _medians(answers.judge, answers.seconds, size), _excluded(table)
    reason = np.zeros(size, dtype=np.int64)
    np.maximum.at(reason, table.judge[_set_aside(table)], table.reason[_set_aside(table)])
    return [
        {
            "name": name,
            "answers": int(given[at]),
            "counted": int(counted[at]),
            "excluded": bool(excluded[at]),
            "reason": (table.reasons[reason[at]] or None) if excluded[at] else None,
            "first_rate": ratio(first[at], given[at] - ties[at]),
            "tie_rate": ratio(ties[at], given[at]),
            "agreement": ratio(matching[at], compared[at]),
            "median_seconds": figure(seconds[at]),
            "gold_correct": design.gold.get(name, (None, None))[0],
            "gold_asked": design.gold.get(name, (None, None))[1],
        }
        for at, name in enumerate(table.judges)
        if name
    ]


def with_excluded(regular: Judgements, design: Design, pairs: list[Row]) -> Row | None:
    """`pairs` is the result without them. The sequential test has no place for them, so it is not rerun."""
    restored = _answered(regular) & _set_aside(regular)
    if not restored.any():
        return None
    table = regular.where(regular.counted | restored)
    fixed = replace(design, stopping=None)
    if design.stopping is not None:
        pairs = compare_pairs(regular.where(regular.counted), fixed)
    before = {(row["a"], row["b"]): _winner(row) for row in pairs}
    rows = compare_pairs(table, fixed)
    return {
        "judges": len(np.unique(regular.judge[restored])),
        "judgements": len(table),
        "pairs": rows,
        "changed": [[row["a"], row["b"]] for row in rows if _winner(row) != before.get((row["a"], row["b"]))],
    }


def _winner(pair: Row) -> str | None:
    return pair["verdict"] if pair["verdict"].endswith("_better") else None


def _answered(table: Judgements) -> Mask:
    return (table.kind == REGULAR) & (table.choice != INVALID)


def _has_reason(table: Judgements, *reasons: str) -> Mask:
    return np.array([name in reasons for name in table.reasons], dtype=bool)[table.reason]


def _set_aside(table: Judgements) -> Mask:
    """Rows that do not count because of who gave them. Gold and quiz rows need a stated reason."""
    blamed = ~table.counted & (table.choice != INVALID) & ~_has_reason(table, *ANSWER_REASONS)
    return blamed & ((table.kind == REGULAR) | ~_has_reason(table, "", "gold", "quiz"))


def _excluded(table: Judgements) -> Mask:
    size = len(table.judges)
    counts = np.bincount(table.judge[table.counted & (table.kind == REGULAR)], minlength=size) > 0
    return (np.bincount(table.judge[_set_aside(table)], minlength=size) > 0) & ~counts


def _against_others(answers: Judgements) -> tuple[Ints, Ints]:
    """For each answer, other judges' counted answers on that comparison: those that match, and all."""
    unit, outcome = crossed(answers.pair, answers.unit), answers.outcome
    own = crossed(unit, answers.judge)
    others = tally(unit, outcome, answers.counted)[unit] - tally(own, outcome, answers.counted)[own]
    return others[np.arange(len(answers)), outcome + 1], others.sum(axis=1)


def _medians(group: Ints, values: Floats, size: int) -> Floats:
    known = np.isfinite(values)
    group, values = group[known], values[known]
    ordered = np.append(values[np.lexsort((values, group))], np.nan)
    count = np.bincount(group, minlength=size)
    start = np.cumsum(count) - count
    return np.where(count > 0, (ordered[start + (count - 1) // 2] + ordered[start + count // 2]) / 2, np.nan)
