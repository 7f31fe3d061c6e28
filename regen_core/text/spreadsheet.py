"""Keeping text as text in a CSV file that a spreadsheet will open."""

import re

__all__ = ["escape_cell", "unescape_cell"]

# Spreadsheets may skip blanks before a formula, and East Asian ones accept the full-width signs.
# Apostrophes are part of the pattern so that a text which already starts with one comes back whole.
_FORMULA = re.compile(r"'*(?:[\t\r]|\s*[=+\-@＝＋－＠])")


def escape_cell(text: str) -> str:
    """Put an apostrophe before a text that a spreadsheet would run as a formula."""
    return f"'{text}" if _FORMULA.match(text) else text


def unescape_cell(cell: str) -> str:
    """Undo `escape_cell` exactly."""
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell
