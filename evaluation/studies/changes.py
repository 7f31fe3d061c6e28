"""What an admin may change once a study exists. Every change is logged."""

from typing import Any

from django.contrib.auth.models import User
from django.db import transaction

from evaluation.generation.queue import requeue_jobs
from evaluation.generation.status import generation_status
from evaluation.models import Job, Study
from evaluation.studies.config import StudyConfig, parse_config
from evaluation.studies.creation import start_study
from evaluation.studies.deletion import delete_system
from evaluation.studies.holding import hold_study
from evaluation.studies.importing import prepare_study
from evaluation.studies.launch import open_when_ready
from evaluation.studies.loading import Files, require_files
from evaluation.studies.materials import choose_sample, read_materials
from evaluation.studies.signatures import CHANGED, is_prepared, sign
from evaluation.studies.storage import free_name, open_files, remove_unused_files, store_file
from regen_core.errors import InputError


@transaction.atomic
def clone_study(study: Study, slug: str, actor: Any = None, *, title: str = "") -> Study:
    """A draft with the same configuration and files. It is imported when it is reviewed or launched."""
    config = parse_config({**study.config, "slug": slug, "title": title or study.title})
    clone = start_study(config, actor, f"A clone of {study.slug}.")
    for stored in study.files.all():
        stored.pk, stored.study = None, clone
        stored.save()
    study.log("cloned", f"As {slug}.", actor)
    return clone


def add_judgements(study: Study, per_pair: int, actor: Any = None) -> None:
    """Raises the number of judgements that each pair gets to `per_pair`."""
    with hold_study(study):
        before = _extendable(study).judgements_per_pair
        config = parse_config({**study.config, "judgements_per_pair": per_pair})
        if per_pair <= before:
            raise InputError(f"Each pair already gets {before} judgements.", "Give a higher number.")
        _extend(study, config, "judgements added", f"From {before} to {per_pair} a pair.", actor)
    open_when_ready(study, actor)


def add_system(study: Study, system: dict[str, Any], files: Files, actor: Any = None) -> None:
    """Adds a system, given as in study.toml, on the same sentences. `files` has those that the study lacks.

    It meets the baseline if there is one, and otherwise every other system.
    """
    with hold_study(study), open_files(study) as stored:
        before = _extendable(study)
        names: dict[str, str] = {}
        for name in files:
            names[name] = free_name(name, [*stored, *names.values()])
        config = _with_system(before, system, names)
        sources = stored | {names[name]: source for name, source in files.items()}
        added = config.systems[-1]
        require_files(added.file_names(), sources)
        materials = read_materials(config, sources)
        choose_sample(config, materials)
        for name in sorted(set(added.file_names()) - set(stored)):
            store_file(study, name, sources[name], config.file_kinds()[name])
        _extend(study, config, "system added", added.name, actor)
    prepare_study(study, materials)
    open_when_ready(study, actor)


def withdraw_unfinished(study: Study, actor: Any = None) -> None:
    """Takes back the systems that were added after launch and never got all their outputs."""
    with hold_study(study):
        config = _extendable(study)
        for system in study.systems.filter(ready=False):
            config = without_system(config, system.name)
            save_config(study, config)
            delete_system(system)
            study.log("system withdrawn", system.name, actor)
        remove_unused_files(study)
    open_when_ready(study, actor)


def leave_out_failures(study: Study, actor: Any = None) -> None:
    """Drops from a draft's sample the sentences that could not be generated, and notes that in its TOML."""
    with hold_study(study), transaction.atomic():
        items = study.items.filter(pk__in=[each.item for each in generation_status(study).failures])
        keys = list(items.order_by("position").values_list("key", flat=True))
        if study.state != Study.State.DRAFT or not keys:
            raise InputError("Only a draft's failed sentences can be left out, and there are none.")
        if not is_prepared(study):
            raise InputError(CHANGED)
        data = parse_config(study.config).to_dict()
        data["sentences"]["leave_out"] += keys
        save_config(study, parse_config(data))
        for system in study.systems.all():
            system.outputs.filter(item__in=items).delete()
        items.update(sampled=False)
        requeue_jobs(study.jobs.filter(kind=Job.Kind.GENERATE, state=Job.State.FAILED))
        study.signature = sign(study, parse_config(study.config))[0]
        study.save(update_fields=["signature"])
        study.log("sentences left out", ", ".join(keys), actor)


def share_study(study: Study, username: str, actor: Any = None, *, shared: bool = True) -> None:
    user = User.objects.filter(username=username.strip()).first()
    if user is None:
        raise InputError(f"There is no account called “{username}”.", "Check the name, or make the account.")
    if shared != study.researchers.filter(pk=user.pk).exists():
        (study.researchers.add if shared else study.researchers.remove)(user)
        study.log("shared" if shared else "unshared", f"With {user.username}.", actor)


def save_config(study: Study, config: StudyConfig) -> None:
    study.config, study.slug, study.title = config.to_dict(), config.slug, config.title or config.slug
    study.save(update_fields=["config", "slug", "title"])


def without_system(config: StudyConfig, name: str) -> StudyConfig:
    data = config.to_dict()
    data["systems"] = [system for system in data["systems"] if system["name"] != name]
    data["expected_order"] = [each for each in config.expected_order if each != name]
    data["pairs"] = [pair for pair in data["pairs"] if name not in pair]
    data["baseline"] = None if config.baseline == name else config.baseline
    return parse_config(data)


def _extendable(study: Study) -> StudyConfig:
    if study.state == Study.State.DRAFT:
        raise InputError("The study has not been launched.", "Change its set-up instead.")
    return parse_config(study.config)


def _with_system(config: StudyConfig, system: dict[str, Any], names: dict[str, str]) -> StudyConfig:
    data = config.to_dict()
    # Renamed on its own, since a new file may be called the same as one that the study has.
    alone = parse_config({"slug": config.slug, "systems": [system]})
    added = alone.with_file_names(lambda name: names.get(name, name)).to_dict()["systems"][0]
    data["systems"].append(added)
    if config.pairs:
        data["pairs"] += [[name, added["name"]] for name in config.names]
    return parse_config(data)


@transaction.atomic
def _extend(study: Study, config: StudyConfig, action: str, detail: str, actor: Any) -> None:
    save_config(study, config)
    study.extended = True
    study.save(update_fields=["extended"])
    study.log(action, detail, actor)
