"""Outputs a second from two workers against one, on PostgreSQL and Redis, with the exact solver.

python -m benchmarks.workers MODEL.arpa SENTENCES.txt
"""

import tempfile
from contextlib import ExitStack
from pathlib import Path

import click

from benchmarks.servers import PostgreSQL, Redis, wait_until
from benchmarks.sites import Site

COPIES = 4
CHUNKS = "SELECT finished_at FROM evaluation_job WHERE kind = 'generate' AND state = 'done' ORDER BY 1"


def rate(site: Site, workers: int, model: Path, sentences: list[str]) -> float:
    """Return the rate after the eighth chunk, by when every worker has loaded the model."""
    systems = [{"name": f"copy {number}", "lm": str(model)} for number in range(COPIES)]
    config = {"slug": "load", "sentences": {"file": "sentences.txt", "tokenised": True}, "systems": systems}
    site.create(config, {"sentences.txt": sentences}, launch=False)
    with ExitStack() as stack:
        for _ in range(workers):
            stack.enter_context(site.worker())
        wait_until(lambda: not site.count("evaluation_job WHERE state != 'done'"), 900, every=2)
    ends = [end for (end,) in site.query(CHUNKS)]
    assert site.count("evaluation_output") == COPIES * len(sentences)
    return COPIES * len(sentences) * (len(ends) - 8) / len(ends) / (ends[-1] - ends[7]).total_seconds()


@click.command(help=__doc__)
@click.argument("model", type=click.Path(exists=True, resolve_path=True, path_type=Path))
@click.argument("text", type=click.Path(exists=True, path_type=Path))
def main(model: Path, text: Path) -> None:
    sentences = [
        line for line in text.read_text(encoding="utf-8").split("\n") if 5 <= len(line.split()) <= 25
    ]
    rates = {}
    with PostgreSQL() as database, Redis() as redis:
        for workers in (1, 2):
            with tempfile.TemporaryDirectory() as folder:
                site = Site(Path(folder), DATABASE_URL=database.new_database(), CELERY_BROKER_URL=redis.url)
                rates[workers] = rate(site, workers, model, sentences)
    click.echo(f"{COPIES * len(sentences):,} outputs: {rates[1]:.0f} a second, then {rates[2]:.0f} with two")
    click.echo(f"Two workers are {rates[2] / rates[1]:.2f} times as fast as one (target 1.7)")


if __name__ == "__main__":
    main()
