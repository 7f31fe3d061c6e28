import click
from click.testing import CliRunner

from evaluation.cli.main import main


def test_help_lists_every_command_with_its_whole_summary(monkeypatch):
    monkeypatch.setenv("DJANGO_SETTINGS_MODULE", "tests.settings")  # Loading a command changes it.
    context = click.Context(main)
    commands = [main.get_command(context, name) for name in main.list_commands(context)]
    for group in [main, *(each for each in commands if isinstance(each, click.Group))]:
        lines = CliRunner().invoke(group, ["--help"], terminal_width=78).stdout.splitlines()[1:]
        assert set(group.list_commands(context)) <= {line.split()[0] for line in lines if line.strip()}
        assert not [line for line in lines if line.endswith("...")]
