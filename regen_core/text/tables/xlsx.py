"""The cells of an XLSX file, streamed so that the limits act before memory is spent.

openpyxl builds a whole row before it hands over a cell, and calamine a whole sheet as one rectangle, so
with either a file of a few kilobytes can ask for gigabytes. calamine also reads a formula's error as an
empty cell, and 007 as 7.
"""

import datetime
import io
import posixpath
import re
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import Any
from xml.etree import ElementTree
from xml.parsers import expat

from openpyxl.styles.numbers import BUILTIN_FORMATS, is_date_format, is_timedelta_format
from openpyxl.utils import column_index_from_string
from openpyxl.utils.datetime import MAC_EPOCH, WINDOWS_EPOCH, from_excel

from regen_core.errors import InputError
from regen_core.text.limits import Limits, describe_size
from regen_core.text.tables.table import Row

Attributes = dict[str, str]
#: A cell's column in letters, its style, its type and its value. Any of them may be missing.
StoredCell = tuple[Any, Any, Any, Any]

_DAMAGE = (zipfile.BadZipFile, zlib.error, expat.ExpatError, LookupError, ValueError, OverflowError)
_UNREADABLE = (OSError, EOFError, RuntimeError, ElementTree.ParseError)
_ESCAPE = re.compile(r"_x(000[9AD]|005F)_")
_ROW_END = b"</row>"
_PLAIN_ROW = re.compile(r'<row r="(\d+)"(?: [\w:]+="[\w:.]*")*>', re.ASCII)
_PLAIN_CELL = re.compile(
    r'<c r="([A-Z]+)\d+"(?: s="(\d+)")?(?: t="(\w+)")?'
    r'(?:/>|></c>|>(?:<v>|(<is><t)(?: xml:space="preserve")?>)'
    r"([^<\0-\x08\x0b-\x1f]*)(?(4)</t></is>|</v>)</c>)",
    re.ASCII,
)
_BLOCK = 1 << 16
_MOST_DEPTH = 100
_MOST_LISTED = 200_000  # Excel allows 65,490 cell formats.


class _Part:
    """Parses one XML file of a workbook. `open` and `close` get each element by its local name."""

    def __init__(self) -> None:
        self.text: list[str] = []
        self._path = [""]
        self.parser = expat.ParserCreate()
        self.parser.buffer_text = True
        self.parser.StartElementHandler = self._start
        self.parser.EndElementHandler = self._end
        self.parser.StartDoctypeDeclHandler = self._refuse

    def feed(self, block: bytes) -> None:
        """Parse the next bytes of the file. An empty block ends it."""
        self.parser.Parse(block, not block)

    def open(self, tag: str, attributes: Attributes, parent: str) -> None:
        """Note the start of an element."""

    def close(self, tag: str) -> None:
        """Note the end of an element."""

    def take_text(self) -> str:
        text = "".join(self.text)
        self.text.clear()
        return text

    def _start(self, name: str, attributes: Attributes) -> None:
        tag, parent = name[name.find(":") + 1 :], self._path[-1]
        self._path.append(tag)
        if len(self._path) > _MOST_DEPTH:
            self._refuse()
        if tag not in ("v", "t"):
            self.open(tag, attributes, parent)
        elif parent != "rPh":  # A phonetic guide is no part of the text.
            self.parser.CharacterDataHandler = self.text.append

    def _end(self, name: str) -> None:
        tag = self._path.pop()
        if tag in ("v", "t"):
            self.parser.CharacterDataHandler = None
        else:
            self.close(tag)

    def _refuse(self, *_: object) -> None:
        raise ValueError("not a spreadsheet's XML")


class _Listing(_Part):
    def __init__(self) -> None:
        super().__init__()
        self.children: dict[str, list[Attributes]] = {}
        self._count = 0

    def open(self, tag: str, attributes: Attributes, parent: str) -> None:
        if tag in ("Relationship", "sheet", "workbookPr", "numFmt", "xf"):
            self._count += 1
            if self._count > _MOST_LISTED:
                self._refuse()
            local = {key.rpartition(":")[2]: value for key, value in attributes.items()}
            self.children.setdefault(parent, []).append(local)


class _Strings(_Part):
    def __init__(self) -> None:
        super().__init__()
        self.strings: list[str] = []

    def close(self, tag: str) -> None:
        if tag == "si":
            self.strings.append(_clean(self.take_text()))


class _Sheet(_Part):
    """Collects rows. Those in the plain form that spreadsheets write bypass the parser, which is slower."""

    def __init__(self, name: str, limits: Limits, show: Callable[[str, str, str], str]) -> None:
        super().__init__()
        self.rows: list[Row] = []
        self._name, self._limits, self._show = name, limits, show
        self._line, self._parsed, self._row_ended = 0, 0, -1
        self._cells: list[StoredCell] = []
        self._cell: Attributes = {}
        self._held, self._is_utf8 = b"", True
        self.parser.XmlDeclHandler = self._declare

    def feed(self, block: bytes) -> None:
        *rows, self._held = (self._held + block).split(_ROW_END)
        for row in rows:
            # Straight after a row's end, the parser is not inside a comment or a text that looks like a row.
            if not (self._row_ended == self._parsed and self._is_utf8 and self._read_plain(row.decode())):
                self._parse(row + _ROW_END)
        if not block or len(self._held) > _BLOCK:
            self._parse(self._held, last=not block)
            self._held = b""

    def open(self, tag: str, attributes: Attributes, parent: str) -> None:
        if tag == "c":
            self._cell = attributes
        elif tag == "row":
            self._line, self._cells = int(attributes.get("r", self._line + 1)), []

    def close(self, tag: str) -> None:
        if tag == "c":
            place, style, kind = self._cell.get("r", ""), self._cell.get("s", ""), self._cell.get("t", "")
            self._cells.append((place.rstrip("0123456789"), style, kind, self.take_text()))
            self._limits.check_columns(len(self._cells), self._name, self._line)
        elif tag == "row":
            self._row_ended = self.parser.CurrentByteIndex + len(_ROW_END)
            self._add_row(self._cells)

    def _declare(self, version: str, encoding: str | None, standalone: int) -> None:
        self._is_utf8 = (encoding or "utf-8").lower() == "utf-8"

    def _parse(self, xml: bytes, *, last: bool = False) -> None:
        self._parsed += len(xml)
        self.parser.Parse(xml, last)

    def _read_plain(self, row: str) -> bool:
        """Add the row and return True, if it holds nothing but plain cells."""
        start, *parts = _PLAIN_CELL.split(row)
        if not (opening := _PLAIN_ROW.fullmatch(start)) or any(parts[5::6]):
            return False
        values = parts[4::6]
        if "&" in row:
            values = [ElementTree.XML(f"<v>{v}</v>").text if v and "&" in v else v for v in values]
        self._line = int(opening[1])
        self._limits.check_columns(len(values), self._name, self._line)
        self._add_row(zip(parts[::6], parts[1::6], parts[2::6], values, strict=True))
        return True

    def _add_row(self, stored: Iterable[StoredCell]) -> None:
        cells: list[str] = []
        column = 0
        for letters, style, kind, value in stored:
            column = column_index_from_string(letters) if letters else column + 1
            if value and (text := _clean(value)) and (text := self._show(text, kind, style)):
                if column != len(cells) + 1 or column > self._limits.columns:
                    self._limits.check_columns(column, self._name, self._line)
                    cells += [""] * (column - len(cells))
                    cells[column - 1] = text
                else:
                    cells.append(text)
        if cells:
            self.rows.append((self._line, cells))


def _clean(text: str) -> str:
    if "_x" in text:
        text = _ESCAPE.sub(lambda match: chr(int(match[1], 16)), text)
    return text.replace("\r\n", "\n").strip()


class Workbook:
    """`sheets` gives each worksheet's file by its title, and `visible` the titles that a user sees."""

    def __init__(self, content: bytes, name: str, limits: Limits) -> None:
        self.name, self._limits = name, limits
        with self._reading():
            self._archive = zipfile.ZipFile(io.BytesIO(content))
            if sum(member.file_size for member in self._archive.infolist()) > limits.unpacked_bytes:
                cause = (
                    f"The workbook unpacks to more than {describe_size(limits.unpacked_bytes)}, the limit."
                )
                raise InputError(cause, "Use a part of it.", name)
            (book,) = self._links("")["officeDocument"].values()
            links, listed = self._links(book), self._list(book)
            sheets = [each for each in listed["sheets"] if each["id"] in links["worksheet"]]
            self.sheets = {each["name"]: links["worksheet"][each["id"]] for each in sheets}
            self.visible = [each["name"] for each in sheets if each.get("state", "visible") == "visible"]
            mac = any(each.get("date1904") in ("1", "true") for each in listed.get("workbook", []))
            self._epoch = MAC_EPOCH if mac else WINDOWS_EPOCH
            self._formats = [each for path in links.get("styles", {}).values() for each in self._styles(path)]
            shared = _Strings()
            for path in links.get("sharedStrings", {}).values():
                self._parse(path, shared)
            self._strings = shared.strings

    def rows(self, title: str) -> Iterator[Row]:
        """Yield the rows of a sheet that hold anything, with formulas as their saved values."""
        sheet = _Sheet(self.name, self._limits, self._show)
        with self._reading():
            for _ in self._feed(self.sheets[title], sheet):
                yield from sheet.rows
                sheet.rows.clear()

    def _show(self, value: str, kind: str, style: str) -> str:
        if kind == "s":
            return self._strings[int(value)]
        if kind == "b":
            return "true" if value == "1" else "false"
        if kind and kind != "n":
            return value
        number, index = float(value), int(style or 0)
        form, is_date = self._formats[index] if index < len(self._formats) else ("", False)
        if is_date and 0 <= number < 2_958_466:  # The year 9999.
            date = from_excel(number, self._epoch, timedelta=is_timedelta_format(form))
            return (
                date.isoformat().removesuffix("T00:00:00") if type(date) is datetime.datetime else str(date)
            )
        if number.is_integer():
            whole = value if value.isdecimal() else str(int(number))
            # The format 000 is how a spreadsheet shows 7 as 007.
            return whole if form.strip("0") else whole.zfill(min(len(form), 30))
        return str(number)

    def _styles(self, path: str) -> list[tuple[str, bool]]:
        listed = self._list(path)
        own = {int(each["numFmtId"]): each["formatCode"] for each in listed.get("numFmts", [])}
        known = BUILTIN_FORMATS | own
        forms = [known.get(int(each.get("numFmtId", 0)), "") for each in listed.get("cellXfs", [])]
        return [(form, is_date_format(form)) for form in forms]

    def _links(self, path: str) -> dict[str, dict[str, str]]:
        """Return the files that a part refers to, by their kind and then their id."""
        folder, file = posixpath.split(path)
        links: dict[str, dict[str, str]] = {}
        for each in self._list(posixpath.join(folder, "_rels", f"{file}.rels"))["Relationships"]:
            target = posixpath.normpath(posixpath.join(folder, each["Target"])).lstrip("/")
            if target in self._archive.NameToInfo:
                links.setdefault(posixpath.basename(each["Type"]), {})[each["Id"]] = target
        return links

    def _list(self, path: str) -> dict[str, list[Attributes]]:
        self._parse(path, listing := _Listing())
        return listing.children

    def _parse(self, path: str, part: _Part) -> None:
        for _ in self._feed(path, part):
            pass

    def _feed(self, path: str, part: _Part) -> Iterator[None]:
        with self._archive.open(path) as member:
            while block := member.read(_BLOCK):
                part.feed(block)
                yield
        part.feed(b"")
        yield

    @contextmanager
    def _reading(self) -> Iterator[None]:
        try:
            yield
        except InputError:
            raise
        except (*_DAMAGE, *_UNREADABLE):
            cause = "This is not an XLSX workbook, or it is damaged."
            raise InputError(cause, "Save it again as XLSX or CSV.", self.name) from None
