"""What the systems proposed for a launched study would add to it, and what looks wrong with them."""

from dataclasses import dataclass

from django.utils.text import Truncator

from evaluation.config.study import StudyConfig, parse_config
from evaluation.config.summary import describe_system
from evaluation.judging.tasks.layout import count_tasks
from evaluation.models import Output, Study
from evaluation.storage.proposed import working_config
from evaluation.studies.checks.concerns import Concern
from evaluation.studies.checks.files import check_files
from evaluation.studies.checks.first_rows import CHARACTERS, Preview
from evaluation.studies.review import study_warnings

SENTENCES_SHOWN = 5
OTHERS_SHOWN = 2


@dataclass(frozen=True)
class Proposal:
    """An output that is not yet generated is taken to differ from the others."""

    pairs: int
    judgements: int
    warnings: list[Concern]
    outputs: Preview


def preview_proposal(study: Study) -> Proposal:
    before, config = parse_config(study.config), working_config(study)
    pairs = count_tasks(study, config) - count_tasks(study, before)
    names = [name for name in config.names if name not in before.names]
    warnings = [
        each
        for each in study_warnings(study)
        if any(name == each.system or f"“{name}”" in each.message for name in names)
    ]
    others = [before.baseline] if before.baseline else before.names[:OTHERS_SHOWN]
    outputs = _side_by_side(study, config, [*names, *others])
    return Proposal(pairs, pairs * config.judgements_per_pair, warnings, outputs)


def _side_by_side(study: Study, config: StudyConfig, names: list[str]) -> Preview:
    """Return the first sampled outputs of these systems, as they are stored for judges."""
    sample = study.items.filter(sampled=True).order_by("position")
    keys = list(sample.values_list("key", flat=True)[:SENTENCES_SHOWN])
    stored = Output.objects.filter(item__in=sample.filter(key__in=keys), system__name__in=names)
    texts = {
        (key, name): Truncator(text).chars(CHARACTERS)
        for key, name, text in stored.values_list("item__key", "system__name", "text")
    }
    read = dict(check_files(study).preview.described())
    return Preview(
        sentences=sample.count(),
        headings=names,
        readings=[read.get(name) or describe_system(config.system(name)) for name in names],
        rows={key: [texts.get((key, name), "(not made yet)") for name in names] for key in keys},
    )
