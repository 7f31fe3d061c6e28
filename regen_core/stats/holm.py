"""Holm's (1979) step-down correction for several tests."""

import numpy as np
from numpy.typing import ArrayLike

from regen_core.stats.judgements import Floats

__all__ = ["holm"]


def holm(p_values: ArrayLike) -> Floats:
    """Adjusted p-values. A NaN is a test that was not made: it stays NaN and does not enlarge the family."""
    p = np.asarray(p_values, dtype=float)
    made = np.argsort(p, kind="stable")[: np.count_nonzero(~np.isnan(p))]
    adjusted = np.full(len(p), np.nan)
    adjusted[made] = np.minimum(1, np.maximum.accumulate(p[made] * np.arange(len(made), 0, -1)))
    return adjusted
