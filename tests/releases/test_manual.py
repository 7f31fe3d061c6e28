"""The first promise: what a release's manual shows keeps working."""

import re
import tomllib
from importlib import import_module

import pytest

from tests.examples import PAGES, as_script, run_examples
from tests.releases.names import command_flags, configuration_keys


@pytest.fixture
def shown(release):
    return tomllib.loads((release / "manual/names.toml").read_text())


def test_its_library_names_import(shown):
    for module, names in shown["library"].items():
        assert [name for name in names.split() if not hasattr(import_module(module), name)] == []


def test_its_commands_take_their_flags(shown):
    taken = command_flags()
    for path, flags in shown["commands"].items():
        assert set(flags.split()) <= taken[path], path


def test_its_keys_are_keys_of_study_toml(shown):
    taken = configuration_keys()
    for path, keys in shown["configuration"].items():
        assert set(keys.split()) <= taken[path], path


@pytest.mark.slow
def test_its_examples_run(release, tmp_path):
    pages = re.split(r"^# (?=\S+\n\n```)", (release / "manual/examples.md").read_text(), flags=re.MULTILINE)
    assert len(pages) > 1
    # The test of today's manual runs the pages whose examples have not changed.
    current = {as_script(page.read_text(encoding="utf-8")) for page in PAGES}
    for page in pages[1:]:
        if as_script(page) not in current:
            run_examples(page, tmp_path / page.split()[0])
