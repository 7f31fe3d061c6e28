"""Differences between systems' scores, net of each item's difficulty and each judge's leniency.

The model is score = system + item + judge, by weighted least squares. Where systems share enough items, or
enough judges, those effects are fixed, so that systems are compared only within them. Otherwise they are
shrunk as in a mixed model. The model only chooses the weights of a comparison: its variance is a sandwich,
clustered on item and on judge. With a complete design the panel's test is the paired t test over items.

The cost is the number of scores times the number of systems, and no matrix of that size is held.
"""

from dataclasses import dataclass
from functools import partial

import numpy as np
from scipy.linalg import cho_factor, cho_solve
from scipy.sparse import csr_array, diags_array, hstack
from scipy.sparse.csgraph import connected_components

from regen_core.stats.common.clustered import Clusters, bound_weights, indicators, inflation, spreads
from regen_core.stats.common.columns import Floats, Ints, Mask, crossed, renumber
from regen_core.stats.scores.table import ScoreTable

__all__ = ["AdditiveModel", "Differences"]

#: Penalties on an effect, in scores' worth. The small ones only make a fixed effect's equations solvable.
SHRUNK, FIXED_ITEM, FIXED_JUDGE = 1.0, 1e-6, 1e-2
#: Effects are fixed if each system shares this many, or a quarter of the number that the least scored has.
ENOUGH_ITEMS, ENOUGH_JUDGES = 30, 10
#: With fewer scores a judge than this, fixed leniencies would use up the data.
FEWEST_SCORES = 8
MOST_JUDGES_TO_FACTOR = 2000
CELLS_AT_ONCE = 4_000_000


@dataclass(frozen=True)
class Differences:
    """Each system's effect, and square tables for the difference between any two."""

    effects: Floats
    """They average zero."""
    variance: Floats
    df: Floats
    panel_variance: Floats
    panel_df: Floats


class AdditiveModel:
    """What follows from who scored what. Every system of `table` must have a score."""

    def __init__(self, table: ScoreTable) -> None:
        self.system, self.judge, self.item = table.system, renumber(table.judge_cluster), renumber(table.unit)
        self.cluster, self.weights = renumber(table.item_cluster), bound_weights(self.judge)
        self.of_system, self.of_judge, self.of_item = map(indicators, (self.system, self.judge, self.item))
        self.item_systems = self._sums(self.item) @ self.of_system
        self.item_judges = self._sums(self.item) @ self.of_judge
        self.judge_systems = self._sums(self.judge) @ self.of_system
        busy = len(table) >= FEWEST_SCORES * self.of_judge.shape[1]
        self.within_items = _are_linked(self.item_systems, ENOUGH_ITEMS)
        self.judge_penalty = (
            FIXED_JUDGE if busy and _are_linked(self.judge_systems, ENOUGH_JUDGES) else SHRUNK
        )
        self.item_weight = self.item_systems.sum(axis=1) + (FIXED_ITEM if self.within_items else SHRUNK)
        self.judge_weight = self.judge_systems.sum(axis=1) + self.judge_penalty
        self._eliminate()
        self.weighted = bool(self.weights.min() < 1)

    def _eliminate(self) -> None:
        """Solve for the items' effects and then the judges', leaving equations in the systems alone."""
        per_item = diags_array(1 / self.item_weight)
        self.system_shares, self.judge_shares = per_item @ self.item_systems, per_item @ self.item_judges
        self.solve = self._iterate
        if len(self.judge_weight) <= MOST_JUDGES_TO_FACTOR:
            equations = np.diag(self.judge_weight) - (self.item_judges.T @ self.judge_shares).toarray()
            self.solve = partial(cho_solve, cho_factor(equations))
        exposure = (self.judge_systems - self.item_judges.T @ self.system_shares).toarray()
        self.lean = self.solve(exposure)
        information = np.diag(self.item_systems.sum(axis=0)) - exposure.T @ self.lean
        information -= (self.item_systems.T @ self.system_shares).toarray()
        self.inverse = np.linalg.inv(information)
        self.bread = self.inverse - self.inverse.mean(axis=1, keepdims=True)
        leftover = self.judge_penalty * self.lean @ self.bread
        independent = self.bread - self.bread.mean(axis=0)
        self.leniency_cancels: Mask = spreads(leftover.T @ leftover) <= 0.05 * spreads(independent)

    def _iterate(self, targets: Floats) -> Floats:
        """Solve the judges' equations by conjugate gradients, for every column at once."""
        weight, tiny = self.judge_weight[:, None], np.finfo(float).tiny
        solution, rest = np.zeros_like(targets), targets.copy()
        direction = rest / weight
        size = np.sum(rest * direction, axis=0)
        goal = 1e-14 * size.max()
        for _ in range(10_000):
            if size.max() <= goal:
                return solution
            image = weight * direction - self.item_judges.T @ (self.judge_shares @ direction)
            step = size / (np.sum(direction * image, axis=0) + tiny)
            solution, rest, before = solution + step * direction, rest - step * image, size
            size = np.sum(rest**2 / weight, axis=0)
            direction = rest / weight + size / (before + tiny) * direction
        raise ArithmeticError("The judges' leniencies did not converge.")

    def compare(self, scores: Floats) -> Differences:
        """Fit the model to one value a row.

        The two-way variance is that by item, plus whatever a judge's scores of different items share. An
        effect is taken out of a residual only as other rows estimate it, or it would take the error with it.
        """
        effects, leniency, difficulty = self._fit(scores - scores.mean())
        residual, cell = scores - scores.mean() - effects[self.system], crossed(self.judge, self.cluster)
        own_judge = self._mean_of_others(residual - difficulty, self.judge, cell, self.judge_penalty)
        own_item = self._mean_of_others(
            residual - leniency, self.item, crossed(self.judge, self.item), SHRUNK
        )
        item_df, judge_df, cell_df = self._dfs(self.cluster, self.judge, cell)
        by_item = self._sandwich(self.cluster, residual - own_judge) * inflation(item_df)
        by_judge = self._sandwich(self.judge, residual - own_item) * inflation(judge_df)
        by_cell = self._sandwich(cell, residual - own_item - own_judge) * inflation(cell_df)
        variance, df = by_item + np.maximum(by_judge - by_cell, 0), np.minimum(item_df, judge_df)
        # Where different judges scored the two systems, even a panel's difference may be only leniency.
        panel_variance = np.where(self.leniency_cancels, by_item, variance)
        panel_df = np.where(self.leniency_cancels, item_df, df)
        return Differences(effects - effects.mean(), variance, df, panel_variance, panel_df)

    def _fit(self, scores: Floats) -> tuple[Floats, Floats, Floats]:
        """Return each system's effect, and for each row its judge's and its item's."""
        by_item = np.bincount(self.item, self.weights * scores)
        by_judge = np.bincount(self.judge, self.weights * scores) - self.judge_shares.T @ by_item
        by_system = np.bincount(self.system, self.weights * scores) - self.system_shares.T @ by_item
        effects = self.inverse @ (by_system - self.lean.T @ by_judge)
        leniency = self.solve(by_judge[:, None])[:, 0] - self.lean @ effects
        difficulty = by_item / self.item_weight - self.system_shares @ effects - self.judge_shares @ leniency
        return effects, leniency[self.judge], difficulty[self.item]

    def _mean_of_others(self, values: Floats, group: Ints, cell: Ints, penalty: float) -> Floats:
        """Average, for each row, the rows of its group that are outside its cell."""
        total, weight = (
            np.bincount(group, each)[group] - np.bincount(cell, each)[cell]
            for each in (self.weights * values, self.weights)
        )
        return total / (weight + penalty)

    def _dfs(self, *clusterings: Ints) -> list[Floats]:
        """Count a score only as far as its item and its judge also have other systems' scores."""
        worth, size = self.weights.copy(), len(self.bread)
        for group, weight in ((self.item, self.item_weight), (self.judge, self.judge_weight)):
            own = crossed(group, self.system)
            worth *= 1 - np.bincount(own, self.weights)[own] / weight[group]
        dfs = (Clusters(self.system, cluster, size, worth).df() for cluster in clusterings)
        return [np.minimum.outer(df, df) for df in dfs]

    def _sandwich(self, cluster: Ints, residual: Floats) -> Floats:
        summing = self._sums(cluster, residual)
        sums = hstack(
            [summing @ each for each in (self.of_system, self.of_judge, self.of_item)], format="csr"
        )
        size, at_once = len(self.bread), max(1, CELLS_AT_ONCE // max(sums.shape))
        meat = [
            self._gather(sums.T @ (sums @ self._spread(self.bread[:, start : start + at_once])))
            for start in range(0, size, at_once)
        ]
        return np.maximum(spreads(self.bread.T @ np.hstack(meat)), 0)

    def _spread(self, contrasts: Floats) -> Floats:
        """Return what a score's system, judge and item each add to its weight in these contrasts."""
        judges = self.lean @ contrasts
        return np.vstack([contrasts, -judges, self.judge_shares @ judges - self.system_shares @ contrasts])

    def _gather(self, parts: Floats) -> Floats:
        """Apply the transpose of `_spread`."""
        systems, judges, items = np.split(parts, np.cumsum(self.lean.shape[::-1]))
        return systems - self.system_shares.T @ items + self.lean.T @ (self.judge_shares.T @ items - judges)

    def _sums(self, cluster: Ints, values: Floats | float = 1.0) -> csr_array:
        return indicators(cluster, self.weights * values).T.tocsr()


def _are_linked(scored: csr_array, enough: int) -> bool:
    """Tell whether the rows of `scored` (items or judges) join all the systems, each by enough of them."""
    scored = (scored > 0).astype(float)
    shared = (scored.sum(axis=1) > 1) @ scored
    joined = connected_components(scored.T @ scored, directed=False)[0] == 1
    return bool(joined and shared.min() >= min(enough, scored.sum(axis=0).min() / 4))
