"""The forms that a results document can take."""

import json
from dataclasses import dataclass

from regen_core.errors import InputError
from regen_core.report.prose.methods import describe_analysis
from regen_core.report.prose.wording import Results

__all__ = ["FORMATS", "Format", "render"]


@dataclass(frozen=True)
class Format:
    """`suffix` ends the name of a file in this format."""

    suffix: str
    media_type: str
    binary: bool = False


FORMATS = {
    "text": Format("results.txt", "text/plain; charset=utf-8"),
    "json": Format("results.json", "application/json"),
    "markdown": Format("results.md", "text/markdown; charset=utf-8"),
    "latex": Format("tables.tex", "application/x-tex; charset=utf-8"),
    "html": Format("report.html", "text/html; charset=utf-8"),
    "workbook": Format(
        "results.xlsx", "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet", binary=True
    ),
    "bars-svg": Format("bars.svg", "image/svg+xml"),
    "bars-pdf": Format("bars.pdf", "application/pdf", binary=True),
    "ranking-svg": Format("ranking.svg", "image/svg+xml"),
    "ranking-pdf": Format("ranking.pdf", "application/pdf", binary=True),
    "matrix-svg": Format("matrix.svg", "image/svg+xml"),
    "matrix-pdf": Format("matrix.pdf", "application/pdf", binary=True),
}


def render(results: Results, format: str, *, title: str = "", methods: str = "") -> bytes:
    """Write the document in one of `FORMATS`, text as UTF-8. `methods` replaces the methods paragraph."""
    if format not in FORMATS:
        raise InputError(f"There is no format “{format}”.", f"Choose one of: {', '.join(FORMATS)}.")
    methods = methods or describe_analysis(results)
    # Each writer is imported on demand: Matplotlib alone takes longer to load than a page may take.
    match format:
        case "json":
            return (json.dumps(results, ensure_ascii=False, allow_nan=False, indent=1) + "\n").encode()
        case "text":
            from regen_core.report.writers.text import render_text

            return (render_text(results, title=title, methods=methods) + "\n").encode()
        case "markdown":
            from regen_core.report.writers.markdown import render_markdown

            return render_markdown(results, title=title, methods=methods).encode()
        case "latex":
            from regen_core.report.writers.latex import render_latex

            return render_latex(results, title=title, methods=methods).encode()
        case "html":
            from regen_core.report.writers.page import render_report

            return render_report(results, title=title, methods=methods).encode()
        case "workbook":
            from regen_core.report.writers.workbook import render_workbook

            return render_workbook(results, title=title, methods=methods)
    from regen_core.report.writers.plots import render_plot

    return render_plot(results, *format.split("-"))
