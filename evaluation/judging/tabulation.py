"""A study's stored answers as the tables that the statistics take.

Answers repeat a few values, lineups and items many times. Each distinct one is looked at once, and the rest
is done on columns of codes. Import this module late, as it loads SciPy.
"""

import json
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from evaluation.judging.observations import CHUNK, StoredAnswers, load_texts
from evaluation.judging.rules import asked_in
from evaluation.models import Study
from evaluation.models.answers import JudgementQuerySet
from regen_core import stats
from regen_core.batching import batched
from regen_core.questions import Questionnaire
from regen_core.questions.observations import Preferred, Scored
from regen_core.stats.common.columns import KINDS, Codes, Floats, Ints, recode
from regen_core.stats.preference.table import compare_texts, measure_text


def tabulate(
    study: Study, among: JudgementQuerySet | None = None, reword: Callable[[str], str] = str
) -> tuple[stats.Judgements, stats.ScoreTable]:
    """Return the choices and the scores among the answers. `reword` gives each exclusion's reason."""
    asked = asked_in(study)
    answers = _Answers(StoredAnswers(study, among), asked.size, reword)
    return _choices(answers, asked), _scores(answers, asked)


class _Answers:
    """Stored answers in the order given, with a column of codes in `judge`, `item`, `screen` and `value`."""

    def __init__(self, stored: StoredAnswers, size: int, reword: Callable[[str], str]) -> None:
        self.stored, self.systems = stored, Codes()
        judges, self.items, screens, values = self._load()
        self.judges, self.values = list(map(stored.judge, judges)), list(map(json.loads, values))
        shown, standings = [], []
        for gold, lineup, order, purpose, exclusion in screens:
            shown.append([self.systems[name] for name in stored.systems(gold, lineup, order)])
            standings.append((KINDS[purpose], *stored.standing(lineup, purpose, exclusion)))
        self.shown = np.array(shown, np.int64).reshape(len(shown), size)
        self.kinds = np.array([kind for kind, _, _ in standings], np.int64)
        self.counted = np.array([counted for _, counted, _ in standings], bool)
        self.reasons = [reword(reason) for _, _, reason in standings]

    def _load(self) -> list[Any]:
        """Fill the columns, and return the distinct judges, items, screens and values that they index."""
        distinct: list[Any] = [Codes() for _ in range(4)]
        judges, items, screens, values = distinct
        coded = (
            (pk, time, judges[by], items[item, gold], screens[gold, lineup, order, use, why], values[value])
            for pk, time, value, by, item, gold, lineup, order, use, why in self.stored.rows("id")
        )
        rows = np.fromiter(coded, "i8, f8, i4, i4, i4, i4")
        given = np.argsort(rows["f0"], kind="stable")
        seconds, self.judge, self.item, self.screen, self.value = (rows[f"f{n}"][given] for n in range(1, 6))
        self.seconds = _round(seconds)
        return distinct

    def expand(self, sizes: Sequence[int]) -> tuple[Ints, Ints]:
        """Return each observation's answer, and its row among the distinct values' observations."""
        size, value = np.array(sizes, np.int64), self.value
        answer = np.repeat(np.arange(len(value)), size[value])
        return answer, np.arange(len(answer)) + (np.cumsum(size)[value] - np.cumsum(size[value]))[answer]

    def describe(self, answer: Ints) -> dict[str, Any]:
        """Return the fields that an observation takes from its answer."""
        screen, item = self.screen[answer], self.item[answer]
        keys, documents = zip(*(self.stored.item(*each) for each in self.items), strict=True)
        return {
            **_named("judge", self.judges, self.judge[answer]),
            **_named("item", keys, item),
            **_named("document", documents, item),
            **_named("reason", self.reasons, screen),
            "kind": self.kinds[screen],
            "counted": self.counted[screen],
            "seconds": self.seconds[answer],
        }

    def system(self, answer: Ints, places: Sequence[str], place: Ints) -> Ints:
        """Return the system that stood in each of these places, which are named by their numbers."""
        return self.shown[self.screen[answer], np.array(places, np.int64)[place]]

    def measure_texts(self) -> NDArray[np.int32]:
        """Return `measure_text` of each item's output by each system; zeros for gold."""
        rows = {item: at for at, (item, gold) in enumerate(self.items) if not gold}
        sizes = np.zeros((len(self.items), len(self.systems), 3), np.int32)
        for chunk in batched(rows, CHUNK):
            for item, texts in load_texts(self.stored.study, chunk).items():
                sizes[rows[item]] = [measure_text(texts.get(system)) for system in self.systems]
        return sizes


def _round(seconds: Floats) -> Floats:
    """Round to milliseconds as the exports do. NumPy differs from Python only beside a half."""
    rounded, near = seconds.round(3), np.abs(seconds * 1000 % 1 - 0.5) < 1e-3
    rounded[near] = [round(each, 3) for each in seconds[near].tolist()]
    return rounded


def _observe(asked: Questionnaire, values: list[Any], kind: type, sizes: list[int]) -> Iterator[Any]:
    """Yield each value's observations of one kind, with their question's key, and count them in `sizes`."""
    for value in values:
        seen = ((q.key, each) for q in asked.questions for each in q.observe(value[q.key]))
        found = [(key, each) for key, each in seen if isinstance(each, kind)]
        sizes.append(len(found))
        yield from found


def _choices(answers: _Answers, asked: Questionnaire) -> stats.Judgements:
    sizes: list[int] = []
    table = stats.Judgements.from_rows(
        stats.Judgement(
            "", "", str(seen.first), str(seen.second), seen.choice, question=key, grade=seen.grade
        )
        for key, seen in _observe(asked, answers.values, Preferred, sizes)
    )
    if not len(table):
        return table
    answer, row = answers.expand(sizes)
    table = table.where(row)
    sides = np.stack([answers.system(answer, table.systems, side) for side in (table.first, table.second)])
    systems = _named("system", list(answers.systems), sides.ravel())
    first, second = systems["system"].reshape(2, -1)
    return replace(
        table,
        **answers.describe(answer),
        systems=systems["systems"],
        first=first,
        second=second,
        **compare_texts(*answers.measure_texts()[answers.item[answer], sides]),
    )


def _scores(answers: _Answers, asked: Questionnaire) -> stats.ScoreTable:
    sizes: list[int] = []
    table = stats.ScoreTable.from_rows(
        stats.Score("", "", str(seen.place), seen.score, key, spans=seen.written_spans)
        for key, seen in _observe(asked, answers.values, Scored, sizes)
    )
    if not len(table):
        return table
    answer, row = answers.expand(sizes)
    table = table.where(row)
    systems = _named("system", list(answers.systems), answers.system(answer, table.systems, table.system))
    return replace(table, **answers.describe(answer), **systems, screen=answer)


def _named(field: str, names: Sequence[str], codes: Ints) -> dict[str, Any]:
    """Return a table's fields for a column whose codes index `names`, which may repeat or go unused."""
    used = tuple(sorted({names[at] for at in np.flatnonzero(np.bincount(codes)).tolist()}))
    return {f"{field}s": used, field: recode(codes, names, used)}
