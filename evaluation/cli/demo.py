"""`regen demo`."""

import subprocess
import sys

import click
from django.conf import settings
from tqdm import tqdm

from evaluation.cli import webserver as server
from evaluation.cli.serve import port_option
from evaluation.cli.study import wait_with_bar
from evaluation.cli.workers import CompanionWorker
from evaluation.demo.study import ADMIN, SLUG, create_demo, demo_password
from evaluation.models import Study
from evaluation.site.database import migrate
from evaluation.studies.launch import launch_study

# Ctrl-C reaches this child too. The signal's default action ends it without a traceback.
COMPILE_SOLVER = """
import signal
signal.signal(signal.SIGINT, signal.SIG_DFL)
from regen_core.ordering.exact import warm_up
warm_up()
"""


@click.command("demo")
@port_option
def command(port: int) -> None:
    """Set up a study of 2-, 3- and 4-gram word ordering, and serve it. A second run keeps the data."""
    listener = server.listen("127.0.0.1", port)
    url = server.address(listener)
    migrate()
    study = Study.objects.filter(slug=SLUG).first() or train_and_create()
    with CompanionWorker() as worker:
        if not study.launched_at:
            click.echo("Regenerating 100 held-out sentences with each model, in Celery jobs", err=True)
            launch_study(study)
            wait_with_bar(study, work=False)
        password = demo_password()
        server.serve(listener, worker, lambda: announce(url, study, password), server.default_processes())


def train_and_create() -> Study:
    click.echo("Training 2-, 3- and 4-gram models on the State of the Union addresses", err=True)
    shape = "{desc:<28} {percentage:3.0f}%|{bar}| {elapsed}"
    # The solver compiles on another core meanwhile, so that the workers find it ready.
    with (
        subprocess.Popen([sys.executable, "-c", COMPILE_SOLVER]),
        tqdm(desc="Splitting the speeches", total=1, bar_format=shape) as bar,
    ):

        def show(stage: str, share: float) -> None:
            bar.set_description_str(stage, refresh=False)
            bar.update(share - bar.n)

        return create_demo(show)


def announce(url: str, study: Study, password: str | None) -> None:
    click.echo(f"\nJudge URL: {url}{study.judge_path}")
    click.echo(f"Admin URL: {url}/studies/{study.slug}/results/")
    click.echo(f"Username:  {ADMIN}")
    click.echo(f"Password:  {password or f'(as you set it; `regen user reset {ADMIN}` makes a new one)'}")
    click.echo(f"\nThe data is in {settings.REGEN_HOME}. Ctrl-C stops the server.", err=True)
