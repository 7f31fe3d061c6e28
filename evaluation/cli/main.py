"""The `regen` command. Subcommands load on demand, so that those without a database never start Django."""

import io
import os
import sys
from importlib import import_module
from typing import Any

import click

from regen_core import __version__
from regen_core.errors import InputError
from regen_core.saving import is_disk_full

# Each name is a module of this package that defines `command`.
LIBRARY_COMMANDS = ["analyse", "bleu", "experiment", "lm", "order", "plan", "realise", "tsp", "wording"]
SITE_COMMANDS = ["backup", "demo", "doctor", "restore", "serve", "simulate", "study", "user", "worker"]
# The help lists them by task, each task in the order of use.
SECTIONS = {
    "Run a study": ["demo", "study", "wording", "simulate", "serve"],
    "Plan and analyse": ["plan", "analyse"],
    "Generate sentences": ["lm", "order", "realise", "bleu", "experiment", "tsp"],
    "Look after the site": ["user", "worker", "doctor", "backup", "restore"],
}


class Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return sorted(LIBRARY_COMMANDS + SITE_COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.list_commands(ctx):
            return None
        if cmd_name in SITE_COMMANDS:
            os.environ["DJANGO_SETTINGS_MODULE"] = "evaluation.site.settings"
            import_module("django").setup()
        return import_module(f"evaluation.cli.{cmd_name}").command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for title, names in SECTIONS.items():
            commands = {name: self.get_command(ctx, name) for name in names}
            rows = [(name, each.get_short_help_str(sys.maxsize)) for name, each in commands.items() if each]
            with formatter.section(title):
                formatter.write_dl(rows)

    def resolve_command(self, ctx: click.Context, args: list[str]) -> Any:
        name, command, rest = super().resolve_command(ctx, args)
        if name in SITE_COMMANDS:
            ctx.with_resource(import_module("evaluation.site.database").reachable())
        return name, command, rest

    def main(self, *args: Any, **kwargs: Any) -> Any:
        if isinstance(sys.stdout, io.TextIOWrapper):
            # Results are UTF-8, like the files that they came from, whatever the locale.
            sys.stdout.reconfigure(encoding="utf-8")
        try:
            return super().main(*args, **kwargs)
        except InputError as error:
            click.echo(f"Error: {error}", err=True)
            raise SystemExit(2) from None
        except Exception as error:
            if not is_disk_full(error):
                raise
            click.echo("Error: the disk is full. Free some space and run the command again.", err=True)
            raise SystemExit(1) from None


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110})
@click.version_option(__version__, prog_name="regen")
def main() -> None:
    """Blind human evaluation of text, audio and images, with exact word ordering built in.

    Start with `regen demo`. Set REGEN_HOME to choose the folder that holds the site's data.
    """
