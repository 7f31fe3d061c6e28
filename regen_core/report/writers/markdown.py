"""Results as GitHub-flavoured Markdown."""

import re

from regen_core.report.prose.finding import describe_finding
from regen_core.report.prose.wording import Results, all_notes, describe_sample
from regen_core.report.tables.building import build_tables
from regen_core.report.tables.table import ReportTable

__all__ = ["escape_markdown", "render_markdown"]

_SPECIAL = re.compile(r"[\\`*_\[\]<>|&~$#]")


def escape_markdown(text: str) -> str:
    """Put the text on one line, with nothing in it read as markup."""
    return _SPECIAL.sub(r"\\\g<0>", " ".join(text.split()))


def render_markdown(results: Results, *, title: str = "", methods: str = "") -> str:
    blocks = [
        f"# {escape_markdown(title or 'Results')}",
        f"**{escape_markdown(describe_finding(results))}** {escape_markdown(describe_sample(results))}.",
        "\n".join(f"- {escape_markdown(note)}" for note in all_notes(results)),
        *map(_lay_out, build_tables(results)),
        f"## Methods\n\n{escape_markdown(methods)}" if methods else "",
        f"Signature: {escape_markdown(results['signature'])}",
    ]
    return "\n\n".join(filter(None, blocks)) + "\n"


def _lay_out(table: ReportTable) -> str:
    grid = [
        [escape_markdown(column.heading) for column in table.columns],
        ["--:" if column.numeric else ":--" for column in table.columns],
    ]
    for row in table.rows:
        cells = zip(row, table.columns, strict=True)
        grid.append([cell if column.numeric else escape_markdown(cell) for cell, column in cells])
    lines = [f"| {' | '.join(row)} |" for row in grid]
    return "\n".join([f"## {escape_markdown(table.title)}", "", escape_markdown(table.caption), "", *lines])
