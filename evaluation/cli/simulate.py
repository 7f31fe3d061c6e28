"""`regen simulate`."""

import json
from itertools import count

import click
from tqdm import tqdm

from evaluation.cli.study import wait_with_bar
from evaluation.judging.progress import study_progress
from evaluation.judging.screening.flags import simulated_outcomes
from evaluation.judging.simulation.pilot import check_crowd, simulate_crowd, usual_crowd
from evaluation.judging.simulation.scripted import KINDS
from evaluation.models import Study
from evaluation.site.database import migrate
from evaluation.storage.lookup import find_study
from evaluation.studies.changes import clone_study
from evaluation.studies.launch import launch_study
from regen_core.errors import InputError

MOST_LATE_JUDGES = 50


@click.command("simulate")
@click.argument("slug")
@click.option(
    "--judges",
    metavar="KIND=N,...",
    help=f"The kinds are {', '.join(KINDS)}. By default a mixed crowd that is large enough to finish.",
)
@click.option(
    "--preference",
    default=0.65,
    show_default=True,
    type=click.FloatRange(0.01, 0.99),
    help="How often attentive judges prefer each system to the one before it.",
)
@click.option("--seed", default=1, show_default=True)
@click.option("--json", "as_json", is_flag=True, help="Print JSON.")
def command(slug: str, judges: str | None, preference: float, seed: int, as_json: bool) -> None:
    """Pilot a copy of a study with scripted judges. The study itself is not touched."""
    crowd = parse_crowd(judges) if judges is not None else None
    migrate()
    copy = simulated_copy(slug)
    crowd = crowd or usual_crowd(copy)
    with tqdm(desc="Simulating", total=sum(crowd.values()), unit=" judges", delay=0.5) as bar:
        simulate_crowd(copy, crowd, preference=preference, seed=seed, on_judge=bar.update)
    if judges is None:
        finish(copy, preference, seed)
    progress, outcomes = study_progress(copy), simulated_outcomes(copy)
    if as_json:
        summary = {"counted": progress.counted, "wanted": progress.wanted, "judges": outcomes}
        click.echo(json.dumps({"slug": copy.slug, "simulated": True, **summary}))
        return
    click.echo(f"SIMULATED: {progress.counted:,} of {progress.wanted:,} judgements, in “{copy.slug}”.\n")
    click.echo(f"{'Kind':<12} {'Judges':>7} {'Excluded':>9} {'Answers':>8}")
    for kind, row in outcomes.items():
        click.echo(f"{kind:<12} {row['judges']:>7} {row['excluded']:>9} {row['answers']:>8}")
    click.echo(f"\nSee the tables with `regen study results {copy.slug}`.")


def finish(study: Study, preference: float, seed: int) -> None:
    """Recruit again, as an admin would, for the seats that judges excluded late have left empty."""
    for extra in range(1, MOST_LATE_JUDGES + 1):
        if study_progress(study).complete:
            return
        simulate_crowd(study, {"careful": 1}, preference=preference, seed=seed + extra)


def parse_crowd(text: str) -> dict[str, int]:
    crowd: dict[str, int] = {}
    for part in text.split(","):
        kind, _, number = (piece.strip().lower() for piece in part.partition("="))
        if not number.isdecimal():
            raise InputError(f"--judges has “{part}”.", "Write it as careful=30,random=5.")
        crowd[kind] = crowd.get(kind, 0) + int(number)
    check_crowd(crowd)
    return crowd


def simulated_copy(slug: str) -> Study:
    study = find_study(slug)
    slugs = (f"{slug[:60]}-simulated-{number}" for number in count(1))
    free = next(each for each in slugs if not Study.objects.filter(slug=each).exists())
    copy = clone_study(study, free, title=f"{study.title[:180]} (simulated)")
    copy.simulated = True
    copy.save(update_fields=["simulated"])
    launch_study(copy)
    wait_with_bar(copy)
    return copy
