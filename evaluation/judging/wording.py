"""A study's wording, frozen at launch. It is kept out of the rules, which each answer reads."""

from dataclasses import asdict
from functools import lru_cache
from typing import Any

from evaluation.config.study import StudyConfig
from evaluation.models import FrozenWording, Study
from regen_core.languages import Catalogue
from regen_core.languages.loading import catalogue_for, shipped, shipped_for


def freeze_wording(study: Study, config: StudyConfig) -> None:
    FrozenWording.objects.create(study=study, catalogue=asdict(config.catalogue))


def frozen_wording(study_token: str) -> Catalogue | None:
    """Return the wording as it was at launch. A study from release 1 has none."""
    stored = FrozenWording.objects.filter(study__token=study_token).first()
    return Catalogue(**stored.catalogue) if stored else None


def catalogue_of(study: Study) -> Catalogue:
    """Return the wording that the study's judges see."""
    if study.launched_at:
        return _launched(study.token)
    return catalogue_for(
        study.config.get("display", {}).get("judge_language", ""), study.config.get("wording")
    )


@lru_cache(maxsize=256)
def _launched(study_token: str) -> Catalogue:
    """Return the frozen wording, with any strings that a later release has added."""
    if not (frozen := frozen_wording(study_token)):
        return shipped("en")
    today = shipped(shipped_for(frozen.language) or "en")
    usable = {
        id: each
        for id, each in today.strings.items()
        if isinstance(each, str) or today.plural == frozen.plural
    }
    fields: dict[str, Any] = asdict(frozen) | {"strings": usable | frozen.strings}
    return Catalogue(**fields)
