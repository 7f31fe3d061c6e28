"""Reads a file of judgements, and says what became of each row."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import PurePath

import numpy as np

from regen_core.errors import InputError
from regen_core.stats.analysis import analyse
from regen_core.stats.design import Design
from regen_core.stats.figures import Row, name_some
from regen_core.stats.importing.archive import is_archive, read_archive
from regen_core.stats.importing.exclusions import apply_exclusions
from regen_core.stats.importing.layout import find_layout, likely_columns
from regen_core.stats.importing.options import FIELDS, ImportOptions, NeedsMapping
from regen_core.stats.importing.rows import RowReader
from regen_core.stats.judgements import REGULAR, Judgements
from regen_core.text.files import Source, name_of
from regen_core.text.limits import IN_MEMORY, Limits
from regen_core.text.spreadsheet import unescape_cell
from regen_core.text.tables import open_table

TASK_COLUMNS = ("HITId", "_unit_id")
STOPPING_IGNORED = (
    "This study stopped pairs once they were settled, which the tests of a bare table do not allow for. "
    "Report the verdicts from the study's archive."
)


@dataclass(frozen=True)
class Imported:
    judgements: Judgements
    source: Row
    """The `source` of the results document."""
    simulated: bool = False
    stopped: bool = False
    """The file is the export of a study with optional stopping."""


def read_judgements(
    source: Source, options: ImportOptions | None = None, *, limits: Limits = IN_MEMORY
) -> Imported:
    """Read our table, a WMT ranking, an arena file, a crowd platform's report, or any mapped table."""
    options = options or ImportOptions()
    table = open_table(source, expect=likely_columns(options), sheet=options.sheet, limits=limits)
    layout = find_layout(table, options)
    escaped = layout.format == "regen" and not {".xlsx", ".json", ".jsonl"} & set(_suffixes(source))
    reader = RowReader(table, layout, options, unescape_cell if escaped else None)
    judgements = Judgements.from_rows(reader)
    _refuse_misreading(reader)
    judgements, dropped = apply_exclusions(judgements, options, table.name)
    account = {
        "name": PurePath(table.name).name,
        "format": layout.format,
        "columns": {name: table.header[layout.columns[name]] for name in FIELDS if name in layout.columns},
        "rows": reader.rows,
        "filtered": dict(reader.filtered + dropped),
        "invalid": reader.invalid,
        "invalid_rows": reader.invalid_rows,
        "notes": [*table.notes, *_remarks(reader, judgements)],
    }
    return Imported(judgements, account, reader.simulated, reader.stopped)


def analyse_file(
    source: Source,
    options: ImportOptions | None = None,
    *,
    alpha: float | None = None,
    expected_order: Sequence[str] = (),
    limits: Limits = IN_MEMORY,
) -> Row:
    """The results document of a file of judgements, or of a study's archive (.zip)."""
    options = options or ImportOptions()
    if is_archive(source):
        if expected_order or alpha is not None or any(vars(options).values()):
            raise InputError(
                "An archive is analysed by its study's own rules, so it takes no options.",
                "Drop them, or unpack the archive and analyse its table of judgements.",
                name_of(source),
            )
        return analyse(*read_archive(source, limits=limits))
    design = Design(alpha=0.05 if alpha is None else alpha, expected_order=expected_order)
    imported = read_judgements(source, options, limits=limits)
    design = replace(design, simulated=imported.simulated, screening=_describe_screening(options))
    results: Row = analyse(imported.judgements, design) | {"source": imported.source}
    if imported.stopped:
        results["notes"].insert(0, {"code": "stopping_ignored", "text": STOPPING_IGNORED})
    return results


def _suffixes(source: Source) -> list[str]:
    return PurePath(name_of(source).lower()).suffixes


def _describe_screening(options: ImportOptions) -> str:
    rules = [f"chose-{name}" for name in options.drop_judges_choosing]
    return ",".join(rules + [f"named-{len(options.drop_judges)}"] * bool(options.drop_judges))


def _refuse_misreading(reader: RowReader) -> None:
    """A few bad rows are named and passed over. Many alike mean that the file is not what we take it for."""
    kept = reader.rows - reader.filtered.total()
    if reader.rows and not kept and reader.options.where:
        cause = f"The filters leave none of the {reader.rows:,} rows."
        raise InputError(cause, "Check their values against the file.", reader.table.name)
    for answer, count in reader.unknown_answers.most_common(1):
        if reader.invalid == kept or count >= max(20, kept / 10):
            others = name_some([f"“{each}”" for each, _ in reader.unknown_answers.most_common()])
            raise NeedsMapping(
                f"{reader.unknown_answers.total():,} of {kept:,} answers are not known: {others}.",
                f"Say what each means, as in --answer '{answer}=tie' (1, 2, tie or invalid).",
                reader.table.name,
                reader.invalid_rows[0]["line"],
            )
    if reader.invalid and reader.invalid == kept:
        first = reader.invalid_rows[0]
        cause = f"No row can be read. {first['cause']}"
        raise InputError(cause, "Check the column mapping.", reader.table.name, first["line"])


def _remarks(reader: RowReader, table: Judgements) -> Iterator[str]:
    regular = table.where(table.kind == REGULAR)
    names = regular.system_names()
    if len(reader.languages) > 1:
        pairs = name_some(sorted(reader.languages))
        yield f"The language pairs {pairs} are pooled. To take one, filter on srclang and trglang."
    if reader.layout.format == "wmt" and (joined := sum("+" in name for name in names)):
        yield (
            f"{joined} names join systems that gave the same output with “+”. Each is taken as one system; "
            "for a ranking of the real systems, split them (--split-systems)."
        )
    item = reader.layout.columns.get("item")
    if item is not None and len(names) > 2 and (column := reader.table.header[item]) in TASK_COLUMNS:
        yield (
            f"Each {column} is taken as a sentence. If a sentence is in several, map the item to its id, or "
            "the ranking's intervals may be too narrow."
        )
    if reader.unreadable_times:
        yield f"Times that are not a number of seconds are taken as unknown: {reader.unreadable_times:,}."
    spellings = Counter(name.casefold() for name in names)
    if alike := [name for name in names if spellings[name.casefold()] > 1]:
        yield f"These names differ only in case, and are taken as different systems: {name_some(alike)}."
    counted = regular.where(regular.counted)
    keys = np.stack([counted.judge_cluster, counted.item_cluster, counted.pair])
    keys = keys[:, np.lexsort(keys)]
    if repeats := int(np.sum(np.all(keys[:, 1:] == keys[:, :-1], axis=0))):
        yield f"Judgements that repeat a judge, item and pair are kept: {repeats:,}."
