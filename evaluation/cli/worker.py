"""`regen worker`."""

import os

import click

from evaluation.cli.workers import run_worker
from evaluation.site.database import migrate


@click.command("worker")
@click.option("--concurrency", type=click.IntRange(1), help="Long jobs at a time. By default one a core.")
@click.option("--parent", type=int, hidden=True)
def command(concurrency: int | None, parent: int | None) -> None:
    """Run background jobs, such as imports and generating outputs, until stopped."""
    processes = concurrency or os.cpu_count() or 1
    if not parent:
        migrate()
        click.echo(f"Working on up to {processes} long jobs at a time (Ctrl-C stops it)", err=True)
    run_worker(processes, parent)
