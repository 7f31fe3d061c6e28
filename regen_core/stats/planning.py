"""How large a study must be to detect a preference or a difference in ratings, and what it will cost.

A formula for the clustered test's variance finds the size. The real test is then run on simulated studies of
that size, which grows until they reach the power asked for.
"""

import math
from bisect import bisect_left
from dataclasses import asdict, dataclass, replace
from functools import partial

import numpy as np
from scipy.special import stdtr, stdtrit

from regen_core.errors import InputError
from regen_core.stats.aims.choosing import Aim, choose_pairs
from regen_core.stats.aims.simulation import Field, evenly_spaced
from regen_core.stats.common.columns import Ints, Mask
from regen_core.stats.common.figures import Row
from regen_core.stats.common.verdicts import FEW
from regen_core.stats.preference.sequential import session_length
from regen_core.stats.simulation import (
    Population,
    Raters,
    deal_judges,
    deal_screens,
    simulate_ratings,
    simulate_tests,
)

__all__ = ["PlanRequest", "plan_study"]

MAX_SENTENCES = 1_000_000
MAX_SIMULATED_ANSWERS = 30_000
"""Of one pair in one study. Beyond this the formula stands alone, so that a plan takes seconds."""
MAX_SIMULATED_RATINGS, MAX_SIMULATED_SYSTEMS, RATING_RUNS = 10_000, 12, 400
MAX_AIM_SYSTEMS, MAX_AIM_JUDGES = 40, 1500
AIM_RUNS, AIM_JUDGES_IN_ALL = range(10, 201), 12_000
"""Studies with an aim are simulated until they have had this many judges between them."""

RANGES = {
    "top": (1, 199),
    "preference": (0.501, 0.99),
    "difference": (0.001, 100),
    "outputs": (1, 7),
    "systems": (2, 200),
    "system_pairs": (1, 19_900),
    "power": (0.5, 0.99),
    "alpha": (0.0001, 0.2),
    "judgements_per_pair": (1, 100),
    "pairs_per_judge": (1, 100_000),
    "sentences": (2, MAX_SENTENCES),
    "judges": (1, 100_000),
    "tie_rate": (0, 0.95),
    "identical_rate": (0, 0.95),
    "sentence_spread": (0, 5),
    "judge_spread": (0, 5),
    "output_spread": (0, 100),
    "rating_spread": (0.001, 100),
    "taste_spread": (0, 100),
    "seconds_per_pair": (0.1, 3600),
    "reading_seconds": (0, 3600),
    "quiz_pairs": (0, 100),
    "gold_rate": (0, 1),
    "exclusion_rate": (0, 0.9),
    "hourly_pay": (0, 1_000_000),
    "fee_rate": (0, 5),
    "seed": (0, 2**32),
}


@dataclass(frozen=True, kw_only=True)
class PlanRequest:
    preference: float = 0.6
    """The better system's share of the answers other than ties."""
    difference: float | None = None
    """Between two systems' mean ratings, in points. Given this, the plan is for ratings."""
    outputs: int | None = None
    """On a screen: by default one for ratings, or else two. More, with no difference, are ranked."""
    systems: int = 2
    aim: str | None = None
    """One of "best", "top" and "order". Each system then has `preference` over the next."""
    top: int | None = None
    system_pairs: int | None = None
    """By default, every pair of the systems."""
    power: float = 0.8
    alpha: float = 0.05
    judgements_per_pair: int = 5
    pairs_per_judge: int = 50
    sentences: int | None = None
    """Given this, the plan reports the power of that size."""
    judges: int | None = None
    """A fixed panel that shares all the work, in place of `pairs_per_judge`."""
    tie_rate: float = 0.3
    identical_rate: float = 0.0
    """The share of sentences on which two systems give the same text, which is not shown."""
    sentence_spread: float = 1.5
    judge_spread: float = 0.5
    """Both spreads are standard deviations in log odds."""
    output_spread: float = 0.5
    rating_spread: float = 0.7
    taste_spread: float = 0.2
    """These three are those of `Raters`."""
    seconds_per_pair: float = 10.0
    reading_seconds: float = 60.0
    quiz_pairs: int = 5
    gold_rate: float = 0.2
    """Gold pairs for each regular pair."""
    exclusion_rate: float = 0.1
    hourly_pay: float = 12.0
    fee_rate: float = 0.33
    seed: int = 0

    def __post_init__(self) -> None:
        for name, (low, high) in RANGES.items():
            if (value := getattr(self, name)) is not None and not low <= value <= high:
                percent = high < 1 and 1 < value <= 100
                mend = f"Give a value from {low:,} to {high:,}" + f": {value:g}% is {value / 100:g}" * percent
                raise InputError(f"The value of {name.replace('_', ' ')} is {value}.", f"{mend}.")
        if self.pairs > (most := math.comb(self.systems, 2)):
            raise InputError(
                f"{self.systems} systems cannot make {self.pairs:,} pairs of systems: the most is {most:,}.",
                "Give the number of systems too, or fewer pairs.",
            )
        if self.size > self.systems:
            raise InputError(
                f"{self.systems} systems cannot fill a screen of {self.size}.", "Give more systems."
            )
        if self.size == 1 and not self.difference:
            raise InputError("One output on a screen can only be rated.", "Give the difference to detect.")
        if self.system_pairs and (self.difference or self.size != 2):
            raise InputError("System pairs are chosen only for a preference between two.", "Leave them out.")
        if self.aim or self.top:
            self._check_aim()

    def _check_aim(self) -> None:
        if self.aim not in ("best", "top", "order", None) or (self.aim in ("top", None)) != bool(self.top):
            raise InputError(
                "The aim is not clear.", "Aim at the best, the order, or the top with its number."
            )
        if self.difference or self.size != 2 or self.system_pairs or self.judges:
            mend = "Leave out the difference, outputs, system pairs and judges."
            raise InputError("An aim is for a preference among all pairs, judged by a crowd.", mend)
        if not (self.top or 1) < self.systems <= MAX_AIM_SYSTEMS:
            mend = f"Give from {(self.top or 1) + 1} to {MAX_AIM_SYSTEMS} systems."
            raise InputError(f"This aim cannot be planned for {self.systems} systems.", mend)

    @property
    def size(self) -> int:
        return self.outputs or (1 if self.difference else 2)

    @property
    def screens(self) -> int:
        """Return the screens for each sentence: its pairs, or else the fewest that show every system."""
        return self.pairs if self.size == 2 else math.ceil(self.systems / self.size)

    @property
    def pairs(self) -> int:
        return self.system_pairs or math.comb(self.systems, 2)

    @property
    def panel(self) -> bool:
        """Tell whether the judges are too few for any verdict but the panel's."""
        return self.judges is not None and self.judges < FEW


def plan_study(request: PlanRequest) -> Row:
    """Return the size, time and cost, as plain data. Power is for one pair, at Holm's strictest level."""
    if request.aim or request.top:
        return _plan_aim(request)
    asked = request.judgements_per_pair
    request = replace(request, judgements_per_pair=min(asked, request.judges or asked))
    sentences = request.sentences or _sentences_needed(request)
    if sentences is None:
        raise InputError(
            f"No number of sentences gives {request.power:.0%} power with these settings.",
            "Allow more judges, or plan for a larger difference.",
        )
    simulation = _simulate(request, sentences)
    for _ in range(10):
        if request.sentences or not simulation or simulation["power"] >= request.power:
            break
        shortfall = request.power - simulation["power"]
        sentences = math.ceil(sentences * (1.02 + 2 * shortfall))
        simulation = _simulate(request, sentences)
    return {
        "request": asdict(request),
        "system_pairs": request.pairs,
        "speaks_for": "panel" if request.panel else "judges",
        **_size(request, sentences),
        "power": round(_formula_power(request, sentences), 4),
        "simulation": simulation,
        "alternatives": [] if request.sentences else _alternatives(request),
        "notes": _notes(request, simulation, asked),
    }


def _plan_aim(request: PlanRequest) -> Row:
    """Plan from simulated studies alone: the size is one within which `power` of them were settled."""
    aim = Aim(1 if request.aim == "best" else request.top, request.alpha)
    session = min(request.pairs_per_judge, session_length(request.pairs, aim.top))
    request = replace(request, judgements_per_pair=1, pairs_per_judge=session)
    settled, judgements, items = _simulate_aim(request, aim).T
    power, runs = float(settled.mean()), len(settled)
    if not request.sentences:
        if power < request.power:
            raise InputError(
                f"Even {MAX_AIM_JUDGES:,} judges settle this aim in only {power:.0%} of simulated studies.",
                "Plan for a larger preference, or aim at less.",
            )
        needed = np.quantile(np.where(settled, items, np.inf), request.power, method="higher")
        power = float(np.mean(settled * (items <= needed)))
    sentences = request.sentences or math.ceil(needed / (1 - request.identical_rate))
    budget = int(np.quantile(judgements, request.power, method="higher"))
    return {
        "request": asdict(request),
        "system_pairs": request.pairs,
        "speaks_for": "judges",
        **_cost(request, sentences, budget, math.ceil(budget / session)),
        "aim": {"top": aim.top, "median_judgements": round(np.median(judgements))},
        "power": round(power, 4),
        "simulation": {"runs": runs, "power": power, "standard_error": math.sqrt(power * (1 - power) / runs)},
        "alternatives": [],
        "notes": [
            f"The plan is for one judgement a pair, and sessions of {session} pairs: the aim's test gains "
            "nothing from a second judgement, and little from a long session.",
            "Systems that are closer cost more, and equal ones run to their quota. If every pair did, that "
            f"would be {_shown(request, sentences) * request.pairs:,} judgements.",
        ],
    }


def _simulate_aim(request: PlanRequest, aim: Aim) -> Ints:
    """Return a row for each study: whether it was settled, its judgements, and the most on one pair."""
    population, most = _population(request), MAX_AIM_JUDGES * request.pairs_per_judge
    items = min(_shown(request, request.sentences or MAX_SENTENCES), most)
    systems = evenly_spaced(request.systems, population)
    field = Field(systems, population, items, request.pairs_per_judge, most_judges=MAX_AIM_JUDGES)
    rng, judges = np.random.default_rng(request.seed), 0
    rows: list[tuple[bool, int, int]] = []
    while len(rows) < (AIM_RUNS[0] if judges > AIM_JUDGES_IN_ALL else AIM_RUNS[-1]):
        study = field.run(partial(choose_pairs, aim), rng)
        rows.append(
            (aim.answer(aim.shown(study.evidence)) is not None, study.answers.sum(), study.answers.max())
        )
        judges += study.judges
    return np.array(rows)


def _population(request: PlanRequest) -> Population:
    return Population(
        preference=request.preference,
        tie_rate=request.tie_rate,
        sentence_spread=request.sentence_spread,
        judge_spread=request.judge_spread,
    )


def _shown(request: PlanRequest, sentences: int) -> int:
    return sentences if request.difference else max(1, round(sentences * (1 - request.identical_rate)))


def _shared(request: PlanRequest, sentences: int) -> int:
    """Return the sentences on which a given pair of systems shares a screen."""
    share = min(request.screens * math.comb(request.size, 2) / request.pairs, 1)
    return max(1, round(_shown(request, sentences) * share))


def _judges(request: PlanRequest, sentences: int) -> int:
    judgements = _shown(request, sentences) * request.judgements_per_pair * request.screens
    return request.judges or max(
        FEW, request.judgements_per_pair, math.ceil(judgements / request.pairs_per_judge)
    )


def _formula_power(request: PlanRequest, sentences: int) -> float:
    if request.difference:
        return _rating_power(request, sentences, request.difference)
    shown, k, decisive = _shared(request, sentences), request.judgements_per_pair, 1 - request.tie_rate
    judges = min(_judges(request, sentences), shown * k)
    if (df := (shown if request.panel else min(shown, judges)) - 1) < 1:
        return 0.0
    by_sentence, by_judge = _population(request).covariances()
    by_judge *= not request.panel
    shared = decisive * ((k - 1) * by_sentence + (shown * k / judges - 1) * by_judge)
    variance = max(0.25, request.preference * (1 - request.preference) + shared) / (shown * k * decisive)
    return _t_power(request, request.preference - 0.5, variance, df)


def _rating_power(request: PlanRequest, sentences: int, difference: float) -> float:
    ratings = sentences * request.judgements_per_pair * request.screens * request.size / request.systems
    judges = min(_judges(request, sentences), ratings)
    if (df := (sentences if request.panel else min(sentences, judges)) - 1) < 1:
        return 0.0
    tastes = 0 if request.panel else request.taste_spread**2 / judges
    variance = 2 * (request.output_spread**2 / sentences + request.rating_spread**2 / ratings + tastes)
    return _t_power(request, difference, variance, df)


def _t_power(request: PlanRequest, effect: float, variance: float, df: float) -> float:
    critical = stdtrit(df, 1 - request.alpha / request.pairs / 2)
    return float(stdtr(df, effect / math.sqrt(variance) - critical))


def _sentences_needed(request: PlanRequest) -> int | None:
    sizes = range(2, MAX_SENTENCES + 1)
    at = bisect_left(sizes, request.power, key=lambda size: _formula_power(request, size))
    return sizes[at] if at < len(sizes) else None


def _simulate(request: PlanRequest, sentences: int) -> Row | None:
    found = (_simulate_ratings if request.difference else _simulate_preferences)(request, sentences)
    if found is None:
        return None
    runs, power = len(found), float(found.mean())
    return {"runs": runs, "power": power, "standard_error": math.sqrt(power * (1 - power) / runs)}


def _simulate_preferences(request: PlanRequest, sentences: int) -> Mask | None:
    shown, k = _shared(request, sentences), request.judgements_per_pair
    if shown * k > MAX_SIMULATED_ANSWERS:
        return None
    runs = min(2000, max(200, 2_000_000 // (shown * k)))
    judge_of = deal_judges(shown, k, min(_judges(request, sentences), shown * k))
    tests = simulate_tests(_population(request), judge_of, runs=runs, seed=request.seed, panel=request.panel)
    return (tests.p <= request.alpha / request.pairs) & (tests.preference > 0.5)


def _simulate_ratings(request: PlanRequest, sentences: int) -> Mask | None:
    k, screens = request.judgements_per_pair, sentences * request.screens
    if screens * request.size * k > MAX_SIMULATED_RATINGS or request.systems > MAX_SIMULATED_SYSTEMS:
        return None
    raters = Raters(
        request.difference or 0, request.output_spread, request.rating_spread, request.taste_spread
    )
    item, systems = deal_screens(sentences, request.systems, request.size, request.seed)
    judge_of = deal_judges(screens, k, min(_judges(request, sentences), screens * k))
    p = simulate_ratings(
        raters, item, systems, judge_of, runs=RATING_RUNS, seed=request.seed, panel=request.panel
    )
    return p <= request.alpha / request.pairs


def _size(request: PlanRequest, sentences: int) -> Row:
    judgements = _shown(request, sentences) * request.judgements_per_pair * request.screens
    return _cost(request, sentences, judgements, min(judgements, _judges(request, sentences)))


def _cost(request: PlanRequest, sentences: int, judgements: int, judges: int) -> Row:
    """Cost a study. Excluded judges are paid in full, so the cost errs on the high side."""
    recruits = math.ceil(round(judges / (1 - request.exclusion_rate), 6))
    checks = request.quiz_pairs + request.gold_rate * judgements / judges
    seconds = request.reading_seconds + (judgements / judges + checks) * request.seconds_per_pair
    hours = recruits * seconds / 3600
    return {
        "sentences": sentences,
        "judgements": judgements,
        "judges": judges,
        "pairs_per_judge": math.ceil(judgements / judges),
        "judges_to_recruit": recruits,
        "gold_and_quiz": round(recruits * checks),
        "minutes_per_judge": round(seconds / 60, 1),
        "hours": round(hours, 1),
        "cost": round(hours * request.hourly_pay * (1 + request.fee_rate), 2),
    }


def _alternatives(request: PlanRequest) -> list[Row]:
    """Find, by the formula alone, what other numbers of judgements a pair would take."""
    rows = []
    for k in (1, 3, 5):
        if k != request.judgements_per_pair and k <= (request.judges or k):
            other = replace(request, judgements_per_pair=k)
            if sentences := _sentences_needed(other):
                rows.append({"judgements_per_pair": k, **_size(other, sentences)})
    return rows


def _notes(request: PlanRequest, simulation: Row | None, asked_per_pair: int) -> list[str]:
    notes = []
    if request.panel:
        notes.append(
            f"With fewer than {FEW} judges the plan is for the panel verdict, which speaks for these judges "
            "on new sentences, and not for judges in general. The difference is the panel's own."
        )
    if request.size != 2:
        each = f"{request.screens} for each sentence"
        notes.append(f"Judgements, and the settings for a pair, count screens of {request.size}: {each}.")
    if asked_per_pair > request.judgements_per_pair:
        notes.append(
            f"A judge answers a pair once, so judgements a pair are cut from {asked_per_pair} to "
            f"{request.judgements_per_pair}."
        )
    if simulation is None:
        notes.append("A study this large is not simulated: the power is the formula's.")
    elif simulation["power"] < request.power:
        notes.append(f"In simulation this size falls short of {request.power:.0%} power.")
    if request.pairs > 1:
        notes.append(f"The power is for any one pair, after correcting for all {request.pairs:,}.")
    if request.judgements_per_pair == 1:
        notes.append("With one judgement a pair, agreement between judges cannot be measured.")
    return notes
