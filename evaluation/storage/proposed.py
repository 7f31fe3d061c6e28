"""Systems added after launch stay out of the study's configuration until they are sent to judges."""

from typing import Any

from django.db.models import QuerySet

from evaluation.config.study import StudyConfig, parse_config
from evaluation.models import Study, System


def proposed_systems(study: Study) -> QuerySet[System]:
    return study.systems.filter(status=System.Status.PROPOSED)


def working_config(study: Study) -> StudyConfig:
    """Return the configuration as it will be once the proposed systems are sent to judges."""
    config = parse_config(study.config)
    for system in proposed_systems(study):
        config = with_system(config, system.options)
    return config


def with_system(config: StudyConfig, system: dict[str, Any]) -> StudyConfig:
    """Return the configuration with a system that meets the baseline, or else every other system."""
    data = config.to_dict()
    data["systems"].append(system)
    if config.pairs:
        data["pairs"] += [[name, system["name"]] for name in config.names]
    if config.questions:
        # A ranking would otherwise grow with the systems, and judges' screens are fixed at launch.
        data["display"]["outputs"] = config.questionnaire.size or None
    return parse_config(data)


def without_system(config: StudyConfig, name: str) -> StudyConfig:
    """Return the configuration with no mention of a system."""
    data = config.to_dict()
    data["systems"] = [system for system in data["systems"] if system["name"] != name]
    data["expected_order"] = [each for each in config.expected_order if each != name]
    data["pairs"] = [pair for pair in data["pairs"] if name not in pair]
    data["baseline"] = None if config.baseline == name else config.baseline
    return parse_config(data)
