"""The one reader of users' tables: CSV, TSV, XLSX, JSON, Parquet and WMT's test sets. Every cell is text."""

from regen_core.text.tables.reading import is_table, open_table, read_table
from regen_core.text.tables.table import Row, Table, TableStream, fold

__all__ = ["Row", "Table", "TableStream", "fold", "is_table", "open_table", "read_table"]
