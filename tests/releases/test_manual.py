"""The first promise: what a release's manual shows keeps working."""

import re
import tomllib
from importlib import import_module
from typing import get_args

import click
import pytest
from pydantic import BaseModel

from evaluation.cli.main import main
from evaluation.config.study import StudyConfig
from tests.examples import run_examples


@pytest.fixture
def shown(release):
    return tomllib.loads((release / "manual/names.toml").read_text())


def test_its_library_names_import(shown):
    for module, names in shown["library"].items():
        assert [name for name in names.split() if not hasattr(import_module(module), name)] == []


def test_its_commands_take_their_flags(shown):
    for path, flags in shown["commands"].items():
        command = main
        for name in path.split():
            command = command.get_command(click.Context(command), name)
        assert set(flags.split()) <= {flag for option in command.params for flag in option.opts}, path


def test_its_keys_are_keys_of_study_toml(shown):
    def table_in(annotation):
        if isinstance(annotation, type) and issubclass(annotation, BaseModel):
            return annotation
        return next(filter(None, map(table_in, get_args(annotation))), None)

    for path, keys in shown["configuration"].items():
        table = StudyConfig
        for name in filter(None, path.split(".")):
            table = table_in(table.model_fields[name].annotation)
        assert set(keys.split()) <= set(table.model_fields), path


@pytest.mark.slow
def test_its_examples_run(release, tmp_path):
    pages = re.split(r"^# (?=\S+\n\n```)", (release / "manual/examples.md").read_text(), flags=re.MULTILINE)
    assert len(pages) > 1
    for page in pages[1:]:
        run_examples(page, tmp_path / page.split()[0])
