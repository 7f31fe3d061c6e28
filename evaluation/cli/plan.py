"""`regen plan`: the size and cost of a study that can detect a given preference."""

import json
from collections.abc import Callable
from typing import Any

import click

# Defaults live in PlanRequest, which imports SciPy; a test keeps these descriptions in step with it.
OPTIONS: list[tuple[str, type, str]] = [
    ("preference", float, "The better system's share of answers other than ties.  [default: 0.6]"),
    ("systems", int, "Systems in the study.  [default: 2]"),
    ("system-pairs", int, "Pairs of systems compared, if not all."),
    ("power", float, "The chance of detecting the preference.  [default: 0.8]"),
    ("alpha", float, "The significance level.  [default: 0.05]"),
    ("judgements-per-pair", int, "Judgements of each pair on each sentence.  [default: 5]"),
    ("pairs-per-judge", int, "Regular pairs in a judge's session.  [default: 50]"),
    ("sentences", int, "Give the power of this many sentences."),
    ("judges", int, "A fixed panel that shares all the work."),
    ("tie-rate", float, "The share of answers that are ties.  [default: 0.3]"),
    ("identical-rate", float, "The share of outputs that are identical and not shown.  [default: 0]"),
    ("sentence-spread", float, "How much sentences differ, in log odds.  [default: 1.5]"),
    ("judge-spread", float, "How much judges' tastes differ, in log odds.  [default: 0.5]"),
    ("seconds-per-pair", float, "Time to judge one pair.  [default: 12]"),
    ("reading-seconds", float, "Time to read the instructions.  [default: 60]"),
    ("quiz-pairs", int, "Quiz pairs for each judge.  [default: 5]"),
    ("gold-rate", float, "Gold pairs for each regular pair.  [default: 0.2]"),
    ("exclusion-rate", float, "The share of judges who fail screening.  [default: 0.1]"),
    ("hourly-pay", float, "In any currency.  [default: 12]"),
    ("fee-rate", float, "The platform's fee, as a share of pay.  [default: 0.33]"),
    ("seed", int, "For the simulation.  [default: 0]"),
]


def _with_options(function: Callable[..., None]) -> Callable[..., None]:
    for name, kind, description in reversed(OPTIONS):
        function = click.option(f"--{name}", type=kind, help=description)(function)
    return function


@click.command("plan")
@_with_options
@click.option("--json", "as_json", is_flag=True, help="Print the plan as JSON.")
def command(as_json: bool, **options: Any) -> None:
    """Find the sentences, judgements, time and cost needed to detect a preference."""
    from regen_core.report.planning import render_plan

    from regen_core.stats.planning import PlanRequest, plan_study

    plan = plan_study(PlanRequest(**{name: value for name, value in options.items() if value is not None}))
    click.echo(json.dumps(plan) if as_json else render_plan(plan))
