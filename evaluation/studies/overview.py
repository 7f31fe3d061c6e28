"""A study's standing, as the dashboard, the API and `regen study status` give it."""

from dataclasses import dataclass

from django.conf import settings
from django.db.models import Count, Q
from django.http import HttpRequest

from evaluation.generation.status import GenerationStatus, generation_status
from evaluation.judging.capacity import Shortfall, shortfall
from evaluation.judging.pay.prolific import ENTRY_QUERY
from evaluation.judging.progress import LineupProgress, Progress, study_progress
from evaluation.judging.status import study_status
from evaluation.models import Assignment, Judge, Study
from evaluation.storage.holds import is_interrupted
from evaluation.storage.proposed import proposed_systems


@dataclass(frozen=True)
class Overview:
    """`judging` is None until launch. `operation` is one that is under way, or was `interrupted`."""

    slug: str
    state: str
    status: str
    operation: str
    interrupted: bool
    proposed: list[str]
    simulated: bool
    generation: GenerationStatus
    judging: Progress | None
    shortfall: Shortfall | None


def study_overview(study: Study) -> Overview:
    return Overview(
        slug=study.slug,
        state=study.state,
        status=study_status(study).value,
        operation=study.operation,
        interrupted=is_interrupted(study),
        proposed=[system.name for system in proposed_systems(study)],
        simulated=study.simulated,
        generation=generation_status(study),
        judging=study_progress(study) if study.launched_at and study.is_whole else None,
        shortfall=shortfall(study),
    )


def recruiting_mode(study: Study) -> str:
    return str((study.rules or study.config).get("recruiting", {}).get("mode", "open"))


def recruiting_link(study: Study, request: HttpRequest) -> str:
    query = ENTRY_QUERY if recruiting_mode(study) == "prolific" else ""
    return site_address(request) + study.judge_path + query


def site_address(request: HttpRequest) -> str:
    """Return the start of the links to hand out: the site's public address, if it has one."""
    return str(settings.REGEN_URL or request.build_absolute_uri("/")).rstrip("/")


def panel_progress(study: Study) -> list[tuple[Judge, int]]:
    """Return each member of the panel, with how many screens they are to answer and have `answered`."""
    names = [" ".join(name.split()) for name in study.config.get("panel", [])]
    screens = study.tasks.filter(active=True, quota__gt=0).count() if names else 0
    # A withdrawn system's tasks are not active.
    done = Q(assignments__state=Assignment.State.ANSWERED, assignments__task__active=True)
    members = study.judges.filter(external_id__in=names).annotate(answered=Count("assignments", filter=done))
    return [(judge, screens) for judge in members.order_by("pk")]


def progress_rows(judging: Progress) -> list[LineupProgress]:
    """Return the progress of each pair, or of each system where larger lineups would be too many to list."""
    if judging.aim:
        return sorted(judging.matchups, key=lambda lineup: (not lineup.active, -lineup.counted))
    if all(len(lineup.systems) <= 2 for lineup in judging.matchups):
        return [lineup for lineup in judging.matchups if lineup.systems]
    rows = []
    for name in dict.fromkeys(name for lineup in judging.matchups for name in lineup.systems):
        own = [
            (each.counted, each.wanted, each.identical) for each in judging.matchups if name in each.systems
        ]
        counted, wanted, identical = map(sum, zip(*own, strict=True))
        rows.append(LineupProgress([name], name, name, counted, wanted, identical, settled=False))
    return rows


def describe_duration(seconds: float) -> str:
    minutes = max(round(seconds / 60), 1)
    if minutes < 90:
        return f"{minutes} min"
    return f"{minutes / 60:.1f} h" if minutes < 48 * 60 else f"{minutes / 1440:.0f} days"
