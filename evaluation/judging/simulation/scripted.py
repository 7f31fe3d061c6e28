"""Scripted judges, who go through the same steps and screening as people."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from random import Random

from evaluation.judging.locking import locked_judge
from evaluation.judging.rules import Rules
from evaluation.judging.session.answers import record_judgement, right_choice, turn_of
from evaluation.judging.session.assignment import NoPair, assign_pair
from evaluation.judging.session.entry import new_judge
from evaluation.models import Assignment, Comparison, Judge, Study
from regen_core.errors import InputError

#: Gives "1", "2" or "tie" for a pair as it is shown, or None to walk away.
Chooser = Callable[[Assignment], str | None]

# How often each kind reads a pair properly. Otherwise they press a wrong button on gold, and any on the rest.
ACCURACY = {"perfect": 1.0, "careful": 0.9, "sloppy": 0.6, "quitter": 1.0}
KINDS = (*ACCURACY, "random", "coin", "same-button")
QUIT_CHANCE = 0.05
TIE_RATE = 0.25


def add_scripted_judge(study: Study, kind: str, seed: int) -> Judge:
    if not study.simulated:
        raise InputError(
            f"Study “{study.slug}” is for people.", "Run `regen simulate`, which works on a copy."
        )
    pseudonym = f"simulated-{kind}-{study.judges.count() + 1}"
    judge = new_judge(study, pseudonym=pseudonym, seed=seed, stage=Judge.Stage.JUDGING)
    judge.started_at = judge.last_seen_at = study.launched_at
    judge.save()
    return judge


def answer_one(judge: Judge, choose: Chooser) -> bool:
    """Have the judge answer one pair, and return whether they did."""
    with locked_judge(judge.token) as judge:
        rules = Rules.of(judge.study)
        assignment = assign_pair(judge, rules)
        choice = None if isinstance(assignment, NoPair) else choose(assignment)
        if isinstance(assignment, NoPair) or choice is None:
            return False
        record_judgement(judge, rules, turn_of(assignment), choice, seconds=0)
        return True


def run_judge(study: Study, choose: Chooser, seed: int = 0, kind: str = "scripted") -> Judge:
    """Run one judge's whole visit to a simulated study."""
    judge = add_scripted_judge(study, kind, seed)
    while answer_one(judge, choose):
        pass
    judge.refresh_from_db()
    return judge


@dataclass
class Script:
    """A judge of one of `KINDS`. `strengths` gives each system's quality, in log odds, by its id."""

    kind: str
    random: Random
    ties: bool = True
    strengths: dict[int, float] = field(default_factory=dict)
    left: bool = False

    def __post_init__(self) -> None:
        self.buttons = ["1", "2", "tie"] if self.ties else ["1", "2"]
        self.favourite = self.random.choice(self.buttons)

    def __call__(self, assignment: Assignment) -> str | None:
        if self.kind == "same-button":
            return self.favourite
        if self.kind == "random":
            return self.random.choice(self.buttons)
        if self.kind == "coin":
            return self.random.choice(["1", "2"])
        if self.kind == "quitter" and self.random.random() < QUIT_CHANCE:
            self.left = True
            return None
        attentive = self.random.random() < ACCURACY[self.kind]
        if assignment.gold is None:
            return self.prefer(assignment) if attentive else self.random.choice(self.buttons)
        right = right_choice(assignment.gold, assignment.swapped)
        return right if attentive else self.random.choice([each for each in self.buttons if each != right])

    def prefer(self, assignment: Assignment) -> str:
        if self.ties and self.random.random() < TIE_RATE:
            return "tie"
        a, b = Comparison.objects.values_list("matchup__a", "matchup__b").get(assignments=assignment)
        lead = self.strengths.get(a, 0) - self.strengths.get(b, 0)
        a_wins = self.random.random() < 1 / (1 + math.exp(-lead))
        return "1" if a_wins != assignment.swapped else "2"
