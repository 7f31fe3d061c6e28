"""How many judges of each kind the default screening excludes: scripts in the real judging code, and exactly.

python -m benchmarks.screening [--judges 1000] [QUESTION...]
"""

import os
import tempfile
from collections import defaultdict
from contextlib import suppress
from itertools import product
from pathlib import Path
from random import Random
from statistics import fmean
from typing import TYPE_CHECKING, Any

import click
import django
from django.db import transaction
from scipy.stats import binom

from benchmarks.sites import Site
from regen_core.questions import Questionnaire, Unanswered

if TYPE_CHECKING:
    from evaluation.judging.rules import Rules

TARGETS = {
    "careful": "at most 1%",
    "sloppy": "",
    "random": "at least 98%",
    "coin": "at least 98%",
    "same-button": "all",
    "perfect": "none",
}
#: Each question, with the outputs on its screen.
QUESTIONS: dict[str, tuple[dict[str, Any], int]] = {
    "preference": ({"kind": "preference"}, 2),
    "grades": ({"kind": "preference", "grades": 7}, 2),
    "rating": ({"kind": "rating"}, 1),
    "slider": ({"kind": "rating", "scale": [0, 100]}, 1),
    "ratings": ({"kind": "rating"}, 3),
    "ranking": ({"kind": "ranking"}, 3),
    "strict-ranking": ({"kind": "ranking", "ties": False}, 3),
    "best-worst": ({"kind": "ranking", "best_worst": True}, 3),
}


def chance_of_guessing(asked: Questionnaire) -> float:
    """Return the share of all the forms that can be sent which pass automatic gold."""
    fields, expected, right = asked.primary.answer_schema(asked.size), asked.expect(0, 1), []
    for sent in product(*(field["enum"] for field in fields.values())):
        with suppress(Unanswered):
            values = asked.parse({name: [str(each)] for name, each in zip(fields, sent, strict=True)})
            right.append(asked.is_right(values, expected))
    return fmean(right)


def exactly_excluded(rules: "Rules", accuracy: float, *, quiz: bool = True) -> float:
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
    return float(1 - (passes_quiz if quiz else 1) * kept)


def measure(slug: str, kind: str, judges: int) -> str:
    from evaluation.judging.rules import Rules
    from evaluation.judging.simulation.scripted import ACCURACY, Script, run_judge
    from evaluation.models import Study

    Study.objects.update(simulated=True)
    study, random = Study.objects.get(slug=slug), Random(kind)
    rules = Rules.of(study)
    # One transaction, so that the run does not wait for the disk at each answer.
    with transaction.atomic():
        visits = [
            run_judge(study, Script(kind, random, rules.questionnaire), random.getrandbits(62), kind)
            for _ in range(judges)
        ]
        transaction.set_rollback(True)
    accuracy = (ACCURACY | {"coin": 1 / 2, "random": chance_of_guessing(rules.questionnaire)}).get(kind)
    exact = [
        f"{exactly_excluded(rules, accuracy, quiz=quiz):.2%}" if accuracy else "" for quiz in (True, False)
    ]
    excluded = fmean(judge.ending != "complete" for judge in visits)
    gold, pairs = fmean(each.gold_answers for each in visits), fmean(each.regular_answers for each in visits)
    cells = [slug, kind, f"{accuracy:.1%}" if accuracy else "", f"{excluded:.1%}", *exact, TARGETS[kind]]
    return f"| {' | '.join(cells)} | {gold:.1f} | {pairs:.1f} |"


@click.command(help=__doc__)
@click.argument("names", nargs=-1, type=click.Choice(list(QUESTIONS)))
@click.option("--judges", default=1000, show_default=True, help="Of each kind.")
@click.option("--kind", "kinds", multiple=True, type=click.Choice(list(TARGETS)), help="Only these judges.")
def main(names: tuple[str, ...], judges: int, kinds: tuple[str, ...]) -> None:
    with tempfile.TemporaryDirectory() as folder:
        site = Site(Path(folder))
        for name in names or QUESTIONS:
            question, size = QUESTIONS[name]
            asked = {"questions": [{"key": "q", "text": "Well?"} | question], "display": {"outputs": size}}
            site.launch(
                20 * judges + 50, slug=name, sentences={"file": "originals.txt"}, screening={}, **asked
            )
        os.environ.update(
            {"DATABASE_URL": "", "DJANGO_SETTINGS_MODULE": "evaluation.site.settings"} | site.env
        )
        django.setup()
        click.echo(
            "| Question | Judge | Right | Excluded | Exactly | By gold alone | Target | Gold | Screens |"
        )
        for name, kind in product(names or QUESTIONS, kinds or TARGETS):
            click.echo(measure(name, kind, judges))


if __name__ == "__main__":
    main()
