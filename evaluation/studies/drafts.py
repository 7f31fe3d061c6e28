"""Changing a draft a step at a time. A step that is refused changes nothing and stores no file."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import count
from typing import Any

from django.db import IntegrityError, transaction

from evaluation.models import Job, Study
from evaluation.studies import limits
from evaluation.studies.changes import save_config, without_system
from evaluation.studies.config import StudyConfig, parse_config
from evaluation.studies.creation import free_slug, slug_taken, start_study
from evaluation.studies.deletion import delete_study
from evaluation.studies.holding import hold_study
from evaluation.studies.launch import require_draft
from evaluation.studies.materials import choose_sample, read_materials
from evaluation.studies.storage import free_name, open_files, remove_files, store_file
from regen_core.text.files import Source, Upload

# Horvat and Byrne's size. A whole test set, judged five times over, would be an expensive default.
USUAL_SAMPLE = 100


@dataclass
class Revision:
    """The configuration being changed, in the shape of study.toml, and every file that it may name."""

    data: dict[str, Any]
    files: dict[str, Source]
    added: dict[str, str] = field(default_factory=dict)
    dropped: set[str] = field(default_factory=set)

    def add_file(self, upload: Upload, kind: str, replacing: str | None = None) -> str:
        """The name that the file goes by. A mended file takes the place of its namesake."""
        name = free_name(upload.name, [each for each in self.files if each != replacing])
        self.files[name], self.added[name] = Upload(name, upload.file), kind
        if replacing:
            self.dropped.add(replacing)
        return name

    def add_system(self, name: str, **options: Any) -> None:
        """Adds a system whose name was not typed, so it is tidied and numbered rather than refused."""
        taken = {system["name"].casefold() for system in self.data["systems"]}
        stem = " ".join(name.split())[: limits.NAME_CHARACTERS - 5] or "system"
        names = (stem if number == 1 else f"{stem} {number}" for number in count(1))
        self.data["systems"].append({"name": next(n for n in names if n.casefold() not in taken), **options})

    def remove_system(self, name: str) -> None:
        config = parse_config(self.data)
        self.dropped.update(config.system(name).file_names())
        self.data = without_system(config, name).to_dict()

    def rename_systems(self, names: list[str]) -> None:
        """`names` has one for each system, in order."""
        data, new = self.data, {}
        for system, name in zip(data["systems"], names, strict=True):
            if system.get("system_column") and name != system["name"]:
                system.setdefault("system_value", system["name"])
            new[system["name"]], system["name"] = name, name
        data["expected_order"] = [new[name] for name in data["expected_order"]]
        data["pairs"] = [[new[a], new[b]] for a, b in data["pairs"]]
        data["baseline"] = new.get(data.get("baseline"))


@contextmanager
def new_draft(title: str, actor: Any = None) -> Iterator[tuple[Study, Revision]]:
    """As `revising`, for a study that exists only if its first revision is accepted."""
    first = {"slug": free_slug(title), "title": title, "sentences": {"sample": USUAL_SAMPLE}}
    study = start_study(parse_config(first), actor)
    try:
        with revising(study, "Files", actor) as revision:
            yield study, revision
    except BaseException:
        delete_study(study)
        raise


@contextmanager
def revising(study: Study, step: str, actor: Any = None) -> Iterator[Revision]:
    """Checks and stores whatever the block does to the revision."""
    with hold_study(study), open_files(study) as stored:
        require_draft(study)
        before = parse_config(study.config)
        revision = Revision(before.to_dict(), dict(stored))
        yield revision
        config = parse_config(revision.data)
        if revision.added or config.to_dict() != before.to_dict():
            materials = read_materials(config, revision.files)
            if len(config.systems) > 1:
                choose_sample(config, materials)
            _store(study, config, revision)
            study.log("set-up changed", step, actor)
        remove_files(study.files.filter(name__in=revision.dropped - set(config.file_kinds())))


def _store(study: Study, config: StudyConfig, revision: Revision) -> None:
    if Study.objects.exclude(pk=study.pk).filter(slug=config.slug).exists():
        raise slug_taken(config.slug)
    for name, kind in revision.added.items():
        store_file(study, name, revision.files[name], kind, replace=True)
    try:
        with transaction.atomic():
            save_config(study, config)
            # A launch that is waiting for outputs was asked of the study as it was then.
            study.jobs.filter(kind=Job.Kind.OPEN).delete()
    except IntegrityError:
        raise slug_taken(config.slug) from None
