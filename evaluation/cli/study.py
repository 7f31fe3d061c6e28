"""`regen study`: make and manage studies. No server or worker need be running."""

import json
import zipfile
from contextlib import AbstractContextManager, ExitStack, nullcontext
from dataclasses import asdict
from pathlib import Path
from typing import Any

import click
from tqdm import tqdm

from evaluation.cli import study_results
from evaluation.generation import queue
from evaluation.generation.status import GenerationStatus
from evaluation.judging.launch import set_state
from evaluation.models import Job, Study
from evaluation.site.database import migrate
from evaluation.studies import changes
from evaluation.studies.bundle import study_bundle
from evaluation.studies.concerns import check_outputs
from evaluation.studies.config import StudyConfig, parse_config
from evaluation.studies.creation import create_study
from evaluation.studies.deletion import delete_study
from evaluation.studies.launch import launch_study
from evaluation.studies.loading import Files, load_study, open_bundle
from evaluation.studies.mistakes import suggest
from evaluation.studies.overview import describe_duration, study_overview
from regen_core.errors import InputError
from regen_core.saving import streaming

ACTOR = "command line"

slug_argument = click.argument("slug")
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")


@click.group()
def command() -> None:
    """Make, launch, manage and export studies.

    SLUG is a study's short name, as `regen study list` shows it.
    """


command.add_command(study_results.results)
command.add_command(study_results.export)


@command.command()
@click.argument("path", metavar="STUDY.toml", type=click.Path(path_type=Path))
@click.option("--launch", is_flag=True, help="Generate any outputs here and now, and open it to judges.")
@click.option("--slug", help="Use this slug in place of the file's.")
@json_option
def create(path: Path, launch: bool, slug: str | None, as_json: bool) -> None:
    """Make a study from a study.toml, or a folder or zip with one."""
    with ExitStack() as stack:
        config, files = stack.enter_context(_open_study(path, stack))
        if slug:
            config = parse_config({**config.to_dict(), "slug": slug})
        migrate()
        study = create_study(config, files, ACTOR)
    if launch:
        try:
            launch_study(study, ACTOR)
            wait_with_bar(study)
        except InputError as error:
            if not study.jobs.filter(kind=Job.Kind.GENERATE).exclude(state=Job.State.WAITING).exists():
                delete_study(study)  # No work would be lost, and the mended file can use the same slug.
                raise
            mend = (
                f"\nThe study is kept as a draft: see `regen study retry --help` and `delete {study.slug}`."
            )
            raise InputError(str(error), mend) from None
    _warn(study)
    _announce(study, as_json)


@command.command("launch")
@slug_argument
@json_option
def launch_draft(slug: str, as_json: bool) -> None:
    """Finish a draft's outputs and open it to judges."""
    study = _find(slug)
    launch_study(study, ACTOR)
    wait_with_bar(study)
    _warn(study)
    _announce(study, as_json)


@command.command()
@slug_argument
@click.option("--leave-out", is_flag=True, help="Drop the sentences that failed from a draft's sample.")
def retry(slug: str, leave_out: bool) -> None:
    """Go on with generation that failed or was cancelled."""
    study = _find(slug)
    if leave_out:
        changes.leave_out_failures(study, ACTOR)
    queue.retry_generation(study, ACTOR)
    wait_with_bar(study)
    _announce(study, as_json=False)


@command.command()
@slug_argument
def cancel(slug: str) -> None:
    """Stop generation, keeping the outputs made so far."""
    queue.cancel_generation(_find(slug), ACTOR)


@command.command("list")
@json_option
def list_studies(as_json: bool) -> None:
    """List the studies."""
    migrate()
    rows = list(Study.objects.order_by("pk").values("slug", "state", "title", "simulated"))
    if as_json:
        click.echo(json.dumps(rows))
        return
    width = max((len(row["slug"]) for row in rows), default=0)
    for row in rows:
        click.echo(
            f"{row['slug']:{width}}  {row['state']:8} {row['title']}{' (simulated)' * row['simulated']}"
        )


@command.command()
@slug_argument
@json_option
def status(slug: str, as_json: bool) -> None:
    """Show how far generation and judging have got."""
    overview = study_overview(_find(slug))
    if as_json:
        click.echo(json.dumps(asdict(overview)))
        return
    generation, judging = overview.generation, overview.judging
    click.echo(f"{slug} is {overview.state}{' (simulated)' * overview.simulated}.")
    if generation.state != "done":
        click.echo(f"Generation is {generation.state}: {generation.made:,} of {generation.total:,} outputs.")
    for failure in generation.failures:
        click.echo(f"  {failure}")
    if judging:
        left = f", about {describe_duration(judging.seconds_left)} left" if judging.seconds_left else ""
        click.echo(f"{judging.counted:,} of {judging.wanted:,} judgements count{left}.")
        click.echo(f"Judges: {judging.judges}, of whom {judging.excluded_judges} excluded.")


def _state_command(name: str, state: str, summary: str) -> None:
    @command.command(name, help=summary)
    @slug_argument
    def change(slug: str) -> None:
        set_state(_find(slug), state, ACTOR)
        click.echo(f"{slug} is {state}.")


_state_command("pause", Study.State.PAUSED, "Hand out no more pairs for now.")
_state_command("resume", Study.State.RUNNING, "Hand out pairs again.")
_state_command("close", Study.State.CLOSED, "End the study for every judge.")


@command.command()
@slug_argument
@click.argument("new_slug")
def clone(slug: str, new_slug: str) -> None:
    """Copy a study's set-up and files to a new draft."""
    _announce(changes.clone_study(_find(slug), new_slug, ACTOR), as_json=False)


@command.command()
@slug_argument
@click.option("--judgements-per-pair", type=int, help="Raise each pair's judgements to this many.")
@click.option("--system", metavar="NAME", help="Add a system, with one of the options below.")
@click.option("--file", help="Its outputs.")
@click.option("--column", help="The column of --file, if that is a table.")
@click.option("--original", is_flag=True, default=None, help="The original sentences.")
@click.option("--lm", help="An ARPA model that orders each sentence's words.")
@click.option("--corpus", multiple=True, help="Or text to train such a model on.")
@click.option("--order", type=int, help="That model's order.")
@click.option("--solver", help="How the words are ordered.")
@click.option("--treebank", help="A treebank to train a tree realiser on.")
def extend(slug: str, judgements_per_pair: int | None, system: str | None, **options: Any) -> None:
    """Add judgements or a system to a launched study."""
    given = {key: value for key, value in options.items() if value not in (None, ())}
    if (given and not system) or (system is None and judgements_per_pair is None):
        raise InputError("Nothing to add.", "Give --judgements-per-pair, or --system and its outputs.")
    study = _find(slug)
    if system is not None:
        paths = [*options["corpus"], *filter(None, (options[key] for key in ("file", "lm", "treebank")))]
        changes.add_system(study, {"name": system, **given}, {path: path for path in paths}, ACTOR)
    if judgements_per_pair is not None:
        changes.add_judgements(study, judgements_per_pair, ACTOR)
    wait_with_bar(study)
    _announce(study, as_json=False)


@command.command()
@slug_argument
@click.argument("username")
@click.option("--remove", is_flag=True, help="Stop sharing it.")
def share(slug: str, username: str, remove: bool) -> None:
    """Let a researcher read and export a study."""
    changes.share_study(_find(slug), username, ACTOR, shared=not remove)


@command.command()
@slug_argument
@click.option("--output", "-o", type=click.Path(path_type=Path), help="By default SLUG.zip.")
def download(slug: str, output: Path | None) -> None:
    """Save a zip of study.toml and its files, which `create` takes."""
    study, output = _find(slug), output or Path(f"{slug}.zip")
    with streaming(output) as file:
        file.writelines(study_bundle(study))
    click.echo(output)


@command.command()
@slug_argument
def log(slug: str) -> None:
    """Show what has been done to a study, and by whom."""
    for event in _find(slug).events.all():
        click.echo(f"{event.at:%Y-%m-%d %H:%M:%S}\t{event.actor or 'Regen'}\t{event.action}\t{event.detail}")


@command.command()
@slug_argument
@click.option("--confirm", metavar="SLUG", default="", help="Needed if the study has judgements.")
def delete(slug: str, confirm: str) -> None:
    """Delete a study with its files and judgements."""
    try:
        delete_study(_find(slug), confirm)
    except InputError as error:
        raise InputError(error.cause, error.mend.replace("confirm with its slug:", "add --confirm")) from None


def wait_with_bar(study: Study, *, work: bool = True) -> None:
    """Sees the study's jobs through, showing progress. With `work` this process runs them too."""
    if not study.jobs.exclude(state=Job.State.DONE).exists():
        return
    from evaluation.generation.waiting import wait_for_jobs

    with tqdm(desc="Generating outputs", unit=" outputs", mininterval=0.5, delay=0.1) as bar:

        def show(status: GenerationStatus) -> None:
            bar.total = status.total
            bar.update(status.made - bar.n)

        wait_for_jobs(study, work=work, progress=show)


def _open_study(path: Path, stack: ExitStack) -> AbstractContextManager[tuple[StudyConfig, Files]]:
    if (path / "study.toml").is_file():
        path /= "study.toml"
    if zipfile.is_zipfile(path):
        return open_bundle(str(path), stack.enter_context(path.open("rb")))
    return nullcontext(load_study(path))


def _find(slug: str) -> Study:
    migrate()
    if study := Study.objects.filter(slug=slug).first():
        return study
    slugs = list(Study.objects.values_list("slug", flat=True))
    mend = suggest(slug, slugs) if slugs else "Make one with `regen study create`."
    raise InputError(f"There is no study “{slug}”.", mend)


def _warn(study: Study) -> None:
    for warning in check_outputs(study, parse_config(study.config)):
        click.echo(f"Warning: {warning.message}", err=True)


def _announce(study: Study, as_json: bool) -> None:
    study.refresh_from_db()
    if as_json:
        click.echo(json.dumps({"slug": study.slug, "judge_path": study.judge_path, "state": study.state}))
    elif study.state == Study.State.DRAFT:
        click.echo(f"{study.slug} is a draft. Open it to judges with `regen study launch {study.slug}`.")
    else:
        click.echo(f"{study.slug} is {study.state}. With `regen serve` up, judges go to {study.judge_path}")
