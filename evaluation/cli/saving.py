"""Sending a command's file to standard output or to a path."""

import sys
from collections.abc import Iterable
from pathlib import Path

import click

from regen_core.errors import InputError
from regen_core.saving import streaming

output_option = click.option(
    "-o",
    "--output",
    type=click.Path(allow_dash=True, path_type=Path),
    default="-",
    help="A file or a folder.",
)


def save_output(chunks: Iterable[bytes], output: Path, filename: str, *, binary: bool) -> None:
    """Write to `output`: - for standard output, a file, or a folder in which to put `filename`."""
    if str(output) != "-":
        path = output / filename if output.is_dir() else output
        with streaming(path) as file:
            file.writelines(chunks)
        click.echo(f"Wrote {path}", err=True)
    elif binary and sys.stdout.isatty():
        raise InputError("This format is not text.", "Give --output FILE, or redirect the output.")
    else:
        sys.stdout.buffer.writelines(chunks)
        sys.stdout.buffer.flush()
