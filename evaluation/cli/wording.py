"""`regen wording`: list the strings of judges' pages."""

import re

import click

from evaluation.config.wording import wording_toml
from regen_core.languages.loading import catalogue_for
from regen_core.questions.display import LANGUAGE


@click.command()
@click.argument("language", default="en")
def command(language: str) -> None:
    """List every string of judges' pages in LANGUAGE, as a [wording] table for study.toml."""
    if not re.fullmatch(LANGUAGE, language):
        raise click.BadParameter("Give a language's code, such as en, es or zh-Hans.", param_hint="LANGUAGE")
    click.echo(wording_toml(catalogue_for(language)), nl=False)
