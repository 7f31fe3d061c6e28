"""Whether judges favour a side, the longer text or the more formatted one. Ties are left out."""

from regen_core.stats.common.clustered import clustered_share
from regen_core.stats.common.columns import Mask
from regen_core.stats.common.figures import Row, figure, interval
from regen_core.stats.preference.table import FIRST, TIE, Judgements

__all__ = ["formatting_bias", "length_bias", "side_bias"]


def side_bias(table: Judgements, alpha: float = 0.05, *, panel: bool = False) -> Row:
    decisive = table.where((table.choice != TIE) & (not table.implied))
    return _lean(decisive, decisive.choice == FIRST, "first", "second", alpha, panel)


def length_bias(table: Judgements, alpha: float = 0.05, *, panel: bool = False) -> Row:
    """Measure length in characters, which holds for scripts without spaces. Equal lengths are left out."""
    decisive = table.where((table.choice != TIE) & (table.length_gap != 0))
    return _lean(decisive, decisive.choice * decisive.length_gap > 0, "longer", "shorter", alpha, panel)


def formatting_bias(table: Judgements, alpha: float = 0.05, *, panel: bool = False) -> Row:
    decisive = table.where((table.choice != TIE) & (table.formatting_gap != 0))
    chosen = decisive.choice * decisive.formatting_gap > 0
    return _lean(decisive, chosen, "formatted", "plainer", alpha, panel)


def _lean(table: Judgements, chosen: Mask, one: str, other: str, alpha: float, panel: bool) -> Row:
    """Test the lean; for a panel its own, since a test over so few judges would miss any."""
    judge = None if panel else table.judge_cluster
    test = clustered_share(chosen, judge, table.item_cluster)
    low, high = test.interval(alpha)
    return {
        one: int(chosen.sum()),
        other: int((~chosen).sum()),
        f"{one}_preference": figure(test.mean[0]),
        "interval": interval(low[0], high[0]),
        "p": figure(test.p[0]),
    }
