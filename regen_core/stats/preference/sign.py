"""The exact sign test, as in Horvat and Byrne (2014), section 4.4. Ties are left out."""

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import betainc

from regen_core.stats.common.columns import Floats

__all__ = ["sign_test"]


def sign_test(wins: ArrayLike, losses: ArrayLike) -> Floats:
    """Return the chance of at least `wins` heads in `wins + losses` fair tosses; NaN with no tosses."""
    won, lost = np.asarray(wins, dtype=float), np.asarray(losses, dtype=float)
    tail = np.where(won > 0, betainc(np.maximum(won, 1), lost + 1, 0.5), 1.0)
    return np.where(won + lost > 0, tail, np.nan)
