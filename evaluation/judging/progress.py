"""How far a study has come."""

from dataclasses import dataclass
from datetime import timedelta

from django.db.models import Count, Min, Q, Sum
from django.utils import timezone

from evaluation.judging.status import AimState, aim_state
from evaluation.models import Judgement, Study

RECENT = timedelta(minutes=10)


@dataclass(frozen=True)
class LineupProgress:
    """`a` and `b` are the first and last of `systems`, or empty where judges order words."""

    systems: list[str]
    a: str
    b: str
    counted: int
    wanted: int
    identical: int
    settled: bool
    active: bool = True


@dataclass(frozen=True)
class Progress:
    """`wanted` leaves out the free seats of pairs that are not handed out.

    `seconds_left` is None while nobody is judging, and under an `aim`, whose cost is not known beforehand.
    """

    counted: int
    wanted: int
    complete: bool
    judges: int
    active_judges: int
    finished_judges: int
    excluded_judges: int
    per_minute: float
    seconds_left: float | None
    matchups: list[LineupProgress]
    aim: AimState | None = None

    @property
    def active_lineups(self) -> int:
        return sum(lineup.active for lineup in self.matchups)

    @property
    def percent(self) -> int:
        return 100 * self.counted // self.wanted if self.wanted else 0


def lineup_progress(study: Study) -> list[LineupProgress]:
    answers = Judgement.objects.of(study).counted().values_list("assignment__task__lineup")
    counted = dict(answers.annotate(count=Count("id")))
    quotas = dict(study.tasks.filter(active=True).values_list("lineup").annotate(seats=Sum("quota")))
    return [
        LineupProgress(
            systems=lineup.names,
            a="".join(lineup.names[:1]),
            b="".join(lineup.names[-1:]),
            counted=counted.get(lineup.id, 0),
            wanted=(quotas if lineup.id in quotas else counted).get(lineup.id, 0),
            identical=lineup.identical,
            settled=lineup.settled_at is not None,
            active=lineup.id in quotas,
        )
        for lineup in study.lineups.with_systems()
    ]


def recent_rate(study: Study) -> float:
    """Return counted judgements a minute, over the last few minutes or since the first of them."""
    now = timezone.now()
    recent = Judgement.objects.of(study).counted().filter(answered_at__gte=now - RECENT)
    first, count = recent.aggregate(first=Min("answered_at"), count=Count("id")).values()
    return count / max((now - first).total_seconds() / 60, 1) if first else 0.0


def study_progress(study: Study) -> Progress:
    lineups = lineup_progress(study)
    counted, wanted = sum(each.counted for each in lineups), sum(each.wanted for each in lineups)
    judges = study.judges.filter(started_at__isnull=False).aggregate(
        judges=Count("id"),
        active_judges=Count("id", filter=Q(ending="", last_seen_at__gte=timezone.now() - RECENT)),
        finished_judges=Count("id", filter=~Q(ending="") & Q(excluded_reason="")),
        excluded_judges=Count("id", filter=~Q(excluded_reason="")),
    )
    rate, aim = recent_rate(study), aim_state(study)
    return Progress(
        counted=counted,
        wanted=wanted,
        complete=bool(lineups) and counted >= wanted and aim != AimState.OPEN,
        per_minute=rate,
        seconds_left=60 * (wanted - counted) / rate if rate and not aim else None,
        aim=aim,
        matchups=lineups,
        **judges,
    )
