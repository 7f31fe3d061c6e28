"""Making a study from a whole configuration."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import count
from typing import Any

from django.db import IntegrityError, transaction
from django.utils.text import slugify

from evaluation.config.mistakes import ConfigError
from evaluation.config.study import RESERVED_SLUGS, StudyConfig
from evaluation.models import Study
from evaluation.storage.files import Files, free_name, storing_files
from evaluation.storage.holds import hold_study, is_interrupted, operating
from evaluation.storage.progress import begin_step
from evaluation.studies.deletion import delete_study
from evaluation.studies.importing import prepare_study
from evaluation.studies.inputs.materials import choose_sample, read_materials
from regen_core.errors import InputError


def create_study(
    config: StudyConfig, files: Files, actor: Any = None, *, started: Callable[[Study], None] | None = None
) -> Study:
    """Make a draft with its files stored, its texts imported and its generation queued; or else nothing.

    `files` gives each file that the configuration names. `started` is given the study as soon as it exists.
    """
    config.require_complete()
    _free_up(config.slug)
    begin_step("Reading the files")
    materials = read_materials(config, files)
    choose_sample(config, materials)
    names: dict[str, str] = {}
    for name in config.file_kinds():
        names[name] = free_name(name, names.values())
    named = config.with_file_names(names.__getitem__)
    with creating(named, actor) as study:
        if started:
            started(study)
        with storing_files(study, {new: files[old] for old, new in names.items()}, named.file_kinds()):
            pass
        prepare_study(study, materials)
    return study


@contextmanager
def creating(config: StudyConfig, actor: Any = None) -> Iterator[Study]:
    """Yield a draft that is marked as being created until the block ends, and deleted if that fails."""
    study = start_study(config, actor, operation=Study.Operation.CREATE)
    try:
        with hold_study(study, whole=False), operating(study, Study.Operation.CREATE):
            yield study
    except BaseException:
        delete_study(study)
        raise


def start_study(config: StudyConfig, actor: Any = None, detail: str = "", *, operation: str = "") -> Study:
    """Make a draft that holds only its configuration."""
    title = config.title or config.slug
    try:
        with transaction.atomic():
            study = Study.objects.create(
                slug=config.slug, title=title, config=config.to_dict(), operation=operation
            )
            study.log("created", detail, actor)
    except IntegrityError:
        raise slug_taken(config.slug) from None
    return study


def _free_up(slug: str) -> None:
    """Refuse a slug that is taken, unless by what is left of an interrupted creation or deletion."""
    if other := Study.objects.filter(slug=slug).first():
        if other.is_whole or not is_interrupted(other):
            raise slug_taken(slug)
        delete_study(other)


def slug_taken(slug: str) -> InputError:
    return ConfigError.at(
        "slug", f"There is already a study with the slug “{slug}”.", "Choose another, or delete that study."
    )


def free_slug(title: str) -> str:
    """Return a slug like `title` that no study has."""
    stem = slugify(title)[:60].strip("-_") or "study"
    taken = {*RESERVED_SLUGS, *Study.objects.filter(slug__startswith=stem).values_list("slug", flat=True)}
    candidates = (stem if number == 1 else f"{stem}-{number}" for number in count(1))
    return next(slug for slug in candidates if slug not in taken)
