"""A study as study.toml and its files, from which it can be made again."""

from collections.abc import Iterator
from typing import Any

import tomli_w

from evaluation.config.study import parse_config
from evaluation.models import Study, StudyFile
from evaluation.reports.disclosure import PUBLIC, Disclosure
from evaluation.reports.download import Export
from evaluation.storage.files import open_file
from regen_core.zipping import read_blocks, stream_zip


def study_toml(study: Study, disclosure: Disclosure = PUBLIC) -> str:
    data = parse_config(disclosure.settings(study.config)).to_dict()
    systems = data.pop("systems")
    # Written one by one, because tomli_w would fold short systems into a single hard-to-edit list.
    blocks = [f"[[systems]]\n{tomli_w.dumps({'name': system['name'], **system})}" for system in systems]
    return "\n".join([tomli_w.dumps(data), *blocks])


def export_toml(study: Study, *, secrets: bool = False, actor: Any = None) -> Export:
    """Return study.toml. `secrets`, which is for admins and is logged, adds codes and a panel's names."""
    disclosure = _for_moving(study, secrets)
    disclosure.authorise(actor)
    name = f"{study.slug}{disclosure.label}.toml"
    disclosure.log(study, name, actor)
    return Export(name, "application/toml; charset=utf-8", iter([study_toml(study, disclosure).encode()]))


def export_bundle(study: Study, *, secrets: bool = False, actor: Any = None) -> Export:
    """Return the zip. `secrets`, which is for admins and is logged, adds what `describe_withheld` names."""
    disclosure = _for_moving(study, secrets)
    disclosure.authorise(actor)
    name = f"{study.slug}{disclosure.label}.zip"
    disclosure.log(study, name, actor)
    return Export(name, "application/zip", study_bundle(study, disclosure))


def _for_moving(study: Study, secrets: bool) -> Disclosure:
    """Return the disclosure of a set-up: with its secrets it is whole, and so names its panel."""
    return Disclosure(secrets=secrets, identities=secrets and bool(study.config.get("panel")))


def describe_withheld(study: Study, disclosure: Disclosure = PUBLIC) -> str:
    """Say what of the study's set-up its zip lacks. Return "" if it is whole."""
    parts = []
    if gold := withheld_file(study, disclosure):
        parts.append(f"the gold file “{gold}”, since judges may yet meet its questions")
    if not disclosure.secrets and study.config.get("recruiting", {}).get("completion_codes"):
        parts.append("the completion codes")
    if not disclosure.identities and study.config.get("panel"):
        parts.append("the names of the panel's members, who are numbered instead")
    return f"The zip leaves out {', and '.join(parts)}." if parts else ""


def study_bundle(study: Study, disclosure: Disclosure = PUBLIC) -> Iterator[bytes]:
    """Make the zip as it is sent, so that a large model is never held in memory.

    study.toml goes on naming a gold file that is left out, so that no study is made without it unawares.
    """
    toml = study_toml(study, disclosure)
    if withheld := describe_withheld(study, disclosure):
        toml = f"# {' '.join(withheld.split())} An admin can download it with its secrets.\n{toml}"
    names = parse_config(study.config).file_kinds().keys() - {withheld_file(study, disclosure)}
    files = [
        (stored.name, read_stored(stored)) for stored in study.files.filter(name__in=names).order_by("name")
    ]
    return stream_zip([("study.toml", [toml.encode()]), *files], fast=True)


def withheld_file(study: Study, disclosure: Disclosure) -> str | None:
    name = parse_config(study.config).screening.gold_file
    return None if disclosure.shows_gold(study) else name


def read_stored(stored: StudyFile) -> Iterator[bytes]:
    with open_file(stored) as source:
        yield from read_blocks(source.file)
