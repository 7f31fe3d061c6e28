"""A ranking that controls for length and formatting, after Li, Angelopoulos and Chiang (2024).

Davidson's model gains a term for each feature: its effect times the gap (second - first) / (second + first)
between the two texts. The strengths are then those of texts that are equally long and equally formatted.
"""

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import laplacian

from regen_core.stats.common.clustered import Clusters, critical_t, t_test
from regen_core.stats.common.columns import Floats, Ints
from regen_core.stats.common.design import Design
from regen_core.stats.common.figures import Row, figure, interval
from regen_core.stats.preference.ranking import Gaps, StrengthModel
from regen_core.stats.preference.table import Judgements

__all__ = ["control_for_style"]

# With fewer answers on texts that differ in it, a feature's effect is mostly noise.
LEAST_ANSWERS = 20
MOST_STEPS, MOST_SYSTEMS = 25, 500


class _Inseparable(ArithmeticError):
    """The features foretell the systems, or the answers, too well for a finite fit."""


def control_for_style(table: Judgements, ranking: Row, design: Design, *, panel: bool = False) -> Row | None:
    """Return the `style` of the results document, or None if the texts are unknown or too much alike."""
    gaps = {"length": table.length_gap, "formatting": table.formatting_gap}
    features = {name: gap for name, gap in gaps.items() if np.count_nonzero(gap) >= LEAST_ANSWERS}
    groups = ranking["groups"]
    if not features or len(groups) != 1 or len(groups[0]["systems"]) > MOST_SYSTEMS or not table.choice.any():
        return None
    table, size = table.with_systems(groups[0]["systems"]), len(groups[0]["systems"])
    try:
        model = _StyledModel(table, panel, np.stack(list(features.values())))
    except _Inseparable:
        return {"effects": [], "systems": []}
    found, estimates, anytime = model.gaps(), model.estimates, bool(design.stopping)
    errors, df = np.diag(found.error), np.diag(found.df)
    margins, p = critical_t(df, design.alpha, anytime) * errors, t_test(estimates / errors, df, anytime)
    ranges = Gaps(*(each[:size, :size] for each in vars(found).values())).rank_ranges(design.alpha, anytime)
    intervals = [
        interval(*np.round(ends, 9)) for ends in zip(estimates - margins, estimates + margins, strict=True)
    ]
    return {
        "effects": [
            {"feature": name, "effect": figure(estimates[at]), "interval": intervals[at], "p": figure(p[at])}
            for at, name in enumerate(features, size)
        ],
        "systems": [
            {
                "name": table.systems[at],
                "rank": 1 + int(np.sum(estimates[:size] > estimates[at])),
                "rank_range": ranges[at],
                "strength": figure(estimates[at]),
                "interval": intervals[at],
            }
            for at in np.argsort(-estimates[:size], kind="stable")
        ],
    }


class _StyledModel(StrengthModel):
    """Its parameters are the strengths, then the features' effects, then log nu."""

    def __init__(self, table: Judgements, panel: bool, features: Floats) -> None:
        super().__init__(table, panel)
        # Each gap is turned to run from system a to system b, as the outcomes do.
        self.features = features * np.where(table.first < table.second, 1, -1)
        self._solve(np.append(self.fit.strengths, np.zeros(len(features))))

    def _solve(self, start: Floats) -> None:
        """Fit by Newton's method, from the plain model's fit."""
        size, nu = len(self.table.systems), self.fit.tie_parameter
        point = np.append(start, np.log(nu) if nu else -1e3)
        flat = np.zeros((len(point), len(point)))
        flat[:size, :size], flat[-1, -1] = 1 / size, not nu
        likelihood = self._move_to(point)
        for _ in range(MOST_STEPS):
            information = self._information(self.weights) + flat
            if np.linalg.cond(information) > 1e10:
                break
            sides, ties = self._surprises()
            step = np.linalg.solve(information, np.append(self._total(sides), ties.sum()))
            if np.abs(step).max() < 1e-5:
                self.estimates = np.round((point + step)[:-1], 7) + 0.0
                self.covariance = np.linalg.inv(information) - flat
                return
            while (reached := self._move_to(point + step)) < likelihood - 1e-6:
                step /= 2
            point, likelihood = point + step, reached
        raise _Inseparable

    def _move_to(self, point: Floats) -> float:
        """Set each answer's chances, and return the log likelihood."""
        (strengths, effects), log_nu = np.split(point[:-1], [len(self.table.systems)]), point[-1]
        counts, outcome = self.counts, self.table.outcome
        half = ((strengths[counts.b] - strengths[counts.a])[counts.of_row] + effects @ self.features) / 2
        top = np.maximum(np.abs(half), log_nu)
        loses, ties, wins = np.exp(-half - top), np.exp(log_nu - top), np.exp(half - top)
        total = loses + ties + wins
        self.lean, self.tie = (wins - loses) / total, ties / total
        return float(self.weights @ (np.where(outcome, outcome * half, log_nu) - top - np.log(total)))

    def _surprises(self) -> tuple[Floats, Floats]:
        """Return how far each answer's side, and its being a tie, exceed what was expected."""
        outcome = self.table.outcome
        return self.weights * (outcome - self.lean), self.weights * ((outcome == 0) - self.tie)

    def _total(self, values: Floats) -> Floats:
        """Sum each answer's value times the slope of its half gap, for each strength and effect."""
        by_pair, size = np.bincount(self.counts.of_row, values), len(self.table.systems)
        by_system = np.bincount(self.counts.b, by_pair, size) - np.bincount(self.counts.a, by_pair, size)
        return np.append(by_system, self.features @ values) / 2

    def _information(self, weights: Floats) -> Floats:
        spread, size = weights * (1 - self.tie - self.lean**2), len(self.table.systems)
        between = np.zeros((size, size))
        between[self.counts.a, self.counts.b] = np.bincount(self.counts.of_row, spread) / 4
        effects = np.array([self._total(spread * feature / 2) for feature in self.features])
        own = np.block([[laplacian(between + between.T), effects.T[:size]], [effects]])
        mixed = self._total(-weights * self.tie * self.lean)
        return np.block([[own, mixed[:, None]], [mixed, weights @ (self.tie * (1 - self.tie))]])

    def _independent(self) -> Floats:
        return self._information(self.weights**2)

    def _scores(self) -> csr_array:
        sides, ties = self._surprises()
        return self._gradients(sides / 2, *self.features * sides / 2, ties)

    def _df(self, cluster: Ints) -> Floats:
        overall = Clusters(np.zeros(len(cluster), np.int64), cluster, 1, self.weights).df()[0]
        extra = len(self.estimates) - len(self.table.systems)
        return np.pad(super()._df(cluster), (0, extra), constant_values=overall)
