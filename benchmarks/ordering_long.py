"""Proves long sentences unchopped with the large 4-gram, and plots time against length.

Run as `python -m benchmarks.ordering_long [--plot FILE.svg]`.
"""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from statistics import median
from typing import NamedTuple

from matplotlib import rc_context
from matplotlib.figure import Figure

from benchmarks.ordering_data import load_4gram, make_parser, read_sentences
from regen_core.ordering import Ordering, order_bag


class Band(NamedTuple):
    """The first so many bags of these lengths, the seconds for each, and the share that must be proved."""

    fewest: int
    most: int
    bags: int
    time_limit: float
    target: float


BANDS = [
    Band(5, 20, 831, 10, 1.0),
    Band(21, 30, 150, 10, 1.0),
    Band(31, 40, 50, 30, 0.8),
    Band(41, 50, 30, 5, 1.0),
    Band(51, 60, 10, 30, 0.9),
]


def describe(band: Band, found: Sequence[Ordering]) -> str:
    times = [ordering.seconds for ordering in found]
    gaps = [ordering.gap for ordering in found if ordering.gap]
    cells = [
        f"{band.fewest}-{band.most}",
        f"{band.time_limit:g} s",
        f"{sum(ordering.optimal for ordering in found)} of {len(found)}",
        f"{1e3 * median(times):,.1f} ms",
        f"{max(times):.2f} s",
        f"{max(gaps, default=0):.2f}",
    ]
    return f"| {' | '.join(cells)} |"


def plot(found: Sequence[Ordering], path: Path) -> None:
    figure = Figure(figsize=(7.5, 4.2), layout="constrained")
    axes = figure.subplots()
    for optimal, label, colour, marker in (
        (True, "Proved", "#7aa6d6", "."),
        (False, "Out of time", "#c2410c", "x"),
    ):
        points = [
            (len(ordering.words), ordering.seconds) for ordering in found if ordering.optimal == optimal
        ]
        if points:
            axes.plot(*zip(*points, strict=True), marker, color=colour, label=label, markersize=5)
    by_length = defaultdict(list)
    for ordering in found:
        by_length[len(ordering.words)].append(ordering.seconds)
    lengths = [length for length in sorted(by_length) if len(by_length[length]) >= 3]
    axes.plot(lengths, [median(by_length[length]) for length in lengths], color="#12355b", label="Median")
    axes.set(xlabel="Words in the bag", ylabel="Time to order one bag", yscale="log")
    axes.set_yticks([1e-4, 1e-3, 1e-2, 0.1, 1, 10], ["0.1 ms", "1 ms", "10 ms", "0.1 s", "1 s", "10 s"])
    axes.minorticks_off()
    axes.grid(axis="y", color="#e5e5e5")
    axes.spines[["top", "right"]].set_visible(False)
    axes.legend(frameon=False, loc="upper left")
    with rc_context({"svg.hashsalt": "regen"}):
        figure.savefig(path, metadata={"Date": None})


def main() -> None:
    parser = make_parser(__doc__)
    parser.add_argument("--plot", type=Path, help="where to draw time against length, as SVG")
    arguments = parser.parse_args()
    model, everything, missed = load_4gram("large", arguments), [], False
    print("| Words | Limit | Proved | Median | Longest | Largest gap |")
    for band in BANDS:
        bags = read_sentences(arguments.data, band.fewest, band.most)[: band.bags]
        found = [order_bag(bag, model, time_limit=band.time_limit, tokenised=True) for bag in bags]
        print(describe(band, found), flush=True)
        missed |= sum(ordering.optimal for ordering in found) < band.target * len(found)
        everything += found
    if arguments.plot:
        plot(everything, arguments.plot)
    if missed:
        raise SystemExit("A target was missed.")


if __name__ == "__main__":
    main()
