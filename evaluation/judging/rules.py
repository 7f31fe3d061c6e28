"""What a study's judges see and are held to. Frozen at launch, and stored with the study."""

import math
import secrets
from functools import cache
from typing import Literal, Protocol, Self, get_args

from evaluation.judging.options import EndingName, Question, Recruiting, Screening, Section, Stopping
from evaluation.models import Study

PASS_MARK = 0.7
QUIZ_PASS_MARK = 0.6
# The judge whom screening must keep, and the chance that one stretch of gold may lose them.
HONEST_ACCURACY = 0.9
HONEST_RISK = 0.015
STRETCH = 10
# One gold question cannot tell a slip from carelessness.
LEAST_GOLD = 2
QUIZ_TRIES = 2

#: The regular pairs that one judge may answer.
Cap = int | Literal["all"]


class Configuration(Protocol):
    """The part of a study's configuration that judging reads."""

    @property
    def seed(self) -> int: ...
    @property
    def judgements_per_pair(self) -> int: ...
    @property
    def pairs_per_judge(self) -> Cap: ...
    @property
    def identical(self) -> str: ...
    @property
    def question(self) -> Question: ...
    @property
    def screening(self) -> Screening: ...
    @property
    def recruiting(self) -> Recruiting: ...
    @property
    def stopping(self) -> Stopping: ...
    def system_pairs(self) -> list[tuple[str, str]]: ...


@cache
def tolerable_misses(questions: int) -> int:
    """Misses that leave the pass mark within reach, or more where few questions would lose honest judges."""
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

    question: Question
    screening: Screening
    recruiting: Recruiting
    stopping: Stopping
    seed: int
    pairs_per_judge: Cap
    expected_pairs: int
    quiz: int
    quiz_pass: int
    quiz_tries: int = 1  # Release 1 stored none, and gave one.
    gold_planned: int
    gold_to_count: int

    @classmethod
    def of(cls, study: Study) -> Self:
        return cls.model_validate(study.rules)

    @classmethod
    def derive(cls, config: Configuration, comparisons: int, gold: int) -> Self:
        """The rules for a study with that many comparisons and gold pairs."""
        screening = config.screening
        pairs = comparisons if config.pairs_per_judge == "all" else min(config.pairs_per_judge, comparisons)
        wanted = max(math.ceil(pairs * screening.gold_rate - 1e-9), LEAST_GOLD) if screening.gold_rate else 0
        quiz = min(screening.quiz, max(gold - min(wanted, gold // 2), 0))
        planned = min(wanted, gold - quiz)
        to_count = 0
        if planned and not quiz:
            to_count = min(screening.gold_to_count, max(gold - tolerable_misses(min(planned, STRETCH)), 1))
        share = (
            QUIZ_PASS_MARK if screening.quiz_pass is None else screening.quiz_pass / max(screening.quiz, 1)
        )
        return cls(
            question=config.question.worded(),
            screening=screening,
            recruiting=with_completion_codes(config.recruiting),
            stopping=config.stopping,
            seed=config.seed,
            pairs_per_judge=config.pairs_per_judge,
            expected_pairs=pairs,
            quiz=quiz,
            quiz_pass=math.ceil(quiz * share - 1e-9),
            quiz_tries=QUIZ_TRIES,
            gold_planned=max(planned, to_count),
            gold_to_count=to_count,
        )

    @property
    def cap(self) -> float:
        """Return the most regular pairs that one judge may answer, which may be infinite."""
        return math.inf if self.pairs_per_judge == "all" else self.pairs_per_judge

    @property
    def screened(self) -> bool:
        return bool(self.quiz or self.gold_planned)

    def misses_allowed(self, gold_answers: int) -> int:
        """Judged a stretch at a time, so that a long task does not keep a careless judge for long.

        Within a stretch a judge goes only once the pass mark is out of reach. Dropping judges whose
        running accuracy dips below it would lose ten times as many honest ones.
        """
        if self.screening.gold_misses is not None:
            return self.screening.gold_misses
        stretch_end = STRETCH * max(math.ceil(gold_answers / STRETCH), 1)
        return tolerable_misses(min(max(self.gold_planned, gold_answers), stretch_end))

    def describe(self) -> str:
        """The screening in plain words, for researchers."""
        if not self.screened:
            return "This study is unscreened: it has no quiz and no gold questions, so every judge counts."
        parts = []
        if self.quiz:
            tries = f", with {self.quiz_tries} tries at each" if self.quiz_tries > 1 else ""
            parts.append(f"Judges must get {self.quiz_pass} of {self.quiz} quiz questions right{tries}.")
        if self.gold_to_count:
            parts.append(f"A judge counts after {self.gold_to_count} right answers to gold questions.")
        if self.gold_planned:
            first = min(self.gold_planned, STRETCH)
            limit = f"more than {self.misses_allowed(self.gold_planned)} of them"
            if self.misses_allowed(first) < self.misses_allowed(self.gold_planned):
                limit += f" (or more than {self.misses_allowed(first)} of the first {first}, and so on)"
            parts.append(
                f"Each judge meets {self.gold_planned} hidden gold questions among {self.expected_pairs} "
                f"pairs, and is excluded on missing {limit}."
            )
        return " ".join(parts)


def with_completion_codes(recruiting: Recruiting) -> Recruiting:
    if recruiting.mode != "prolific":
        return recruiting
    codes = {ending: secrets.token_hex(4).upper() for ending in get_args(EndingName)}
    return recruiting.model_copy(update={"completion_codes": codes | recruiting.completion_codes})
