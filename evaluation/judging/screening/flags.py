"""What admins need to know about judges and gold: who seems careless, and which questions are unfair."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from statistics import median

from django.db.models import Count, Q
from django.db.models.fields.json import KeyTransform

from evaluation.judging.rules import Rules
from evaluation.models import Assignment, Gold, Judge, Judgement, Study

LEAST_TIMED_ANSWERS = 5
LEAST_GOLD_JUDGES = 3
# Sides are balanced, so a judge who reads favours one of them this much at most once in 500.
LEAST_BUTTON_ANSWERS, ONE_OTHER_IN = 10, 15
# Nothing balances ratings or labels: where the others mostly give the same one, it may well be right.
USUAL_SHARE = 0.6


@dataclass(frozen=True)
class JudgeRow:
    judge: Judge
    counted: int
    median_seconds: float | None
    fast: bool
    one_button: bool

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
    answer: str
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
    buttons = buttons_pressed(study)
    rules = Rules.of(study)
    least, everyone = rules.screening.fast_seconds, Counter[str]()
    for pressed in () if rules.questionnaire.primary.compares else buttons.values():
        everyone.update(pressed)
    rows = []
    for judge in study.judges.order_by("id"):
        typical = median(times[judge.id]) if times[judge.id] and not study.simulated else None
        fast = typical is not None and typical < least and len(times[judge.id]) >= LEAST_TIMED_ANSWERS
        rows.append(
            JudgeRow(
                judge, counted.get(judge.id, 0), typical, fast, is_one_button(buttons[judge.id], everyone)
            )
        )
    return rows


def buttons_pressed(study: Study) -> defaultdict[int, Counter[str]]:
    """Count each judge's answers to regular pairs: one who reads only the gold would vary there."""
    regular = Judgement.objects.of(study).filter(
        undone_at=None, assignment__purpose=Assignment.Purpose.REGULAR
    )
    buttons: defaultdict[int, Counter[str]] = defaultdict(Counter)
    primary = KeyTransform(Rules.of(study).questionnaire.primary.key, "values")
    for judge_id, value, count in regular.values_list("assignment__judge", primary).annotate(Count("id")):
        buttons[judge_id][str(value)] += count
    return buttons


def is_one_button(buttons: Counter[str], everyone: Counter[str]) -> bool:
    """Say whether a judge nearly always gives one answer, and it is not the usual one among `everyone`."""
    if (total := buttons.total()) < LEAST_BUTTON_ANSWERS:
        return False
    [(favourite, times)] = buttons.most_common(1)
    is_usual = everyone[favourite] - times > USUAL_SHARE * max(everyone.total() - total, 0)
    return total - times <= total // ONE_OTHER_IN and not is_usual


def doubtful_gold(study: Study) -> list[DoubtfulGold]:
    """Return the gold that most judges in good standing missed. Its answer may be wrong, or unclear."""
    graded = Assignment.objects.filter(
        gold__study=study, judge__qualified=True, judge__excluded_reason="", correct__isnull=False
    )
    missed_once = Q(correct=False) | Q(purpose=Assignment.Purpose.QUIZ, revision__gt=0)
    tallies = graded.values_list("gold").annotate(judges=Count("id"), missed=Count("id", filter=missed_once))
    pool, asked = study.gold.in_bulk(), Rules.of(study).questionnaire
    return [
        DoubtfulGold(pool[gold], asked.describe(pool[gold].expected), judges, missed)
        for gold, judges, missed in tallies.order_by("gold")
        if judges >= LEAST_GOLD_JUDGES and 2 * missed > judges
    ]


def simulated_outcomes(study: Study) -> dict[str, dict[str, int]]:
    """Count the judges, exclusions and answers of each kind of scripted judge."""
    outcomes: dict[str, dict[str, int]] = defaultdict(lambda: {"judges": 0, "excluded": 0, "answers": 0})
    for judge in study.judges.order_by("pseudonym"):
        row = outcomes[judge.pseudonym.removeprefix("simulated-").rpartition("-")[0]]
        row["judges"] += 1
        row["excluded"] += bool(judge.excluded_reason)
        row["answers"] += judge.regular_answers + judge.gold_answers + judge.quiz_answers
    return dict(outcomes)
