"""Observations -> the results document."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from regen_core.errors import InputError
from regen_core.stats.aims.results import follow_aim, settle_aim
from regen_core.stats.common.columns import KINDS, REGULAR, Mask, Observations, crossed, first_rows, is_named
from regen_core.stats.common.design import Criterion, Design
from regen_core.stats.common.figures import Row, name_some
from regen_core.stats.common.verdicts import PairTests, contenders, decide, lead_verdict
from regen_core.stats.judges import describe_judges
from regen_core.stats.models.results import assess_models
from regen_core.stats.models.tables import split_off_models
from regen_core.stats.notes import write_notes
from regen_core.stats.preference.pairs import sign_tests_disagree
from regen_core.stats.preference.results import analyse_preferences, counted_choices, diagnose
from regen_core.stats.preference.table import Judgements
from regen_core.stats.questions import AnyTable, correlate_questions, split_by_question
from regen_core.stats.scores.labels import analyse_labels, one_row_an_answer
from regen_core.stats.scores.ranks import implied_pairs
from regen_core.stats.scores.ratings import add_rank_ranges, analyse_ratings
from regen_core.stats.scores.table import ScoreTable
from regen_core.stats.signature import sign_results, sign_word_order
from regen_core.stats.spans.results import analyse_spans
from regen_core.stats.word_order import analyse_word_order

__all__ = ["analyse"]

FORMAT = 1
#: What the top level of the document repeats from its primary preference question.
SHARED = ("speaks_for", "pairs", "systems", "ranking", "contenders", "agreement", "panel")


@dataclass(frozen=True)
class _Analysed:
    """A question's entry in the document, its tests, and its counted and its stored rows."""

    row: Row
    tests: list[PairTests]
    table: AnyTable
    stored: AnyTable


def analyse(judgements: AnyTable | Sequence[AnyTable], design: Design | None = None) -> Row:
    """Return the results document of choices, scores or a list of both, as plain data ready for JSON.

    Pass every stored answer. The tests use the rows that are regular and counted; the rest feed the
    diagnostics. Nothing is random, and the order of the rows does not matter.
    """
    design = design or Design()
    tables = [judgements] if isinstance(judgements, Observations) else list(judgements)
    tables, models = split_off_models(tables, design.model_judges)
    questions = [_analyse_question(*each, design) for each in split_by_question(tables, design)]
    _check_expected_order(questions, design)
    tests = decide([pair for question in questions for pair in question.tests], design.alpha)
    first = questions[0]
    aim = settle_aim(first.row, first.table, design) if isinstance(first.table, Judgements) else None
    for question in questions:
        _follow_verdicts(question.row, design)
    if aim:
        follow_aim(first.row, aim)
    primary = next((each for each in questions if isinstance(each.table, Judgements)), None)
    sample = _describe_sample([question.table for question in questions])
    results = {
        "format": FORMAT,
        **(_describe_sample([primary.table]) if primary else sample),
        "sample": sample,
        "left_out": _left_out(tables),
        "alpha": design.alpha,
        "status": design.status,
        "extended": design.extended,
        "simulated": design.simulated,
        "stopping": design.stopping is not None,
        "aim": aim,
        "independent": design.independent,
        "item_noun": design.item_noun,
        "tests": tests,
        **_describe_primary(primary, questions, design),
        "judges": describe_judges((primary or questions[0]).stored, design),
        "questions": [question.row for question in questions],
        "correlations": correlate_questions([(question.row, question.table) for question in questions]),
        **assess_models([(question.row, question.table) for question in questions], models, design),
        "signature": sign_results([(question.row, question.table) for question in questions], design),
    }
    if design.word_order:
        return results | _describe_word_order(results, design)
    return results | {"word_order": None, "notes": write_notes(results, design)}


def _describe_word_order(results: Row, design: Design) -> Row:
    """Return the fields that differ from those of no answers, where judges ordered words."""
    found = analyse_word_order(design)
    sample = {key: found[key] for key in results["sample"]}
    own = sample | {"sample": sample, "questions": [], "speaks_for": found["speaks_for"], "word_order": found}
    return own | {"signature": sign_word_order(found, design), "notes": write_notes(results | own, design)}


def _analyse_question(criterion: Criterion, stored: AnyTable, design: Design) -> _Analysed:
    table: AnyTable
    if isinstance(stored, ScoreTable) and criterion.kind == "ranking":
        stored = implied_pairs(stored)
    if isinstance(stored, Judgements):
        table = counted_choices(stored, design)
        row, tests = analyse_preferences(table, stored, criterion, design)
    else:
        table = stored.where((stored.kind == REGULAR) & stored.counted)
        scored = table.system_names()
        table = table.with_systems(
            list(dict.fromkeys([*(s for s in design.systems if s in scored), *scored]))
        )
        row, tests = (analyse_labels if criterion.kind == "label" else analyse_ratings)(
            table, criterion, design
        )
        row |= analyse_spans(table)
    head = {"key": criterion.key, "kind": criterion.kind, "text": criterion.text, **_describe_sample([table])}
    return _Analysed(head | row | {"pairs": [pair.row for pair in tests]}, tests, table, stored)


def _check_expected_order(questions: list[_Analysed], design: Design) -> None:
    names = list(dict.fromkeys(name for question in questions for name in question.table.systems))
    if names and (unknown := [name for name in design.expected_order if name not in names]):
        raise InputError(
            f"The expected order names “{unknown[0]}”, which is not among the systems.",
            f"The systems are {name_some(names, 30)}.",
        )


def _follow_verdicts(question: Row, design: Design) -> None:
    if question["kind"] == "rating":
        add_rank_ranges(question)
    elif question["kind"] != "label":
        for pair in question["pairs"]:
            verdict = lead_verdict(pair, question["speaks_for"])
            pair["tests_disagree"] = sign_tests_disagree(pair, verdict, design.alpha)
    question["contenders"] = [] if question["kind"] == "label" else contenders(question)


def _describe_primary(primary: _Analysed | None, questions: list[_Analysed], design: Design) -> Row:
    """Describe the primary preference question. Without one, these fields are those of no answers."""
    speaks_for = (primary or questions[0]).row["speaks_for"]
    if primary is None:
        design = Design(alpha=design.alpha)
        primary = _analyse_question(Criterion(key="", kind="preference"), Judgements.from_rows([]), design)
        _follow_verdicts(primary.row, design)
    assert isinstance(primary.table, Judgements) and isinstance(primary.stored, Judgements)
    beside = [pair for question in questions if question is not primary for pair in question.tests]
    diagnostics = diagnose(primary.row, primary.table, primary.stored, design, beside)
    return {key: primary.row[key] for key in SHARED} | {"speaks_for": speaks_for} | diagnostics


def _describe_sample(tables: Sequence[AnyTable]) -> Row:
    """Count answers and what is behind them. A count is None where the rows name none."""

    def count(field: str) -> int | None:
        used = set().union(*(table.used(field) for table in tables))
        return None if used == {""} else len(used - {""})

    items = count("item")
    if documents := count("document"):
        # Files often number items afresh in each document.
        items = items and len({name for table in tables for name in _item_names(table)})
    return {
        "judgements": sum(map(_count_answers, tables)),
        "judge_count": count("judge"),
        "item_count": items,
        "document_count": documents or None,
    }


def _count_answers(table: AnyTable) -> int:
    if isinstance(table, ScoreTable) and np.isnan(table.score).any():
        return len(one_row_an_answer(table)[0])
    return len(table)


def _item_names(table: AnyTable) -> list[tuple[str, str]]:
    named = table.where(is_named(table.item, table.items))
    rows = first_rows(crossed(named.document, named.item))
    codes = zip(named.document[rows].tolist(), named.item[rows].tolist(), strict=True)
    return [(table.documents[document], table.items[item]) for document, item in codes]


def _left_out(tables: Sequence[AnyTable]) -> Row:
    def count(rows: Mask) -> int:
        return int(rows.sum())

    uncounted: Counter[str] = Counter()
    for table in tables:
        reasons = np.bincount(table.reason[(table.kind == REGULAR) & ~table.counted & table.valid])
        for at in np.flatnonzero(reasons):
            uncounted[table.reasons[at] or "not counted"] += int(reasons[at])
    return {
        "gold": sum(count(table.kind == KINDS["gold"]) for table in tables),
        "quiz": sum(count(table.kind == KINDS["quiz"]) for table in tables),
        "invalid": sum(count((table.kind == REGULAR) & ~table.valid) for table in tables),
        "uncounted": dict(uncounted),
    }
