"""What the systems proposed for a launched study would add to it, and what looks wrong with them."""

from collections.abc import Iterable
from dataclasses import dataclass

from evaluation.judging.comparisons import count_comparisons
from evaluation.models import Item, Output, Study
from evaluation.studies.concerns import Concern
from evaluation.studies.checks import check_files
from evaluation.studies.review import study_warnings
from evaluation.studies.config import parse_config
from evaluation.studies.proposed import proposed_systems, working_config

OTHERS_SHOWN = 2


@dataclass(frozen=True)
class Proposal:
    """`readings` says how each upload was read. An output yet to be generated is taken to differ."""

    pairs: int
    judgements: int
    warnings: list[Concern]
    readings: list[tuple[str, str]]


def preview_proposal(study: Study) -> Proposal:
    config = working_config(study)
    pairs = count_comparisons(study, config) - count_comparisons(study, parse_config(study.config))
    names, check = [system.name for system in proposed_systems(study)], check_files(study)
    warnings = [
        each for each in study_warnings(study) if any(name == each.system or f"“{name}”" in each.message for name in names)
    ]
    readings = [(name, reading) for name, reading in check.preview.described() if name in names]
    return Proposal(pairs, pairs * config.judgements_per_pair, warnings, readings)


def side_by_side(study: Study, items: Iterable[Item]) -> list[tuple[Item, dict[str, str | None]]]:
    """Return each item's proposed outputs, and then those of the baseline or of the first other systems."""
    config = parse_config(study.config)
    others = [config.baseline] if config.baseline else config.names[:OTHERS_SHOWN]
    names, items = [*(system.name for system in proposed_systems(study)), *others], list(items)
    rows = Output.objects.filter(item__in=items).values_list("item", "system__name", "text")
    texts = {(item, name): text for item, name, text in rows}
    return [(item, {name: texts.get((item.pk, name)) for name in names}) for item in items]
