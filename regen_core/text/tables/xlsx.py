"""The cells of an XLSX file, streamed so that the limits act before memory is spent.

openpyxl builds a whole row before it hands over a cell, and calamine a whole sheet as one rectangle, so
with either a file of a few kilobytes can ask for gigabytes.
"""

import datetime
import io
import posixpath
import re
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from xml.parsers import expat

from openpyxl.styles.numbers import BUILTIN_FORMATS, is_date_format, is_timedelta_format
from openpyxl.utils import column_index_from_string
from openpyxl.utils.datetime import MAC_EPOCH, WINDOWS_EPOCH, from_excel

from regen_core.errors import InputError
from regen_core.text.limits import Limits, describe_size
from regen_core.text.tables.table import Row

Attributes = dict[str, str]

_DAMAGE = (zipfile.BadZipFile, zlib.error, expat.ExpatError, LookupError, ValueError, OverflowError)
_UNREADABLE = (OSError, EOFError, RuntimeError)
_ESCAPE = re.compile(r"_x(000[9AD]|005F)_")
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

    def open(self, tag: str, attributes: Attributes, parent: str) -> None:
        """Note the start of an element."""

    def close(self, tag: str) -> None:
        """Note the end of an element."""

    def take_text(self) -> str:
        text = "".join(self.text)
        self.text.clear()
        if "_x" in text:
            text = _ESCAPE.sub(lambda match: chr(int(match[1], 16)), text)
        return text.replace("\r\n", "\n").strip()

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
            self.strings.append(self.take_text())


class _Sheet(_Part):
    def __init__(self, name: str, limits: Limits, show: Callable[[str, Attributes], str]) -> None:
        super().__init__()
        self.rows: list[Row] = []
        self._name, self._limits, self._show = name, limits, show
        self._line = self._column = self._count = 0
        self._cells: list[str] = []
        self._cell: Attributes = {}

    def open(self, tag: str, attributes: Attributes, parent: str) -> None:
        if tag == "c":
            self._cell, place = attributes, attributes.get("r")
            self._column = column_index_from_string(place.rstrip("0123456789")) if place else self._column + 1
            self._count += 1
            if self._count > self._limits.columns:
                self._limits.check_columns(self._count, self._name, self._line)
        elif tag == "row":
            self._line = int(attributes.get("r", self._line + 1))
            self._cells, self._column, self._count = [], 0, 0

    def close(self, tag: str) -> None:
        if tag == "c" and (text := self.take_text()) and (text := self._show(text, self._cell)):
            cells, column = self._cells, self._column
            if column == len(cells) + 1:
                cells.append(text)
            else:
                self._limits.check_columns(column, self._name, self._line)
                cells += [""] * (column - len(cells))
                cells[column - 1] = text
        elif tag == "row" and self._cells:
            self.rows.append((self._line, self._cells))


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

    def _show(self, value: str, cell: Attributes) -> str:
        kind = cell.get("t", "n")
        if kind == "s":
            return self._strings[int(value)]
        if kind == "b":
            return "true" if value == "1" else "false"
        if kind != "n":
            return value
        number, style = float(value), int(cell.get("s", 0))
        form, is_date = self._formats[style] if style < len(self._formats) else ("", False)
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
                part.parser.Parse(block)
                yield
        part.parser.Parse(b"", True)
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
