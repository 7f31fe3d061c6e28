"""Choices and scores -> tables, tests, rankings and diagnostics.

`analyse(Judgements.from_rows(rows), Design(...))` returns the results document, which
docs/results-document.md describes field by field.
"""

from regen_core.stats.analysis import analyse
from regen_core.stats.common.design import Criterion, Design, Stopping
from regen_core.stats.preference.table import Judgement, Judgements
from regen_core.stats.scores.table import Score, ScoreTable

__all__ = ["Criterion", "Design", "Judgement", "Judgements", "Score", "ScoreTable", "Stopping", "analyse"]
