"""The plot of each solver's score and BLEU against its time."""

from collections.abc import Mapping, Sequence
from itertools import cycle
from pathlib import Path
from typing import Any

from regen_core.errors import InputError
from regen_core.ordering.comparison import Summary
from regen_core.saving import check_output, replacing

__all__ = ["check_plot", "plot_solvers"]

FORMATS = (".svg", ".pdf", ".png")
MARKERS = "osD^vP*X"


def check_plot(path: Path) -> None:
    """Raise `InputError`, before the work, if the plot could not be saved."""
    if path.suffix.lower() not in FORMATS:
        raise InputError(
            "The plot's format is unknown.", f"End its name in one of {', '.join(FORMATS)}.", path
        )
    check_output(path)


def plot_solvers(tests: Mapping[str, Sequence[Summary]], path: Path) -> None:
    """Save a row of two panels for each test set, by its title."""
    import matplotlib as mpl  # It is slow to import.
    from matplotlib.figure import Figure

    style = {"font.size": 9, "pdf.fonttype": 42, "svg.fonttype": "none"}
    with mpl.rc_context(style):  # type: ignore[arg-type]
        figure = Figure(figsize=(8.5, 3.2 * len(tests)), layout="constrained")
        for row, (title, summaries) in zip(
            figure.subplots(len(tests), 2, squeeze=False), tests.items(), strict=True
        ):
            _draw(row[0], summaries, "log10prob", "Mean n-gram score (log10)")
            _draw(row[1], summaries, "bleu", "BLEU")
            row[0].set_title(title, loc="left", parse_math=False)
            row[1].legend(loc="center left", bbox_to_anchor=(1, 0.5), frameon=False)
        with replacing(path) as file:
            figure.savefig(file, format=path.suffix[1:].lower(), dpi=200)


def _draw(axes: Any, summaries: Sequence[Summary], measure: str, label: str) -> None:
    for summary, marker in zip(summaries, cycle(MARKERS)):
        axes.plot(summary.seconds, getattr(summary, measure), marker, label=summary.name, markersize=7)
    axes.axhline(getattr(summaries[0], measure), color="0.7", linewidth=0.8, linestyle="--", zorder=0)
    axes.set(xscale="log", xlabel="Seconds a bag", ylabel=label)
    axes.margins(0.12)
    axes.spines[["top", "right"]].set_visible(False)
