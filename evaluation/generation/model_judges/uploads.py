"""Votes that a model gave elsewhere, or an automatic metric's scores, as answers to a study's tasks."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from statistics import fmean

from evaluation.config import limits
from evaluation.config.mistakes import suggest
from evaluation.generation.model_judges.screens import compared_tasks
from evaluation.judging.rules import asked_in
from evaluation.models import ModelAnswer, ModelJudge, Study
from regen_core.errors import InputError
from regen_core.questions import Question
from regen_core.stats import Judgements, ScoreTable
from regen_core.stats.common.columns import REGULAR
from regen_core.stats.common.figures import name_some
from regen_core.stats.importing.account import Account
from regen_core.stats.importing.loading import load_frame
from regen_core.stats.importing.options import ImportOptions, NeedsMapping
from regen_core.stats.importing.reading import read_frame
from regen_core.stats.preference.table import FIRST, INVALID, SECOND, TIE
from regen_core.text.files import Source, name_of

COLUMNS = "Give it the columns item, system_1, system_2 and choice, or else item, system and score."
VALUES = {FIRST: "1", SECOND: "2", TIE: "tie"}


def read_answers(
    study: Study, name: str, source: Source, *, lower_is_better: bool
) -> tuple[str, list[ModelAnswer], int]:
    """Return the kind of judge, its unsaved answers, and the number of rows about nothing that is judged."""
    frame = load_frame(source, limits=limits.TEXTS)
    # A table of metrics names each column after its metric.
    own = next((title for title in frame.columns if title.casefold() == name.casefold()), None)
    columns = {"score": own} if own else {}
    try:
        imported = read_frame(
            frame, ImportOptions(columns=columns, lower_is_better=lower_is_better), Account()
        )
    except NeedsMapping as error:
        raise InputError(error.cause, COLUMNS, error.file, error.line) from None
    try:
        table = imported.judgements if imported.scores is None else imported.scores
        table = table.where((table.kind == REGULAR) & (table.counted | ~table.valid))
        if "question" not in imported.source["columns"] and len(table.questions) == 1:
            table = replace(table, questions=("",))  # The reader named it after the column of scores.
        _check(study, table)
        if isinstance(table, Judgements):
            kind, (answers, unused) = ModelJudge.Kind.VOTES, _votes(study, table)
        else:
            falling = any(
                each.lower_is_better or each.kind == "ranking" for each in imported.design.questions
            )
            kind, (answers, unused) = ModelJudge.Kind.SCORES, _scores(study, table, -1 if falling else 1)
        if not answers:
            keys = list(study.items.filter(sampled=True).order_by("position").values_list("key", flat=True))
            mend = f"Name items by their ids ({name_some(keys, 3)}), and score every system on each."
            raise InputError("No row is about outputs that the study compares.", mend)
    except InputError as error:
        raise InputError(error.cause, error.mend, name_of(source)) from None
    return kind, answers, unused


def _check(study: Study, table: Judgements | ScoreTable) -> None:
    if len(judges := sorted(table.used("judge"))) > 1:
        raise InputError(f"It holds several judges: {name_some(judges)}.", "Upload a file for each.")
    if table.used("item") == {""}:
        raise InputError("No column names the item.", COLUMNS)
    names = list(study.systems.values_list("name", flat=True))
    if unknown := [name for name in table.system_names() if name not in names]:
        raise InputError(f"The study has no system “{unknown[0]}”.", suggest(unknown[0], names))


def _tasks(study: Study) -> Iterator[tuple[int, str, list[str]]]:
    lineups = {lineup.pk: lineup.names for lineup in study.lineups.with_systems()}
    for task, item, lineup in compared_tasks(study).values_list("id", "item__key", "lineup"):
        yield task, item, lineups[lineup]


def _questions(study: Study, table: Judgements | ScoreTable, kinds: Sequence[str]) -> list[list[Question]]:
    """Return the questions of these kinds that each of the table's answers: all, for rows that name none."""
    asked: list[Question] = [each for each in asked_in(study).questions if each.kind in kinds]
    if not asked:
        raise InputError(f"The study asks no {' or '.join(kinds)} question for these to answer.", COLUMNS)
    keys = [question.key for question in asked]
    if unknown := sorted(table.used("question") - {"", *keys}):
        raise InputError(f"The study has no such question as “{unknown[0]}”.", suggest(unknown[0], keys))
    return [[question for question in asked if name in ("", question.key)] for name in table.questions]


def _votes(study: Study, table: Judgements) -> tuple[list[ModelAnswer], int]:
    questions = _questions(study, table, ["preference"])
    screens: dict[tuple[str, str, str], tuple[int, str]] = {}
    for task, item, (a, b) in _tasks(study):
        screens |= {(item, a, b): (task, "01"), (item, b, a): (task, "10")}
    votes: dict[tuple[int, str], dict[str, int]] = defaultdict(dict)
    columns, unused = (table.item, table.first, table.second, table.question, table.choice), 0
    for item, first, second, question, choice in zip(*(each.tolist() for each in columns), strict=True):
        shown, key = (
            (table.items[item], table.systems[first], table.systems[second]),
            questions[question][0].key,
        )
        if shown not in screens:
            unused += 1
        elif votes[screens[shown]].setdefault(key, choice) != choice:
            cause = "Item {} has two different votes on “{}” against “{}”.".format(*shown)
            raise InputError(cause, "Keep one for each screen order.")
    answers = []
    for (task, order), choices in votes.items():
        values = {key: VALUES[choice] for key, choice in choices.items() if choice != INVALID}
        outcome = ModelAnswer.Outcome.ANSWERED if values else ModelAnswer.Outcome.UNREADABLE
        answers.append(ModelAnswer(task_id=task, order=order, values=values, outcome=outcome))
    return answers, unused


def _scores(study: Study, table: ScoreTable, sign: int) -> tuple[list[ModelAnswer], int]:
    """Store each output's mean score, with the sign that makes the higher the better."""
    if table.labels:
        raise InputError(f"“{table.labels[0]}” is not a score.", "Give numbers.")
    questions = _questions(study, table, ["preference", "rating", "ranking"])
    scores: dict[tuple[str, str], dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    columns = (table.item, table.system, table.question, table.score)
    for item, system, question, score in zip(*(each.tolist() for each in columns), strict=True):
        for asked in questions[question]:
            scores[table.items[item], table.systems[system]][asked.key].append(sign * score)
    answers, used = [], set()
    for task, key, systems in _tasks(study):
        found = [scores.get((key, name), {}) for name in systems]
        values = {q: [fmean(each[q]) for each in found] for q in found[0] if all(q in each for each in found)}
        if values:
            answers.append(ModelAnswer(task_id=task, order="0123456"[: len(systems)], values=values))
            used |= {(key, name) for name in systems}
    outputs = zip(table.item.tolist(), table.system.tolist(), strict=True)
    return answers, sum((table.items[item], table.systems[system]) not in used for item, system in outputs)
