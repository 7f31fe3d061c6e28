"""`regen study results` and `regen study export`."""

import json
import sys
from collections.abc import Iterator
from pathlib import Path

import click

from evaluation.models import Study
from evaluation.reports.exports import EXPORTS, export_study
from evaluation.site.database import migrate
from regen_core.errors import InputError


@click.command("results")
@click.argument("slug")
@click.option("--json", "as_json", is_flag=True, help="Print the results document.")
def results(slug: str, as_json: bool) -> None:
    """Print a study's finding, tables and tests, as they stand."""
    from evaluation.reports.results import study_results
    from regen_core.report.text import render_text

    study = _find_study(slug)
    document = study_results(study)
    click.echo(json.dumps(document, allow_nan=False) if as_json else render_text(document, title=study.title))


@click.command("export")
@click.argument("slug")
@click.option(
    "--format", type=click.Choice(list(EXPORTS), case_sensitive=False), default="csv", show_default=True
)
@click.option("-o", "--output", type=click.Path(allow_dash=True, path_type=Path), help="A file or a folder.")
@click.option("--identities", is_flag=True, help="Add judges' external ids and intake answers.")
def export(slug: str, format: str, output: Path | None, identities: bool) -> None:
    """Write a study's judgements, tables, plots, report or archive to standard output or a file.

    csv, jsonl and xlsx hold every stored answer, counted or not. archive holds all that is needed to
    reproduce the results.
    """
    study = _find_study(slug)
    to_stdout = output is None or str(output) == "-"
    if to_stdout and EXPORTS[format].binary and sys.stdout.isatty():
        raise InputError(f"The {format} format is not text.", "Give --output FILE, or redirect the output.")
    file = export_study(study, format, identities=identities)
    if output is None or to_stdout:
        sys.stdout.buffer.writelines(file.chunks)
        sys.stdout.buffer.flush()
    else:
        path = output / file.filename if output.is_dir() else output
        _save(file.chunks, path)
        click.echo(f"Wrote {path}", err=True)


def _find_study(slug: str) -> Study:
    migrate()
    study = Study.objects.filter(slug=slug).first()
    if study is None:
        known = ", ".join(Study.objects.order_by("-created_at").values_list("slug", flat=True)[:20])
        mend = f"The studies are: {known}." if known else "There are no studies here; check REGEN_HOME."
        raise InputError(f"There is no study “{slug}”.", mend)
    return study


def _save(chunks: Iterator[bytes], path: Path) -> None:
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
