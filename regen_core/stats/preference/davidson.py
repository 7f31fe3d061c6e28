"""The Bradley-Terry model with ties (Davidson 1970), fitted by Newton's method.

With d = (strength of b - strength of a) / 2 in natural logs, the chances that a wins, that they tie and that
b wins are in the ratio exp(-d) : nu : exp(d). So a difference in strength is the log odds of winning.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import log_softmax

from regen_core.stats.common.columns import Floats, Ints

__all__ = ["DavidsonFit", "derivatives", "fit_davidson"]


@dataclass(frozen=True)
class DavidsonFit:
    strengths: Floats
    """They average zero."""
    tie_parameter: float
    chances: Floats
    """A row for each pair: a wins, tie, b wins."""
    covariance: Floats
    """Of the strengths and then log nu, were all answers independent."""


def fit_davidson(a: Ints, b: Ints, counts: Floats, systems: int) -> DavidsonFit:
    """Fit the model to `counts`, which has a row for each pair: a's wins, ties, b's wins.

    Every system must be able to reach every other through a chain of wins, or no finite fit exists.
    """
    ties = counts[:, 1].sum()
    point = np.append(np.zeros(systems), np.log(2 * ties / (counts.sum() - ties)) if ties else 0.0)
    # The likelihood is flat along a shift of all strengths, and along nu where nobody ever chose a tie.
    flat = np.zeros((systems + 1, systems + 1))
    flat[:-1, :-1], flat[-1, -1] = 1 / systems, not ties

    def log_chances(point: Floats) -> Floats:
        half = (point[b] - point[a]) / 2
        return log_softmax(np.stack([-half, np.full(len(a), point[-1] if ties else -1e3), half], 1), axis=1)

    for _ in range(200):
        current = log_chances(point)
        gradient, information = derivatives(a, b, counts, np.exp(current), systems)
        step = np.linalg.solve(information + flat, gradient)
        if gradient @ step < 1e-14:
            point += step
            covariance = np.linalg.inv(information + flat) - flat
            nu = float(np.exp(point[-1])) if ties else 0.0
            return DavidsonFit(point[:-1], nu, np.exp(log_chances(point)), covariance)
        while np.sum(counts * (log_chances(point + step) - current)) < -1e-6:
            step /= 2
        point += step
    raise ArithmeticError("The Davidson model did not converge.")


def derivatives(a: Ints, b: Ints, counts: Floats, chances: Floats, systems: int) -> tuple[Floats, Floats]:
    """Return the gradient and the information, for the strengths and then log nu."""
    total = counts.sum(axis=1)
    lean, tie = chances[:, 2] - chances[:, 0], chances[:, 1]
    surplus = (counts[:, 2] - counts[:, 0] - total * lean) / 2
    spread, mixed = total * (1 - tie - lean**2) / 4, -total * tie * lean / 2

    def by_system(values: Floats) -> Floats:
        return np.bincount(b, values, systems).astype(float) - np.bincount(a, values, systems)

    information = np.zeros((systems + 1, systems + 1))
    information[a, b] = information[b, a] = -spread
    information[np.diag_indices(systems + 1)] = -information.sum(axis=1)
    information[-1, :-1] = information[:-1, -1] = by_system(mixed)
    information[-1, -1] = np.sum(total * tie * (1 - tie))
    return np.append(by_system(surplus), np.sum(counts[:, 1] - total * tie)), information
