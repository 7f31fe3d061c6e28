"""Putting models' answers into an analysis, and keeping them out of the people's."""

import json
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

import numpy as np

from regen_core.errors import InputError
from regen_core.stats.common.design import Design
from regen_core.stats.common.figures import name_some
from regen_core.stats.preference.table import Judgement, Judgements
from regen_core.stats.questions import AnyTable
from regen_core.stats.scores.table import Score, ScoreTable

__all__ = ["MODEL_JUDGEMENTS", "read_model_rows", "split_off_models", "with_models", "write_model_rows"]

#: The file of an archive that holds the models' rows.
MODEL_JUDGEMENTS = "model-judgements.jsonl"


def with_models(
    tables: Sequence[AnyTable], design: Design, rows: Iterable[Judgement | Score]
) -> tuple[list[AnyTable], Design]:
    """Return the arguments of `analyse`, with these rows added and their judges marked as models."""
    scores: list[Score] = []

    def choices() -> Iterator[Judgement]:
        for row in rows:
            if isinstance(row, Score):
                scores.append(row)
            else:
                yield row

    models = [
        table for table in (Judgements.from_rows(choices()), ScoreTable.from_rows(scores)) if len(table)
    ]
    names = sorted({name for table in models for name in table.judges})
    return [*tables, *models], replace(design, model_judges=names)


def split_off_models(
    tables: Sequence[AnyTable], names: Sequence[str]
) -> tuple[list[AnyTable], list[AnyTable]]:
    """Return the tables of the people's rows, and those of the judges with these names."""
    if not names:
        return list(tables), []
    judges = {name for table in tables for name in table.used("judge")}
    if unknown := [name for name in names if name not in judges]:
        known = sorted(judges - {""})
        mend = f"The judges are {name_some(known, 30)}." if known else "Map the column that names the judges."
        raise InputError(f"There is no judge “{unknown[0]}” to take as a model.", mend)
    marked = [(table, np.isin(table.judges, names)[table.judge]) for table in tables]
    return [table.where(~rows) for table, rows in marked], [table.where(rows) for table, rows in marked]


def write_model_rows(rows: Iterable[Judgement | Score]) -> Iterator[bytes]:
    return (f"{json.dumps(row._asdict(), ensure_ascii=False)}\n".encode() for row in rows)


def read_model_rows(lines: Iterable[bytes]) -> Iterator[Judgement | Score]:
    return ((Score if "score" in row else Judgement)(**row) for row in map(json.loads, lines))
