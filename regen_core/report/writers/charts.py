"""What the pictures show. The page draws it as HTML and SVG, and `plots` draws it with Matplotlib."""

import math
from dataclasses import dataclass
from typing import NamedTuple

from regen_core.english import plural
from regen_core.report.prose.views import is_choice, ranked_names, winner_and_loser
from regen_core.report.prose.wording import (
    UNDEFINED,
    Results,
    cluster_noun,
    confidence,
    rank_range,
    score_places,
)
from regen_core.report.tables.building import preferences
from regen_core.report.tables.scores import question_heading, standings

#: With more pairs than this, there is one bar for each system.
MOST_PAIR_BARS = 15
#: With more systems than this, the matrix numbers its columns and drops its decimals.
LARGEST_ROOMY_MATRIX = 10
#: The pictures stop after this many systems, best first. The tables have them all.
MOST_SYSTEMS = 100
#: An axis has room for a tick at each point of a scale of this many steps.
MOST_STEPS = 10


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
        """Return wins, ties and losses as percentages."""
        counts = self.wins, self.ties, self.losses
        return [100 * count / (sum(counts) or 1) for count in counts]


class Square(NamedTuple):
    share: float | None
    significant: bool

    @property
    def shade(self) -> str:
        """Name a class for the page: "win-1" to "win-4", "loss-1" to "loss-4", or "even"."""
        lead = (self.share or 0) - 0.5
        depth = min(4, int(round(abs(lead), 9) / 0.1 + 0.5))
        return f"{'win' if lead > 0 else 'loss'}-{depth}" if depth else "even"


@dataclass(frozen=True)
class Dots:
    """Each system's strength or mean score on one question, with its interval, best first."""

    systems: list[Results]
    """Each has a `name`, `rank`, `value`, `interval` and `group`."""
    ticks: list[float]
    measure: str
    intervals: str
    """What the lines are, if there are any."""
    places: int

    def place(self, value: float) -> float:
        """Return how far along the axis a value lies, in per cent."""
        return round(100 * (value - self.ticks[0]) / (self.ticks[-1] - self.ticks[0]), 2)


class Standing(NamedTuple):
    """A square of the picture of systems by question."""

    figure: str
    ranks: str
    square: Square
    """Shaded by the middle of the rank range, so that only the verdicts give colour."""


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
    """Return each system's row, best first; the columns are in the same order."""
    names, shares = ranked_names(results)[:MOST_SYSTEMS], preferences(results)
    decided = {frozenset(each) for each in map(winner_and_loser, results["pairs"]) if each}
    return {
        row: [Square(shares.get((row, column)), frozenset((row, column)) in decided) for column in names]
        for row in names
    }


def build_dots(view: Results) -> Dots:
    choice, bleu = is_choice(view), view["kind"] == "word_order"
    ranked = (view["systems"] if bleu else list(standings(view).values()))[:MOST_SYSTEMS]
    field = "strength" if choice else "bleu" if bleu else "mean"
    systems: list[Results] = [{"group": 0} | each | {"value": each[field]} for each in ranked]
    values = [value for system in systems for value in (system["value"], *(system["interval"] or ()))]
    if choice:
        reach = max([0.1, *map(abs, values)])
        ticks, measure = [round(_round_up(reach / 2) * n, 6) for n in range(-2, 3)], "Strength (log odds)"
    elif bleu:
        ticks, measure = [0, 25, 50, 75, 100], "BLEU"
    else:
        ticks = _score_ticks(min(values), max(values), view.get("scale"))
        measure = "Mean score" + " (lower is better)" * view["lower_is_better"]
    items = plural(cluster_noun(view))
    whom = (
        f"for these judges and new {items}"
        if view["speaks_for"] == "panel"
        else f"for new judges and {items}"
    )
    intervals = f"{confidence(view)} intervals {whom}" if any(each["interval"] for each in systems) else ""
    return Dots(systems, ticks, measure, intervals, 2 if choice else 1 if bleu else score_places(view))


def _round_up(step: float, factors: tuple[float, ...] = (1, 1.5, 2, 2.5, 3, 4, 5, 6, 8, 10)) -> float:
    power = 10 ** math.floor(math.log10(step))
    return next(power * factor for factor in factors if power * factor >= step)


def _score_ticks(low: float, high: float, scale: list[float] | None) -> list[float]:
    """Return round ticks, or a short scale's own points where round ones would run past its ends."""
    ticks = _ticks(low, high)
    if not scale:
        return ticks
    least, most = math.floor(min(scale)), math.ceil(max(scale))
    if (ticks[0] < least or ticks[-1] > most) and least <= low <= high <= most <= least + MOST_STEPS:
        return list(range(least, most + 1))
    return ticks


def _ticks(low: float, high: float) -> list[float]:
    step = _round_up((high - low or 1) / 3, (1, 2, 5, 10))
    first = math.floor(low / step)
    return [round(step * n, 9) for n in range(first, max(first + 1, math.ceil(high / step)) + 1)]


def build_grid(views: list[Results]) -> tuple[list[str], dict[str, list[Standing]]]:
    """Return the headings of the questions that rank systems, and each system's row."""
    views = [view for view in views if view["kind"] != "label" and view["judgements"]]
    columns = [standings(view) for view in views]
    names = list(dict.fromkeys(name for column in columns for name in column))[:MOST_SYSTEMS]
    return list(map(question_heading, views)), {name: [_standing(c, name) for c in columns] for name in names}


def _standing(column: Results, name: str) -> Standing:
    if name not in column:
        return Standing(UNDEFINED, "", Square(None, False))
    ends = column[name]["rank_range"]
    share = 0.9 - 0.8 * (sum(ends) / 2 - 1) / (len(column) - 1) if len(column) > 1 else 0.5
    return Standing(column[name]["figure"], rank_range(ends), Square(share, False))


def answer_square(view: Results, at: int, answers: int) -> Square:
    """Shade the answers of a scale from the worst to the best."""
    place = at / (answers - 1) if answers > 1 else 0.5
    return Square(0.1 + 0.8 * (1 - place if view["lower_is_better"] else place), False)
