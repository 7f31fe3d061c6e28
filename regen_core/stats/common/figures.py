"""NumPy's numbers as the results document holds them: plain, with None for what is undefined."""

import math
from collections.abc import Sequence
from typing import Any, SupportsFloat

import numpy as np

from regen_core.stats.common.columns import Floats

Row = dict[str, Any]


def figure(value: SupportsFloat) -> float | None:
    """Round to twelve significant digits, so that the order in which rows were summed seldom shows."""
    number = float(value)
    return float(f"{number:.12g}") if math.isfinite(number) else None


def ratio(part: SupportsFloat, whole: SupportsFloat) -> float | None:
    return figure(float(part) / float(whole)) if whole else None


def interval(low: SupportsFloat, high: SupportsFloat) -> list[float | None] | None:
    ends = [figure(low), figure(high)]
    return None if None in ends else ends


def correlation(left: Floats, right: Floats) -> float | None:
    """Return Pearson's correlation, or None where either side is constant."""
    return figure(np.corrcoef(left, right)[0, 1]) if len(left) and np.ptp(left) and np.ptp(right) else None


def name_some(names: Sequence[str], most: int = 6) -> str:
    """List names for a note, which must stay a sentence however many there are."""
    if len(names) > most:
        return f"{', '.join(names[:most])} and {len(names) - most:,} more"
    return " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))
