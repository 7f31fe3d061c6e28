"""The power of a study of a given size: by formula, and by running the real test on simulated studies."""

import math
from bisect import bisect_left

from scipy.special import stdtr, stdtrit

from regen_core.stats.common.columns import Mask
from regen_core.stats.common.figures import Row
from regen_core.stats.planning.request import MAX_SENTENCES, PlanRequest
from regen_core.stats.simulation import (
    Raters,
    deal_judges,
    deal_screens,
    simulate_ratings,
    simulate_tests,
)

MAX_SIMULATED_ANSWERS = 30_000
"""Of one pair in one study. Beyond this the formula stands alone, so that a plan takes seconds."""
MAX_SIMULATED_RATINGS, MAX_SIMULATED_SYSTEMS, RATING_RUNS = 10_000, 12, 400


def formula_power(request: PlanRequest, sentences: int) -> float:
    if request.difference:
        return _rating_power(request, sentences, request.difference)
    shown, k, decisive = request.shared(sentences), request.judgements_per_pair, 1 - request.tie_rate
    judges = min(request.judges_for(sentences), shown * k)
    if (df := (shown if request.panel else min(shown, judges)) - 1) < 1:
        return 0.0
    by_sentence, by_judge = request.population.covariances()
    by_judge *= not request.panel
    shared = decisive * ((k - 1) * by_sentence + (shown * k / judges - 1) * by_judge)
    variance = max(0.25, request.preference * (1 - request.preference) + shared) / (shown * k * decisive)
    return _t_power(request, request.preference - 0.5, variance, df)


def _rating_power(request: PlanRequest, sentences: int, difference: float) -> float:
    ratings = sentences * request.judgements_per_pair * request.screens * request.size / request.systems
    judges = min(request.judges_for(sentences), ratings)
    if (df := (sentences if request.panel else min(sentences, judges)) - 1) < 1:
        return 0.0
    tastes = 0 if request.panel else request.taste_spread**2 / judges
    variance = 2 * (request.output_spread**2 / sentences + request.rating_spread**2 / ratings + tastes)
    return _t_power(request, difference, variance, df)


def _t_power(request: PlanRequest, effect: float, variance: float, df: float) -> float:
    critical = stdtrit(df, 1 - request.alpha / request.pairs / 2)
    return float(stdtr(df, effect / math.sqrt(variance) - critical))


def sentences_needed(request: PlanRequest) -> int | None:
    sizes = range(2, MAX_SENTENCES + 1)
    at = bisect_left(sizes, request.power, key=lambda size: formula_power(request, size))
    return sizes[at] if at < len(sizes) else None


def simulate_power(request: PlanRequest, sentences: int) -> Row | None:
    found = (_simulate_ratings if request.difference else _simulate_preferences)(request, sentences)
    return None if found is None else describe_runs(found)


def describe_runs(found: Mask) -> Row:
    """Give the share of simulated studies that found what they sought, with its standard error."""
    runs, power = len(found), float(found.mean())
    return {"runs": runs, "power": power, "standard_error": math.sqrt(power * (1 - power) / runs)}


def _simulate_preferences(request: PlanRequest, sentences: int) -> Mask | None:
    shown, k = request.shared(sentences), request.judgements_per_pair
    if shown * k > MAX_SIMULATED_ANSWERS:
        return None
    runs = min(2000, max(200, 2_000_000 // (shown * k)))
    judge_of = deal_judges(shown, k, min(request.judges_for(sentences), shown * k))
    tests = simulate_tests(request.population, judge_of, runs=runs, seed=request.seed, panel=request.panel)
    return (tests.p <= request.alpha / request.pairs) & (tests.preference > 0.5)


def _simulate_ratings(request: PlanRequest, sentences: int) -> Mask | None:
    k, screens = request.judgements_per_pair, sentences * request.screens
    if screens * request.size * k > MAX_SIMULATED_RATINGS or request.systems > MAX_SIMULATED_SYSTEMS:
        return None
    raters = Raters(
        request.difference or 0, request.output_spread, request.rating_spread, request.taste_spread
    )
    item, systems = deal_screens(sentences, request.systems, request.size, request.seed)
    judge_of = deal_judges(screens, k, min(request.judges_for(sentences), screens * k))
    p = simulate_ratings(
        raters, item, systems, judge_of, runs=RATING_RUNS, seed=request.seed, panel=request.panel
    )
    return p <= request.alpha / request.pairs
