"""One text for each sentence, from a line-aligned file or from a column of a wide or long table."""

import unicodedata
from dataclasses import dataclass, replace

from evaluation.studies import limits
from evaluation.studies.config import Texts
from evaluation.studies.loading import Files
from evaluation.studies.mistakes import suggest
from regen_core.errors import InputError
from regen_core.text.files import Source, name_of, read_lines
from regen_core.text.tables import Row, Table, fold, is_table, read_table

ID_COLUMNS = ("id", "item", "item_id", "sentence_id", "sent_id", "segment_id", "seg_id")
TEXT_COLUMNS = ("text", "output", "hypothesis", "hyp", "translation", "prediction", "response", "sentence")


@dataclass(frozen=True)
class Column:
    """Texts in the order of their file. `keys` and `lines` are set if the file gives ids."""

    file: str
    texts: list[str]
    keys: list[str] | None = None
    lines: list[int] | None = None
    unit: str = "lines"

    def align(self, first: "Column") -> list[str]:
        """The texts in the order of `first`: by id if both have ids, and otherwise by position."""
        if self.keys and first.keys:
            return self._align_by_id(first, first.keys, self.keys)
        size, texts = len(first.texts), self.texts
        if len(texts) < size or any(texts[size:]):
            filled = max((number for number, text in enumerate(texts, 1) if text), default=0)
            count = len(texts) if len(texts) < size else filled
            cause = f"It has {self._count(count)}, but {first.file} has {first._count(size)}."
            mend = "Give every file one line for each sentence, left blank where there is no output."
            line = min(count, size) + 1 if self.unit == "lines" else None
            raise InputError(cause, mend, self.file, line)
        return texts[:size]

    def _count(self, number: int) -> str:
        return f"{number:,} {self.unit.replace('s', '', 1) if number == 1 else self.unit}"

    def _align_by_id(self, first: "Column", wanted: list[str], keys: list[str]) -> list[str]:
        by_key = dict(zip(keys, self.texts, strict=True))
        if extra := by_key.keys() - set(wanted):
            index = next(index for index, key in enumerate(keys) if key in extra)
            cause = f"The id “{keys[index]}” is not among those of {first.file}."
            line = self.lines[index] if self.lines else None
            raise InputError(cause, "Correct it or remove the row.", self.file, line)
        if missing := [key for key in wanted if key not in by_key]:
            others = f" and {len(missing) - 1:,} more" if len(missing) > 1 else ""
            cause = f"It has no {self.unit} for the id “{missing[0]}”{others}."
            raise InputError(cause, "Add one, with an empty text if there is no output.", self.file)
        return [by_key[key] for key in wanted]


class Reader:
    """Reads columns from a study's files, parsing each table once however many systems it holds."""

    def __init__(self, files: Files) -> None:
        self.files = files
        self._tables: dict[tuple[str | None, ...], Table] = {}

    def read(self, where: Texts, names: tuple[str, ...], *, shared: bool = False) -> Column:
        """`names` are tried in turn if no column is given, and the first picks a long table's rows.

        A `shared` text, such as a source, may be repeated on each of a long table's rows for its id.
        """
        source = self.files[str(where.file)]
        if not (is_table(str(where.file)) or where.column):
            texts = [line.strip() for line in read_lines(source, limits=limits.TEXTS)]
            if not any(texts):
                raise InputError("The file is empty.", "Check that it is the right one.", name_of(source))
            return Column(name_of(source), texts)
        table = self.table(where)
        key_index = _id_column(table, where.id_column)
        index = table.require(where.column) if where.column else _guess_column(table, names, key_index)
        rows, unit = table.rows, "rows"
        if where.system_column and (value := where.system_value or (None if shared else names[0])):
            rows, unit = _rows_of_system(table, where.system_column, value), f"rows of “{value}”"
        if key_index is None:
            return Column(table.name, [cells[index] for _, cells in rows], unit=unit)
        found = _by_id(table, rows, key_index, index, repeats=shared and bool(where.system_column))
        lines, texts = [line for line, _ in found.values()], [text for _, text in found.values()]
        return Column(table.name, texts, list(found), lines, unit)

    def table(self, where: Texts) -> Table:
        key = (where.file, where.sheet, str(where.header))
        if key not in self._tables:
            expect = [name for name in (where.column, where.id_column, where.system_column) if name]
            table = read_table(
                self.files[str(where.file)],
                expect=expect,
                sheet=where.sheet,
                header=where.header is not False,
                limits=limits.TEXTS,
            )
            if not table.rows:
                raise InputError("The table has a header and no rows.", "Check the file.", table.name)
            self._tables[key] = table
        return self._tables[key]


def read_trees(source: Source) -> tuple[Column, Column]:
    """A treebank's sentences as text and as CoNLL-U. They keep their ids if those tell them apart."""
    from regen_core.trees import read_treebank  # NumPy is slow to import.

    trees = read_treebank(source, limits=limits.TREES)
    ids = [tree.id for tree in trees]
    usable = len(set(ids)) == len(ids) and max(map(len, ids)) <= limits.NAME_CHARACTERS
    lines = [tree.line for tree in trees]
    texts = Column(name_of(source), [tree.text for tree in trees], ids if usable else None, lines, "trees")
    return texts, replace(texts, texts=[tree.conllu for tree in trees])


def _id_column(table: Table, name: str | None) -> int | None:
    if name is None:
        return table.find(*ID_COLUMNS)
    return table.require(name) if name else None


def _guess_column(table: Table, names: tuple[str, ...], key_index: int | None) -> int:
    others = [index for index in range(len(table.header)) if index != key_index]
    index = others[0] if len(others) == 1 else table.find(*names, *TEXT_COLUMNS)
    if index is None:
        cause = f"It is not clear which column holds the texts of “{names[0]}”."
        raise InputError(cause, f"Set `column` to one of: {', '.join(table.header[:30])}.", table.name)
    return index


def spelling(name: str) -> str:
    """What two ways of writing one system's name have in common. Unlike `fold`, it keeps a-1 from a1."""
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


def _by_id(
    table: Table, rows: list[Row], key_index: int, index: int, *, repeats: bool
) -> dict[str, tuple[int, str]]:
    found: dict[str, tuple[int, str]] = {}
    for line, cells in rows:
        key, text = cells[key_index], cells[index]
        if not 0 < len(key) <= limits.NAME_CHARACTERS:
            cause = f"The row's id is {'too long' if key else 'empty'}."
            mend = f"Give it an id of 1 to {limits.NAME_CHARACTERS} characters."
            raise InputError(cause, mend, table.name, line)
        if key in found and not repeats:
            cause = f"The id “{key}” was already used on line {found[key][0]}."
            mend = "Give each row its own id or, if each system has a row, choose the column of system names."
            raise InputError(cause, mend, table.name, line)
        if key not in found or not found[key][1]:
            found[key] = line, text
        elif text and text != found[key][1]:
            cause = f"The {table.header[index]} of the id “{key}” differs from that on line {found[key][0]}."
            raise InputError(cause, "Make them the same.", table.name, line)
    return found
