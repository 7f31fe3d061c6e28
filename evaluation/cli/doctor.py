"""`regen doctor`."""

import json
from dataclasses import asdict

import click

from evaluation.operations.checks import check_site

COLOURS = {"ok": "green", "note": "yellow", "problem": "red"}


@click.command("doctor")
@click.option("--json", "as_json", is_flag=True, help="Print JSON.")
def command(as_json: bool) -> None:
    """Check the database, disk, broker, files, worker and optional solvers. Exits 1 on a problem."""
    findings = list(check_site())
    if as_json:
        click.echo(json.dumps([asdict(finding) for finding in findings]))
    else:
        for finding in findings:
            status = click.style(f"{finding.status:<8}", fg=COLOURS[finding.status])
            click.echo(f"{status} {finding.part:<9} {finding.detail}")
    if any(finding.status == "problem" for finding in findings):
        raise SystemExit(1)
