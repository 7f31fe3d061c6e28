"""How many scripted judges of each kind the default screening excludes, through the real judging code.

python -m benchmarks.screening [--judges 1000]
"""

import os
import tempfile
from pathlib import Path
from random import Random

import click
import django

from benchmarks.sites import Site

TARGETS = {"perfect": "none", "careful": "at most 3%", "sloppy": "", "random": "95%", "same-button": "all"}


def excluded(kind: str, judges: int) -> int:
    from evaluation.judging.scripted import Script, run_judge
    from evaluation.models import Study

    Study.objects.update(simulated=True)
    study, random = Study.objects.get(), Random(kind)
    visits = (run_judge(study, Script(kind, random), random.getrandbits(62), kind) for _ in range(judges))
    return sum(judge.ending != "complete" for judge in visits)


@click.command(help=__doc__)
@click.option("--judges", default=1000, show_default=True, help="Of each kind.")
def main(judges: int) -> None:
    with tempfile.TemporaryDirectory() as folder:
        site = Site(Path(folder))
        site.launch(20 * judges, sentences={"file": "originals.txt"}, screening={})
        os.environ.update(
            {"DATABASE_URL": "", "DJANGO_SETTINGS_MODULE": "evaluation.site.settings"} | site.env
        )
        django.setup()
        for kind, target in TARGETS.items():
            count = excluded(kind, judges)
            click.echo(f"{kind:<12} {count:>5} of {judges} excluded, {count / judges:6.1%}  {target}")


if __name__ == "__main__":
    main()
