"""Scripted judges, who go through the same steps and screening as people."""

from collections.abc import Callable
from dataclasses import dataclass, field
from random import Random

from evaluation.judging.locking import locked_judge
from evaluation.judging.rules import Rules
from evaluation.judging.screening.bags import original_words
from evaluation.judging.session.answers import record_judgement, turn_of
from evaluation.judging.session.assignment import NoTask, assign_task
from evaluation.judging.session.contents import contents_of
from evaluation.judging.session.entry import new_judge
from evaluation.models import Assignment, Judge, Member, Study
from regen_core.errors import InputError
from regen_core.questions import Questionnaire, Values
from regen_core.questions.orders import arrange

#: Gives the answers to a screen as it is shown, or None to walk away.
Chooser = Callable[[Assignment], Values | None]

# How often each kind reads a screen properly. Otherwise they miss gold, and guess on the rest.
ACCURACY = {"perfect": 1.0, "careful": 0.9, "sloppy": 0.6, "quitter": 1.0, "lenient": 0.9, "harsh": 0.9}
KINDS = (*ACCURACY, "random", "coin", "same-button")
# Added to every output's quality, which moves ratings and labels but no comparison. All judges vary a little.
LENIENCY, LENIENCY_SPREAD = {"lenient": 1.5, "harsh": -1.5}, 0.7
QUIT_CHANCE = 0.05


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
    """Have the judge answer one screen, and return whether they did."""
    with locked_judge(judge.token) as judge:
        rules = Rules.of(judge.study)
        assignment = assign_task(judge, rules)
        values = None if isinstance(assignment, NoTask) else choose(assignment)
        if isinstance(assignment, NoTask) or values is None:
            return False
        record_judgement(judge, rules, turn_of(assignment), values, seconds=0)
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
    asked: Questionnaire
    strengths: dict[int, float] = field(default_factory=dict)
    left: bool = False

    def __post_init__(self) -> None:
        self.favourite = self.asked.guess(self.random)

    def __call__(self, assignment: Assignment) -> Values | None:
        if self.asked.orders_words:
            self.asked = self.asked.about([original_words(assignment, assignment.judge.study)])
            if self.kind in ("same-button", "coin"):  # There is no button to favour, nor side to toss for.
                return self.asked.guess(self.random)
        elif self.kind == "same-button":
            return self.favourite
        elif self.asked.reads_texts:
            self.asked = self.asked.about(contents_of(assignment, assignment.judge.study)[0])
        if self.kind in ("random", "coin"):
            return self.toss() if self.kind == "coin" else self.asked.guess(self.random)
        if self.kind == "quitter" and self.random.random() < QUIT_CHANCE:
            self.left = True
            return None
        attentive = self.random.random() < ACCURACY[self.kind]
        if assignment.gold is not None:
            expected = self.asked.reorder(assignment.gold.expected, assignment.order)
            return self.asked.answer_gold(expected, self.random, rightly=attentive)
        return self.judge(assignment) if attentive else self.asked.guess(self.random)

    def toss(self) -> Values:
        """Take a random output for the ruined one, which is the best that can be done without reading."""
        places = [*range(self.asked.size), None][: max(self.asked.size, 2)]
        ruined = places.pop(self.random.randrange(len(places)))
        sound = self.random.choice(places) if len(places) > 1 else places[0]
        return self.asked.answer_gold(self.asked.expect(sound, ruined), self.random, rightly=True)

    def judge(self, assignment: Assignment) -> Values:
        systems = Member.objects.filter(lineup__tasks=assignment.task_id).values_list("system", flat=True)
        leniency = Random(assignment.judge.seed).gauss(LENIENCY.get(self.kind, 0), LENIENCY_SPREAD)
        qualities = [self.strengths.get(system, 0) + leniency for system in systems]
        return self.asked.simulate(arrange(qualities, assignment.order), self.random)
