"""Brings a study's sentences, outputs and jobs into line with its configuration.

Rows go in by the thousand, each batch in its own transaction, so judges elsewhere never wait long.
A signature is written last, so an import that was cut short is simply done again.
"""

from collections.abc import Iterable
from itertools import islice, repeat
from typing import Any

from django.db import connection
from django.db.models import Model

from evaluation.generation.queue import queue_generation, requeue_jobs
from evaluation.models import Item, Job, Output, Study, System
from evaluation.studies.batches import brief_transaction
from evaluation.studies.config import StudyConfig, parse_config
from evaluation.studies.deletion import delete_sentences, delete_system
from evaluation.studies.holding import hold_study, renew_hold
from evaluation.studies.materials import Materials, choose_sample, read_materials
from evaluation.studies.signatures import CHANGED, generates, is_prepared, sign
from evaluation.studies.storage import open_files

BATCH = 1000


def prepare_study(study: Study, materials: Materials | None = None) -> None:
    """Imports whatever has changed and queues its generation. With nothing changed it reads no file."""
    if not is_prepared(study):
        _import_changes(study, materials)
    # A job that stopped at a change, and is still here, belongs to settings that have been put back.
    requeue_jobs(study.jobs.filter(state=Job.State.FAILED, error=CHANGED))


def _import_changes(study: Study, materials: Materials | None) -> None:
    with hold_study(study):
        config = parse_config(study.config)
        config.require_complete()
        if materials is None:
            with open_files(study) as files:
                materials = read_materials(config, files)
        sample = choose_sample(config, materials)
        signature, signatures = sign(study, config)
        if study.state == Study.State.DRAFT:
            _drop_stale(study, signature, signatures)
            if study.signature != signature:
                _import_sentences(study, materials, sample)
                study.signature = signature
                study.save(update_fields=["signature"])
        study.systems.filter(signature="", ready=False).delete()
        for position, options in enumerate(config.systems):
            if not study.systems.filter(name=options.name).update(position=position):
                system = study.systems.create(
                    name=options.name, position=position, kind=options.kind, ready=False
                )
                _import_system(system, config, materials, signatures[options.name])


def _drop_stale(study: Study, signature: str, signatures: dict[str, str]) -> None:
    study.jobs.filter(system=None).delete()
    if study.signature != signature:
        study.signature = ""
        study.save(update_fields=["signature"])
    for system in study.systems.all():
        if not study.signature or signatures.get(system.name) != system.signature:
            delete_system(system)
    if not study.signature:
        delete_sentences(study)


def _import_sentences(study: Study, materials: Materials, sample: list[int]) -> None:
    positions, sampled = range(len(materials.keys)), set(sample)
    columns: dict[str, Iterable[Any]] = {
        "study_id": repeat(study.pk),
        "position": positions,
        "key": materials.keys,
        "sampled": (position in sampled for position in positions),
        **{name: materials.fields.get(name, repeat("")) for name in ("text", "source", "tag", "tree")},
    }
    _insert(study, Item, columns)


def _import_system(system: System, config: StudyConfig, materials: Materials, signature: str) -> None:
    options = config.system(system.name)
    items = list(system.study.items.filter(sampled=True).order_by("position").values_list("pk", "position"))
    # Beside generated texts, the original is tokenised and put together again as they are.
    if options.is_generated or (options.original and generates(config)):
        queue_generation(system, [pk for pk, _ in items])
    else:
        texts = materials.fields["text"] if options.original else materials.outputs[system.name]
        columns: dict[str, Iterable[Any]] = {
            "system_id": repeat(system.pk),
            "item_id": (pk for pk, _ in items),
            "text": (texts[position] for _, position in items),
            "details": repeat("{}"),
        }
        _insert(system.study, Output, columns)
        system.ready = True
    system.signature = signature
    system.save(update_fields=["signature", "ready"] if system.ready else ["signature"])


def _insert(study: Study, model: type[Model], columns: dict[str, Iterable[Any]]) -> None:
    """Plain SQL, which takes a fifth of the time of `bulk_create` and holds the write lock for less."""
    names = ", ".join(map(connection.ops.quote_name, columns))
    table, places = f"{model._meta.db_table} ({names})", ", ".join(["%s"] * len(columns))
    rows = zip(*columns.values(), strict=False)
    while batch := list(islice(rows, BATCH)):
        with brief_transaction(), connection.cursor() as cursor:
            if connection.vendor == "postgresql":
                with connection.wrap_database_errors, cursor.copy(f"COPY {table} FROM STDIN") as copy:
                    for row in batch:
                        copy.write_row(row)
            else:
                cursor.executemany(f"INSERT INTO {table} VALUES ({places})", batch)
            renew_hold(study)
