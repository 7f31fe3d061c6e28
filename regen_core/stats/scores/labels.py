"""The result of a question that gives each output one label or several."""

import numpy as np

from regen_core.stats.common.clustered import clustered_share
from regen_core.stats.common.columns import Ints, crossed, first_rows
from regen_core.stats.common.design import Criterion, Design
from regen_core.stats.common.figures import Row, figure, interval
from regen_core.stats.common.verdicts import PairTests, is_panel
from regen_core.stats.scores.pairs import ScoreTests
from regen_core.stats.scores.reliability import nominal_alpha
from regen_core.stats.scores.table import ScoreTable

__all__ = ["analyse_labels", "one_row_an_answer"]

#: Beyond the declared ones, only this many of the commonest labels are described.
MOST_LABELS = 20


def analyse_labels(table: ScoreTable, criterion: Criterion, design: Design) -> tuple[Row, list[PairTests]]:
    """Give each system's share of each label, and test each label as a score of 0 or 1."""
    answers, answer = one_row_an_answer(table)
    chosen = {
        table.labels[code]: np.bincount(answer, table.label == code, len(answers)).clip(0, 1)
        for code in _commonest(table, criterion)
    }
    chosen = {label: chosen.get(label, np.zeros(len(answers))) for label in [*criterion.labels, *chosen]}
    columns, panel, tests = (
        list(chosen.values()),
        is_panel(answers, answers.system),
        ScoreTests(answers, design),
    )
    # Of two labels that exclude each other, one says all.
    tested = list(chosen)[: 1 if len(chosen) == 2 and np.all(sum(columns) == 1) else None]
    size, output, pairs = len(table.systems), answers.output, []
    systems: list[Row] = [
        {"name": name, "answers": int(count), "labels": []}
        for name, count in zip(table.systems, np.bincount(answers.system), strict=True)
    ]
    for label, column in chosen.items():
        judge, weights = None if panel else answers.judge_cluster, 1 / np.bincount(output)[output]
        found = clustered_share(
            column > 0, judge, answers.item_cluster, group=answers.system, groups=size, weights=weights
        )
        low, high = found.interval(design.alpha, bool(design.stopping))
        for at, count in enumerate(np.bincount(answers.system, column, size)):
            share = {"share": figure(found.mean[at]), "interval": interval(low[at], high[at])}
            systems[at]["labels"].append({"label": label, "count": int(count), **share})
        for pair in tests.run(column, found.mean, ["a_more", "b_more"])[1] if label in tested else ():
            pair.row["label"] = label
            pairs.append(pair)
    return {
        "speaks_for": "panel" if panel else "judges",
        "labels": list(chosen),
        "other_labels": len(table.used("label") - {"", *chosen}),
        "systems": systems,
        "agreement": nominal_alpha(answers, columns),
    }, pairs


def one_row_an_answer(table: ScoreTable) -> tuple[ScoreTable, Ints]:
    """Return the first row of each judge's answer about an output, and the answer that each row is in."""
    answer = crossed(crossed(table.output, table.rater), table.screen)
    return table.where(first_rows(answer)), answer


def _commonest(table: ScoreTable, criterion: Criterion) -> list[int]:
    counts = np.bincount(table.label)
    used = [code for code in np.argsort(-counts, kind="stable") if counts[code] and table.labels[code]]
    others = [code for code in used if table.labels[code] not in criterion.labels]
    return sorted(set(used) - set(others[MOST_LABELS:]))
