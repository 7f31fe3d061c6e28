"""A draft as it would be if it were launched now: its size, its cost and what looks wrong."""

import math
from dataclasses import dataclass

from evaluation.judging.comparisons import count_comparisons
from evaluation.judging.gold import make_gold
from evaluation.judging.rules import Rules
from evaluation.models import Study
from evaluation.studies.concerns import Concern, check_design, check_gold, check_outputs
from evaluation.studies.config import StudyConfig, parse_config
from evaluation.studies.importing import prepare_study
from evaluation.studies.launch import require_draft, uploaded_gold


@dataclass(frozen=True)
class Size:
    """An output that is not yet generated is taken to differ from the others.

    `hours` and `cost` cover the quiz and gold too, but no platform's fee and no judge who is excluded.
    """

    sentences: int
    all_sentences: int
    pairs: int
    identical: int
    judgements: int
    judges: int
    minutes_a_judge: int
    hours: float
    cost: float


@dataclass(frozen=True)
class Review:
    size: Size
    screening: str
    warnings: list[Concern]


def review_study(study: Study) -> Review:
    """Imports the draft first, if it has changed."""
    require_draft(study)
    prepare_study(study)
    config = parse_config(study.config)
    pairs = count_comparisons(study, config)
    gold = make_gold(study, config, uploaded_gold(study, config))
    rules = Rules.derive(config, pairs, len(gold))
    size = _measure(study, config, rules, pairs)
    warnings = [*check_outputs(study, config), *check_design(config, rules, size.judges)]
    warnings += check_gold(study, config.question, gold)
    return Review(size, rules.describe(), warnings)


def _measure(study: Study, config: StudyConfig, rules: Rules, pairs: int) -> Size:
    sentences = study.items.filter(sampled=True).count()
    judgements = pairs * config.judgements_per_pair
    judges = math.ceil(judgements / rules.expected_pairs) if pairs else 0
    checks, seconds = rules.quiz + rules.gold_planned, config.recruiting.seconds_per_pair
    hours = (judgements + judges * checks) * seconds / 3600
    return Size(
        sentences=sentences,
        all_sentences=study.items.count(),
        pairs=pairs,
        identical=sentences * len(config.system_pairs()) - pairs,
        judgements=judgements,
        judges=judges,
        minutes_a_judge=math.ceil((rules.expected_pairs + checks) * seconds / 60),
        hours=round(hours, 2),
        cost=round(hours * config.recruiting.hourly_pay, 2),
    )
