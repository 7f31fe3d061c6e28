"""Every stored answer of a study, as rows of the tables that it exports."""

import json
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from evaluation.judging.observations import Answer, analysed_as, iter_answers, observe
from evaluation.judging.rules import asked_in
from evaluation.models import Assignment, Study
from evaluation.reports.disclosure import PUBLIC, Disclosure
from evaluation.reports.remarks import describe_votes, measure_edit
from evaluation.storage.casing import study_casing, upload_style
from evaluation.storage.progress import counting
from regen_core.questions import Question, Questionnaire
from regen_core.questions.observations import Ordered, Preferred, Scored, Written
from regen_core.questions.spans import Spans
from regen_core.questions.text import Text
from regen_core.report.writers.rows import COLUMNS, Cell
from regen_core.text.spans import Span
from regen_core.text.tiles import is_same_order

Cells = dict[str, Any]
ExportTable = tuple[list[str], Iterator[Sequence[Cell]]]

#: The item of a gold or quiz answer whose question is secret.
WITHHELD = "withheld"
STANDING = ("kind", "counted", "excluded_reason", "answered_at", "seconds")
SCORE_COLUMNS = ("judge", "item", "system", "question", "score", *STANDING, "text")
SPAN_COLUMNS = ("judge", "item", "system", "question", *Span._fields, "penalty", *STANDING, "text")
ORDER_COLUMNS = ("judge", "item", "sentence", "original", "exact", *STANDING)
COMMENT_COLUMNS = (
    *("judge", "item", "systems", "question", "written", "output", "edit_distance", "word_edit_distance"),
    *("answers", *STANDING, "screen"),
)


def disclosed_answers(study: Study, disclosure: Disclosure = PUBLIC) -> Iterator[Answer]:
    """Yield every answer, without what the disclosure keeps back."""
    shows_gold = disclosure.shows_gold(study)
    for answer in counting(iter_answers(study)):
        if answer.excluded_reason:
            answer = answer._replace(excluded_reason=disclosure.reason(answer.excluded_reason))
        if answer.purpose != Assignment.Purpose.REGULAR and not shows_gold:
            answer = answer._replace(item=WITHHELD, texts=[""] * len(answer.texts))
        yield answer


def judgement_table(study: Study, answers: Iterable[Answer], *, identities: bool = False) -> ExportTable:
    """Return every choice and score in one table, so that `regen analyse` corrects for all of their tests."""
    asked = asked_in(study)
    if asked.orders_words:
        columns = [*ORDER_COLUMNS, *(f"written_{question.key}" for question in written_in(asked))]
        return _table(study, columns, _orders(study, asked, answers), identities)
    if not (questions := [question for question in asked.questions if analysed_as(question)]):
        return comment_table(study, answers, identities=identities)
    return _table(study, _columns(asked, questions), _votes(asked, answers, Preferred | Scored), identities)


def score_table(study: Study, answers: Iterable[Answer], *, identities: bool = False) -> ExportTable:
    """Return a row for each rating, rank and label."""
    asked = asked_in(study)
    return _table(study, _columns(asked, scored_in(asked)), _votes(asked, answers, Scored), identities)


def comment_table(study: Study, answers: Iterable[Answer], *, identities: bool = False) -> ExportTable:
    """Return a row for each comment and post-edit, with the other answers on its screen."""
    return _table(study, COMMENT_COLUMNS, _comments(asked_in(study), answers), identities)


def span_table(study: Study, answers: Iterable[Answer], *, identities: bool = False) -> ExportTable:
    """Return a row for each marked error, and one with no severity for each output that had none."""
    return _table(study, SPAN_COLUMNS, _spans(asked_in(study), answers), identities)


def marked_in(asked: Questionnaire) -> list[Question]:
    return [question for question in asked.questions if isinstance(question, Spans)]


def scored_in(asked: Questionnaire) -> list[Question]:
    return [question for question in asked.questions if analysed_as(question) not in ("", "preference")]


def written_in(asked: Questionnaire) -> list[Question]:
    return [question for question in asked.questions if isinstance(question, Text)]


def _columns(asked: Questionnaire, questions: Sequence[Question]) -> list[str]:
    """List the columns that these questions need. A study of one plain preference has `COLUMNS` alone."""
    criteria = [question.criterion() or {} for question in questions]
    choices = [each for each in criteria if each["kind"] == "preference"]
    scores, graded = len(choices) < len(criteria), any(each.get("scale") for each in choices)
    columns = [*(COLUMNS if choices else ()), *(SCORE_COLUMNS if scores else ()), *["grade"] * graded]
    if scores or graded or len(asked.questions) > 1 or asked.size > 2:
        columns += ["question", "question_kind", *["scale"] * any(map(_scale, criteria)), "screen"]
    columns += ["spans"] * any(question in questions for question in marked_in(asked))
    for question in written_in(asked):
        sides = ["_1", "_2"] * bool(choices) + [""] * scores if question.per_output else [""]
        columns += [f"written_{question.key}{side}" for side in sides]
    return list(dict.fromkeys(columns))


def _scale(criterion: dict[str, Any]) -> str | None:
    """Write a question's labels, or the ends of its scale from worst to best, as a JSON list."""
    points = list(criterion.get("labels") or criterion.get("scale") or ())
    if criterion.get("lower_is_better") and not points:
        points = [0, None]  # A penalty has no worst.
    points = points[::-1] if criterion.get("lower_is_better") else points
    return json.dumps(points, ensure_ascii=False) if points else None


def _screens(asked: Questionnaire, answers: Iterable[Answer]) -> Iterator[tuple[Answer, Cells, list[Any]]]:
    """Yield each answer, the cells that its rows share, and its observations with their questions' keys."""
    for screen, answer in enumerate(answers, 1):
        standing = answer.purpose, answer.counted, answer.excluded_reason
        times = answer.answered_at.isoformat(timespec="seconds"), answer.seconds
        shared = dict(zip(STANDING, (*standing, *times), strict=True))
        # A comment on secret gold may quote it, and a post-edit does.
        secret = answer.item == WITHHELD and answer.purpose != Assignment.Purpose.REGULAR
        found = [
            each[1:]
            for each in observe(asked, [answer])
            if not (secret and isinstance(each[2], Written | Ordered))
        ]
        if secret:
            found = [
                (k, seen._replace(spans=None) if isinstance(seen, Scored) else seen) for k, seen in found
            ]
        shared |= {"judge": answer.judge, "item": answer.item, "document": answer.document}
        yield answer, shared | {"screen": screen}, found


def _votes(asked: Questionnaire, answers: Iterable[Answer], wanted: Any) -> Iterator[Cells]:
    about = {
        each["key"]: {"question": each["key"], "question_kind": each["kind"], "scale": _scale(each)}
        for question in asked.questions
        if (each := question.criterion())
    }
    for answer, shared, found in _screens(asked, answers):
        written = [(key, seen) for key, seen in found if isinstance(seen, Written)]
        for key, seen in found:
            if isinstance(seen, wanted):
                row, sides = _vote(answer, seen)
                for name, words in written:
                    if words.place is None or words.place in sides:
                        row[f"written_{name}{sides.get(words.place, '')}"] = words.text
                yield shared | about[key] | row


def _vote(answer: Answer, seen: Preferred | Scored) -> tuple[Cells, dict[int | None, str]]:
    """Return an observation's own cells, and for each place in it, how that place's columns end."""
    if isinstance(seen, Scored):
        row = {"system": answer.systems[seen.place], "score": seen.score, "text": answer.texts[seen.place]}
        return row | {"spans": seen.written_spans}, {seen.place: ""}
    one, two = answer.systems[seen.first], answer.systems[seen.second]
    return {
        "system_1": one,
        "system_2": two,
        "choice": seen.choice,
        "winner": {"1": one, "2": two}.get(seen.choice, seen.choice),
        "text_1": answer.texts[seen.first],
        "text_2": answer.texts[seen.second],
        "grade": seen.grade,
    }, {seen.first: "_1", seen.second: "_2"}


def _spans(asked: Questionnaire, answers: Iterable[Answer]) -> Iterator[Cells]:
    for answer, shared, found in _screens(asked, answers):
        for key, seen in found:
            if isinstance(seen, Scored) and seen.spans is not None:
                row = shared | _vote(answer, seen)[0] | {"question": key, "penalty": 0}
                yield from [row | span._asdict() | {"penalty": span.weight} for span in seen.spans] or [row]


def _orders(study: Study, asked: Questionnaire, answers: Iterable[Answer]) -> Iterator[Cells]:
    originals = dict(study.items.filter(sampled=True).values_list("key", "text"))
    casing, show = study_casing(study), upload_style(study)
    for answer, row, found in _screens(asked, answers):
        for key, seen in found:
            row |= (
                {"sentence": casing.show(seen.words)}
                if isinstance(seen, Ordered)
                else {f"written_{key}": seen.text}
            )
        if answer.purpose == Assignment.Purpose.REGULAR:
            row["original"] = show(originals[answer.item])
            row["exact"] = is_same_order(row["sentence"], row["original"])
        yield row


def _comments(asked: Questionnaire, answers: Iterable[Answer]) -> Iterator[Cells]:
    for answer, shared, found in _screens(asked, answers):
        for key, seen in found:
            if isinstance(seen, Written):
                row = {"question": key, "written": seen.text, "systems": " | ".join(answer.systems)}
                if seen.place is not None:
                    output = answer.texts[seen.place]
                    row |= {"systems": answer.systems[seen.place], "output": output}
                    row["edit_distance"], row["word_edit_distance"] = measure_edit(output, seen.text)
                votes = describe_votes(asked, answer, answer.systems)
                yield shared | row | {"answers": "; ".join(f"{name}: {vote}" for name, vote in votes)}


def _table(study: Study, columns: Sequence[str], rows: Iterable[Cells], identities: bool) -> ExportTable:
    """Return the header and rows of an export. Extra columns keep a study's warnings with its data."""
    warnings = {
        "simulated": study.simulated,
        "optional_stopping": study.rules.get("stopping", {}).get("enabled"),
    }
    flags: dict[str, Cell] = {name: True for name, applies in warnings.items() if applies}
    personal, known = _identities(study) if identities else ([], {})
    unknown = [""] * len(personal)
    columns = [*columns, *["document"] * study.items.filter(document__gt="").exists()]
    return [*columns, *flags, *personal], (
        [*map(row.get, columns), *flags.values(), *known.get(row["judge"], unknown)] for row in rows
    )


def _identities(study: Study) -> tuple[list[str], dict[str, list[str]]]:
    questions = [question["name"] for question in study.rules.get("screening", {}).get("intake", [])]
    known = {
        pseudonym: [external_id, *(intake.get(name, "") for name in questions)]
        for pseudonym, external_id, intake in study.judges.values_list("pseudonym", "external_id", "intake")
    }
    return ["external_id", *(f"intake_{name}" for name in questions)], known
