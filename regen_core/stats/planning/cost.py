"""The judges, time and money that a study takes."""

import math

from regen_core.stats.common.figures import Row
from regen_core.stats.planning.request import PlanRequest


def cost_study(request: PlanRequest, sentences: int, judgements: int, judges: int) -> Row:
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
