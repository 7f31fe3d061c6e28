"""What a release promises, as lines of text, which `python -m tests.promises` prints."""

import inspect
import os
import re
from dataclasses import fields, is_dataclass
from importlib import import_module
from pathlib import Path

import click
import django
from django.urls import get_resolver

LIBRARY_PAGE = Path(__file__).parent.parent / "docs" / "library.md"


def arguments(name, function):
    for place, argument in enumerate(inspect.signature(function).parameters.values()):
        yield f"{name}({argument.name})"
        if argument.kind is not argument.KEYWORD_ONLY:
            yield f"{name}({argument.name}) at {place}"
        if argument.default is argument.empty and not str(argument).startswith("*"):
            yield f"{name}({argument.name}) required"


def members(name, value):
    yield name
    if inspect.isfunction(value) or inspect.ismethod(value):
        yield from arguments(name, value)
    elif inspect.isclass(value) and value.__module__.startswith("regen_core"):
        yield from arguments(name, value)
        data = [field.name for field in fields(value)] if is_dataclass(value) else []
        yield from (f"{name}.{field}" for field in data if not field.startswith("_"))
        for attribute in vars(value):
            if not attribute.startswith(("_", "model_")):
                yield from members(f"{name}.{attribute}", getattr(value, attribute))


def library():
    """The names in the library page's table."""
    for module, names in re.findall(
        r"^\| `(regen_core[\w.]*)` \| (.*?) \|", LIBRARY_PAGE.read_text(), re.MULTILINE
    ):
        for name in re.findall(r"`(\w+)`", names):
            yield from members(f"{module}.{name}", getattr(import_module(module), name))


def commands(name, command):
    yield name
    for option in command.params:
        for flag in [] if getattr(option, "hidden", False) else option.opts:
            yield f"{name} ({flag})"
            yield from [f"{name} ({flag}) required"] * option.required
            yield from (f"{name} ({flag}) = {choice}" for choice in getattr(option.type, "choices", []))
    if isinstance(command, click.Group):
        context = click.Context(command)
        for child in command.list_commands(context):
            yield from commands(f"{name} {child}", command.get_command(context, child))


def routes(prefix, patterns):
    for each in patterns:
        path = prefix + str(each.pattern)
        if not path.startswith("/admin/"):
            yield from routes(path, each.url_patterns) if hasattr(each, "url_patterns") else [path]


def configuration():
    from evaluation.studies.config import StudyConfig

    schema = StudyConfig.model_json_schema()
    for table in [schema, *schema["$defs"].values()]:
        yield from (f"study.toml {table['title']}.{key}" for key in table.get("properties", []))


def promised():
    from evaluation.cli.main import main

    return {*library(), *commands("regen", main), *routes("/", get_resolver().url_patterns), *configuration()}


if __name__ == "__main__":
    os.environ["DJANGO_SETTINGS_MODULE"] = "tests.settings"
    django.setup()
    print(*sorted(promised()), sep="\n")
