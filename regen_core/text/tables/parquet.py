"""Parquet files as tables. Nested values are named as JSON's are."""

from collections.abc import Iterator

import pyarrow
import pyarrow.parquet

from regen_core.errors import InputError
from regen_core.text.limits import Limits, describe_size
from regen_core.text.tables.records import Record, tabulate_records
from regen_core.text.tables.table import TableStream

# Small, since a repeated value is stored once and takes its full size in every row that is read.
_BATCH_ROWS = 64


def read_parquet(content: bytes, name: str, limits: Limits) -> TableStream:
    """Read a Parquet file. Its rows are numbered from 1, in place of lines."""
    try:
        return tabulate_records(_records(content, name, limits), name, limits)
    except (pyarrow.ArrowException, OSError, OverflowError, UnicodeError):
        raise InputError("The Parquet file is damaged or was cut short.", "Save it again.", name) from None


def _records(content: bytes, name: str, limits: Limits) -> Iterator[Record]:
    file = pyarrow.parquet.ParquetFile(pyarrow.BufferReader(content))
    limits.check_rows(file.metadata.num_rows, name)
    limits.check_columns(file.metadata.num_columns, name)
    groups = map(file.metadata.row_group, range(file.num_row_groups))
    _check_size(sum(group.total_byte_size for group in groups), name, limits)
    count = size = 0
    for batch in file.iter_batches(_BATCH_ROWS, use_threads=False):
        size += batch.nbytes
        _check_size(size, name, limits)
        yield from enumerate(batch.to_pylist(), count + 1)
        count += batch.num_rows


def _check_size(size: int, name: str, limits: Limits) -> None:
    if size > limits.unpacked_bytes:
        cause = f"The table unpacks to more than {describe_size(limits.unpacked_bytes)}, the limit."
        raise InputError(cause, "Use a part of it.", name)
