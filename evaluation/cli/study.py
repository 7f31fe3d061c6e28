"""`regen study`: make and manage studies. No server or worker need be running."""

import json
import zipfile
from contextlib import AbstractContextManager, ExitStack, nullcontext
from dataclasses import asdict
from pathlib import Path
from typing import Any

import click
from tqdm import tqdm

from evaluation.cli import study_models, study_results
from evaluation.config.mistakes import ConfigError
from evaluation.config.study import StudyConfig, parse_config
from evaluation.generation import queue
from evaluation.generation.status import GenerationStatus
from evaluation.judging.capacity import panel_links
from evaluation.judging.launch import set_state
from evaluation.judging.status import study_status
from evaluation.models import Job, Study
from evaluation.reports.bundle import describe_withheld, export_bundle
from evaluation.site.database import migrate
from evaluation.storage.files import Files
from evaluation.storage.holds import hold_study, is_interrupted
from evaluation.storage.lookup import find_study
from evaluation.storage.proposed import proposed_systems
from evaluation.studies import changes, extending
from evaluation.studies.checks.files import check_files
from evaluation.studies.creation import create_study
from evaluation.studies.deletion import delete_study
from evaluation.studies.finishing import can_finish, describe_interruption, finish_operation
from evaluation.studies.follow_up import compare_people
from evaluation.studies.inputs.loading import load_study, open_bundle
from evaluation.studies.launch import launch_study
from evaluation.studies.overview import describe_duration, study_overview
from evaluation.studies.preview import preview_proposal
from evaluation.studies.review import study_warnings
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
command.add_command(study_models.command)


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
    """Open a draft, or a system added with --hold, to judges."""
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
def finish(slug: str) -> None:
    """Finish an operation that a crash or a full disk interrupted."""
    study = _find(slug, whole=False)
    if not (operation := study.operation):
        click.echo(f"{slug} has no interrupted operation.")
        return
    finish_operation(study, ACTOR)
    if operation == Study.Operation.DELETE:
        click.echo(f"{slug} is deleted.")
        return
    if study.jobs.filter(kind=Job.Kind.OPEN).exists():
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
    studies = list(Study.objects.order_by("pk"))
    if as_json:
        keys = ("slug", "state", "title", "simulated", "operation")
        rows = [
            {key: getattr(each, key) for key in keys} | {"status": study_status(each)} for each in studies
        ]
        click.echo(json.dumps(rows))
        return
    width = max((len(study.slug) for study in studies), default=0)
    for study in studies:
        notes = " (simulated)" * study.simulated + " (interrupted)" * is_interrupted(study)
        click.echo(f"{study.slug:{width}}  {_status_word(study):13} {study.title}{notes}")


@command.command()
@slug_argument
@json_option
def status(slug: str, as_json: bool) -> None:
    """Show how far generation and judging have got."""
    overview = study_overview(study := _find(slug, whole=False))
    if as_json:
        click.echo(json.dumps(asdict(overview)))
        return
    generation, judging = overview.generation, overview.judging
    click.echo(f"{slug} is {_status_word(study)}{' (simulated)' * overview.simulated}.")
    _tell_unfinished(study)
    if generation.state != "done":
        click.echo(f"Generation is {generation.state}: {generation.made:,} of {generation.total:,} outputs.")
    for failure in generation.failures:
        click.echo(f"  {failure}")
    if judging:
        left = (
            f", about {describe_duration(judging.seconds_left)} left"
            if judging.seconds_left and not overview.shortfall
            else ""
        )
        if judging.aim:
            click.echo(f"{judging.counted:,} judgements count, and the aim is {judging.aim}.")
        else:
            click.echo(f"{judging.counted:,} of {judging.wanted:,} judgements count{left}.")
        click.echo(f"Judges: {judging.judges}, of whom {judging.excluded_judges} excluded.")
    for name, path in panel_links(study).items():
        click.echo(f"  {name}\t{path}")
    if overview.shortfall:
        command_hint = f" `regen study cap {slug} all` lifts the cap." * overview.shortfall.cap_helps
        click.echo(overview.shortfall.message + command_hint)


def _state_command(name: str, state: str, summary: str) -> None:
    @command.command(name, help=summary)
    @slug_argument
    def change(slug: str) -> None:
        set_state(study := _find(slug), state, ACTOR)
        click.echo(f"{slug} is {_status_word(study)}.")


_state_command("pause", Study.State.PAUSED, "Hand out no more pairs for now.")
_state_command("resume", Study.State.RUNNING, "Hand out pairs again.")
_state_command("close", Study.State.CLOSED, "End the study for every judge.")


@command.command()
@slug_argument
@click.argument("new_slug")
@click.option("--title", default="", help="By default the study's own, marked as a copy.")
def clone(slug: str, new_slug: str, title: str) -> None:
    """Copy a study's set-up and files to a new draft."""
    _announce(changes.clone_study(_find(slug), new_slug, ACTOR, title=title), as_json=False)


@command.command()
@slug_argument
@click.option("--launch", is_flag=True, help="Open it to judges.")
@click.option("--slug", "new_slug", default="", help="Name it. Only a new name makes a second study.")
@json_option
def compare(slug: str, launch: bool, new_slug: str, as_json: bool) -> None:
    """Have people's word orders judged blind, in a new study."""
    study, is_new = compare_people(_find(slug), ACTOR, slug=new_slug)
    if not is_new:
        click.echo(f"That was done before, as {study.slug}. For another study, give --slug.", err=True)
    if launch and not study.launched_at:
        launch_study(study, ACTOR)
        wait_with_bar(study)
    _warn(study)
    _announce(study, as_json)


@command.command()
@slug_argument
@click.option("--judgements-per-pair", type=int, help="Raise each pair's judgements to this many.")
@click.option("--system", metavar="NAME", help="Add a system, with one of the options below.")
@click.option("--file", help="Its outputs.")
@click.option("--column", help="The column of --file, if that is a table.")
@click.option("--id-column", help="Its column of sentence ids.")
@click.option("--system-column", help="Its column of system names, if it has a row for each system.")
@click.option("--aligned", is_flag=True, default=None, help="The rows are in line, whatever the check says.")
@click.option("--original", is_flag=True, default=None, help="The original sentences.")
@click.option("--lm", help="An ARPA model that orders each sentence's words.")
@click.option("--corpus", multiple=True, help="Or text to train such a model on.")
@click.option("--order", type=int, help="That model's order.")
@click.option("--solver", help="How the words are ordered.")
@click.option("--treebank", help="A treebank to train a tree realiser on.")
@click.option("--hold", is_flag=True, help="Check and preview the system, but keep it from judges.")
def extend(
    slug: str, judgements_per_pair: int | None, system: str | None, hold: bool, **options: Any
) -> None:
    """Add judgements or a system to a launched study."""
    given = {key: value for key, value in options.items() if value not in (None, ())}
    if (given and not system) or (system is None and judgements_per_pair is None):
        raise InputError("Nothing to add.", "Give --judgements-per-pair, or --system and its outputs.")
    study = _find(slug)
    with hold_study(study):
        if judgements_per_pair is not None:
            extending.with_more_judgements(study, judgements_per_pair)  # So that a refusal changes nothing.
        if system is not None:
            paths = [*options["corpus"], *filter(None, (options[key] for key in ("file", "lm", "treebank")))]
            extending.propose_system(study, {"name": system, **given}, {path: path for path in paths}, ACTOR)
        if judgements_per_pair is not None:
            extending.add_judgements(study, judgements_per_pair, ACTOR)
    if system is not None:
        wait_with_bar(study)
        _preview(study)
        if not hold:
            launch_study(study, ACTOR)
    _announce(study, as_json=False)


@command.command()
@slug_argument
@click.argument("pairs")
def cap(slug: str, pairs: str) -> None:
    """Let each judge answer more pairs: a number, or "all"."""
    extending.raise_judges_cap(study := _find(slug), pairs, ACTOR)
    click.echo(f"Each judge may now answer {study.config['pairs_per_judge']} pairs.")


@command.command()
@slug_argument
@click.argument("system")
@click.option("--confirm", is_flag=True, help="Needed if it has judgements, which stop counting.")
def withdraw(slug: str, system: str, confirm: bool) -> None:
    """Take back a system that was added after launch."""
    try:
        extending.withdraw_system(_find(slug), system, ACTOR, confirmed=confirm)
    except ConfigError as error:
        raise InputError(error.cause, "To withdraw it, add --confirm.") from None
    click.echo(f"“{system}” is withdrawn.")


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
@click.option("--secrets", is_flag=True, help="Add the gold file and completion codes. This is logged.")
def download(slug: str, output: Path | None, secrets: bool) -> None:
    """Save a zip of study.toml and its files, which `create` takes."""
    study, output = _find(slug), output or Path(f"{slug}.zip")
    with streaming(output) as file:
        file.writelines(export_bundle(study, secrets=secrets, actor=ACTOR).chunks)
    if not secrets and (withheld := describe_withheld(study)):
        click.echo(f"{withheld} Add --secrets to have them.", err=True)
    click.echo(output)


@command.command()
@slug_argument
def log(slug: str) -> None:
    """Show what has been done to a study, and by whom."""
    for event in _find(slug, whole=False).events.all():
        click.echo(f"{event.at:%Y-%m-%d %H:%M:%S}\t{event.actor or 'Regen'}\t{event.action}\t{event.detail}")


@command.command()
@slug_argument
@click.option("--confirm", metavar="SLUG", default="", help="Needed if the study has judgements.")
def delete(slug: str, confirm: str) -> None:
    """Delete a study with its files and judgements."""
    try:
        delete_study(_find(slug, whole=False), confirm)
    except InputError as error:
        raise InputError(error.cause, error.mend.replace("confirm with its slug:", "add --confirm")) from None


def wait_with_bar(study: Study, *, work: bool = True) -> None:
    """See the study's jobs through, showing progress. With `work` this process runs them too."""
    if not study.jobs.exclude(state=Job.State.DONE).exists():
        return
    from evaluation.studies.jobs.waiting import wait_for_jobs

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


def _find(slug: str, *, whole: bool = True) -> Study:
    migrate()
    return find_study(slug, whole=whole)


def _status_word(study: Study) -> str:
    return str(study_status(study).label if study.is_whole else study.get_operation_display())


def _tell_unfinished(study: Study) -> None:
    if interruption := describe_interruption(study):
        click.echo(
            f"{interruption} Run `regen study {'finish' if can_finish(study) else 'delete'} {study.slug}`."
        )
    for system in proposed_systems(study):
        click.echo(
            f"“{system.name}” is not with judges yet. `regen study launch {study.slug}` sends it to them."
        )


def _preview(study: Study) -> None:
    """Print the proposed systems' first outputs beside the others', and the warnings about them."""
    proposal = preview_proposal(study)
    for line in [*proposal.outputs.lines(), *(f"Warning: {each.message}" for each in proposal.warnings)]:
        click.echo(line, err=True)


def _warn(study: Study) -> None:
    """Print how the files were joined, and all that the review would warn of."""
    check = check_files(study)
    lines = [*check.preview.lines(), *(f"Warning: {each.message}" for each in study_warnings(study))]
    for line in [*lines, *(f"Cannot launch: {each.message}" for each in check.refusals)]:
        click.echo(line, err=True)


def _announce(study: Study, as_json: bool) -> None:
    study.refresh_from_db()
    panel = panel_links(study)
    if as_json:
        facts = {"slug": study.slug, "judge_path": study.judge_path, "state": study.state}
        click.echo(json.dumps(facts | {"status": study_status(study)} | ({"panel": panel} if panel else {})))
    elif study.state == Study.State.DRAFT:
        click.echo(f"{study.slug} is a draft. Open it to judges with `regen study launch {study.slug}`.")
    else:
        links = "".join(f"\n  {name}\t{path}" for name, path in panel.items())
        where = f"their own links:{links}" if panel else study.judge_path
        click.echo(f"{study.slug} is {_status_word(study)}. With `regen serve` up, judges go to {where}")
        _tell_unfinished(study)
