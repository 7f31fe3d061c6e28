"""A study's standing, as the dashboard, the API and `regen study status` give it."""

from dataclasses import dataclass

from django.conf import settings
from django.http import HttpRequest

from evaluation.generation.status import GenerationStatus, generation_status
from evaluation.judging.progress import Progress, study_progress
from evaluation.judging.prolific import ENTRY_QUERY
from evaluation.models import Study


@dataclass(frozen=True)
class Overview:
    """`judging` is None until launch."""

    slug: str
    state: str
    simulated: bool
    generation: GenerationStatus
    judging: Progress | None


def study_overview(study: Study) -> Overview:
    judging = study_progress(study) if study.launched_at else None
    return Overview(study.slug, study.state, study.simulated, generation_status(study), judging)


def recruiting_mode(study: Study) -> str:
    return str((study.rules or study.config).get("recruiting", {}).get("mode", "open"))


def recruiting_link(study: Study, request: HttpRequest) -> str:
    """The link to hand out, at the site's public address if it has one. Prolific fills in its parameters."""
    site = settings.REGEN_URL or request.build_absolute_uri("/")
    return site.rstrip("/") + study.judge_path + (ENTRY_QUERY if recruiting_mode(study) == "prolific" else "")


def describe_duration(seconds: float) -> str:
    minutes = max(round(seconds / 60), 1)
    if minutes < 90:
        return f"{minutes} min"
    return f"{minutes / 60:.1f} h" if minutes < 48 * 60 else f"{minutes / 1440:.0f} days"
