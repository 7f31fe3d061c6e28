"""Analysing small files of judgements that are written in a test."""

import io
import json

import pytest

from regen_core.stats.importing import ImportOptions, analyse_file
from regen_core.stats.importing.options import NeedsMapping
from regen_core.text.files import Upload


def upload(*lines, name="votes.csv"):
    """Lines of text, or records for JSON Lines."""
    text = "\n".join(line if isinstance(line, str) else json.dumps(line) for line in lines)
    return Upload(name if isinstance(lines[0], str) else "votes.jsonl", io.BytesIO(text.encode()))


def read(*lines, name="votes.csv", **options):
    return analyse_file(upload(*lines, name=name), ImportOptions(**options))


def ask(*lines, **options):
    with pytest.raises(NeedsMapping) as question:
        read(*lines, **options)
    return question.value


def answer(*lines, offer):
    """The results after taking the offer whose label holds some words."""
    (options,) = [each.options for each in ask(*lines).offers if offer in each.label]
    return analyse_file(upload(*lines), options)


def counts(document):
    return [(p["a"], p["b"], p["a_wins"], p["ties"], p["b_wins"]) for p in document["pairs"]]


def means(document):
    return {each["key"]: {s["name"]: s["mean"] for s in each["systems"]} for each in document["questions"]}
