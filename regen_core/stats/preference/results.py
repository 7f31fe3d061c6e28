"""The result of a question that chooses between two outputs, and its diagnostics."""

from collections.abc import Sequence
from itertools import chain

import numpy as np

from regen_core.stats.common.columns import REGULAR
from regen_core.stats.common.design import Criterion, Design
from regen_core.stats.common.figures import Row
from regen_core.stats.common.verdicts import PairTests, is_panel
from regen_core.stats.preference.agreement import measure_agreement
from regen_core.stats.preference.bias import formatting_bias, length_bias, side_bias
from regen_core.stats.preference.breakdown import by_length, by_tag
from regen_core.stats.preference.grades import describe_grades
from regen_core.stats.preference.metric import compare_with_bleu
from regen_core.stats.preference.pairs import compare_pairs, count_pairs
from regen_core.stats.preference.ranking import rank_systems
from regen_core.stats.preference.style import control_for_style
from regen_core.stats.preference.subsets import describe_panel, with_excluded
from regen_core.stats.preference.table import INVALID, Judgements
from regen_core.stats.preference.totals import score_systems

__all__ = ["analyse_preferences", "counted_choices", "diagnose"]


def counted_choices(stored: Judgements, design: Design) -> Judgements:
    """Keep the regular answers that count, with the design's systems first."""
    table = stored.where((stored.kind == REGULAR) & stored.counted)
    declared = chain(design.systems, *(design.pairs or ()), *(entry[:2] for entry in design.identical))
    return table.with_systems(list(dict.fromkeys([*declared, *table.system_names()])))


def analyse_preferences(
    table: Judgements, stored: Judgements, criterion: Criterion, design: Design
) -> tuple[Row, list[PairTests]]:
    """Describe the counted choices and test their pairs."""
    regular, counts = _regular(stored, table), count_pairs(table)
    known = np.maximum(regular.first, regular.second) < len(table.systems)
    systems = score_systems(table, counts, regular.where((regular.choice == INVALID) & known))
    panel, pairs = is_panel(table, counts.of_row), compare_pairs(table, design)
    grades = describe_grades(table, criterion, design, panel=panel)
    for pair in pairs:
        pair.row["grades"] = grades.get((pair.row["a"], pair.row["b"]))
    return {
        "speaks_for": "panel" if panel else "judges",
        "systems": [row | {"bleu": design.bleu.get(row["name"])} for row in systems],
        "ranking": rank_systems(table, design, panel=panel),
        "agreement": measure_agreement(table),
        "panel": describe_panel(table, design),
    }, pairs


def diagnose(
    question: Row, table: Judgements, stored: Judgements, design: Design, beside: Sequence[PairTests]
) -> Row:
    """Return the diagnostics of a question whose verdicts are decided. `beside` is the others' tests."""
    panel = question["speaks_for"] == "panel"
    tags, other_tags = by_tag(table, design, panel)
    return {
        "side_bias": side_bias(table, design.alpha, panel=panel),
        "length_bias": length_bias(table, design.alpha, panel=panel),
        "formatting_bias": formatting_bias(table, design.alpha, panel=panel),
        "style": control_for_style(table, question["ranking"], design, panel=panel),
        "with_excluded": with_excluded(_regular(stored, table), design, question, beside),
        "by_length": by_length(table, design, panel),
        "by_tag": tags,
        "other_tags": other_tags,
        "bleu": compare_with_bleu(table, design, question["pairs"]),
    }


def _regular(stored: Judgements, table: Judgements) -> Judgements:
    """Put systems that only uncounted answers mention last, so that both tables give a system one code."""
    regular = stored.where(stored.kind == REGULAR)
    return regular.with_systems(list(dict.fromkeys([*table.systems, *regular.system_names()])))
