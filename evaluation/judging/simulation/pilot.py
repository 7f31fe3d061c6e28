"""Piloting a study with scripted judges, on a copy that is marked as simulated."""

import math
from collections.abc import Callable, Mapping
from random import Random

from django.db.models import Sum

from evaluation.judging.locking import locked_study
from evaluation.judging.rules import Rules
from evaluation.judging.simulation.scripted import KINDS, Script, add_scripted_judge, answer_one
from evaluation.judging.tasks.seats import release_seats
from evaluation.models import Judge, Study
from regen_core.errors import InputError

# A crowd as one might expect it: the share of each kind.
USUAL_CROWD = {"careful": 0.7, "sloppy": 0.05, "quitter": 0.1, "random": 0.1, "same-button": 0.05}
SPARE_JUDGES = 1.6
AT_ONCE = 10
MOST_JUDGES = 100_000


def usual_crowd(study: Study) -> dict[str, int]:
    """Return enough judges to finish the study, after screening has taken its share."""
    if (rules := Rules.of(study)).panel:
        return {"careful": rules.panel}
    seats = study.tasks.aggregate(seats=Sum("quota"))["seats"]
    needed = SPARE_JUDGES * seats / rules.expected_pairs
    return {kind: math.ceil(needed * share) for kind, share in USUAL_CROWD.items()}


def check_crowd(crowd: Mapping[str, int]) -> None:
    if unknown := [kind for kind in crowd if kind not in KINDS]:
        raise InputError(f"There is no kind of judge “{unknown[0]}”.", f"The kinds are {', '.join(KINDS)}.")
    if not 0 < sum(crowd.values()) <= MOST_JUDGES:
        raise InputError(f"That is {sum(crowd.values())} judges.", f"Ask for 1 to {MOST_JUDGES:,}.")


def assumed_strengths(study: Study, preference: float) -> dict[int, float]:
    """Return log odds by which each system beats the one before it, in the expected order or as listed."""
    order = study.config.get("expected_order", [])
    ranked = sorted(
        study.systems.all(), key=lambda each: order.index(each.name) if each.name in order else -1
    )
    step, middle = math.log(preference / (1 - preference)), (len(ranked) - 1) / 2
    return {system.id: (rank - middle) * step for rank, system in enumerate(ranked)}


def simulate_crowd(
    study: Study,
    crowd: Mapping[str, int],
    *,
    preference: float = 0.65,
    seed: int = 1,
    on_judge: Callable[[], object] = lambda: None,
) -> None:
    """Send the crowd through a simulated study, several judges at a time, taking turns at random."""
    check_crowd(crowd)
    random = Random(seed)
    arriving = [kind for kind, count in crowd.items() for _ in range(count)]
    random.shuffle(arriving)
    asked, strengths = Rules.of(study).questionnaire, assumed_strengths(study, preference)
    working: list[tuple[Judge, Script]] = []
    waiting: list[tuple[Judge, Script]] = []
    while arriving or working:
        if arriving and len(working) < AT_ONCE:
            kind = arriving.pop()
            judge = add_scripted_judge(study, kind, random.getrandbits(62))
            working.append((judge, Script(kind, random, asked, strengths)))
        judge, script = turn = random.choice(working)
        if answer_one(judge, script):
            continue
        working.remove(turn)
        if script.left:
            lapse_leases(judge)
        if script.left or Judge.objects.exclude(ending="").filter(pk=judge.pk).exists():
            on_judge()
            working, waiting = working + waiting, []
        else:
            waiting.append(turn)


def lapse_leases(judge: Judge) -> None:
    """Free the leases of a judge who has walked away, as the passing of time would."""
    with locked_study(judge.study):
        release_seats(judge.assignments.filter(expires_at__isnull=False))
