"""Where `escape_cell` is still imported from."""

from regen_core.text.spreadsheet import escape_cell

__all__ = ["escape_cell"]
