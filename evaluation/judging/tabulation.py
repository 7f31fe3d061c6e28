"""A study's stored answers as the tables that the statistics take.

Answers repeat a few values, lineups and items many times. Each distinct one is looked at once, and the rest
is done on columns of codes. Import this module late, as it loads SciPy.
"""

import json
from array import array
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from django.db.models import TextField
from django.db.models.functions import Cast
from numpy.typing import NDArray

from evaluation.judging.observations import CHUNK, Lineups, load_sample, load_texts
from evaluation.judging.rules import asked_in
from evaluation.models import Judgement, Study
from evaluation.models.answers import JudgementQuerySet
from regen_core import stats
from regen_core.batching import batched
from regen_core.questions import Questionnaire
from regen_core.questions.observations import Preferred, Scored
from regen_core.questions.orders import arrange
from regen_core.stats.common.columns import KINDS, REGULAR, Codes, Ints, named_columns
from regen_core.stats.preference.table import compare_texts, measure_text

#: The columns of an answer whose combinations are numbered, under the name of each group.
GROUPS = {
    "values": ["written"],
    "judge": ["assignment__judge"],
    "item": ["assignment__item", "assignment__gold"],
    "layout": ["assignment__task__lineup", "assignment__gold", "assignment__order"],
    "standing": ["assignment__purpose", "exclusion", "assignment__task__lineup"],
}
COLUMNS = list(dict.fromkeys(["id", "seconds", *(name for names in GROUPS.values() for name in names)]))


def tabulate(
    study: Study, among: JudgementQuerySet | None = None, reword: Callable[[str], str] = str
) -> tuple[stats.Judgements, stats.ScoreTable]:
    """Return the choices and the scores among the answers. `reword` gives each exclusion's reason."""
    asked = asked_in(study)
    answers = _Answers(study, Judgement.objects.of(study) if among is None else among, asked.size, reword)
    values = [json.loads(written) for (written,) in answers.distinct["values"]]
    return _choices(answers, asked, values), _scores(answers, asked, values)


class _Answers:
    """Stored answers in the order given. `codes[group]` indexes `distinct[group]`."""

    def __init__(
        self, study: Study, stored: JudgementQuerySet, size: int, reword: Callable[[str], str]
    ) -> None:
        self.study = study
        self._load(stored)
        lineups, gold = Lineups(study), study.gold.in_bulk()
        judges = dict(study.judges.values_list("id", "pseudonym"))
        keys, documents = load_sample(study)
        self.judges = [judges.get(judge, "") for (judge,) in self.distinct["judge"]]
        self.items = [gold[card].key if card else keys[item] for item, card in self.distinct["item"]]
        self.documents = [documents.get(item, "") for item, _ in self.distinct["item"]]
        standings, self.systems = self.distinct["standing"], Codes()
        self.reasons = [reword(lineups.reason(lineup, reason)) for _, reason, lineup in standings]
        self.kinds = np.array([KINDS[purpose] for purpose, *_ in standings], np.int64)
        self.counted = (self.kinds == REGULAR) & np.array([not reason for _, reason, _ in standings], bool)
        shown = [
            [self.systems[name] for name in arrange(gold[card].names if card else lineups.names[at], order)]
            for at, card, order in self.distinct["layout"]
        ]
        self.shown = np.array(shown, np.int64).reshape(len(shown), size)

    def _load(self, stored: JudgementQuerySet) -> None:
        rows = stored.with_exclusions().annotate(written=Cast("values", TextField())).values_list(*COLUMNS)
        ids, seconds = array("q"), array("d")
        groups: dict[str, tuple[Any, array[int]]] = {group: (Codes(), array("q")) for group in GROUPS}
        for chunk in batched(rows.order_by().iterator(CHUNK), CHUNK):
            columns = dict(zip(COLUMNS, zip(*chunk, strict=True), strict=True))
            ids.extend(columns["id"])
            seconds.extend(columns["seconds"])
            for group, (met, codes) in groups.items():
                codes.extend(map(met.__getitem__, zip(*map(columns.__getitem__, GROUPS[group]), strict=True)))
        order = np.argsort(ids)
        self.distinct = {group: list(met) for group, (met, _) in groups.items()}
        self.codes = {group: np.asarray(codes)[order] for group, (_, codes) in groups.items()}
        times, time = np.unique(seconds, return_inverse=True)
        # As the exports round them, which NumPy does not always do.
        self.seconds = np.array([round(each, 3) for each in times.tolist()])[time[order]]

    def expand(self, sizes: Sequence[int]) -> tuple[Ints, Ints]:
        """Return each observation's answer, and its row among the distinct values' observations."""
        size, value = np.array(sizes, np.int64), self.codes["values"]
        answer = np.repeat(np.arange(len(value)), size[value])
        return answer, np.arange(len(answer)) + (np.cumsum(size)[value] - np.cumsum(size[value]))[answer]

    def describe(self, answer: Ints) -> dict[str, Any]:
        """Return the fields that an observation takes from its answer."""
        standing = self.codes["standing"][answer]
        return {
            **_named("judge", self.judges, self.codes["judge"][answer]),
            **_named("item", self.items, self.codes["item"][answer]),
            **_named("document", self.documents, self.codes["item"][answer]),
            **_named("reason", self.reasons, standing),
            "kind": self.kinds[standing],
            "counted": self.counted[standing],
            "seconds": self.seconds[answer],
        }

    def system(self, answer: Ints, places: Sequence[str], place: Ints) -> Ints:
        """Return the system that stood in each of these places, which are named by their numbers."""
        return self.shown[self.codes["layout"][answer], np.array(places, np.int64)[place]]

    def measure_texts(self) -> NDArray[np.int32]:
        """Return `measure_text` of each item's output by each system; zeros for gold."""
        rows = {item: at for at, (item, card) in enumerate(self.distinct["item"]) if not card}
        sizes = np.zeros((len(self.items), len(self.systems), 3), np.int32)
        for chunk in batched(rows, CHUNK):
            for item, texts in load_texts(self.study, chunk).items():
                sizes[rows[item]] = [measure_text(texts.get(system)) for system in self.systems]
        return sizes


def _observe(asked: Questionnaire, values: list[Any], kind: type, sizes: list[int]) -> Iterator[Any]:
    """Yield each value's observations of one kind, with their question's key, and count them in `sizes`."""
    for value in values:
        seen = ((q.key, each) for q in asked.questions for each in q.observe(value[q.key]))
        found = [(key, each) for key, each in seen if isinstance(each, kind)]
        sizes.append(len(found))
        yield from found


def _choices(answers: _Answers, asked: Questionnaire, values: list[Any]) -> stats.Judgements:
    sizes: list[int] = []
    table = stats.Judgements.from_rows(
        stats.Judgement(
            "", "", str(seen.first), str(seen.second), seen.choice, question=key, grade=seen.grade
        )
        for key, seen in _observe(asked, values, Preferred, sizes)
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
        **compare_texts(*answers.measure_texts()[answers.codes["item"][answer], sides]),
    )


def _scores(answers: _Answers, asked: Questionnaire, values: list[Any]) -> stats.ScoreTable:
    sizes: list[int] = []
    table = stats.ScoreTable.from_rows(
        stats.Score("", "", str(seen.place), seen.score, key, spans=seen.written_spans)
        for key, seen in _observe(asked, values, Scored, sizes)
    )
    if not len(table):
        return table
    answer, row = answers.expand(sizes)
    table = table.where(row)
    systems = _named("system", list(answers.systems), answers.system(answer, table.systems, table.system))
    return replace(table, **answers.describe(answer), **systems, screen=answer)


def _named(field: str, names: Sequence[str], codes: Ints) -> dict[str, Any]:
    """Return a table's fields for a column whose codes index `names`, which may repeat or go unused."""
    used, distinct, recode = np.flatnonzero(np.bincount(codes)), Codes(), np.zeros(len(names), np.int32)
    recode[used] = [distinct[names[at]] for at in used.tolist()]
    return named_columns(**{field: (distinct, recode[codes])})
