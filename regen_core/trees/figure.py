"""The paper's Figure 1, BLEU against the beam K, with the time that each K takes beside it."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from regen_core.errors import InputError
from regen_core.saving import check_output, replacing
from regen_core.trees.scoring import Scores

if TYPE_CHECKING:
    from matplotlib.axes import Axes

#: The beams to try. The last is the exact search.
BEAMS = (1, 2, 3, 5, 10, 20, 30, 50, 100, 0)

_FORMATS = (".svg", ".png", ".pdf")
_BEAM_COLOUR, _EXACT_COLOUR = "#1f5fa8", "#b4500f"


def check_figure_path(path: Path) -> None:
    if path.suffix.lower() not in _FORMATS:
        raise InputError("The figure's format is not known.", f"End its name in {', '.join(_FORMATS)}.", path)
    check_output(path)


def plot_beams(scores: Sequence[Scores], model: str, path: Path) -> None:
    """Plot BLEU and time against the beam. `scores` has an entry for each of `BEAMS`."""
    import matplotlib  # Slow to import.
    from matplotlib.figure import Figure

    check_figure_path(path)
    figure = Figure(figsize=(9, 3.6), layout="constrained")
    quality, cost = figure.subplots(1, 2, gridspec_kw={"wspace": 0.08})
    _draw(quality, [each.bleu for each in scores], "BLEU")
    _draw(cost, [each.seconds for each in scores], "Seconds")
    cost.set_ylim(0, 1.1 * max(each.seconds for each in scores))
    quality.legend(loc="lower right", frameon=False)
    figure.suptitle(f"The {model} model on {scores[0].sentences:,} trees")
    with matplotlib.rc_context({"svg.fonttype": "none", "svg.hashsalt": "regen"}), replacing(path) as file:
        figure.savefig(file, format=path.suffix[1:].lower(), dpi=150)


def _draw(axes: "Axes", values: Sequence[float], label: str) -> None:
    beams = BEAMS[:-1]
    axes.plot(beams, values[:-1], marker="o", color=_BEAM_COLOUR, label="K-best nearest neighbour")
    axes.axhline(values[-1], linestyle="--", color=_EXACT_COLOUR, label="Exact search")
    axes.set(xscale="log", xlabel="Beam K", ylabel=label)
    axes.set_xticks(beams, list(map(str, beams)))
    axes.minorticks_off()
    axes.grid(axis="y", color="#e4e4e4")
    axes.spines[["top", "right"]].set_visible(False)
