"""A results document -> what people read: tables, plots, a report and files for other programs.

`render(results, "latex")` gives any of `FORMATS` as bytes.
"""

from regen_core.report.formats import FORMATS, Format, render

__all__ = ["FORMATS", "Format", "render"]
