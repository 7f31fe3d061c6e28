"""`regen study models`: models as judges."""

import json
import time
from dataclasses import asdict
from pathlib import Path
from typing import Any

import click
from tqdm import tqdm

from evaluation.generation.leases import recover_jobs
from evaluation.generation.model_judges.status import model_status
from evaluation.models import ModelJudge, Study
from evaluation.site.database import migrate
from evaluation.storage.lookup import find_study
from evaluation.studies import model_judges
from regen_core.errors import InputError

ACTOR = "command line"
slug_argument, name_argument = click.argument("slug"), click.argument("name")
cap_option = click.option("--token-cap", type=int, help="The most tokens that all of its calls may use.")


@click.group("models")
def command() -> None:
    """Add models as judges beside the people, and run them.

    `regen study results` says how far they agree with people, and gives the assisted estimates.
    """


@command.command()
@slug_argument
@name_argument
@click.option("--endpoint", required=True, help="NAME in the environment's REGEN_ENDPOINT_NAME_URL.")
@click.option("--model", required=True, help="As the endpoint calls it.")
@click.option("--temperature", type=float, help="[default: 0]")
@click.option("--reply-tokens", type=int, help="The longest reply, reasoning included.  [default: 1000]")
@cap_option
def add(slug: str, **settings: Any) -> None:
    """Add a model, and estimate its tokens. Nothing is sent yet."""
    given = {key: value for key, value in settings.items() if value is not None}
    _tell(judge := model_judges.add_model_judge(_study(slug), given, ACTOR))
    click.echo(f"Start it with `regen study models start {slug} {judge}`.")


@command.command()
@slug_argument
@name_argument
@click.argument("file", type=click.Path(path_type=Path))
@click.option("--lower-is-better", is_flag=True, help="The scores are penalties.")
def upload(slug: str, name: str, file: Path, lower_is_better: bool) -> None:
    """Add votes that a model gave elsewhere, or a metric's scores.

    FILE has the columns item, system_1, system_2 and choice, or item, system and score.
    """
    study = _study(slug)
    click.echo(model_judges.upload_model_judge(study, name, file, ACTOR, lower_is_better=lower_is_better)[1])


@command.command()
@slug_argument
@name_argument
@cap_option
@click.option("--background", is_flag=True, help="Leave the calls to a worker.")
def start(slug: str, name: str, token_cap: int | None, background: bool) -> None:
    """Make the calls that a model has yet to answer."""
    model_judges.start_model_judge(judge := _judge(slug, name), ACTOR, token_cap)
    _tell(judge)
    if background:
        return
    from evaluation.studies.jobs.running import run_next_job

    with tqdm(unit=" calls", initial=model_status(judge).done) as bar:
        while (status := model_status(judge)).state == "running":
            bar.total = status.total
            bar.update(status.done - bar.n)
            recover_jobs()
            if not run_next_job(judge.study):
                time.sleep(1)
        bar.update(status.done - bar.n)
    if status.error:
        raise InputError(f"{status.describe()}\n{status.error}")
    _tell(judge)


@command.command()
@slug_argument
@name_argument
def stop(slug: str, name: str) -> None:
    """Make no more calls, and keep the answers so far."""
    model_judges.stop_model_judge(judge := _judge(slug, name), ACTOR)
    _tell(judge)


@command.command()
@slug_argument
@name_argument
@click.option("--confirm", is_flag=True, help="Needed if it has answers.")
def remove(slug: str, name: str, confirm: bool) -> None:
    """Delete a model judge with its answers."""
    model_judges.remove_model_judge(_judge(slug, name), ACTOR, confirmed=confirm)
    click.echo(f"{name} is removed.")


@command.command("list")
@slug_argument
@click.option("--json", "as_json", is_flag=True, help="Print JSON.")
def list_models(slug: str, as_json: bool) -> None:
    """Show each model judge's progress and tokens."""
    judges = _study(slug).model_judges.all()
    if as_json:
        click.echo(json.dumps([asdict(model_status(judge)) for judge in judges]))
        return
    for judge in judges:
        _tell(judge)


def _study(slug: str) -> Study:
    migrate()
    return find_study(slug)


def _judge(slug: str, name: str) -> ModelJudge:
    return model_judges.find_model_judge(_study(slug), name)


def _tell(judge: ModelJudge) -> None:
    status = model_status(judge)
    click.echo(f"{judge} (a model), {status.state}: {status.describe()} {status.error}".strip())
