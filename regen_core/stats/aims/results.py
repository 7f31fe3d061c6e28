"""The `aim` of the results document, and what its answer means for verdicts and ranks."""

from typing import Any

import numpy as np

from regen_core.stats.aims.choosing import Aim, Evidence
from regen_core.stats.common.design import Design
from regen_core.stats.common.figures import Row, figure
from regen_core.stats.common.verdicts import contenders
from regen_core.stats.preference.sequential import sequential_test
from regen_core.stats.preference.table import Judgements

__all__ = ["follow_aim", "settle_aim"]


def settle_aim(question: Row, table: Judgements, design: Design) -> Row | None:
    """Describe the aim, if there is one, and give a verdict to each pair that its answer decides."""
    names, stopping = table.systems, design.stopping
    if not (stopping and stopping.aim and len(names) > 1):
        return None
    aim, pairs = Aim(stopping.top, design.alpha), np.unique(table.pair)
    evidence = Evidence.of(sequential_test(table, stopping.judges, pairs), pairs, len(names))
    shown = aim.shown(evidence)
    row: dict[str, Any] = {"kind": stopping.aim, "top": aim.top, "settled": False, "p": None}
    row |= {"tiers": [], "unbeaten": []}
    if aim.top:
        row["unbeaten"] = [name for at, name in enumerate(names) if shown[:, at].sum() < aim.top]
    if (claims := aim.answer(shown)) is None:
        return row
    p, losses = float(evidence.p[claims].max()), claims.sum(axis=0)
    tiers = [[names[at] for at in np.flatnonzero(losses == count)] for count in np.unique(losses)]
    for pair in question["pairs"]:
        a, b = names.index(pair["a"]), names.index(pair["b"])
        if claims[a, b] or claims[b, a]:
            _give_verdict(pair, "a_better" if claims[a, b] else "b_better", p)
    return row | {"settled": True, "p": figure(p), "tiers": tiers}


def _give_verdict(pair: Row, verdict: str, p: float) -> None:
    if pair["verdict"] != verdict:
        pair.update(verdict=verdict, verdict_p=figure(p), test="aim")
    if pair["panel_verdict"] != verdict:
        pair.update(panel_verdict=verdict, panel_holm_p=figure(p))


def follow_aim(question: Row, aim: Row) -> None:
    """Make the ranks agree with the answer, which rests on fewer assumptions than the strengths do."""
    ranked = question["ranking"]["systems"]
    if not aim["settled"]:
        if aim["top"] == 1:
            # The pooled ranking must not name a best that the aim's own test does not.
            by_rank = [system["name"] for system in ranked]
            rivals = sorted(by_rank, key=lambda name: name not in aim["unbeaten"])
            question["contenders"] = rivals[: max(len(aim["unbeaten"]), 2)]
        return
    placed: list[Row] = []
    for tier in aim["tiers"]:
        first, last = len(placed) + 1, len(placed) + len(tier)
        members = [system for system in ranked if system["name"] in tier]
        for system in members:
            system["rank"] = rank = first + sum(each["strength"] > system["strength"] for each in members)
            low, high = system["rank_range"]
            system["rank_range"] = [min(max(low, first), rank), max(min(high, last), rank)]
        placed += members
    ranked[:] = placed
    question["contenders"] = contenders(question)
