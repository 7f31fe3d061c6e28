"""NumPy's numbers as the results document holds them: plain, with None for what is undefined."""

import math
from typing import Any, SupportsFloat

Row = dict[str, Any]


def figure(value: SupportsFloat) -> float | None:
    """Twelve significant digits, so that the order in which rows were summed seldom shows."""
    number = float(value)
    return float(f"{number:.12g}") if math.isfinite(number) else None


def ratio(part: SupportsFloat, whole: SupportsFloat) -> float | None:
    return figure(float(part) / float(whole)) if whole else None


def interval(low: SupportsFloat, high: SupportsFloat) -> list[float | None] | None:
    ends = [figure(low), figure(high)]
    return None if None in ends else ends
