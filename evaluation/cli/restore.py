"""`regen restore`."""

from pathlib import Path

import click

from evaluation.cli.backup import contents
from evaluation.operations.restore import restore


@click.command("restore")
@click.argument("path", metavar="FILE", type=click.Path(path_type=Path))
def command(path: Path) -> None:
    """Fill an empty site from a backup, whichever database it was made on."""
    manifest = restore(path)
    click.echo(f"Restored {contents(manifest)}, as of {manifest['made_at'][:19]} UTC.", err=True)
