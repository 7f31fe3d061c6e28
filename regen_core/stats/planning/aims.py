"""Plans for a study that aims at the best system, the top k or the order."""

import math
from dataclasses import asdict, replace
from functools import partial

import numpy as np

from regen_core.errors import InputError
from regen_core.stats.aims.choosing import Aim, choose_pairs
from regen_core.stats.aims.simulation import Contest, evenly_spaced
from regen_core.stats.common.columns import Ints
from regen_core.stats.common.figures import Row
from regen_core.stats.planning.cost import cost_study
from regen_core.stats.planning.power import describe_runs
from regen_core.stats.planning.request import MAX_SENTENCES, PlanRequest
from regen_core.stats.preference.sequential import session_length

MAX_AIM_JUDGES = 1500
AIM_RUNS, AIM_JUDGES_IN_ALL = range(10, 201), 12_000
"""Studies with an aim are simulated until they have had this many judges between them."""


def plan_aim(request: PlanRequest) -> Row:
    """Plan from simulated studies alone: the size is one within which `power` of them were settled."""
    aim = Aim(1 if request.aim == "best" else request.top, request.alpha)
    session = min(request.pairs_per_judge, session_length(request.pairs, aim.top))
    request = replace(request, judgements_per_pair=1, pairs_per_judge=session)
    settled, judgements, items = _simulate_aim(request, aim).T
    found = settled > 0
    if not request.sentences:
        if (power := found.mean()) < request.power:
            raise InputError(
                f"Even {MAX_AIM_JUDGES:,} judges settle this aim in only {power:.0%} of simulated studies.",
                "Plan for a larger preference, or aim at less.",
            )
        needed = np.quantile(np.where(settled, items, np.inf), request.power, method="higher")
        found &= items <= needed
    sentences = request.sentences or math.ceil(needed / (1 - request.identical_rate))
    budget = int(np.quantile(judgements, request.power, method="higher"))
    return {
        "request": asdict(request),
        "system_pairs": request.pairs,
        "speaks_for": "judges",
        **cost_study(request, sentences, budget, math.ceil(budget / session)),
        "aim": {"top": aim.top, "median_judgements": round(np.median(judgements))},
        "power": round(float(found.mean()), 4),
        "simulation": describe_runs(found),
        "alternatives": [],
        "notes": [
            f"The plan is for one judgement a pair, and sessions of {session} pairs: the aim's test gains "
            "nothing from a second judgement, and little from a long session.",
            "Systems that are closer cost more, and equal ones run to their quota. If every pair did, that "
            f"would be {request.shown(sentences) * request.pairs:,} judgements.",
        ],
    }


def _simulate_aim(request: PlanRequest, aim: Aim) -> Ints:
    """Return a row for each study: whether it was settled, its judgements, and the most on one pair."""
    population, most = request.population, MAX_AIM_JUDGES * request.pairs_per_judge
    items = min(request.shown(request.sentences or MAX_SENTENCES), most)
    systems = evenly_spaced(request.systems, population)
    contest = Contest(systems, population, items, request.pairs_per_judge, most_judges=MAX_AIM_JUDGES)
    rng, judges = np.random.default_rng(request.seed), 0
    rows: list[tuple[bool, int, int]] = []
    while len(rows) < (AIM_RUNS[0] if judges > AIM_JUDGES_IN_ALL else AIM_RUNS[-1]):
        study = contest.run(partial(choose_pairs, aim), rng)
        rows.append(
            (aim.answer(aim.shown(study.evidence)) is not None, study.answers.sum(), study.answers.max())
        )
        judges += study.judges
    return np.array(rows)
