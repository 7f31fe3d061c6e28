"""Sending a command's file to standard output or to a path."""

import sys
from collections.abc import Iterable
from pathlib import Path

import click

from regen_core.errors import InputError

output_option = click.option(
    "-o",
    "--output",
    type=click.Path(allow_dash=True, path_type=Path),
    default="-",
    help="A file or a folder.",
)


def save_output(chunks: Iterable[bytes], output: Path, filename: str, *, binary: bool) -> None:
    """`output` is - for standard output, a file, or a folder in which to put `filename`."""
    if str(output) != "-":
        path = output / filename if output.is_dir() else output
        _save(chunks, path)
        click.echo(f"Wrote {path}", err=True)
    elif binary and sys.stdout.isatty():
        raise InputError("This format is not text.", "Give --output FILE, or redirect the output.")
    else:
        sys.stdout.buffer.writelines(chunks)
        sys.stdout.buffer.flush()


def _save(chunks: Iterable[bytes], path: Path) -> None:
    """An export that fails halfway leaves an earlier file of the same name as it was."""
    replaceable = not path.is_symlink() and (path.is_file() or not path.exists())
    partial = path.with_name(f".{path.name}.partial") if replaceable else path
    try:
        with partial.open("wb") as file:
            file.writelines(chunks)
        if replaceable:
            partial.replace(path)
    except (FileNotFoundError, NotADirectoryError, PermissionError) as error:
        raise InputError(f"It cannot be written: {error.strerror}.", "Choose another path.", path) from None
    finally:
        if replaceable and partial.exists():
            partial.unlink()
