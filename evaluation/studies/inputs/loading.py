"""Reading a study.toml, or the zip of one with its files."""

import re
import shutil
import tempfile
import tomllib
import weakref
import zipfile
import zlib
from collections.abc import Container, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from importlib.resources.abc import Traversable
from itertools import islice
from pathlib import Path, PurePosixPath
from typing import IO, Any

from evaluation.config import limits
from evaluation.config.study import StudyConfig, parse_config
from evaluation.storage.files import Files, base_name
from regen_core.errors import InputError
from regen_core.text.files import Source, Upload, name_of, read_text
from regen_core.text.limits import describe_size
from regen_core.text.media import MOST_FILES, content_type, is_zip, list_files, open_zip

_PLACE = re.compile(r" \(at (?:line (\d+), column \d+|end of document)\)")


def read_config(source: Source) -> StudyConfig:
    text, name = read_text(source, limits=limits.CONFIGURATION), name_of(source)
    try:
        data = tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        raise _syntax_error(str(error), text, name) from None
    except RecursionError:
        raise InputError("This is nested too deeply to be a study.", "Check the file.", name) from None
    return parse_config(data, file=name, toml=text)


def load_study(path: str | Path) -> tuple[StudyConfig, Files]:
    """Read a study.toml's configuration, and the files that it names, relative to its own folder."""
    config, folder = read_config(path), Path(path).parent
    return _zip_folders(config, {name: _locate(folder, name) for name in config.file_kinds()})


def _zip_folders(config: StudyConfig, files: dict[str, Any]) -> tuple[StudyConfig, Files]:
    """Put a zip in place of each folder of clips or images, which is on disk or in a zip."""
    folders = {name: path for name, path in files.items() if not isinstance(path, Upload) and path.is_dir()}
    names = {name: name.rstrip("/\\") + ".zip" if name in folders else name for name in files}
    files |= {name: _pack(folder, names[name]) for name, folder in folders.items()}
    renamed = config.with_file_names(names.__getitem__) if folders else config
    return renamed, {names[name]: source for name, source in files.items()}


def _pack(folder: Traversable, name: str) -> Upload:
    members = list(islice(_walk(folder, ""), 2 * MOST_FILES + 1))
    if len(members) > 2 * MOST_FILES:
        raise InputError("The folder holds too many files.", f"Give at most {MOST_FILES:,}.", folder.name)
    copy = tempfile.TemporaryFile()  # noqa: SIM115 - closed with its upload, below
    with zipfile.ZipFile(copy, "w") as archive:
        for path, member in members:
            with (
                member.open("rb") as file,
                archive.open(zipfile.ZipInfo(path), "w", force_zip64=True) as packed,
            ):
                shutil.copyfileobj(file, packed)
    upload = Upload(name, copy)
    weakref.finalize(upload, copy.close)
    return upload


def _walk(folder: Traversable, prefix: str) -> Iterator[tuple[str, Traversable]]:
    for each in sorted(folder.iterdir(), key=lambda each: each.name):
        if not each.name.startswith("."):
            yield from _walk(each, f"{prefix}{each.name}/") if each.is_dir() else [(prefix + each.name, each)]


def holds_media(upload: Upload) -> bool:
    """Say whether an upload is a zip of clips or images, and not a saved study."""
    if not is_zip(upload.name):
        return False
    with open_zip(upload) as archive:
        names = [each.filename for each in list_files(archive)]
    return 2 * sum(map(bool, map(content_type, names))) >= len(names) > 0 and not any(map(_is_toml, names))


def _is_toml(name: str) -> bool:
    return name.endswith(".toml")


def require_files(names: Iterable[str], sent: Container[str]) -> None:
    for name in names:
        if name not in sent:
            raise InputError("The configuration names this file, but it was not sent.", "Add it.", name)


def match_files(config: StudyConfig, uploads: list[Upload]) -> Files:
    """Find the configuration's files among uploads, which have lost their folders. It never reads a path."""
    by_name = {upload.name: upload for upload in uploads}
    if len(by_name) < len(uploads):
        raise InputError("Two of the files sent have the same name.", "Rename one, or send a zip.")
    require_files(map(base_name, config.file_kinds()), by_name)
    claimed: dict[str, str] = {}
    for name in config.file_kinds():
        base = base_name(name)
        if claimed.setdefault(base, name) != name:
            raise InputError(f"{claimed[base]} has the same name.", "Rename one, or send a zip.", name)
    return {name: by_name[base] for base, name in claimed.items()}


@contextmanager
def open_bundle(name: str, file: IO[bytes]) -> Iterator[tuple[StudyConfig, Files]]:
    """Open the study in a zip."""
    with ExitStack() as stack:
        with _reading_zip(name, file) as archive:
            toml = _find_toml(archive, name)
            config = read_config(_unpack(archive, toml, stack))
            folder = PurePosixPath(toml).parent
            members = {each: str(folder / each.replace("\\", "/")) for each in config.file_kinds()}
            folders = {each: zipfile.Path(archive, f"{member}/") for each, member in members.items()}
            files = {
                each: folders[each] if folders[each].exists() else _unpack(archive, member, stack)
                for each, member in members.items()
            }
            study = _zip_folders(config, files)
        yield study


@contextmanager
def unpack_zips(uploads: Iterable[Upload]) -> Iterator[list[Upload]]:
    """Put in place of each zip the files that it holds, unless it is a saved study or one of media."""
    with ExitStack() as stack:
        unpacked = []
        for upload in uploads:
            loose = is_zip(upload.name) and not holds_media(upload) and _unpack_loose(upload, stack)
            unpacked += loose or [upload]
        yield unpacked


def _unpack_loose(upload: Upload, stack: ExitStack) -> list[Upload]:
    with _reading_zip(upload.name, upload.file) as archive:
        members = [each for each in archive.namelist() if base_name(each)[:1] not in ("", ".")]
        if any(map(_is_toml, members)):
            return []
        if not 0 < len(members) <= limits.ZIP_FILES:
            mend = f"Send 1 to {limits.ZIP_FILES} files."
            raise InputError(f"The zip holds {len(members):,} files.", mend, upload.name)
        # Files that are called alike are told apart by their folders: north/out.txt is north.out.txt.
        alike = len(set(map(base_name, members))) < len(members)
        names = [".".join(PurePosixPath(each).parts[-2:]) if alike else base_name(each) for each in members]
        return [
            Upload(name, _unpack(archive, each, stack).file)
            for name, each in zip(names, members, strict=True)
        ]


@contextmanager
def _reading_zip(name: str, file: IO[bytes]) -> Iterator[zipfile.ZipFile]:
    try:
        with zipfile.ZipFile(file) as archive:
            if sum(member.file_size for member in archive.infolist()) > limits.BUNDLE_BYTES:
                cause = f"The zip unpacks to more than {describe_size(limits.BUNDLE_BYTES)}, the limit."
                raise InputError(cause, "Leave out what the study does not use.", name)
            yield archive
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError):
        raise InputError("The zip is damaged or has a password.", "Make it again.", name) from None


def _locate(folder: Path, name: str) -> Path:
    path = folder / Path(name).expanduser() if name.startswith("~/") else folder / name
    return path if "\\" not in name or path.exists() else folder / name.replace("\\", "/")


def _find_toml(archive: zipfile.ZipFile, name: str) -> str:
    found = [each for each in archive.namelist() if each.endswith(".toml") and base_name(each)[0] != "."]
    if len(found) != 1:
        mend = "Keep one." if found else "Add a study.toml, or drop a zip of outputs on the New study page."
        raise InputError(f"The zip holds {len(found) or 'no'} TOML files.", mend, name)
    return found[0]


def _unpack(archive: zipfile.ZipFile, member: str, stack: ExitStack) -> Upload:
    """Copy a member to a nameless temporary file, so that its path does nothing."""
    if member not in archive.namelist():
        raise InputError("The configuration names this file, but the zip lacks it.", "Add it.", member)
    copy = stack.enter_context(tempfile.TemporaryFile())  # noqa: SIM115 - the stack closes it
    with archive.open(member) as packed:
        shutil.copyfileobj(packed, copy)
    return Upload(member, copy)


def _syntax_error(message: str, text: str, name: str) -> InputError:
    place = _PLACE.search(message)
    number = int(place[1]) if place and place[1] else text.rstrip("\n").count("\n") + 1
    line = "".join(text.split("\n")[number - 1 : number])
    if set(line) & set("“”‘’"):
        mend = 'Replace the curly quotes with straight ones: ".'
    elif "\xa0" in line:
        mend = "Replace the no-break space with an ordinary one."
    elif "\\" in line:
        mend = "Write paths with / in place of \\."
    else:
        mend = 'Write key = "text", key = 5 or key = true, and each key once.'
    return InputError(f"This is not valid TOML: {_PLACE.sub('', message).lower()}.", mend, name, number)
