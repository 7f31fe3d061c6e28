"""False verdicts, power and speed of the analysis of ratings, in seeded simulation.

python -m benchmarks.scores [--runs 2000] [error_rates] [speed]
"""

import argparse
import resource
import time
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
from scipy.stats import ttest_ind, ttest_rel

from benchmarks.error_rates import ALPHA, print_head, print_row
from regen_core.stats import Design, Score, ScoreTable, analyse
from regen_core.stats.common.columns import Floats, Ints, Mask, means_by
from regen_core.stats.scores.pairs import ScoreTests

#: The judge, item and system of each score.
Layout = tuple[Ints, Ints, Ints]
Random = np.random.Generator
GAP = 0.35


@dataclass(frozen=True)
class World:
    """Standard deviations of what makes up a score, which is then rounded to a scale from 1 to 5."""

    leniency: float = 0.7
    taste: float = 0.2
    difficulty: float = 0.7
    output: float = 0.5
    noise: float = 0.7
    middle: float = 3.0


def side_by_side(rng: Random, judges: int = 20, each: int = 3) -> Layout:
    """Let each of an item's judges score both systems."""
    judge = np.argsort(rng.random((60, judges)))[:, :each]
    item, _, system = np.indices((60, each, 2)).reshape(3, -1)
    return np.repeat(judge.ravel(), 2), item, system


def one_at_a_time(rng: Random, judges: int = 20, each: int = 3, systems: int = 2, zipf: float = 0) -> Layout:
    """Deal each output to judges at random."""
    keys = rng.exponential(size=(60 * systems, judges)) * np.arange(1, judges + 1) ** zipf
    item, system, _ = np.indices((60, systems, each)).reshape(3, -1)
    return np.argsort(keys)[:, :each].ravel(), item, system


def own_systems(rng: Random, loyalty: float = 1.0) -> Layout:
    """Give each system its own ten judges, who score the other's outputs at the rate 1 - `loyalty`."""
    judge, item, system = one_at_a_time(rng, judges=10)
    return judge + 10 * (system ^ (rng.random(len(item)) > loyalty)), item, system


def own_items(rng: Random, shared: int = 0) -> Layout:
    judge, item, system = one_at_a_time(rng)
    return judge, item + system * (60 - shared), system


CASES: dict[str, tuple[Callable[[Random], Layout], World]] = {
    "Side by side": (side_by_side, World()),
    "One output at a time": (one_at_a_time, World()),
    "Very lenient and harsh judges (1.5)": (one_at_a_time, World(leniency=1.5)),
    "Strong tastes (0.6)": (one_at_a_time, World(taste=0.6)),
    "Strong tastes, 6 judges": (lambda rng: one_at_a_time(rng, 6), World(taste=0.6)),
    "Ceiling: the mean is 4.8": (one_at_a_time, World(middle=4.8)),
    "One score an output": (lambda rng: one_at_a_time(rng, 10, 1), World()),
    "90 judges of 4 scores each": (lambda rng: one_at_a_time(rng, 90), World()),
    "Uneven workloads": (lambda rng: one_at_a_time(rng, 40, zipf=1), World()),
    "Judges see mostly one system": (lambda rng: own_systems(rng, 0.85), World()),
    "Judges see only one system": (own_systems, World()),
    "Half of the items are shared": (lambda rng: own_items(rng, 30), World()),
    "No item is shared": (own_items, World()),
    "Two of five systems": (lambda rng: one_at_a_time(rng, 30, systems=5), World()),
    "A panel of 3 scores everything": (lambda rng: side_by_side(rng, 3), World(taste=0)),
    "A panel of 3 shares the outputs": (lambda rng: one_at_a_time(rng, 3, 1), World(taste=0)),
    "A panel of 1": (lambda rng: side_by_side(rng, 1, 1), World(taste=0)),
}


def draw(rng: Random, layout: Layout, world: World, gap: float) -> Floats:
    judge, item, system = layout
    judges, items, systems = (codes.max() + 1 for codes in layout)
    felt = world.middle + gap * (system == 1) + rng.normal(0, world.noise, len(item))
    felt += rng.normal(0, world.leniency, judges)[judge] + rng.normal(0, world.difficulty, items)[item]
    felt += rng.normal(0, world.taste, (judges, systems))[judge, system]
    felt += rng.normal(0, world.output, (items, systems))[item, system]
    return np.clip(np.round(felt), 1, 5)


def tabulate(layout: Layout) -> ScoreTable:
    rows = zip(*(codes.tolist() for codes in layout), strict=True)
    return ScoreTable.from_rows(
        Score(f"j{judge}", f"i{item}", f"s{system:04}", 0) for judge, item, system in rows
    )


def t_tests_on_judges_means(layout: Layout, scores: Floats) -> list[float]:
    """Return the p-values of Welch's test, and of the paired test of judges who scored both systems."""
    judge, _, system = layout
    a, b = (means_by(judge[system == each], scores[system == each], judge.max() + 1) for each in (0, 1))
    both, a_only, b_only = np.isfinite(a + b), a[np.isfinite(a)], b[np.isfinite(b)]
    if min(len(a_only), len(b_only)) < 2:
        return [np.nan, np.nan]
    paired = ttest_rel(a[both], b[both]).pvalue if both.sum() > 1 else np.nan
    return [ttest_ind(a_only, b_only, equal_var=False).pvalue, paired]


def error_rates(runs: int) -> None:
    print_head(
        "Design", "False: verdict", "unpaired t", "paired t", "Power: verdict", "unpaired t", "paired t"
    )
    for name, (deal, world) in CASES.items():
        rng = np.random.default_rng(0)
        found: dict[float, list[Mask]] = {0.0: [], GAP: []}
        for _ in range(runs // 50):
            layout = deal(rng)
            table = tabulate(layout)
            tests, means = ScoreTests(table, Design()), np.zeros(len(table.systems))
            for gap in [0.0] * 50 + [GAP] * 12:
                scores = draw(rng, layout, world, gap)
                pair = tests.run(scores, means, ["a", "b"])[1][0]
                claim = pair.panel if "panel" in name else pair.general
                found[gap].append(np.array([claim.p, *t_tests_on_judges_means(layout, scores)]) <= ALPHA)
        print_row(name, *(f"{share:.1%}" for each in found.values() for share in np.mean(each, axis=0)))


def speed(_: int) -> None:
    print_head("Scores", "Systems", "Judges", "Items", "Pairs", "Processor seconds", "Peak memory so far")
    for size, systems, judges, items in (
        (100_000, 1000, 200, 30_000),
        (1_000_000, 10, 500, 20_000),
        (1_000_000, 10, 20_000, 20_000),
        (1_000_000, 100, 500, 5_000),
    ):
        rng = np.random.default_rng(0)
        judge, item, system = (rng.integers(0, count, size) for count in (judges, items, systems))
        if systems > 100:  # Each item has three neighbouring systems, so few of the possible pairs meet.
            system = (item + system % 3) % systems
        table = replace(tabulate((judge, item, system)), score=draw(rng, (judge, item, system), World(), GAP))
        start = time.process_time()
        pairs = len(analyse(table)["questions"][0]["pairs"])
        seconds, memory = time.process_time() - start, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
        counts = (f"{count:,}" for count in (size, systems, judges, items, pairs))
        print_row(*counts, f"{seconds:.1f}", f"{memory // 1024} MB")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=2000)
    parser.add_argument("tables", nargs="*", default=["error_rates", "speed"])
    options = parser.parse_args()
    for table_name in options.tables:
        {"error_rates": error_rates, "speed": speed}[table_name](options.runs)
