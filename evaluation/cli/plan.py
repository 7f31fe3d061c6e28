"""`regen plan`: the size and cost of a study that can detect a given preference, or difference in ratings."""

import json
from collections.abc import Callable
from typing import Any

import click

from regen_core.report.planning import SETTINGS, render_plan


def _with_options(function: Callable[..., None]) -> Callable[..., None]:
    for name, kind, default, description in reversed(SETTINGS):
        flag = f"--{name.replace('_', '-')}"
        accepted = click.Choice(kind) if isinstance(kind, tuple) else kind
        function = click.option(flag, type=accepted, default=default, show_default=True, help=description)(
            function
        )
    return function


@click.command("plan")
@_with_options
@click.option("--json", "as_json", is_flag=True, help="Print the plan as JSON.")
def command(as_json: bool, **options: Any) -> None:
    """Find the sentences, judgements, time and cost needed to detect a difference between systems."""
    from regen_core.stats.planning import PlanRequest, plan_study

    plan = plan_study(PlanRequest(**options))
    click.echo(json.dumps(plan) if as_json else render_plan(plan))
