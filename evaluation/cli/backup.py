"""`regen backup`."""

from pathlib import Path
from typing import Any

import click
from django.utils import timezone

from evaluation.operations.backup import back_up


@click.command("backup")
@click.argument("path", metavar="[FILE]", default=".", type=click.Path(path_type=Path))
def command(path: Path) -> None:
    """Write the whole site to a zip, even while judges are at work. Given a folder, it names the file."""
    if path.is_dir():
        path /= f"regen-{timezone.now():%Y%m%d-%H%M%S}.zip"
    manifest = back_up(path)
    click.echo(f"Backed up {contents(manifest)}.", err=True)
    click.echo(path)


def contents(manifest: dict[str, Any]) -> str:
    studies, answers = (manifest["tables"][f"evaluation_{name}"]["rows"] for name in ("study", "judgement"))
    return f"{studies:,} {'study' if studies == 1 else 'studies'} with {answers:,} stored answers"
