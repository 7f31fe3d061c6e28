"""What the three pictures show. The page draws it as HTML and SVG, and `plots` draws it with Matplotlib."""

import math
from dataclasses import dataclass
from typing import NamedTuple

from regen_core.report.finding import ranked_names, winner_and_loser
from regen_core.report.tables import preferences
from regen_core.report.wording import Results

#: With more pairs than this, there is one bar for each system.
MOST_PAIR_BARS = 15
#: With more systems than this, the matrix numbers its columns and drops its decimals.
LARGEST_ROOMY_MATRIX = 10
#: The pictures stop after this many systems, best first. The tables have them all.
MOST_SYSTEMS = 100


@dataclass(frozen=True)
class Bar:
    """One system against another (`pair`), or against all others. The leader is on the left."""

    system: str
    wins: int
    ties: int
    losses: int
    opponent: str | None = None
    pair: Results | None = None

    @property
    def shares(self) -> list[float]:
        """Wins, ties and losses as percentages."""
        counts = self.wins, self.ties, self.losses
        return [100 * count / (sum(counts) or 1) for count in counts]


class Square(NamedTuple):
    share: float | None
    significant: bool

    @property
    def shade(self) -> str:
        """A class for the page: "win-1" to "win-4", "loss-1" to "loss-4", or "even"."""
        lead = (self.share or 0) - 0.5
        depth = min(4, int(round(abs(lead), 9) / 0.1 + 0.5))
        return f"{'win' if lead > 0 else 'loss'}-{depth}" if depth else "even"


@dataclass(frozen=True)
class Scale:
    """An axis that is symmetrical about 0, with round ticks."""

    ticks: list[float]

    def place(self, value: float) -> float:
        """How far along the axis a value lies, in per cent."""
        return round(50 + 50 * value / self.ticks[-1], 2)


def build_bars(results: Results) -> list[Bar]:
    if len(results["pairs"]) <= MOST_PAIR_BARS:
        return [_pair_bar(pair) for pair in results["pairs"]]
    systems = {system["name"]: system for system in results["systems"]}
    records = (systems[name] for name in ranked_names(results)[:MOST_SYSTEMS])
    return [Bar(each["name"], each["wins"], each["ties"], each["losses"]) for each in records]


def _pair_bar(pair: Results) -> Bar:
    left, right = "ba" if pair["b_wins"] > pair["a_wins"] else "ab"
    return Bar(pair[left], pair[f"{left}_wins"], pair["ties"], pair[f"{right}_wins"], pair[right], pair)


def build_matrix(results: Results) -> dict[str, list[Square]]:
    """Each system's row, best first; the columns are in the same order."""
    names, shares = ranked_names(results)[:MOST_SYSTEMS], preferences(results)
    decided = {frozenset(each) for each in map(winner_and_loser, results["pairs"]) if each}
    return {
        row: [Square(shares.get((row, column)), frozenset((row, column)) in decided) for column in names]
        for row in names
    }


def ranked_systems(results: Results) -> list[Results]:
    return results["ranking"]["systems"][:MOST_SYSTEMS]


def build_scale(systems: list[Results]) -> Scale:
    values = [value for system in systems for value in (system["strength"], *(system["interval"] or ()))]
    reach = max([0.1, *map(abs, values)]) / 2
    power = 10 ** math.floor(math.log10(reach))
    step = next(power * factor for factor in (1, 1.5, 2, 2.5, 3, 4, 5, 6, 8, 10) if power * factor >= reach)
    return Scale([round(step * count, 6) for count in range(-2, 3)])
