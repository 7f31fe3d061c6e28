"""Parsing a file of judgements into a frame, and storing the frame so that it need not be parsed again."""

import json
import re
from array import array
from collections.abc import Iterator, Sequence
from itertools import islice
from tempfile import TemporaryFile
from typing import IO, Any

import numpy as np

from regen_core.batching import batched
from regen_core.errors import InputError
from regen_core.stats.common.columns import Codes
from regen_core.stats.importing.frame import CodedColumn, Frame
from regen_core.stats.importing.layout.tools import TOOLS, find_headerless
from regen_core.stats.importing.options import ImportOptions
from regen_core.text.files import Source, Upload, iter_bytes, join_blocks, name_of
from regen_core.text.limits import IN_MEMORY, Limits
from regen_core.text.tables import Row, TableStream, open_table

_BATCH = 100  # Longer-lived rows would set off full garbage collections.
_XML_START = re.compile(rb"(\xef\xbb\xbf)?\s*<(\?xml|appraise)")
_COMMON_COLUMNS = ("judge", "item", "system", "score", "rank", "question")


def load_frame(source: Source, options: ImportOptions | None = None, *, limits: Limits = IN_MEMORY) -> Frame:
    """Parse any table, or Appraise's XML. The options give the sheet, and help to find the header."""
    options, name = options or ImportOptions(), name_of(source)
    if isinstance(source, Upload) and not source.file.seekable():
        return _load_from_pipe(source, options, limits)
    start = next(iter_bytes(source, limits=limits), b"")
    if _XML_START.match(start):
        return _collect(_open_xml(join_blocks(iter_bytes(source, limits=limits)), name, limits))
    signs = [column for tool in TOOLS.values() for sign in tool.signs for column in sign]
    expect = {*filter(None, options.columns.values()), *signs, *_COMMON_COLUMNS}
    table = open_table(source, expect=expect, sheet=options.sheet, limits=limits)
    if name_columns := find_headerless(table.header):
        table = open_table(source, sheet=options.sheet, header=False, limits=limits)
        table.header = name_columns(len(table.header))
    return _collect(table)


def _load_from_pipe(source: Upload, options: ImportOptions, limits: Limits) -> Frame:
    """Spool a pipe to disk, since its start is read twice."""
    with TemporaryFile() as copy:
        copy.writelines(iter_bytes(source, limits=limits))
        return load_frame(Upload(source.name, copy), options, limits=limits)


def _collect(table: TableStream) -> Frame:
    lines, parts = array("q"), [(Codes(), array("i")) for _ in table.header]
    for batch in batched(table.rows, _BATCH):
        lines.extend([line for line, _ in batch])
        for (values, codes), cells in zip(parts, zip(*[row for _, row in batch], strict=True), strict=True):
            codes.extend(map(values.__getitem__, cells))
    columns = [CodedColumn(list(values), np.asarray(codes)) for values, codes in parts]
    return Frame(
        name=table.name,
        columns=dict(zip(_distinct(table.header), columns, strict=True)),
        lines=np.asarray(lines),
        records=np.arange(len(lines)),
        header_line=table.header_line,
        encoding=table.encoding,
        notes=table.notes,
    )


def _distinct(header: Sequence[str]) -> list[str]:
    """Number the repeats of a name: `vote`, `vote 2`."""
    names: dict[str, None] = {}
    for title in header:
        name, copy = title, 1
        while name in names:
            copy += 1
            name = f"{title} {copy}"
        names[name] = None
    return list(names)


def _open_xml(file: IO[bytes], name: str, limits: Limits) -> TableStream:
    """Make a row of each ranked translation, with the attributes of the elements around it."""
    from lxml import etree

    try:
        tree = etree.parse(file, etree.XMLParser(resolve_entities=False, no_network=True))
    except etree.XMLSyntaxError as error:
        raise InputError(f"This is not valid XML: {error.msg}.", "Export it again.", name) from None
    records = list(islice(_xml_records(tree), limits.rows + 1))
    if len(records) > limits.rows:
        raise InputError(f"The file has more than {limits.rows:,} ranks, the limit.", "Use a part.", name)
    if not records:
        cause = "This XML has no <translation rank=…>, so it is not Appraise's export of rankings."
        raise InputError(cause, "Convert it to CSV or JSON.", name)
    header = list(dict.fromkeys(key for _, record in records for key in record))
    rows: Iterator[Row] = ((line, [each.get(key, "").strip() for key in header]) for line, each in records)
    return TableStream(name=name, header=header, rows=rows, encoding=tree.docinfo.encoding)


def _xml_records(tree: Any) -> Iterator[tuple[int, dict[str, str]]]:
    for screen, ranking in enumerate(tree.xpath("//*[translation/@rank]"), 1):
        around = [*reversed(list(ranking.iterancestors())), ranking]
        shared = {key: value for element in around for key, value in element.items()}
        for output in ranking.iterfind("translation"):
            yield output.sourceline, shared | {"screen": str(screen)} | dict(output.items())


def save_frame(frame: Frame, file: IO[bytes]) -> None:
    """Write a frame as `load_frame` made it."""
    facts = {name: getattr(frame, name) for name in ("name", "header_line", "encoding", "notes")}
    values = {name: column.values for name, column in frame.columns.items()}
    np.save(file, np.frombuffer(json.dumps([facts, values], ensure_ascii=False).encode(), np.uint8))
    np.save(file, frame.lines)
    for column in frame.columns.values():
        np.save(file, column.codes)


def restore_frame(file: IO[bytes]) -> Frame:
    facts, values = json.loads(np.load(file).tobytes())
    lines = np.load(file)
    columns = {name: CodedColumn(each, np.load(file)) for name, each in values.items()}
    return Frame(**facts, columns=columns, lines=lines, records=np.arange(len(lines)))
