"""The flags that each command takes, and the keys of each table of study.toml."""

from typing import get_args

import click
from pydantic import BaseModel

from evaluation.cli.main import main
from evaluation.config.study import StudyConfig


def command_flags(command=main, path=()):
    if not isinstance(command, click.Group):
        flags = {flag for option in command.params for flag in option.opts if flag.startswith("--")}
        return {" ".join(path): flags}
    context, found = click.Context(command), {}
    for name in command.list_commands(context):
        found |= command_flags(command.get_command(context, name), (*path, name))
    return found


def tables_in(annotation):
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        return [annotation]
    return [table for part in get_args(annotation) for table in tables_in(part)]


def configuration_keys(tables=(StudyConfig,), path=()):
    fields = [field for table in tables for field in table.model_fields.items()]
    found = {".".join(path): {name for name, _ in fields}}
    for name, field in fields:
        if inner := tables_in(field.annotation):
            found |= configuration_keys(inner, (*path, name))
    return found
