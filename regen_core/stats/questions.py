"""Sorts observations by question, and compares the questions with each other."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import combinations
from typing import Literal

import numpy as np

from regen_core.errors import InputError
from regen_core.stats.common.columns import (
    REGULAR,
    Floats,
    Ints,
    Observations,
    crossed,
    first_rows,
    means_by,
    recode,
)
from regen_core.stats.common.design import Criterion, Design
from regen_core.stats.common.figures import Row, correlation, figure
from regen_core.stats.preference.table import Judgements
from regen_core.stats.scores.ratings import standardise
from regen_core.stats.scores.table import NO_LABEL, ScoreTable

__all__ = ["AnyTable", "correlate_questions", "split_by_question"]

AnyTable = Judgements | ScoreTable

#: Two questions measure the same thing if they correlate this well over at least FEWEST_SHARED outputs.
ALIKE, FEWEST_SHARED = 0.9, 20


def split_by_question(tables: Sequence[AnyTable], design: Design) -> list[tuple[Criterion, AnyTable]]:
    """Return each question with all its rows: those declared first, and then the others by key."""
    declared = {criterion.key: criterion for criterion in design.questions}
    found: dict[str, AnyTable] = {}
    for table in tables:
        # Gold and quiz rows make no question of their own, unless nothing else has been answered.
        keys = table.where(table.kind == REGULAR).used("question") or table.used("question")
        for name in sorted(keys):
            key = name or _unnamed_key(table, design, keys)
            if key in found:
                raise InputError(
                    f"Two tables answer the question “{key}”.", "Give each question its own key."
                )
            own = (table.question == table.questions.index(name)) | (len(keys) == 1)
            found[key] = replace(table.where(own), independent=design.independent)
    questions = []
    for key in dict.fromkeys([*declared, *sorted(found)]) or ["choice"]:
        criterion = declared.get(key) or Criterion(key=key, kind=_kind_of(found.get(key)))
        empty = Judgements if criterion.kind == "preference" else ScoreTable
        questions.append((criterion, found[key] if key in found else empty.from_rows([])))
        _check_kind(*questions[-1])
    return questions


def _unnamed_key(table: AnyTable, design: Design, taken: set[str]) -> str:
    choices = isinstance(table, Judgements)
    free = [c.key for c in design.questions if c.key not in taken and (c.kind == "preference") == choices]
    return free[0] if len(free) == 1 else "choice" if choices else "score"


def _kind_of(table: AnyTable | None) -> Literal["preference", "rating", "label"]:
    if not isinstance(table, ScoreTable):
        return "preference"
    return "label" if np.all(table.label != NO_LABEL) else "rating"


def _check_kind(criterion: Criterion, table: AnyTable) -> None:
    if isinstance(table, Judgements):
        wrong = "choices between two outputs" * (criterion.kind not in ("preference", "ranking"))
    elif criterion.kind == "preference":
        wrong = "scores"
    else:
        worded = table.label[table.kind == REGULAR] != NO_LABEL
        wrong = "numbers" * (not worded.all()) if criterion.kind == "label" else "words" * bool(worded.any())
    if wrong:
        raise InputError(
            f"“{criterion.key}” is a {criterion.kind} question, but it has {wrong} among its answers.",
            "Correct those answers, or the kind of the question.",
        )


def correlate_questions(questions: Sequence[tuple[Row, AnyTable]]) -> list[Row]:
    """Correlate each two ratings over outputs, and each two preferences over comparisons.

    Ratings are taken as z-scores, or a lenient judge would make any two questions look alike. Noise hides a
    likeness, so `corrected` divides by the reliabilities (Spearman 1904), where both are at least a half.
    """
    questions = [(row, table) for row, table in questions if row["kind"] != "label" and len(table)]
    if len(questions) < 2:
        return []
    profiles, rows = _profiles([table for _, table in questions]), []
    for one, other in combinations(range(len(questions)), 2):
        (left, _), (right, _) = questions[one], questions[other]
        shared = np.isfinite(profiles[one] + profiles[other])
        if (
            shared.sum() < FEWEST_SHARED
            or (r := correlation(profiles[one][shared], profiles[other][shared])) is None
        ):
            continue
        reliabilities = [each["agreement"].get("z_icc_k") or 0 for each in (left, right)]
        corrected = (
            figure(np.clip(r / np.sqrt(np.prod(reliabilities)), -1, 1)) if min(reliabilities) >= 0.5 else None
        )
        row = {"a": left["key"], "b": right["key"], "units": int(shared.sum()), "correlation": r}
        rows.append(row | {"corrected": corrected, "alike": abs(corrected or r) >= ALIKE})
    return rows


def _profiles(tables: list[AnyTable]) -> list[Floats]:
    """Average each table over outputs or comparisons, under codes that all the tables share."""
    tables = [table.with_systems(sorted({name for t in tables for name in t.systems})) for table in tables]
    tables = [table.where(table.item >= (table.items[0] == "")) for table in tables]
    item = crossed(_shared_codes(tables, "document"), _shared_codes(tables, "item"))
    shown = [t.system if isinstance(t, ScoreTable) else len(t.systems) + t.pair for t in tables]
    unit = crossed(item, np.concatenate(shown))
    parts, size = np.split(unit, np.cumsum([len(table) for table in tables])[:-1]), len(first_rows(unit))
    values = [standardise(t) if isinstance(t, ScoreTable) else t.outcome.astype(float) for t in tables]
    return [means_by(part, each, size) for part, each in zip(parts, values, strict=True)]


def _shared_codes(tables: Sequence[Observations], field: str) -> Ints:
    names = dict.fromkeys(name for table in tables for name in getattr(table, f"{field}s"))
    return np.concatenate([recode(getattr(t, field), getattr(t, f"{field}s"), names) for t in tables])
