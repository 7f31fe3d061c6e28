"""Clips and images in a zip, and the texts that stand for them wherever a study holds a text.

Such a text, as in "⟦audio 9f2c41d07a00⟧ 017.wav", has the file's checksum and size but not its folder.
"""

import re
import unicodedata
import zlib
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import PurePosixPath
from zipfile import BadZipFile, ZipFile, ZipInfo

from regen_core.errors import InputError
from regen_core.text.files import Source, Upload, name_of
from regen_core.text.limits import MEGABYTE, describe_size
from regen_core.text.tables.table import Table

__all__ = [
    "content_type",
    "is_zip",
    "list_files",
    "list_media",
    "media_kind",
    "open_zip",
    "read_media",
    "reference",
]

MOST_FILES, MOST_BYTES = 20_000, 25 * MEGABYTE
#: Each ending's content type, and how such a file begins. SVG is left out, since it can hold scripts.
TYPES = {
    ".wav": ("audio/wav", rb"RIFF....WAVE"),
    ".mp3": ("audio/mpeg", rb"ID3|\xff[\xe0-\xff]"),
    ".flac": ("audio/flac", rb"fLaC|ID3"),
    ".ogg": ("audio/ogg", rb"OggS"),
    ".opus": ("audio/ogg", rb"OggS"),
    ".m4a": ("audio/mp4", rb"....ftyp"),
    ".png": ("image/png", rb"\x89PNG"),
    ".jpg": ("image/jpeg", rb"\xff\xd8\xff"),
    ".jpeg": ("image/jpeg", rb"\xff\xd8\xff"),
    ".gif": ("image/gif", rb"GIF8"),
    ".webp": ("image/webp", rb"RIFF....WEBP"),
}
#: Files that often lie among clips, and are passed over.
NOTES = (".txt", ".csv", ".tsv", ".json", ".jsonl", ".xlsx", ".md", ".lab", ".log", ".db", ".ini")
_UTF8_FLAG = 0x800
_REFERENCE = re.compile(r"⟦(audio|image) [\da-f]{9,}⟧ .+")


def media_kind(text: str) -> str:
    """Return "audio" or "image" for a text that stands for a file, and "" for any other."""
    return match[1] if (match := _REFERENCE.fullmatch(text)) else ""


def is_zip(name: str) -> bool:
    return _ending(name) == ".zip"


def content_type(name: str) -> str:
    """Return the type of a file, by its name or its reference, or "" if it is no clip or image."""
    return TYPES.get(_ending(name), ("",))[0]


def reference(member: ZipInfo) -> str:
    kind = content_type(member.filename).partition("/")[0]
    return f"⟦{kind} {member.CRC:08x}{member.file_size:x}⟧ {_path(member).name}"


@contextmanager
def open_zip(source: Source) -> Iterator[ZipFile]:
    try:
        with ZipFile(source.file if isinstance(source, Upload) else source) as archive:
            yield archive
    except FileNotFoundError:
        raise InputError("There is no such file.", "Check its name and folder.", name_of(source)) from None
    except (BadZipFile, zlib.error, EOFError, RuntimeError):
        raise InputError("The zip is damaged or has a password.", "Make it again.", name_of(source)) from None


def list_files(archive: ZipFile) -> list[ZipInfo]:
    """List a zip's files, without the hidden ones that operating systems add."""
    hidden = re.compile(r"(^|/)(\.|__MACOSX/)")
    return [each for each in archive.infolist() if not (each.is_dir() or hidden.search(str(_path(each))))]


def list_media(archive: ZipFile, name: str) -> dict[PurePosixPath, str]:
    """Return the reference of each clip and image by its path. Raise if a file is past the limits."""
    members = [each for each in list_files(archive) if _ending(each.filename) not in NOTES]
    if not 0 < len(members) <= MOST_FILES:
        raise InputError(f"It holds {len(members):,} clips or images.", f"Give 1 to {MOST_FILES:,}.", name)
    for member in members:
        _check(archive, member, name)
    return {_path(member): reference(member) for member in members}


def read_media(source: Source) -> Table:
    """Read a zip as a table with a column for each folder. A file's name, less its ending, is its id."""
    name = name_of(source)
    with open_zip(source) as archive:
        files = list_media(archive, name)
    folders = {path.parent for path in files}
    alike = len({folder.name for folder in folders}) < len(folders)
    columns: dict[str, dict[str, str]] = defaultdict(dict)
    for path, text in sorted(files.items()):
        column = columns[(str(path.parent) if alike else path.parent.name).strip(".") or "output"]
        if column.setdefault(path.stem, text) != text:
            raise InputError(f"“{path}” has a namesake with another ending.", "Keep one of them.", name)
    ids = sorted({path.stem for path in files}, key=lambda stem: (_padded(stem), stem))
    rows = [(at, [key, *(each.get(key, "") for each in columns.values())]) for at, key in enumerate(ids, 1)]
    return Table(name=name, header=["id", *columns], rows=rows)


def _check(archive: ZipFile, member: ZipInfo, name: str) -> None:
    path, ending = _path(member), _ending(member.filename)
    if ending not in TYPES:
        mend = f"Remove it, or convert it to one of: {', '.join(TYPES)}."
        raise InputError(f"“{path}” is of a type that judges cannot be shown.", mend, name)
    if member.file_size > MOST_BYTES:
        cause = f"“{path}” is larger than {describe_size(MOST_BYTES)}, the limit."
        raise InputError(cause, "Shorten or compress it.", name)
    with archive.open(member) as file:
        if not re.match(TYPES[ending][1], file.read(12), re.DOTALL):
            cause = f"“{path}” does not hold what its ending says."
            raise InputError(cause, "Save it again, or give it the right ending.", name)


def _path(member: ZipInfo) -> PurePosixPath:
    """Return the path as it would be typed. macOS stores accents apart, and does not flag its UTF-8."""
    name = member.filename
    if not member.flag_bits & _UTF8_FLAG:
        with suppress(UnicodeError):
            name = name.encode("cp437").decode()
    return PurePosixPath(unicodedata.normalize("NFC", name).replace("\\", "/"))


def _ending(name: str) -> str:
    return PurePosixPath(name).suffix.lower()


def _padded(stem: str) -> str:
    """Return a key by which 2 comes before 10."""
    return re.sub(r"\d+", lambda number: number[0].zfill(20), stem)
