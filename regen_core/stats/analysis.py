"""Judgements -> the results document."""

from dataclasses import replace
from itertools import chain

import numpy as np

from regen_core import __version__
from regen_core.errors import InputError
from regen_core.stats.agreement import measure_agreement
from regen_core.stats.bias import length_bias, side_bias
from regen_core.stats.breakdown import by_length, by_tag
from regen_core.stats.design import Design
from regen_core.stats.figures import Row, name_some
from regen_core.stats.judgements import INVALID, KINDS, REGULAR, Ints, Judgements
from regen_core.stats.judges import describe_judges, with_excluded
from regen_core.stats.metric import compare_with_bleu
from regen_core.stats.notes import write_notes
from regen_core.stats.pairs import compare_pairs, count_pairs
from regen_core.stats.preference.totals import score_systems
from regen_core.stats.ranking import rank_systems

__all__ = ["analyse"]

FORMAT = 1


def analyse(judgements: Judgements, design: Design | None = None) -> Row:
    """The results document, as plain data that is ready for JSON.

    Pass every stored answer. The tests use the rows that are regular and counted; the rest feed the
    diagnostics. Nothing is random, and the order of the rows does not matter.
    """
    design = design or Design()
    judgements = replace(judgements, independent=design.independent)
    regular = judgements.where(judgements.kind == REGULAR)
    names = _system_order(regular, design)
    # Systems that only uncounted answers mention come last, so both tables give a system the same code.
    regular = regular.with_systems(list(dict.fromkeys([*names, *regular.system_names()])))
    table = regular.where(regular.counted).with_systems(names)
    unreadable = regular.where(
        (regular.choice == INVALID) & (np.maximum(regular.first, regular.second) < len(names))
    )
    pairs = compare_pairs(table, design)
    systems = score_systems(table, count_pairs(table), unreadable)
    tags, other_tags = by_tag(table, design)
    results = {
        "format": FORMAT,
        "judgements": len(table),
        "judge_count": _count_named(table.judge, table.judges),
        "item_count": _count_named(table.item, table.items),
        "left_out": _left_out(judgements),
        "alpha": design.alpha,
        "status": design.status,
        "extended": design.extended,
        "simulated": design.simulated,
        "stopping": design.stopping is not None,
        "pairs": pairs,
        "systems": [row | {"bleu": design.bleu.get(row["name"])} for row in systems],
        "ranking": rank_systems(table, design.alpha),
        "agreement": measure_agreement(table),
        "side_bias": side_bias(table, design.alpha),
        "length_bias": length_bias(table, design.alpha),
        "judges": describe_judges(judgements, design),
        "with_excluded": with_excluded(regular, design, pairs),
        "by_length": by_length(table, design),
        "by_tag": tags,
        "bleu": compare_with_bleu(table, design, pairs),
        "signature": _sign(table, design),
    }
    return results | {"notes": write_notes(results, other_tags=other_tags)}


def _system_order(regular: Judgements, design: Design) -> list[str]:
    declared = chain(design.systems, *(design.pairs or ()), *(entry[:2] for entry in design.identical))
    names = list(dict.fromkeys([*declared, *regular.where(regular.counted).system_names()]))
    if names and (unknown := [name for name in design.expected_order if name not in names]):
        raise InputError(
            f"The expected order names “{unknown[0]}”, which is not among the systems.",
            f"The systems are {name_some(names, 30)}.",
        )
    return names


def _count_named(codes: Ints, names: tuple[str, ...]) -> int | None:
    used = [names[code] for code in np.unique(codes)]
    return None if used == [""] else sum(map(bool, used))


def _left_out(table: Judgements) -> Row:
    regular = table.kind == REGULAR
    invalid = regular & (table.choice == INVALID)
    reasons = np.bincount(table.reason[regular & ~table.counted & ~invalid])
    return {
        "gold": int(np.sum(table.kind == KINDS["gold"])),
        "quiz": int(np.sum(table.kind == KINDS["quiz"])),
        "invalid": int(invalid.sum()),
        "uncounted": {table.reasons[at] or "not counted": int(reasons[at]) for at in np.flatnonzero(reasons)},
    }


def _sign(table: Judgements, design: Design) -> str:
    parts = {
        "data": table.digest()[:16],
        "n": len(table),
        "test": "clustered" if design.stopping is None else "sequential+clustered",
        "correction": "holm",
        "alpha": f"{design.alpha:g}",
        "ranking": "davidson",
        "planned": "yes" if design.expected_order else "no",
        "screening": design.screening or "unstated",
        "status": design.status + "+extended" * design.extended + "+simulated" * design.simulated,
        "version": __version__,
    }
    return "|".join(["regen", *(f"{name}:{value}" for name, value in parts.items())])
