"""Making a study from a whole configuration."""

from itertools import count
from typing import Any

from django.db import IntegrityError, transaction
from django.utils.text import slugify

from evaluation.models import Study
from evaluation.studies.config import RESERVED_SLUGS, StudyConfig
from evaluation.studies.deletion import delete_study
from evaluation.studies.importing import prepare_study
from evaluation.studies.loading import Files
from evaluation.studies.materials import choose_sample, read_materials
from evaluation.studies.storage import free_name, store_file
from regen_core.errors import InputError


def create_study(config: StudyConfig, files: Files, actor: Any = None) -> Study:
    """A draft with its files stored, its texts imported and its generation queued; or, if refused, nothing.

    `files` gives each file that the configuration names.
    """
    config.require_complete()
    if Study.objects.filter(slug=config.slug).exists():
        raise slug_taken(config.slug)
    materials = read_materials(config, files)
    choose_sample(config, materials)
    names: dict[str, str] = {}
    for name in config.file_kinds():
        names[name] = free_name(name, names.values())
    study = start_study(config.with_file_names(names.__getitem__), actor)
    try:
        for name, kind in config.file_kinds().items():
            store_file(study, names[name], files[name], kind)
        prepare_study(study, materials)
    except BaseException:
        delete_study(study)
        raise
    return study


def start_study(config: StudyConfig, actor: Any = None, detail: str = "") -> Study:
    """A draft that holds only its configuration."""
    try:
        with transaction.atomic():
            study = Study.objects.create(
                slug=config.slug, title=config.title or config.slug, config=config.to_dict()
            )
            study.log("created", detail, actor)
    except IntegrityError:
        raise slug_taken(config.slug) from None
    return study


def slug_taken(slug: str) -> InputError:
    return InputError(
        f"There is already a study with the slug “{slug}”.", "Choose another, or delete that study."
    )


def free_slug(title: str) -> str:
    """A slug like `title` that no study has."""
    stem = slugify(title)[:60].strip("-_") or "study"
    taken = {*RESERVED_SLUGS, *Study.objects.filter(slug__startswith=stem).values_list("slug", flat=True)}
    candidates = (stem if number == 1 else f"{stem}-{number}" for number in count(1))
    return next(slug for slug in candidates if slug not in taken)
