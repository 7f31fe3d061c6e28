"""Whether judges favour a side of the screen, or the longer text. Ties are left out."""

from regen_core.stats.clustered import clustered_test
from regen_core.stats.figures import Row, figure, interval
from regen_core.stats.judgements import FIRST, TIE, Judgements, Mask

__all__ = ["length_bias", "side_bias"]


def side_bias(table: Judgements, alpha: float = 0.05) -> Row:
    decisive = table.where(table.choice != TIE)
    return _lean(decisive, decisive.choice == FIRST, "first", "second", alpha)


def length_bias(table: Judgements, alpha: float = 0.05) -> Row:
    """By characters, so it holds for scripts without spaces. Texts of one length are left out."""
    decisive = table.where((table.choice != TIE) & (table.longer != TIE))
    return _lean(decisive, decisive.choice == decisive.longer, "longer", "shorter", alpha)


def _lean(table: Judgements, chosen: Mask, one: str, other: str, alpha: float) -> Row:
    test = clustered_test(chosen, table.judge_cluster, table.item_cluster, alpha=alpha)
    return {
        one: int(chosen.sum()),
        other: int((~chosen).sum()),
        f"{one}_preference": figure(test.proportion[0]),
        "interval": interval(test.low[0], test.high[0]),
        "p": figure(test.p[0]),
    }
