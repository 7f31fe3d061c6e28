"""A draft as it would be if it were launched now: its size, its cost and what looks wrong."""

import math
from dataclasses import dataclass

from evaluation.config.study import StudyConfig
from evaluation.judging.pay.prolific import pay_warning
from evaluation.judging.rules import Rules
from evaluation.judging.screening.gold import make_gold
from evaluation.judging.tasks.layout import count_tasks
from evaluation.models import Gold, Study
from evaluation.storage.progress import begin_step
from evaluation.storage.proposed import working_config
from evaluation.studies.checks import concerns
from evaluation.studies.checks.concerns import Concern
from evaluation.studies.checks.files import FileCheck, check_files
from evaluation.studies.checks.first_rows import Preview
from evaluation.studies.importing import prepare_study
from evaluation.studies.inputs.prefilling import prefill_outputs
from evaluation.studies.launch import require_draft, uploaded_gold


@dataclass(frozen=True)
class Size:
    """`pairs` counts screens of any size. An output that is not yet generated is taken to differ.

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
    """Any of `refusals` stops the launch. `preview` has the files' first joined rows."""

    size: Size
    screening: str
    warnings: list[Concern]
    refusals: list[Concern]
    preview: Preview


def review_study(study: Study) -> Review:
    """Review a draft, importing it first if it has changed."""
    require_draft(study)
    prepare_study(study)
    begin_step("Checking the files and the design")
    prefill_outputs(study, working_config(study))
    return _review(study, check_files(study))


def study_warnings(study: Study) -> list[Concern]:
    """Return all that an admin should know of an imported draft or a launched study, but its refusals."""
    begin_step("Checking the files and the design")
    return _review(study, check_files(study)).warnings


def _review(study: Study, check: FileCheck) -> Review:
    config = working_config(study)
    pairs, gold = count_tasks(study, config), _gold(study, config)
    rules = Rules.derive(config, pairs, len(gold))
    size = _measure(study, config, rules, pairs)
    warnings = [
        *check.warnings,
        *concerns.check_outputs(study),
        *concerns.check_design(config, rules, size.judges),
        *concerns.check_gold(study, config.questionnaire, gold),
        *concerns.check_reading_time(study, config),
        *concerns.check_language(config),
    ]
    if message := pay_warning(config.recruiting):
        warnings.append(Concern("pay", message, "recruiting"))
    return Review(size, rules.describe(), warnings, check.refusals, check.preview)


def _gold(study: Study, config: StudyConfig) -> list[Gold]:
    if study.launched_at:
        return list(Gold.objects.filter(study=study))
    return make_gold(study, config, uploaded_gold(study, config))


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
        identical=max(
            min(config.items_for_people or sentences, sentences) * config.screens_per_item - pairs, 0
        ),
        judgements=judgements,
        judges=judges,
        minutes_a_judge=math.ceil((rules.expected_pairs + checks) * seconds / 60),
        hours=round(hours, 2),
        cost=round(hours * config.recruiting.hourly_pay, 2),
    )
