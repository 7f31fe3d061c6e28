"""Leaving out systems and judges at the user's request."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from difflib import get_close_matches

import numpy as np

from regen_core.errors import InputError
from regen_core.stats.figures import name_some
from regen_core.stats.importing.options import ImportOptions
from regen_core.stats.judgements import FIRST, SECOND, Judgements, Mask


def apply_exclusions(table: Judgements, options: ImportOptions, file: str) -> tuple[Judgements, Counter[str]]:
    """An excluded judge's rows stay, uncounted. A dropped system's rows go, and are counted by reason."""
    for name in options.drop_judges:
        table = _exclude(table, table.judge == _code(name, table.judges, "judge", file), "excluded by name")
    for name in options.drop_judges_choosing:
        if table.judges == ("",):
            raise InputError("Judges cannot be excluded: none are named.", "Map the judge column.", file)
        system = _code(name, table.systems, "system", file)
        chose = (table.first == system) & (table.choice == FIRST) | (table.second == system) & (
            table.choice == SECOND
        )
        table = _exclude(table, np.isin(table.judge, table.judge[chose]), f"chose {name}")
    dropped: Counter[str] = Counter()
    for name in options.drop_systems:
        system = _code(name, table.systems, "system", file)
        shown = (table.first == system) | (table.second == system)
        dropped[f"shows {name}"] += int(shown.sum())
        table = table.where(~shown)
    return table, dropped


def _exclude(table: Judgements, rows: Mask, reason: str) -> Judgements:
    reasons = tuple(dict.fromkeys([*table.reasons, reason]))
    reason_codes = np.where(rows & table.counted, reasons.index(reason), table.reason)
    return replace(table, reasons=reasons, reason=reason_codes, counted=table.counted & ~rows)


def _code(name: str, names: Sequence[str], noun: str, file: str) -> int:
    if name in names:
        return names.index(name)
    close = get_close_matches(name, names[:5000], n=1)
    mend = f"Did you mean “{close[0]}”?" if close else f"The {noun}s are: {name_some(names or ['none'], 20)}."
    raise InputError(f"There is no {noun} “{name}”.", mend, file)
