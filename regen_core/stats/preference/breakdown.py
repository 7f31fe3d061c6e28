"""The results for parts of the data: by length, and by a user's tag."""

import numpy as np

from regen_core.stats.common.columns import Floats, recode
from regen_core.stats.common.design import Design
from regen_core.stats.common.figures import Row
from regen_core.stats.preference.pairs import describe_pairs
from regen_core.stats.preference.table import Judgements

__all__ = ["by_length", "by_tag"]

MAX_TAGS = 50


def by_length(table: Judgements, design: Design, panel: bool) -> list[Row]:
    """Split into up to three bands that hold about as many judgements each."""
    lengths = _lengths(table, design)
    known = lengths[np.isfinite(lengths)]
    if not len(known):
        return []
    edges = np.unique(np.quantile(known, [0, 1 / 3, 2 / 3, 1], method="inverted_cdf")[1:])
    band = np.searchsorted(edges, lengths)
    parts = []
    for at, longest in enumerate(edges.astype(int)):
        shortest = int(lengths[band == at].min())
        span = f"{shortest}–{longest}" if shortest < longest else str(longest)
        parts.append(_part(f"{span} word{'s' * (span != '1')}", table.where(band == at), design, panel))
    return parts


def by_tag(table: Judgements, design: Design, panel: bool) -> tuple[list[Row], int]:
    """Describe the commonest tags in name order, and count the others."""
    names, tag = list(table.tags), table.tag
    if design.item_tags:
        of_item = [design.item_tags.get(item, "") for item in table.items]
        names = sorted(set(of_item))
        tag = recode(table.item, of_item, names)
    rows = np.bincount(tag)
    used = [code for code in np.argsort(-rows, kind="stable") if rows[code]]
    if not any(names[code] for code in used):
        return [], 0
    parts = [
        _part(names[c] or "(no tag)", table.where(tag == c), design, panel) for c in sorted(used[:MAX_TAGS])
    ]
    return parts, len(used) - len(parts)


def _lengths(table: Judgements, design: Design) -> Floats:
    """Give each item one length, so that all its judgements fall in one band."""
    if design.item_lengths:
        return np.array([design.item_lengths.get(item, np.nan) for item in table.items], float)[table.item]
    item, known = table.unit, np.isfinite(table.words)
    with np.errstate(invalid="ignore"):
        return np.round(np.bincount(item, np.where(known, table.words, 0)) / np.bincount(item, known))[item]


def _part(label: str, table: Judgements, design: Design, panel: bool) -> Row:
    return {
        "label": label,
        "items": len(np.unique(table.unit)),
        "judgements": len(table),
        "pairs": describe_pairs(table, design.alpha, panel=panel, anytime=bool(design.stopping)),
    }
