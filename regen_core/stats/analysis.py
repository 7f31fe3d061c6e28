"""Judgements -> the results document."""

from regen_core.stats.agreement import measure_agreement
from regen_core.stats.design import Design
from regen_core.stats.figures import Row
from regen_core.stats.judgements import INVALID, REGULAR, Judgements
from regen_core.stats.pairs import compare_pairs, count_pairs
from regen_core.stats.scores import score_systems


def analyse(judgements: Judgements, design: Design | None = None) -> Row:
    design = design or Design()
    regular = judgements.where(judgements.kind == REGULAR)
    regular = regular.with_systems(list(dict.fromkeys([*design.systems, *regular.system_names()])))
    table = regular.where(regular.counted)
    return {
        "judgements": len(table),
        "pairs": compare_pairs(table, design),
        "systems": score_systems(table, count_pairs(table), regular.where(regular.choice == INVALID)),
        "agreement": measure_agreement(table),
    }
