"""What admins need to know about the judges and the gold: who is too fast, and which questions are unfair."""

from collections import defaultdict
from dataclasses import dataclass
from statistics import median

from django.db.models import Count, Q

from evaluation.judging.rules import Rules
from evaluation.models import Assignment, Gold, Judge, Judgement, Study

LEAST_TIMED_ANSWERS = 5
LEAST_GOLD_JUDGES = 3


@dataclass(frozen=True)
class JudgeRow:
    judge: Judge
    counted: int
    median_seconds: float | None
    fast: bool

    @property
    def status(self) -> str:
        if self.judge.ending:
            return self.judge.get_ending_display()
        return "Judging" if self.judge.started_at else "Invited"

    @property
    def quiz_right(self) -> int:
        return self.judge.quiz_answers - self.judge.quiz_misses

    @property
    def gold_right(self) -> int:
        return self.judge.gold_answers - self.judge.gold_misses


@dataclass(frozen=True)
class DoubtfulGold:
    gold: Gold
    judges: int
    missed: int


def judge_rows(study: Study) -> list[JudgeRow]:
    answers = Judgement.objects.of(study)
    counted = dict(answers.counted().values_list("assignment__judge").annotate(count=Count("id")))
    times = defaultdict(list)
    for judge_id, seconds in (
        answers.filter(revision=0).values_list("assignment__judge", "seconds").iterator()
    ):
        times[judge_id].append(seconds)
    least = Rules.of(study).screening.fast_seconds
    rows = []
    for judge in study.judges.order_by("id"):
        typical = median(times[judge.id]) if times[judge.id] and not study.simulated else None
        fast = typical is not None and typical < least and len(times[judge.id]) >= LEAST_TIMED_ANSWERS
        rows.append(JudgeRow(judge, counted.get(judge.id, 0), typical, fast))
    return rows


def doubtful_gold(study: Study) -> list[DoubtfulGold]:
    """Gold that most judges in good standing missed. Its answer may be wrong, or unclear."""
    graded = Assignment.objects.filter(
        judge__study=study, judge__qualified=True, judge__excluded_reason="", correct__isnull=False
    )
    tallies = graded.values_list("gold").annotate(
        judges=Count("id"), missed=Count("id", filter=Q(correct=False))
    )
    return [
        DoubtfulGold(Gold.objects.get(pk=gold), judges, missed)
        for gold, judges, missed in tallies.order_by("gold")
        if judges >= LEAST_GOLD_JUDGES and 2 * missed > judges
    ]


def simulated_outcomes(study: Study) -> dict[str, dict[str, int]]:
    """For each kind of scripted judge: how many there were, how many were excluded, and their answers."""
    outcomes: dict[str, dict[str, int]] = defaultdict(lambda: {"judges": 0, "excluded": 0, "answers": 0})
    for judge in study.judges.order_by("pseudonym"):
        row = outcomes[judge.pseudonym.removeprefix("simulated-").rpartition("-")[0]]
        row["judges"] += 1
        row["excluded"] += bool(judge.excluded_reason)
        row["answers"] += judge.regular_answers + judge.gold_answers + judge.quiz_answers
    return dict(outcomes)
