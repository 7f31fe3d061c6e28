"""Which rows are real answers, and which were set aside because of their judge."""

import numpy as np

from regen_core.stats.common.columns import REGULAR, Mask, Observations

# These set one answer aside, and say nothing about its judge.
ANSWER_REASONS = ("undone", "surplus", "unqualified", "system withdrawn")


def answered(table: Observations) -> Mask:
    return (table.kind == REGULAR) & table.valid


def has_reason(table: Observations, *reasons: str) -> Mask:
    return np.array([name in reasons for name in table.reasons], dtype=bool)[table.reason]


def set_aside(table: Observations) -> Mask:
    """Mark rows that do not count because of who gave them. Gold and quiz rows need a stated reason."""
    blamed = ~table.counted & table.valid & ~has_reason(table, *ANSWER_REASONS)
    return blamed & ((table.kind == REGULAR) | ~has_reason(table, "", "gold", "quiz"))
