"""Whether a study's sentences and outputs are the ones that its configuration now asks for."""

import hashlib
import json
from typing import Any

from evaluation.models import Study, System
from evaluation.studies.config import StudyConfig, SystemConfig, parse_config
from regen_core.errors import InputError

CHANGED = "The set-up has changed since generation began. Review or launch the study to go on."


def is_prepared(study: Study) -> bool:
    signature, signatures = sign(study, parse_config(study.config))
    if study.state != Study.State.DRAFT:  # Launch froze what there was; only new systems are wanted.
        present = study.systems.exclude(signature="", ready=False)
        return list(present.values_list("name", flat=True)) == list(signatures)
    stored = list(study.systems.values_list("name", "signature"))
    return study.signature == signature and stored == list(signatures.items())


def sign(study: Study, config: StudyConfig) -> tuple[str, dict[str, str]]:
    """Digests of all that the sample depends on, and of all that each system's outputs depend on besides."""
    digests = dict(study.files.values_list("name", "sha256"))
    options = config.sentences

    def of_system(system: SystemConfig) -> str:
        restyled = system.original and generates(config)
        return _digest(
            system.model_dump(exclude_none=True),
            [digests.get(name) for name in system.file_names()],
            restyled,
        )

    files = [digests.get(name or "") for name in (options.file, options.source_file, options.tag_file)]
    signatures = {system.name: of_system(system) for system in config.systems}
    # Uploads decide which sentences there are, and how long, unless every sentence needs an original.
    uploads = list(signatures.values()) if all(system.file for system in config.systems) else None
    return _digest(options.model_dump(exclude_none=True), config.seed, files, uploads), signatures


def require_current(system: System) -> None:
    """A draft can change while its jobs wait. Made with the new settings, outputs would pass for the old."""
    study = system.study
    if study.state == Study.State.DRAFT:
        signature, signatures = sign(study, parse_config(study.config))
        if (study.signature, system.signature) != (signature, signatures.get(system.name)):
            raise InputError(CHANGED)


def _digest(*parts: Any) -> str:
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()


def generates(config: StudyConfig) -> bool:
    return any(system.is_generated for system in config.systems)
