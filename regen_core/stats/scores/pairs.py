"""Tests of the difference between each two systems' scores."""

from collections.abc import Sequence

import numpy as np
from scipy.sparse import csr_array

from regen_core.stats.common.clustered import Clusters, critical_t, t_test
from regen_core.stats.common.columns import Floats, Ints
from regen_core.stats.common.design import Design
from regen_core.stats.common.figures import figure, interval
from regen_core.stats.common.verdicts import Claim, PairTests, explain_no_verdict
from regen_core.stats.scores.model import AdditiveModel
from regen_core.stats.scores.table import ScoreTable

__all__ = ["ScoreTests"]

#: With more systems than this, only those that share an item are compared.
MOST_SYSTEMS_ALL_PAIRED = 60
MAX_SYSTEMS = 2000


class ScoreTests:
    """The pairs to compare in a table, all of whose systems have a score."""

    def __init__(self, table: ScoreTable, design: Design) -> None:
        self.table, self.design, size = table, design, len(table.systems)
        self.model = AdditiveModel(table) if 1 < size <= MAX_SYSTEMS else None
        self.a, self.b, self.shared = _list_pairs(self.model)
        self.judges, self.items = (
            np.minimum(count[self.a], count[self.b])
            for cluster in (table.judge_cluster, table.item_cluster)
            for count in [Clusters(table.system, cluster, size).count]
        )

    def run(self, scores: Floats, means: Floats, verdicts: Sequence[str]) -> tuple[Floats, list[PairTests]]:
        """Return the adjusted means, and test the pairs. `verdicts` are for a and for b being higher."""
        if self.model is None:
            return means, []
        found, where, table = self.model.compare(scores), (self.a, self.b), self.table
        scale = scores.std() or 1.0
        effects = np.round(found.effects / scale, 10) * scale
        gap = effects[self.b] - effects[self.a] + 0.0
        df, panel_df = (
            each[where] if table.identified else gap * np.nan for each in (found.df, found.panel_df)
        )
        p, claimed, ends = self._test(gap, found.variance[where], df, scale)
        panel_p, panel_claimed, panel_ends = self._test(gap, found.panel_variance[where], panel_df, scale)
        knows_judges, knows_items = table.knows_judges, table.knows_items
        pairs, unidentified = [], "" if table.identified else "unidentified"
        for at, (a, b) in enumerate(zip(*where, strict=True)):
            judges, items, cancels = (
                int(self.judges[at]),
                int(self.items[at]),
                self.model.leniency_cancels[a, b],
            )
            row = {
                "a": table.systems[a],
                "b": table.systems[b],
                "difference": figure(means[b] - means[a]),
                "adjusted_difference": figure(gap[at]),
                "interval": interval(*ends[at]),
                "panel_interval": interval(*panel_ends[at]),
                "clustered_p": figure(p[at]),
                "panel_p": figure(panel_p[at]),
                "df": figure(df[at]),
                "judges": judges if knows_judges else None,
                "items": items if knows_items else None,
                "shared_items": int(self.shared[at]),
                "leniency_cancels": bool(cancels),
                "weighted": self.model.weighted,
            }
            higher = verdicts[int(gap[at] > 0)]
            general = Claim(claimed[at], higher, unidentified or explain_no_verdict(items, judges))
            panel = Claim(panel_claimed[at], higher, unidentified or explain_no_verdict(items))
            pairs.append(PairTests(row, p[at], general, panel if cancels else general))
        return effects + means.mean(), pairs

    def _test(self, gap: Floats, variance: Floats, df: Floats, scale: float) -> tuple[Floats, Floats, Floats]:
        """Return the p-values, those that allow for optional stopping if there was any, and the intervals."""
        anytime, error = bool(self.design.stopping), np.sqrt(variance)
        # Where every cluster shows one difference, the variance is zero and the evidence is their signs.
        constant = error < 1e-6 * scale
        error, by_signs = np.where(constant, np.nan, error), 0.5 ** (df * (gap != 0))
        p, claimed = (
            np.where(constant, by_signs, t_test(gap / error, df, each)) for each in (False, anytime)
        )
        margin = critical_t(df, self.design.alpha, anytime) * error
        return p, claimed, np.stack([gap - margin, gap + margin], axis=1)


def _list_pairs(model: AdditiveModel | None) -> tuple[Ints, Ints, Ints]:
    """Return the two systems of each pair, and the number of items on which both were scored."""
    if model is None:
        return np.zeros(0, dtype=np.int64), np.zeros(0, dtype=np.int64), np.zeros(0, dtype=np.int64)
    scored: csr_array = (model.item_systems > 0).astype(np.int64)
    shared = (scored.T @ scored).toarray()
    a, b = np.nonzero(np.triu((shared > 0) | (len(shared) <= MOST_SYSTEMS_ALL_PAIRED), 1))
    return a, b, shared[a, b]
