"""How many judges of each kind the default screening excludes: scripts in the real judging code, and exactly.

python -m benchmarks.screening [--judges 1000]
"""

import os
import tempfile
from collections import defaultdict
from pathlib import Path
from random import Random
from statistics import fmean
from typing import TYPE_CHECKING

import click
import django
from django.db import transaction
from scipy.stats import binom

from benchmarks.sites import Site

if TYPE_CHECKING:
    from evaluation.judging.rules import Rules

# Each kind's chance of a right answer, where its answers are independent, and its target.
KINDS = {
    "careful": (0.9, "at most 1%"),
    "sloppy": (0.6, ""),
    "random": (1 / 3, "at least 98%"),
    "coin": (1 / 2, "at least 98%"),
    "same-button": (None, "all"),
    "perfect": (1, "none"),
}


def exactly_excluded(rules: "Rules", accuracy: float) -> float:
    """Return the chance of exclusion, summed over every sequence of answers, with each graded at once."""
    kept, answers, undecided = 0.0, 0, {0: 1.0}
    while undecided:
        answers += 1
        after: dict[int, float] = defaultdict(float)
        for misses, chance in undecided.items():
            after[misses] += chance * accuracy
            after[misses + 1] += chance * (1 - accuracy)
        undecided = {misses: p for misses, p in after.items() if misses <= rules.misses_allowed(answers)}
        if answers >= rules.gold_planned:
            kept += sum(
                undecided.pop(each) for each in list(undecided) if not rules.is_unclear(answers, each)
            )
    passes_quiz = binom.sf(rules.quiz_pass - 1, rules.quiz, 1 - (1 - accuracy) ** rules.quiz_tries)
    return float(1 - passes_quiz * kept)


def measure(kind: str, judges: int) -> str:
    from evaluation.judging.rules import Rules
    from evaluation.judging.simulation.scripted import Script, run_judge
    from evaluation.models import Study

    Study.objects.update(simulated=True)
    study, random, (accuracy, target) = Study.objects.get(), Random(kind), KINDS[kind]
    # One transaction, so that the run does not wait for the disk at each answer.
    with transaction.atomic():
        visits = [
            run_judge(
                study, Script(kind, random, Rules.of(study).questionnaire), random.getrandbits(62), kind
            )
            for _ in range(judges)
        ]
    excluded = fmean(judge.ending != "complete" for judge in visits)
    exact = f"{exactly_excluded(Rules.of(study), accuracy):.2%}" if accuracy else ""
    gold, pairs = fmean(each.gold_answers for each in visits), fmean(each.regular_answers for each in visits)
    return f"| {kind} | {excluded:.1%} | {exact} | {target} | {gold:.1f} | {pairs:.1f} |"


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
        click.echo("| Judge | Excluded | Exactly | Target | Gold met | Pairs answered |")
        for kind in KINDS:
            click.echo(measure(kind, judges))


if __name__ == "__main__":
    main()
