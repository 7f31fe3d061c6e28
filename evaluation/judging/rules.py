"""What a study's judges see and are held to. Frozen at launch, and stored with the study."""

import math
import secrets
from copy import deepcopy
from functools import cache
from typing import Any, Literal, Self, get_args

from evaluation.config.options import EndingName, OptionalStopping, Recruiting, Screening
from evaluation.config.study import StudyConfig, parse_config
from evaluation.models import Study
from regen_core.questions import Questionnaire, Section
from regen_core.report.prose.wording import counted

PASS_MARK = 0.7
# Four of five, which is more than one button can get right.
QUIZ_PASS_MARK = 0.75
# The judge whom screening must keep, and the chance that a fixed number of questions may lose them.
HONEST_ACCURACY = 0.9
HONEST_RISK = 0.015
STRETCH = 10
# Wald's sequential test of that judge against one who guesses between two texts. A miss and a hit each add
# their log likelihood ratio. The bounds are conservative: benchmarks/screening.py measures the real risks.
MISS, HIT = math.log(0.5 / (1 - HONEST_ACCURACY)), math.log(0.5 / HONEST_ACCURACY)
EXCLUDE_AT, CLEAR_AT = -math.log(0.012), math.log(0.015)
MOST_EXTRA_GOLD, EXTRA_FOR_EACH = 25, 2.5
# One gold question cannot tell a slip from carelessness.
LEAST_GOLD = 2
QUIZ_TRIES = 2

#: The regular pairs that one judge may answer.
Cap = int | Literal["all"]

_validated: dict[int, tuple[dict[str, Any], "Rules"]] = {}


@cache
def tolerable_misses(questions: int) -> int:
    """Return the misses that leave the pass mark within reach, or more if that would lose honest judges."""
    misses = math.floor(questions * (1 - PASS_MARK) + 1e-9)
    if questions > 3 * STRETCH:
        return misses

    def chance(missed: int) -> float:
        ways = math.comb(questions, missed)
        return ways * (1 - HONEST_ACCURACY) ** missed * HONEST_ACCURACY ** (questions - missed)

    while sum(map(chance, range(misses + 1, questions + 1))) > HONEST_RISK:
        misses += 1
    return misses


class Rules(Section):
    """The counts here are the ones in force: a small supply of gold can make them lower than was asked."""

    questionnaire: Questionnaire
    screening: Screening
    recruiting: Recruiting
    stopping: OptionalStopping
    seed: int
    pairs_per_judge: Cap
    expected_pairs: int
    quiz: int
    quiz_pass: int
    quiz_tries: int = 1  # Release 1 stored none, and gave one.
    gold_planned: int
    gold_to_count: int
    #: The most gold that is added for a judge in doubt. None, as in release 1, means no sequential test.
    gold_extra: int | None = None
    #: How many people are on the panel, if the study has one.
    panel: int = 0

    @classmethod
    def of(cls, study: Study) -> "Rules":
        """Return the study's rules. Each answer needs them, so they are validated only when they change."""
        stored, rules = _validated.get(study.pk, (None, None))
        if rules is None or stored != study.rules:
            _validated[study.pk] = deepcopy(study.rules), (rules := cls.model_validate(study.rules))
        return rules

    @classmethod
    def derive(cls, config: StudyConfig, tasks: int, gold: int) -> Self:
        """Return the rules for a study with that many tasks and gold pairs."""
        screening = config.screening
        pairs = tasks if config.pairs_per_judge == "all" else min(config.pairs_per_judge, tasks)
        wanted = max(math.ceil(pairs * screening.gold_rate - 1e-9), LEAST_GOLD) if screening.gold_rate else 0
        quiz = min(screening.quiz, max(gold - min(wanted, gold // 2), 0))
        planned = min(wanted, gold - quiz)
        to_count = 0
        if planned and not quiz:
            to_count = min(screening.gold_to_count, max(gold - tolerable_misses(min(planned, STRETCH)), 1))
        planned = max(planned, to_count)
        extra = min(int(EXTRA_FOR_EACH * planned), MOST_EXTRA_GOLD, gold - quiz - planned)
        quiz_pass = math.floor(quiz * QUIZ_PASS_MARK + 0.5)
        if screening.quiz_pass is not None:
            quiz_pass = math.ceil(quiz * screening.quiz_pass / max(screening.quiz, 1) - 1e-9)
        return cls(
            questionnaire=config.questionnaire,
            screening=screening,
            recruiting=with_completion_codes(config.recruiting),
            stopping=config.stopping,
            seed=config.seed,
            panel=len(config.panel),
            pairs_per_judge=config.pairs_per_judge,
            expected_pairs=pairs,
            quiz=quiz,
            quiz_pass=quiz_pass,
            quiz_tries=QUIZ_TRIES,
            gold_planned=planned,
            gold_to_count=to_count,
            gold_extra=extra if screening.gold_misses is None else None,
        )

    @property
    def cap(self) -> float:
        """Return the most regular pairs that one judge may answer, which may be infinite."""
        return math.inf if self.pairs_per_judge == "all" else self.pairs_per_judge

    @property
    def screened(self) -> bool:
        return bool(self.quiz or self.gold_planned)

    def misses_allowed(self, gold_answers: int) -> int:
        """Return the most misses, among that many gold answers, with which a judge stays."""
        if self.screening.gold_misses is not None:
            return self.screening.gold_misses
        if self.gold_extra is None:
            # Studies from release 1 keep the rule that they were launched with: a pass mark in each stretch.
            stretch_end = STRETCH * max(math.ceil(gold_answers / STRETCH), 1)
            return tolerable_misses(min(max(self.gold_planned, gold_answers), stretch_end))
        sequential = math.floor((EXCLUDE_AT - gold_answers * HIT) / (MISS - HIT))
        # The gold may run out before the test decides, so the pass mark on all of it holds too.
        return min(sequential, tolerable_misses(max(self.gold_planned + self.gold_extra, gold_answers)))

    def is_unclear(self, gold_answers: int, misses: int) -> bool:
        """Return whether this record calls for more gold once the judge has run out of pairs."""
        if self.gold_extra is None:
            return misses > (1 - PASS_MARK) * gold_answers and gold_answers < self.gold_planned
        cleared = not misses or misses * MISS + (gold_answers - misses) * HIT <= CLEAR_AT
        return not cleared and gold_answers < self.gold_planned + self.gold_extra

    def describe(self) -> str:
        """Return the screening in plain words, for researchers."""
        if not self.screened:
            return "This study is unscreened: it has no quiz and no gold questions, so every judge counts."
        parts = []
        if self.quiz:
            tries = f", with {self.quiz_tries} tries at each" if self.quiz_tries > 1 else ""
            parts.append(f"Judges must get {self.quiz_pass} of {self.quiz} quiz questions right{tries}.")
        if self.gold_to_count:
            parts.append(f"A judge counts after {self.gold_to_count} right answers to gold questions.")
        if self.gold_planned:
            gold = counted(self.gold_planned, "hidden gold question")
            screens = counted(self.expected_pairs, "pair" if self.questionnaire.size == 2 else "screen")
            limit = self.describe_limit()
            fate = f"and is excluded on missing {limit}" if limit else "but no number of misses excludes them"
            parts.append(f"Each judge meets {gold} among {screens}, {fate}.")
        if self.gold_extra:
            parts.append(f"One whose misses leave doubt meets up to {self.gold_extra} more at the end.")
        return " ".join(parts)

    def describe_limit(self) -> str:
        """Return the misses allowed at a few points, as in "more than 3 of the first 5 or 4 of 10".

        Return "" if a judge may miss all the gold that they can meet.
        """
        most = self.gold_planned + (self.gold_extra or 0)
        points = sorted({min(STRETCH // 2, most), min(STRETCH, most), self.gold_planned, most})
        limits = {self.misses_allowed(point): point for point in points}
        told = [f"{misses} of {point}" for misses, point in limits.items() if misses < point]
        if not told:
            return ""
        if len(told) == 1:
            extra = f"up to {most}" if self.gold_extra else "them"
            return f"more than {self.misses_allowed(most)} of {extra}"
        return f"more than {', '.join(told[:-1])} or {told[-1]}".replace(" of ", " of the first ", 1)


def asked_in(study: Study) -> Questionnaire:
    """Return what the study asks: as frozen at launch, or as a draft is set up."""
    return Rules.of(study).questionnaire if study.rules else parse_config(study.config).questionnaire


def with_completion_codes(recruiting: Recruiting) -> Recruiting:
    if recruiting.mode != "prolific":
        return recruiting
    codes = {ending: secrets.token_hex(4).upper() for ending in get_args(EndingName)}
    return recruiting.model_copy(update={"completion_codes": codes | recruiting.completion_codes})
