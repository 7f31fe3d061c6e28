"""Whether a study's sentences and outputs are the ones that its configuration now asks for."""

import hashlib
import json
from collections.abc import Iterable
from typing import Any

from evaluation.config.study import StudyConfig, parse_config
from evaluation.config.systems import SystemConfig, Texts
from evaluation.models import Study, System
from regen_core.errors import InputError
from regen_core.text.tables import is_table

CHANGED = "The set-up has changed since generation began. Review or launch the study to go on."


def is_prepared(study: Study) -> bool:
    signature, signatures = sign(study, parse_config(study.config))
    stored = list(study.systems.values_list("name", "signature"))
    return study.signature == signature and stored == list(signatures.items())


def sign(study: Study, config: StudyConfig) -> tuple[str, dict[str, str]]:
    """Return digests of all that the sample depends on, and all that each system's outputs do besides."""
    digests = dict(study.files.values_list("name", "sha256"))
    options = config.sentences

    def of_system(system: SystemConfig) -> str:
        restyled = system.original and generates(config)
        own = [digests.get(name) for name in system.file_names()]
        # An upload is matched by what the tables up to its own hold, and may be shown with tokens joined.
        earlier = [each.file for each in config.systems[: config.names.index(system.name) + 1]]
        joined = tables(earlier) if system.file else []
        styled = [True] if options.tokenised and not system.is_generated else []
        return _digest(_settings(system), own, restyled, *joined, *styled)

    def tables(names: Iterable[str | None]) -> list[str | None]:
        return [digests.get(name) for name in names if name and is_table(name)]

    names = (options.file, options.source_file, options.tag_file, *filter(None, [options.document_file]))
    files = [digests.get(name or "") for name in names]
    signatures = {system.name: of_system(system) for system in config.systems}
    # Uploads decide which sentences there are, and how long, unless every sentence needs an original.
    uploads = list(signatures.values()) if all(system.file for system in config.systems) else None
    return _digest(_settings(options), config.seed, files, uploads, *tables(names)), signatures


def _settings(texts: Texts) -> dict[str, Any]:
    return texts.model_dump(exclude_none=True, exclude={"aligned"})


def require_current(system: System) -> None:
    """Refuse to generate for a draft that has changed: new settings' outputs would pass for the old."""
    study = system.study
    if study.state == Study.State.DRAFT:
        signature, signatures = sign(study, parse_config(study.config))
        if (study.signature, system.signature) != (signature, signatures.get(system.name)):
            raise InputError(CHANGED)


def _digest(*parts: Any) -> str:
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()


def generates(config: StudyConfig) -> bool:
    return any(system.is_generated for system in config.systems)
