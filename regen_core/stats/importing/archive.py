"""Reading a study's archive: a zip whose manifest holds the SHA-256 of every other file in it.

The analysis needs only the table of judgements and the design, and reads both back exactly as written.
"""

import csv
import hashlib
import json
import zipfile
import zlib
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

from regen_core.errors import InputError
from regen_core.stats import Design, Judgement, Judgements, Score, ScoreTable
from regen_core.stats.models.tables import MODEL_JUDGEMENTS, read_model_rows, with_models
from regen_core.stats.questions import AnyTable
from regen_core.text.files import Source, Upload, name_of
from regen_core.text.limits import IN_MEMORY, Limits, describe_size
from regen_core.text.spreadsheet import unescape_cell

FORMAT = 1
MANIFEST, DESIGN, JUDGEMENTS = "manifest.json", "design.json", "judgements.csv"
# zipfile raises RuntimeError for a password or an unknown compression; the rest come from bad contents.
_DAMAGE = (zipfile.BadZipFile, zlib.error, csv.Error, EOFError, RuntimeError)
_DAMAGE_INSIDE = (ValueError, LookupError, TypeError, AttributeError)

_SHARED = ("judge", "item", "document", "question", "kind", "excluded_reason")
_PAIR = ("system_1", "system_2", "choice", "text_1", "text_2")

Folder = Path | zipfile.Path
Tables = tuple[Judgements, ScoreTable]


def is_archive(source: Source) -> bool:
    """Tell whether this is a zip, or the folder that one was unpacked into."""
    unpacked = not isinstance(source, Upload) and Path(source, MANIFEST).is_file()
    return unpacked or name_of(source).lower().endswith(".zip")


def read_archive(source: Source, *, limits: Limits = IN_MEMORY) -> tuple[list[AnyTable], Design]:
    """Return the arguments of `analyse`. An archive whose judgements or design were altered is refused."""
    name = name_of(source)
    try:
        if not isinstance(source, Upload) and Path(source).is_dir():
            return _read(Path(source), limits)
        with zipfile.ZipFile(source.file if isinstance(source, Upload) else source) as archive:
            return _read(_find_folder(archive, limits), limits)
    except InputError as error:
        raise InputError(error.cause, error.mend, name) from None
    except OSError as error:
        cause = f"The archive cannot be read: {error.strerror or 'a file is missing'}."
        raise InputError(cause, "Check its name and contents.", name) from None
    except (*_DAMAGE, *_DAMAGE_INSIDE):
        raise InputError("The archive is damaged or was cut short.", "Download it again.", name) from None


def _find_folder(archive: zipfile.ZipFile, limits: Limits) -> Folder:
    """Find the manifest's folder: zipping an unpacked archive again puts its files in one."""
    if max((entry.file_size for entry in archive.infolist()), default=0) > limits.unpacked_bytes:
        cause = f"A file in the archive holds more than {describe_size(limits.unpacked_bytes)}, the limit."
        raise InputError(cause, "Unpack it, and analyse the folder.")
    manifests = [name for name in archive.namelist() if name.rpartition("/")[2] == MANIFEST]
    if not manifests:
        cause = f"This zip is not a study's archive: it has no {MANIFEST}."
        raise InputError(cause, "Unpack it, and analyse the table of judgements inside.")
    return zipfile.Path(archive, min(manifests, key=len).removesuffix(MANIFEST))


def _read(folder: Folder, limits: Limits) -> tuple[list[AnyTable], Design]:
    manifest = json.loads((folder / MANIFEST).read_bytes())
    if manifest["format"] != FORMAT:
        cause = f"The archive is in format {manifest['format']!r}, and this version reads format {FORMAT}."
        raise InputError(cause, "Upgrade Regen.")
    has_models = MODEL_JUDGEMENTS in manifest["sha256"]
    for name in (DESIGN, JUDGEMENTS, *[MODEL_JUDGEMENTS] * has_models):
        if _digest(folder / name) != manifest["sha256"][name]:
            cause = f"{name} was changed after the archive was made."
            raise InputError(cause, f"Export it again, or analyse {JUDGEMENTS} by itself.")
    csv.field_size_limit(max(csv.field_size_limit(), limits.line_characters))
    with (folder / JUDGEMENTS).open("r", encoding="utf-8", newline="") as text:
        tables = read_rows(map(_unescape, csv.DictReader(text)))
    by_models = read_model_rows((folder / MODEL_JUDGEMENTS).read_bytes().splitlines() if has_models else [])
    return with_models(tables, Design.from_dict(json.loads((folder / DESIGN).read_bytes())), by_models)


def _digest(path: Path | zipfile.Path) -> str:
    file: Any
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _unescape(row: dict[str, str]) -> dict[str, Any]:
    return {name: unescape_cell(cell) for name, cell in row.items()} | {"counted": row["counted"] == "true"}


def read_rows(rows: Iterable[Mapping[str, Any]]) -> Tables:
    """Return the choices and the scores among the rows of a study's judgement table."""
    scores: list[Score] = []

    def choices() -> Iterator[Judgement]:
        for row in rows:
            cells: dict[str, Any] = {name: row.get(name) or "" for name in _SHARED}
            cells |= {"counted": row["counted"], "seconds": float(row["seconds"])}
            if row.get("choice"):
                grade = None if row.get("grade") in (None, "") else float(row["grade"])
                yield Judgement(**cells, **{name: row[name] for name in _PAIR}, grade=grade)
            elif row.get("system"):
                score = row["score"] if row["question_kind"] == "label" else float(row["score"])
                cells["spans"] = row.get("spans") or ""
                scores.append(
                    Score(**cells, system=row["system"], score=score, screen=f"{row['screen']:0>12}")
                )

    return Judgements.from_rows(choices()), ScoreTable.from_rows(scores)
