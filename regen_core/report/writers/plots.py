"""The three pictures as SVG or PDF, sized for a paper's column. The same results give the same bytes."""

import io
import re
import textwrap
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
from regen_core.report.prose.views import is_choice, question_views
from regen_core.report.prose.word_order import order_view
from regen_core.report.prose.wording import Results, marks, percent, whole
from regen_core.report.tables.scores import answer_shares
from regen_core.report.writers import charts

__all__ = ["render_plot"]

WIN, TIE, LOSS, INK = "#2457c5", "#cfd3d8", "#c2570c", "#1c2024"
SHADES = LinearSegmentedColormap.from_list("pale", ["#e39a66", "#f2f2f2", "#86a5e8"])
STRONG_SHADES = LinearSegmentedColormap.from_list("strong", [LOSS, TIE, WIN])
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
    """Draw the bars, ranking or matrix, with the signature in the file's metadata.

    The ranking has a panel for each question. For ratings, the bars are the scores given and the matrix is of
    systems by question.
    """
    if (ordered := order_view(results)) and picture != "ranking":
        raise InputError("Word orders have only one plot, of BLEU.", "Plot the ranking instead.")
    if not (
        views := [ordered] if ordered else [view for view in question_views(results) if view["judgements"]]
    ):
        raise InputError("There is nothing to plot: no judgement counts.", "Collect some judgements first.")
    if picture != "bars" and not (views := [view for view in views if view["kind"] != "label"]):
        raise InputError("Labels do not rank the systems.", "Plot the bars instead.")
    signature = _one_line(results["signature"])
    metadata = {"Description": signature, "Date": None}
    if format == "pdf":
        metadata = {"Subject": signature, "CreationDate": None}
    with _DRAWING, mpl.rc_context(STYLE), warnings.catch_warnings():  # type: ignore[arg-type]
        # An SVG keeps its text as text, and the viewer supplies the fonts that Matplotlib lacks.
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        figure = Figure()
        axes = figure.add_axes((0, 0, 1, 1))
        names = _Labels(spell_out=format == "pdf")
        if picture == "ranking":
            _draw_rankings(axes, views, names)
        elif is_choice(views[0]):
            (_draw_bars if picture == "bars" else _draw_matrix)(axes, views[0], names)
        elif picture == "bars":
            _draw_answers(axes, views[0], names)
        else:
            _draw_grid(axes, views, names)
        cautions, systems = marks(results), len(views[0]["systems"])
        if views[0]["name"] and (picture == "bars" or (picture == "matrix" and is_choice(views[0]))):
            cautions.append(names[views[0]["name"]])
        if systems > charts.MOST_SYSTEMS:
            cautions.append(f"The first {charts.MOST_SYSTEMS} of {whole(systems)} systems")
        if cautions:
            axes.set_title("\n".join(cautions), loc="left", fontsize=8, fontweight="bold", pad=20)
        file = io.BytesIO()
        figure.savefig(file, format=format, bbox_inches="tight", pad_inches=0.04, metadata=metadata)
    return file.getvalue()


def _one_line(text: str) -> str:
    return re.sub(r"[\x00-\x1f\x7f-\x9f\ufffe\uffff]", " ", text)


class _Labels:
    """Users' names as labels. A long one loses its middle; `spell_out` gives missing glyphs as codes."""

    def __init__(self, *, spell_out: bool) -> None:
        self.font, self.spell_out = get_font(findfont("DejaVu Sans")), spell_out

    def __getitem__(self, name: str) -> str:
        label = _one_line(name)
        if len(label) > LONGEST_NAME:
            label = f"{label[: LONGEST_NAME // 2]}…{label[-LONGEST_NAME // 2 :]}"
        if self.spell_out:
            label = "".join(c if self.font.get_char_index(ord(c)) else f"[U+{ord(c):04X}]" for c in label)
        return label


def _set_rows(axes: Axes, labels: list[str], width: float, row_height: float) -> None:
    axes.figure.set_size_inches(width, row_height * len(labels))  # type: ignore[union-attr]
    axes.set_yticks(range(len(labels)), labels)
    axes.set_ylim(len(labels) - 0.5, -0.5)


def _draw_bars(axes: Axes, results: Results, names: _Labels) -> None:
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


def _draw_answers(axes: Axes, view: Results, names: _Labels) -> None:
    """Stack the shares of a scale's answers. Labels stand side by side, as several may be chosen."""
    answers, by_system = answer_shares(view)
    systems, stacked = list(by_system)[: charts.MOST_SYSTEMS], view["kind"] == "rating"
    shares, rows = 100 * np.array([by_system[name] for name in systems]), np.arange(len(systems))
    for at in range(len(answers)):
        if stacked:
            colour = STRONG_SHADES(((charts.answer_square(view, at, len(answers)).share or 0) - 0.1) / 0.8)
            axes.barh(rows, shares[:, at], 0.72, shares[:, :at].sum(axis=1), color=colour)
        else:
            height = 0.8 / len(answers)
            axes.barh(rows - 0.4 + (at + 0.5) * height, shares[:, at], height)
    _set_rows(axes, [names[name] for name in systems], 2.7, 0.22 if stacked else 0.1 * (len(answers) + 1))
    axes.set(xlim=(0, 100), xlabel="Answers (%)")
    labels = [names[answer] for answer in answers]
    axes.legend(
        axes.containers, labels, loc="upper left", bbox_to_anchor=(1, 1), frameon=False, handlelength=0.8
    )


def _draw_rankings(axes: Axes, views: list[Results], names: _Labels) -> None:
    """Draw a panel for each question, side by side, with the systems in the first one's order."""
    panels = [charts.build_dots(view) for view in views]
    rows = list(dict.fromkeys(system["name"] for dots in panels for system in dots.systems))
    if not rows:
        raise InputError(" ".join(views[0]["ranking"]["notes"]), "Check which columns name the systems.")
    _set_rows(
        axes, [names[name] for name in rows], 2.7 if len(views) == 1 else 1.6, 0.27 if len(rows) < 9 else 0.16
    )
    for at, (view, dots) in enumerate(zip(views, panels, strict=True)):
        panel = axes.figure.add_axes((1.2 * at, 0, 1, 1), ylim=axes.get_ylim(), yticks=[]) if at else axes
        _draw_dots(panel, view, dots, rows)
        label = [
            names[view["name"]],
            dots.measure,
            textwrap.fill(dots.intervals, 28 if len(views) > 1 else 60),
        ]
        if len({system["group"] for system in dots.systems}) > 1:
            label.append("Dotted lines part groups that were never compared")
        panel.set_xlabel("\n".join(filter(None, label)))


def _draw_dots(axes: Axes, view: Results, dots: charts.Dots, rows: list[str]) -> None:
    if is_choice(view):
        axes.axvline(0, color=TIE, linewidth=0.8)
    for system in dots.systems:
        row = rows.index(system["name"])
        axes.plot(system["interval"] or [], [row] * len(system["interval"] or []), color=WIN, linewidth=1.2)
        axes.plot(system["value"], row, "o", color=WIN, markersize=4)
    for above, below in pairwise(dots.systems):
        if above["group"] != below["group"]:
            axes.axhline(rows.index(above["name"]) + 0.5, color=INK, linewidth=0.6, linestyle=":")


def _draw_grid(axes: Axes, views: list[Results], names: _Labels) -> None:
    headings, grid = charts.build_grid(views)
    _shade(axes, [[cell.square for cell in row] for row in grid.values()])
    for row, cells in enumerate(grid.values()):
        for column, cell in enumerate(cells):
            axes.text(
                column, row, cell.figure + f" ({cell.ranks})" * bool(cell.ranks), ha="center", va="center"
            )
    _set_rows(axes, [names[name] for name in grid], 0.95 * len(headings), 0.24)
    _set_columns(axes, [textwrap.fill(names[heading], 14) for heading in headings], slanted=False)
    axes.set_xlabel("Mean (rank range)")


def _shade(axes: Axes, squares: list[list[charts.Square]]) -> None:
    shares = np.array([[square.share for square in row] for row in squares], dtype=float)
    rows, columns = (np.arange(size + 1) - 0.5 for size in shares.shape)
    axes.pcolormesh(columns, rows, shares, cmap=SHADES, vmin=0.1, vmax=0.9, edgecolors="white", linewidth=0.8)


def _set_columns(axes: Axes, labels: list[str], *, slanted: bool) -> None:
    turn = {"rotation": 45, "ha": "right", "rotation_mode": "anchor"} if slanted else {}
    axes.set_xticks(range(len(labels)), labels, **turn)  # type: ignore[arg-type]
    axes.tick_params(length=0)
    axes.spines["bottom"].set_visible(False)


def _draw_matrix(axes: Axes, results: Results, names: _Labels) -> None:
    matrix = charts.build_matrix(results)
    dense = len(matrix) > charts.LARGEST_ROOMY_MATRIX
    _shade(axes, list(matrix.values()))
    for row, squares in enumerate(matrix.values()):
        for column, square in enumerate(squares):
            if square.share is not None:
                text = percent(square.share, 0 if dense else 1) + "*" * square.significant
                axes.text(
                    column, row, text, ha="center", va="center", size=5 if dense else 8, in_layout=False
                )
    labels, side = [names[name] for name in matrix], 0.22 if dense else 0.48
    _set_rows(axes, labels, side * len(labels), side)
    _set_columns(axes, labels, slanted=dense or max(map(len, labels)) > 6)
    label = "Row over column (%), ties left out"
    if any(square.significant for row in matrix.values() for square in row):
        label += f"\n* significant at {results['alpha']:g}, corrected"
        label += ", for these judges" * (results["speaks_for"] == "panel")
    axes.set_xlabel(label)
