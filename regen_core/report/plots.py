"""The three pictures as SVG or PDF, sized for a paper's column. The same results give the same bytes."""

import io
import re
import threading
import warnings
from itertools import pairwise

import matplotlib as mpl
import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure
from matplotlib.font_manager import findfont, get_font

from regen_core.errors import InputError
from regen_core.report import charts
from regen_core.report.wording import Results, confidence, marks, percent, whole

__all__ = ["render_plot"]

WIN, TIE, LOSS, INK = "#2457c5", "#cfd3d8", "#c2570c", "#1c2024"
LONGEST_NAME = 60
STYLE = {
    "font.family": "DejaVu Sans",
    "font.size": 8,
    "text.parse_math": False,
    "text.usetex": False,
    "axes.linewidth": 0.6,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.spines.left": False,
    "ytick.major.size": 0,
    "pdf.fonttype": 42,  # Publishers refuse Type 3 fonts.
    "svg.fonttype": "none",
    "svg.hashsalt": "regen",
}
# Matplotlib's settings are global, and the site serves requests in threads.
_DRAWING = threading.Lock()


def render_plot(results: Results, picture: str, format: str) -> bytes:
    """`picture` is bars, ranking or matrix. The signature goes in the file's metadata."""
    if not results["judgements"]:
        raise InputError("There is nothing to plot: no judgement counts.", "Collect some judgements first.")
    draw = {"bars": _draw_bars, "ranking": _draw_ranking, "matrix": _draw_matrix}[picture]
    signature = _one_line(results["signature"])
    metadata = {"Description": signature, "Date": None}
    if format == "pdf":
        metadata = {"Subject": signature, "CreationDate": None}
    with _DRAWING, mpl.rc_context(STYLE), warnings.catch_warnings():  # type: ignore[arg-type]
        # An SVG keeps its text as text, and the viewer supplies the fonts that Matplotlib lacks.
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        figure = Figure()
        axes = figure.add_axes((0, 0, 1, 1))
        draw(axes, results, _name_systems(results, spell_out=format == "pdf"))
        cautions = marks(results)
        if len(results["systems"]) > charts.MOST_SYSTEMS:
            cautions.append(f"The first {charts.MOST_SYSTEMS} of {whole(len(results['systems']))} systems")
        if cautions:
            axes.set_title("\n".join(cautions), loc="left", fontsize=8, fontweight="bold", pad=20)
        file = io.BytesIO()
        figure.savefig(file, format=format, bbox_inches="tight", pad_inches=0.04, metadata=metadata)
    return file.getvalue()


def _one_line(text: str) -> str:
    return re.sub(r"[\x00-\x1f\x7f-\x9f\ufffe\uffff]", " ", text)


def _name_systems(results: Results, *, spell_out: bool) -> dict[str, str]:
    """A long name loses its middle. In a PDF, a character that the font lacks is written as a code point."""
    font, labels = get_font(findfont("DejaVu Sans")), {}
    for system in results["systems"]:
        label = _one_line(system["name"])
        if len(label) > LONGEST_NAME:
            label = f"{label[: LONGEST_NAME // 2]}…{label[-LONGEST_NAME // 2 :]}"
        if spell_out:
            label = "".join(c if font.get_char_index(ord(c)) else f"[U+{ord(c):04X}]" for c in label)
        labels[system["name"]] = label
    return labels


def _set_rows(axes: Axes, labels: list[str], width: float, row_height: float) -> None:
    axes.figure.set_size_inches(width, row_height * len(labels))  # type: ignore[union-attr]
    axes.set_yticks(range(len(labels)), labels)
    axes.set_ylim(len(labels) - 0.5, -0.5)


def _draw_bars(axes: Axes, results: Results, names: dict[str, str]) -> None:
    bars = charts.build_bars(results)
    paired = bars[0].pair is not None
    kinds = ("Left won", "Tie", "Right won") if paired else ("Wins", "Ties", "Losses")
    shares = np.array([bar.shares for bar in bars])
    starts = np.cumsum(shares, axis=1) - shares
    for at, (kind, colour) in enumerate(zip(kinds, (WIN, TIE, LOSS), strict=True)):
        drawn = axes.barh(range(len(bars)), shares[:, at], 0.72, starts[:, at], color=colour, label=kind)
        counts = [whole((bar.wins, bar.ties, bar.losses)[at]) for bar in bars]
        fitting = [
            n if share > 2.6 * len(n) + 1 else "" for n, share in zip(counts, shares[:, at], strict=True)
        ]
        axes.bar_label(drawn, fitting, label_type="center", color=INK if colour == TIE else "white", size=7)
    _set_rows(axes, [names[bar.system] for bar in bars], 2.7, 0.27 if paired else 0.18)
    if paired:
        right = axes.secondary_yaxis("right")
        right.set_yticks(range(len(bars)), [names[bar.opponent or ""] for bar in bars])
        right.spines["right"].set_visible(False)
    axes.set(xlim=(0, 100), xlabel="Judgements (%)")
    axes.legend(
        ncols=3, loc="lower center", bbox_to_anchor=(0.5, 1), frameon=False, handlelength=0.8, borderaxespad=0
    )


def _draw_ranking(axes: Axes, results: Results, names: dict[str, str]) -> None:
    systems = charts.ranked_systems(results)
    if not systems:
        raise InputError(" ".join(results["ranking"]["notes"]), "Check which columns name the systems.")
    axes.axvline(0, color=TIE, linewidth=0.8)
    for row, system in enumerate(systems):
        if system["interval"]:
            axes.plot(system["interval"], [row, row], color=WIN, linewidth=1.2)
    axes.plot([system["strength"] for system in systems], range(len(systems)), "o", color=WIN, markersize=4)
    for row, (above, below) in enumerate(pairwise(systems)):
        if above["group"] != below["group"]:
            axes.axhline(row + 0.5, color=INK, linewidth=0.6, linestyle=":")
    _set_rows(axes, [names[system["name"]] for system in systems], 2.7, 0.27 if len(systems) < 9 else 0.16)
    label = "Strength (log odds)"
    if any(system["interval"] for system in systems):
        label += f", with {confidence(results)} intervals"
    if len(results["ranking"]["groups"]) > 1:
        label += "\nDotted lines part groups that were never compared"
    axes.set_xlabel(label)


def _draw_matrix(axes: Axes, results: Results, names: dict[str, str]) -> None:
    matrix = charts.build_matrix(results)
    dense = len(matrix) > charts.LARGEST_ROOMY_MATRIX
    shares = np.array([[square.share for square in row] for row in matrix.values()], dtype=float)
    edges = np.arange(len(matrix) + 1) - 0.5
    shades = LinearSegmentedColormap.from_list("preference", ["#e39a66", "#f2f2f2", "#86a5e8"])
    axes.pcolormesh(edges, edges, shares, cmap=shades, vmin=0.1, vmax=0.9, edgecolors="white", linewidth=0.8)
    for row, squares in enumerate(matrix.values()):
        for column, square in enumerate(squares):
            if square.share is not None:
                text = percent(square.share, 0 if dense else 1) + "*" * square.significant
                axes.text(
                    column, row, text, ha="center", va="center", size=5 if dense else 8, in_layout=False
                )
    labels, side = [names[name] for name in matrix], 0.22 if dense else 0.48
    _set_rows(axes, labels, side * len(labels), side)
    slanted = dense or max(map(len, labels)) > 6
    turn = {"rotation": 45, "ha": "right", "rotation_mode": "anchor"} if slanted else {}
    axes.set_xticks(range(len(labels)), labels, **turn)  # type: ignore[arg-type]
    axes.tick_params(length=0)
    axes.spines["bottom"].set_visible(False)
    label = "Row over column (%), ties left out"
    if any(square.significant for row in matrix.values() for square in row):
        label += f"\n* significant at {results['alpha']:g}, corrected"
    axes.set_xlabel(label)
