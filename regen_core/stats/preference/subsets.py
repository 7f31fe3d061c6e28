"""The verdicts of other sets of judges: each one alone, and all with the excluded ones."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from regen_core.stats.common.columns import Mask
from regen_core.stats.common.design import Design
from regen_core.stats.common.figures import Row
from regen_core.stats.common.standing import answered, set_aside
from regen_core.stats.common.verdicts import PairTests, decide, lead_verdict, panel_members
from regen_core.stats.preference.agreement import agreement_two_by_two
from regen_core.stats.preference.pairs import compare_pairs, sign_tests_disagree
from regen_core.stats.preference.table import Judgements

__all__ = ["describe_panel", "with_excluded"]


def describe_panel(table: Judgements, design: Design) -> Row | None:
    """Give each judge's own result and their agreement two by two, unless they are many."""
    if not len(judges := panel_members(table)):
        return None
    return {
        "judges": [
            {"name": table.judges[judge], "pairs": _own_result(table.where(table.judge == judge), design)}
            for judge in judges
        ],
        "agreement": agreement_two_by_two(table, judges),
    }


def _own_result(table: Judgements, design: Design) -> list[Row]:
    """Treat one judge as a panel, with Holm's correction over that judge's pairs."""
    pairs = compare_pairs(table, Design(independent=design.independent))
    decide(pairs, design.alpha)
    kept = ("a", "b", "a_wins", "ties", "b_wins", "b_preference")
    return [
        {key: pair.row[key] for key in kept}
        | {"p": pair.row["panel_p"], "verdict": pair.row["panel_verdict"]}
        for pair in pairs
    ]


def with_excluded(
    regular: Judgements, design: Design, question: Row, beside: Sequence[PairTests]
) -> Row | None:
    """Test the pairs again with the excluded judges, and list those whose leading verdict changes.

    `question` is the result without them, and `beside` the other questions' tests. The sequential test has no
    place for these judges, so it is not rerun.
    """
    restored = answered(regular) & set_aside(regular)
    if not restored.any():
        return None

    def retest(rows: Mask) -> list[Row]:
        pairs = compare_pairs(regular.where(rows), replace(design, stopping=None))
        decide(pairs, design.alpha, beside=beside)
        return [
            pair.row | {"tests_disagree": sign_tests_disagree(pair.row, lead(pair.row), design.alpha)}
            for pair in pairs
        ]

    def winners(pairs: list[Row]) -> set[tuple[str, str, str]]:
        return {(row["a"], row["b"], lead(row)) for row in pairs if lead(row).endswith("_better")}

    lead = partial(lead_verdict, speaks_for=question["speaks_for"])
    before = retest(regular.counted) if design.stopping else question["pairs"]
    rows = retest(regular.counted | restored)
    changed = {(a, b) for a, b, _ in winners(before) ^ winners(rows)}
    return {
        "judges": len(np.unique(regular.judge[restored])),
        "judgements": int(np.sum(regular.counted | restored)),
        "pairs": rows,
        "changed": [[row["a"], row["b"]] for row in rows if (row["a"], row["b"]) in changed],
    }
