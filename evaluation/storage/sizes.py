"""Whether work on a study is too long for a web request, going by the rows that it would read or write."""

import os
from pathlib import Path

from django.db.models import Sum

from evaluation.config.study import StudyConfig
from evaluation.models import Judgement, ModelAnswer, Study
from evaluation.storage.proposed import working_config
from evaluation.storage.signatures import is_prepared
from regen_core.text.files import Source, Upload

#: About a second's work.
MOST_ROWS = 20_000
BYTES_A_TEXT = 100


def is_large(study: Study, more_bytes: int = 0) -> bool:
    size = study.files.filter(kind="text").aggregate(size=Sum("size", default=0))["size"] + more_bytes
    items = study.items.filter(sampled=True).count() if study.launched_at or is_prepared(study) else None
    answers = (Judgement.objects.of(study), ModelAnswer.objects.filter(judge__study=study))
    return would_be_large(working_config(study), size, items) or any(
        each.order_by()[MOST_ROWS:].exists() for each in answers
    )


def would_be_large(config: StudyConfig, size: int, items: int | None = None) -> bool:
    """Tell from the `size` of a study's files. Until they are imported, that suggests its `items` too."""
    texts = size // BYTES_A_TEXT
    if items is None:
        columns = sum(bool(system.file) for system in config.systems) or 1
        items = min(texts // columns, config.sentences.sample or texts)
    return texts + items * config.screens_per_item > MOST_ROWS


def size_of(source: Source) -> int:
    if not isinstance(source, Upload):
        return Path(source).stat().st_size
    size = source.file.seek(0, os.SEEK_END)
    source.file.seek(0)
    return size
