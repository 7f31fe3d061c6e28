"""`regen study results` and `regen study export`."""

import json
from pathlib import Path

import click

from evaluation.cli.saving import output_option, save_output
from evaluation.judging.rules import asked_in
from evaluation.reports.exports import EXPORTS, export_study
from evaluation.reports.exports.answers import written_in
from evaluation.site.database import migrate
from evaluation.storage.lookup import find_study
from regen_core.errors import InputError


@click.command("results")
@click.argument("slug")
@click.option("--json", "as_json", is_flag=True, help="Print the results document.")
def results(slug: str, as_json: bool) -> None:
    """Print a study's finding, tables and tests, as they stand."""
    from evaluation.reports.results import study_results
    from regen_core.report.writers.text import render_text

    migrate()
    study = find_study(slug)
    if not study.launched_at and not as_json:
        raise InputError(f"{slug} is a draft, so it has no results.", f"Run `regen study launch {slug}`.")
    if not as_json and written_in(asked := asked_in(study)) == asked.questions:
        command = f"regen study export {slug} --format comments"
        click.echo(f"{slug} asks only for written answers, so there is nothing to test. Run `{command}`.")
        return
    document = study_results(study)
    click.echo(json.dumps(document, allow_nan=False) if as_json else render_text(document, title=study.title))


@click.command("export", short_help="Write a study's judgements, tables, plots, report or archive.")
@click.argument("slug")
@click.option(
    "--format", type=click.Choice(list(EXPORTS), case_sensitive=False), default="csv", show_default=True
)
@output_option
@click.option("--identities", is_flag=True, help="Add judges' external ids and intake answers.")
@click.option("--secrets", is_flag=True, help="Add gold that is still in use, typed reasons, and codes.")
def export(slug: str, format: str, output: Path, identities: bool, secrets: bool) -> None:
    """Write a study's judgements, tables, plots, report or archive to standard output or a file.

    csv, jsonl and xlsx hold every stored answer, counted or not; scores holds the ratings, ranks and labels,
    and comments the written answers. training is prompt, chosen and rejected, for TRL. archive holds all that
    is needed to reproduce the results. The study's log records an export with identities or secrets.
    """
    migrate()
    file = export_study(
        find_study(slug), format, identities=identities, secrets=secrets, actor="command line"
    )
    save_output(file.chunks, output, file.filename, binary=EXPORTS[format].binary)
