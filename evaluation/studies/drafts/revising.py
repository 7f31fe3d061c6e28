"""Changing a draft a step at a time. A step that is refused changes nothing and stores no file."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import count
from typing import Any

from django.db import IntegrityError

from evaluation.config import limits
from evaluation.config.presets import Preset
from evaluation.config.study import StudyConfig, parse_config
from evaluation.models import Job, Study
from evaluation.storage.files import free_name, open_files, remove_files, storing_files
from evaluation.storage.holds import hold_study, operating
from evaluation.storage.proposed import without_system
from evaluation.storage.signatures import generates
from evaluation.storage.sizes import is_large
from evaluation.studies.creation import creating, free_slug, slug_taken
from evaluation.studies.drafts.asking import set_questions
from evaluation.studies.importing import prepare_study
from evaluation.studies.inputs.materials import Materials, choose_sample, read_materials
from evaluation.studies.launch import require_draft, save_config
from regen_core.errors import InputError
from regen_core.text.files import Source, Upload
from regen_core.text.tables import is_table

# Horvat and Byrne's size. A whole test set, judged five times over, would be an expensive default.
USUAL_SAMPLE = 100
#: The most words that people are given to order, unless the study says otherwise.
USUAL_BAG = 20


@dataclass
class Revision:
    """The configuration being changed, in the shape of study.toml, and every file that it may name."""

    data: dict[str, Any]
    files: dict[str, Source]
    added: dict[str, str] = field(default_factory=dict)
    dropped: set[str] = field(default_factory=set)
    replaced: list[str] = field(default_factory=list)

    def add_file(self, upload: Upload, kind: str, replacing: str | None = None) -> str:
        """Add an upload in place of the file `replacing`, if any, and return the name that it goes by.

        It is the mended form of a stored namesake that is `replacing`, is unused, or is a table with several
        uses. Any other namesake is kept, since files of different systems are often called alike.
        """
        name = free_name(upload.name, [])
        if replacing and is_called(replacing, upload):
            return self.replace_file(replacing, upload, kind)
        if replacing:
            self.dropped.add(replacing)
        if namesake := self.namesake(upload):
            uses = self.uses(namesake)
            if not uses or (uses > 1 and is_table(name)):
                return self.replace_file(namesake, upload, kind)
        name = free_name(name, self.files)
        self.files[name], self.added[name] = Upload(name, upload.file), kind
        return name

    def replace_file(self, name: str, upload: Upload, kind: str) -> str:
        """Give a stored file new contents, for everything that uses it."""
        self.files[name], self.added[name] = Upload(name, upload.file), kind
        self.replaced.append(name)
        for section in (self.data["sentences"], *self.data["systems"]):
            if name in section.values():
                section.pop("aligned", None)  # That was said of the old contents.
        return name

    def namesake(self, upload: Upload) -> str | None:
        """Return the stored file that is called the same as an upload, if there is one."""
        name = free_name(upload.name, []).casefold()
        return next((each for each in self.files if each.casefold() == name and each not in self.added), None)

    def uses(self, name: str) -> int:
        """Count the places in the configuration that name a file."""
        sections = [self.data["sentences"], self.data["screening"], *self.data["systems"]]
        return sum(
            value == name or (key == "corpus" and name in value)
            for section in sections
            for key, value in section.items()
            if key != "name"
        )

    def add_system(self, name: str, **options: Any) -> None:
        """Add a system whose name was not typed, so it is tidied and numbered rather than refused."""
        taken = {system["name"].casefold() for system in self.data["systems"]}
        stem = " ".join(name.split())[: limits.NAME_CHARACTERS - 5] or "system"
        names = (stem if number == 1 else f"{stem} {number}" for number in count(1))
        self.data["systems"].append({"name": next(n for n in names if n.casefold() not in taken), **options})

    def remove_system(self, name: str) -> None:
        config = parse_config(self.data)
        rest = without_system(config, name)
        if len(rest.systems) > 2 and (config.baseline or config.pairs) and not (rest.baseline or rest.pairs):
            role = "the baseline" if config.baseline else "in every chosen pair"
            cause = f"“{name}” is {role}, and without it every pair of systems would be compared."
            raise InputError(cause, "First choose which systems meet, in the Comparison step.")
        self.dropped.update(config.system(name).file_names())
        self.data = rest.to_dict()

    def rename_systems(self, names: list[str]) -> None:
        """Rename the systems. `names` has one for each, in order."""
        data, new = self.data, {}
        for system, name in zip(data["systems"], names, strict=True):
            if system.get("system_column") and name != system["name"]:
                system.setdefault("system_value", system["name"])
            new[system["name"]], system["name"] = name, name
        data["expected_order"] = [new[name] for name in data["expected_order"]]
        data["pairs"] = [[new[a], new[b]] for a, b in data["pairs"]]
        data["baseline"] = new.get(data.get("baseline"))


def is_called(name: str, upload: Upload) -> bool:
    """Return whether a stored file has an upload's name, but for a number that `free_name` gave it."""
    return bool(re.fullmatch(rf"(\d+-)?{re.escape(free_name(upload.name, []))}", name, re.IGNORECASE))


@contextmanager
def new_draft(title: str, preset: Preset, actor: Any = None) -> Iterator[tuple[Study, Revision]]:
    """Revise a new study, which exists only if that first revision is accepted."""
    lengths = {"max_words": USUAL_BAG} if preset.questions[0].kind == "word_order" else {}
    first = {"slug": free_slug(title), "title": title, "sentences": {"sample": USUAL_SAMPLE} | lengths}
    set_questions(first, preset.questions, preset.display)
    with creating(parse_config(first), actor) as study, revising(study, "Files", actor) as revision:
        yield study, revision


@contextmanager
def revising(study: Study, step: str, actor: Any = None) -> Iterator[Revision]:
    """Check and store whatever the block does to the revision."""
    with hold_study(study), open_files(study) as stored:
        require_draft(study)
        before = parse_config(study.config)
        revision = Revision(before.to_dict(), dict(stored))
        yield revision
        config = parse_config(revision.data)
        if revision.added or config.to_dict() != before.to_dict():
            _require_prefill(config, revision)
            materials = read_materials(config, revision.files)
            # A source that the study was already waiting for may come in a later step.
            waits = before.questionnaire.display.show_source and lacks_source(config, materials)
            if complete := is_complete(config) and not waits:
                choose_sample(config, materials)
            with operating(study, Study.Operation.IMPORT):
                _store(study, config, revision, step, actor)
                # Generation can take hours, so it waits until the set-up is reviewed. So does a large import.
                if complete and not generates(config) and not is_large(study):
                    prepare_study(study, materials)
        remove_files(study.files.filter(name__in=revision.dropped - set(config.file_kinds())))


def _require_prefill(config: StudyConfig, revision: Revision) -> None:
    for name in (name for question in config.questions for name in question.file_names()):
        if name not in revision.files:
            mend = f"Name one of its tables: {', '.join(revision.files)}."
            raise InputError(f"The study has no file “{name}” to prefill errors from.", mend)


def is_complete(config: StudyConfig) -> bool:
    try:
        config.require_complete()
    except InputError:
        return False
    return True


def lacks_source(config: StudyConfig, materials: Materials) -> bool:
    return config.questionnaire.display.show_source and "source" not in materials.fields


def _store(study: Study, config: StudyConfig, revision: Revision, step: str, actor: Any) -> None:
    try:
        with storing_files(study, revision.files, revision.added):
            save_config(study, config)
            # A launch that is waiting for outputs was asked of the study as it was then.
            study.jobs.filter(kind=Job.Kind.OPEN).delete()
            study.log(
                "set-up changed", step + "".join(f"; replaced {name}" for name in revision.replaced), actor
            )
    except IntegrityError:
        raise slug_taken(config.slug) from None
