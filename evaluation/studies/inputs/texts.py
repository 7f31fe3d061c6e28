"""One text for each sentence, from a line-aligned file or from a column of a wide or long table."""

import re
import unicodedata
from collections import Counter
from dataclasses import dataclass, field, replace
from itertools import pairwise

from evaluation.config import limits
from evaluation.config.mistakes import suggest
from evaluation.config.systems import Texts
from evaluation.storage.files import Files
from evaluation.studies.inputs.titles import (
    Role,
    choose_column,
    conversation_roles,
    find_documents,
    find_ids,
    is_part,
    role_of,
    wordy_columns,
)
from regen_core.errors import InputError
from regen_core.text.files import Source, TextFile, name_of
from regen_core.text.media import is_zip, read_media
from regen_core.text.tables import Row, Table, fold, is_table, read_table, wmt
from regen_core.text.tables.messages import add_turns

_SENTENCE = re.compile(r"\S+( \S+){2,}[.!?]")
_RECORD = re.compile(r'\{\s*"|[^\t]+\t')


@dataclass(frozen=True)
class Column:
    """Texts in the order of their file. `keys` is set if the file gives ids.

    `clues` has, by title, the other columns that may say which sentence a row belongs to. `others` names the
    file's other texts, `notes` tell how it was read, and `doubts` what in it deserves a warning.
    """

    file: str
    texts: list[str]
    keys: list[str] | None = None
    lines: list[int] | None = None
    unit: str = "lines"
    title: str = ""
    id_title: str = "id"
    clues: dict[str, list[str]] = field(default_factory=dict)
    others: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    doubts: list[str] = field(default_factory=list)

    def line(self, index: int) -> int:
        return self.lines[index] if self.lines else index + 1


class ColumnReader:
    """Reads columns from a study's files, parsing each table once however many systems it holds."""

    def __init__(self, files: Files) -> None:
        self.files = files
        self._tables: dict[tuple[str | None, ...], tuple[Table, set[int]]] = {}

    def read(self, where: Texts, role: Role, name: str, key: str = "column") -> Column:
        """Read the texts that have this role. `name` is whose they are, and `key` what sets their column."""
        if where.system_value and not where.system_column:
            cause = "system_value does nothing without system_column."
            raise InputError(cause, "Name the column of system names.", where.file)
        layout = (where.column, where.id_column, where.system_column, where.sheet, where.header is not None)
        if not (is_table(str(where.file)) or any(layout)):
            column = _read_lines(self.files[str(where.file)])
            if not wmt.START.match("\n".join(column.texts[:20])):
                return column
        return self._read_table(where, role, name, key)

    def table(self, where: Texts) -> Table:
        return self._load(where)[0]

    def documents(self, where: Texts) -> str | None:
        """Return the title of the table's column of documents, if it has one."""
        table = self.table(where)
        rows = _rows_of_first_system(table, where.system_column) if where.system_column else table.rows
        return None if (index := find_documents(table, rows)) is None else table.header[index]

    def offered(self, where: Texts) -> Table:
        """Return the table without the raw parts of conversations, which its turns stand for."""
        table, replaced = self._load(where)
        if not replaced:
            return table
        kept = [index for index in range(len(table.header)) if index not in replaced]
        rows = [(line, [cells[index] for index in kept]) for line, cells in table.rows]
        return replace(table, header=[table.header[index] for index in kept], rows=rows)

    def _load(self, where: Texts) -> tuple[Table, set[int]]:
        key = (where.file, where.sheet, str(where.header))
        if key not in self._tables and is_zip(str(where.file)):
            self._tables[key] = read_media(self.files[str(where.file)]), set()
        if key not in self._tables:
            table = read_table(
                self.files[str(where.file)],
                expect=[name for name in (where.column, where.id_column, where.system_column) if name],
                sheet=where.sheet,
                header=where.header is not False,
                limits=limits.TEXTS,
            )
            if not table.rows:
                raise InputError("The table has a header and no rows.", "Check the file.", table.name)
            if where.sheet and not table.sheet:
                raise InputError("A sheet is named, but this is no workbook.", "Remove `sheet`.", table.name)
            if where.header is False and table.header[0] != "column 1":
                raise InputError("This kind of file has no header row.", "Remove `header`.", table.name)
            self._tables[key] = add_turns(table)
        return self._tables[key]

    def _read_table(self, where: Texts, role: Role, name: str, key: str) -> Column:
        table, replaced = self._load(where)
        rows, unit = table.rows, "rows"
        if where.system_column and (value := where.system_value or (name if role == Role.OUTPUT else None)):
            rows, unit = _rows_of_system(table, where.system_column, value), f"rows of “{value}”"
        # A long table repeats a source, a tag or an original on each system's row.
        repeats = bool(where.system_column) and unit == "rows"
        first = _rows_of_first_system(table, where.system_column) if where.system_column and repeats else rows
        ids = _id_columns(table, first, where.id_column)
        among = [index for index in range(len(table.header)) if index not in ids and index not in replaced]
        index = _text_column(table, where, role, name, key, among)
        if not ids and role == Role.OUTPUT and where.system_column is None:
            _refuse_several_systems(table)
        if is_zip(str(where.file)):
            rows = [row for row in rows if row[1][index]]  # A missing file is no empty output.
        by_id = _by_id(table, rows, ids, index, repeats=repeats) if ids else {}
        rows = list(by_id.values()) or first
        whole = among if is_zip(str(where.file)) else conversation_roles(table)
        clues = [
            each for each in among if _is_clue(table.header[each], where) and each not in (index, *whole)
        ]
        return Column(
            file=table.name,
            texts=[cells[index] for _, cells in rows],
            keys=list(by_id) or None,
            lines=[line for line, _ in rows],
            unit=unit,
            title=table.header[index],
            id_title=" and ".join(table.header[each] for each in ids),
            clues={table.header[each]: [cells[each] for _, cells in rows] for each in clues},
            others=[
                table.header[each]
                for each in wordy_columns(table)
                if each in among and not is_part(table, each, [index])
            ],
            notes=[*_encoding_note(table.encoding), *table.notes],
            doubts=_doubts(table, where),
        )


def _read_lines(source: Source) -> Column:
    file = TextFile(source, limits.TEXTS)
    texts = [line.strip() for line in file.lines()]
    if not any(texts):
        raise InputError("The file is empty.", "Check that it is the right one.", file.name)
    doubts = []
    if len(texts) > 1 and all(map(_RECORD.match, filter(None, texts))):
        doubts.append(
            f"{file.name} looks like a table, but judges would see its whole lines. If it is one, end its "
            "name in .tsv or .jsonl."
        )
    return Column(file.name, texts, notes=_encoding_note(file.encoding), doubts=doubts)


def _encoding_note(encoding: str | None) -> list[str]:
    return [f"Read as {encoding}."] if encoding else []


def read_trees(source: Source) -> tuple[Column, Column]:
    """Read a treebank's sentences as text and as CoNLL-U. They keep their ids if those tell them apart."""
    from regen_core.trees import read_treebank  # NumPy is slow to import.

    trees = read_treebank(source, limits=limits.TREES)
    ids = [tree.id for tree in trees]
    usable = len(set(ids)) == len(ids) and max(map(len, ids)) <= limits.NAME_CHARACTERS
    lines = [tree.line for tree in trees]
    texts = Column(name_of(source), [tree.text for tree in trees], ids if usable else None, lines, "trees")
    return texts, replace(texts, texts=[tree.conllu for tree in trees])


def _id_columns(table: Table, rows: list[Row], name: str | None) -> list[int]:
    if name is None:
        return find_ids(table, rows)
    return [table.require(name)] if name else []


def _text_column(table: Table, where: Texts, role: Role, name: str, key: str, among: list[int]) -> int:
    if where.column:
        if (index := table.find(where.column)) is not None:
            return index
        # A list or an object has a column for each of its parts.
        among = [each for each in among if fold(table.header[each]).startswith(f"{fold(where.column)}.")]
        if not among:
            return table.require(where.column)
    if not among:
        raise InputError("The table has only ids.", "Add a column of texts.", table.name)
    index = choose_column(table, role, name, key, among)
    if where.header is None and table.header_line and _SENTENCE.fullmatch(table.header[index]):
        cause = "The first row looks like a sentence, and would be lost as the column's title."
        raise InputError(cause, "Add a row of titles, or set `header`.", table.name, table.header_line)
    return index


def _is_clue(title: str, where: Texts) -> bool:
    role = role_of(title)
    return role not in (Role.OUTPUT, Role.SYSTEM) and not (role == Role.ID and where.id_column == "")


def _refuse_several_systems(table: Table) -> None:
    """Refuse a long table that is being read as one system's."""
    for index, title in enumerate(table.header):
        if role_of(title) == Role.SYSTEM:
            counts = Counter(cells[index] for _, cells in table.rows)
            if 1 < len(counts) < len(table.rows) and max(counts.values()) < 1.1 * min(counts.values()):
                cause = f"The column “{title}” names several systems: {', '.join(list(counts)[:5])}."
                mend = f'Set `system_column` to "{title}", or to "" if all the rows are one system\'s.'
                raise InputError(cause, mend, table.name)


def _doubts(table: Table, where: Texts) -> list[str]:
    doubts = []
    if not where.sheet and len(table.sheets) > 1:
        doubts.append(
            f"{table.name} has the sheets {', '.join(table.sheets)}, and “{table.sheet}” was read. "
            "Choose one to confirm it."
        )
    if len(table.header) == 1 and table.header_line and (line := _first_gap(table)):
        doubts.append(
            f"Line {line} of {table.name} is blank, and was passed over. If it stands for an empty text, "
            "add a column of ids."
        )
    if "testsuite" in table.header and (count := sum(map(bool, table.column("testsuite")))):
        doubts.append(
            f"{count:,} of the {len(table.rows):,} segments of {table.name} belong to test suites, which WMT "
            "leaves out of its rankings. They can be sampled here: remove them if they should not be."
        )
    return doubts


def _first_gap(table: Table) -> int | None:
    ends = ((line + 1 + cells[0].count("\n"), after) for (line, cells), (after, _) in pairwise(table.rows))
    return next((end for end, after in ends if end < after), None)


def spelling(name: str) -> str:
    """Return what two spellings of a system's name have in common. Unlike `fold`, it keeps a-1 from a1."""
    return unicodedata.normalize("NFKC", name).casefold()


def _rows_of_system(table: Table, column: str, value: str) -> list[Row]:
    index = table.require(column)
    names = dict.fromkeys(cells[index] for _, cells in table.rows)
    spellings = {name for name in names if spelling(name) == spelling(value)}
    spellings = spellings or {name for name in names if fold(name) == fold(value)}
    if not spellings:
        raise InputError(
            f"No row has “{value}” as its {column}.", suggest(value, list(names)[:30]), table.name
        )
    return [row for row in table.rows if row[1][index] in spellings]


def _rows_of_first_system(table: Table, column: str) -> list[Row]:
    return _rows_of_system(table, column, table.rows[0][1][table.require(column)])


def _by_id(table: Table, rows: list[Row], ids: list[int], index: int, *, repeats: bool) -> dict[str, Row]:
    found: dict[str, Row] = {}
    for row in rows:
        line, cells = row
        key = cells[ids[0]] if len(ids) == 1 else ":".join(cells[each] for each in ids)
        if not 0 < len(key) <= limits.NAME_CHARACTERS:
            cause = f"The row's id is {'too long' if key else 'empty'}."
            mend = f"Give it an id of 1 to {limits.NAME_CHARACTERS} characters."
            raise InputError(cause, mend, table.name, line)
        if key in found and not repeats:
            cause = f"The id “{key}” was already used on line {found[key][0]}."
            mend = "Give each row its own id or, if each system has a row, choose the column of system names."
            raise InputError(cause, mend, table.name, line)
        if key not in found or not found[key][1][index]:
            found[key] = row
        elif cells[index] and cells[index] != found[key][1][index]:
            cause = f"The {table.header[index]} of the id “{key}” differs from that on line {found[key][0]}."
            raise InputError(cause, "Make them the same.", table.name, line)
    return found
