"""Choices and scores -> tables, tests, rankings and diagnostics.

`analyse(Judgements.from_rows(rows), Design(...))` returns the results document, which
docs/results-document.md describes field by field.
"""

from regen_core.stats.analysis import analyse
from regen_core.stats.design import Criterion, Design, Stopping
from regen_core.stats.judgements import Judgement, Judgements
from regen_core.stats.scores.table import Score, Scores

__all__ = ["Criterion", "Design", "Judgement", "Judgements", "Score", "Scores", "Stopping", "analyse"]
