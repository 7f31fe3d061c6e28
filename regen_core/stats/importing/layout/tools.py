"""The tools whose files are recognised. Each is a description on top of the one reader."""

import re
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Literal, NamedTuple

import numpy as np

from regen_core.stats.common.columns import crossed
from regen_core.stats.importing.answers import read_number, read_truth, usual_meaning
from regen_core.stats.importing.frame import CodedColumn, Frame, combine, group, is_determined
from regen_core.stats.importing.layout.marks import read_appraise_marks, read_mqm_marks
from regen_core.stats.importing.layout.reshaping import expand_json, find_blocks, gather, merge_flags
from regen_core.text.spans import WEIGHTS, name_error
from regen_core.text.spreadsheet import unescape_cell

TRUE, FALSE = "true|1|1.0|yes", "false|0|0.0|no"
_TUTORIAL = ".*tutorial.*"


class SetAside(NamedTuple):
    """A value that sets its row aside: as gold, as a quiz, as not counted, or as no judgement at all."""

    column: str
    pattern: str
    effect: Literal["gold", "quiz", "uncounted", "dropped"]
    reason: str = ""


@dataclass(frozen=True, kw_only=True)
class Tool:
    signs: Sequence[Sequence[str]] = ()
    """A file is this tool's if it has all the columns of any one sign."""
    steps: Sequence[Callable[[Frame], Frame]] = ()
    columns: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """Field -> names that are tried before the common ones."""
    last_columns: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """Field -> names that are tried after the common ones."""
    answers: Mapping[str, str] = field(default_factory=dict)
    marks: Sequence[SetAside] = ()
    answer_columns: Callable[[Frame], list[str]] = lambda _: []
    """Lists the columns that the tool keeps for answers, in the file as parsed or as the steps leave it."""
    column_is: str = ""
    """What each of those columns stands for, if they are all to be used."""
    joiner: str = ""
    """Matches what joins the names of systems that gave the same output."""
    repeats: Literal["all", "last", "sum"] = "all"
    weighted: bool = False
    lower_is_better: bool = False
    fixed: bool = False
    """The tool writes all the columns itself, so the unused ones are known not to matter."""
    item_noun: str = ""


def _unescape(frame: Frame) -> Frame:
    """Undo what our CSV exports do to keep a spreadsheet from running a cell."""
    if re.search(r"\.(xlsx|jsonl?|parquet)\b", frame.name.lower()):
        return frame
    escaped = [name for name, each in frame.columns.items() if any(cell[:1] == "'" for cell in each.values)]
    return frame.assign({name: frame[name].map(unescape_cell) for name in escaped})


def _merge_winner_flags(frame: Frame) -> Frame:
    flags = {"winner_model_a": "model_a", "winner_model_b": "model_b", "winner_tie": "tie"}
    flags = {name: option for name, option in flags.items() if name in frame}
    if len(flags) < 2 or "winner" in frame:
        return frame
    frame = merge_flags(frame, "winner", flags)
    return frame.assign({"winner": frame["winner"].map(lambda cell: "n/a" if "&" in cell else cell)})


def _merge_radio_buttons(frame: Frame) -> Frame:
    """Merge MTurk's columns for each option: `Answer.best.a`, or `Answer.a.on` if the buttons are unnamed."""
    groups: dict[str, dict[str, str]] = defaultdict(dict)
    for name, column in frame.columns.items():
        found = re.fullmatch(r"(Answer.*)\.([^.]+)", name.removesuffix(".on"), re.IGNORECASE)
        is_option = found and ("." in found[1] or name.endswith(".on"))
        if found and is_option and column.share(lambda cell: cell.lower() in ("true", "false")) == 1:
            groups[found[1] if "." in found[1] else "Answer.choice"][name] = found[2]
    for name, flags in groups.items():
        if len(flags) > 1:
            frame = merge_flags(frame, name, flags)
    return frame


def _explode_annotations(frame: Frame) -> Frame:
    for pattern in ("annotations.{}.*", "annotations.result.{}.*"):
        frame = gather(frame, find_blocks(frame, [pattern]))
    for name, parts in (("choice", ("selected", "choices.1")), ("score", ("rating", "number", "choices.1"))):
        values = [frame.get(f"annotations.result.value.{part}") for part in parts]
        frame = frame.assign({name: combine(lambda *cells: next(filter(None, cells), ""), *values)})
    return frame


def _merge_orders(frame: Frame) -> Frame:
    """Count a pair that was judged in both orders as won only if both agree, as MT-Bench does."""

    def merge(one: str, two: str) -> str:
        if not usual_meaning(one) or not usual_meaning(two):
            return two if usual_meaning(one) else one
        return one if usual_meaning(one) == usual_meaning(two) else "tie (inconsistent)"

    if "g1_winner" not in frame:
        return frame
    return frame.assign({"winner": combine(merge, frame["g1_winner"], frame["g2_winner"])})


def _survey_questions(frame: Frame) -> list[str]:
    """List the closed questions of a Qualtrics export, which its third header row tells from the rest."""
    for row in frame.head(2):
        if '"ImportId"' in row[0]:
            closed = re.compile(r'\{"ImportId": ?"(\d+_)?QID\d+(_\d+)*"')
            return [name for name, cell in zip(frame.columns, row, strict=True) if closed.match(cell)]
    return [name for name in frame.columns if re.fullmatch(r"Q\d+([._]\d+)*", name)]


def _drop_header_rows(frame: Frame) -> Frame:
    below = frame["Finished"].test(lambda cell: read_truth(cell) is not None) | (frame.records > 1)
    return frame.take(below)


def _name_errors(frame: Frame) -> Frame:
    return frame.assign({"penalty": combine(name_error, frame["category"], frame["severity"])})


def _find_segments(frame: Frame) -> Frame:
    """Find the document in Appraise's `document#system#bad1`, and each segment's place in it.

    Some campaigns number items by their place in a batch, which differs from system to system.
    """
    if "docId" not in frame:
        return frame
    frame = frame.assign({"document": frame["docId"].map(lambda cell: cell.partition("#")[0])})
    real = frame.take(~frame["system"].test(re.compile(_TUTORIAL).fullmatch))
    if is_determined(real["document"], real["itemId"]):
        return frame
    showing, ids = (
        group(frame["username"], frame["docId"], frame["system"]),
        frame["itemId"].numbers(read_number),
    )
    order = crossed(showing, np.unique(ids, return_inverse=True)[1])
    first = np.full(len(frame), len(frame))
    np.minimum.at(first, showing, order)
    return frame.assign({"item": CodedColumn.of(map(str, (order - first[showing] + 1).tolist()))})


def _name_appraise_columns(width: int) -> list[str]:
    names = ["username", "system", "itemId", "itemType", "srcLang", "trgLang", "score"]
    names += ["docId", "isCompleteDocument"] * (width >= 11) + ["errorSpans"] * (width in (10, 12))
    names += ["timeStart", "timeEnd"]
    return [*names, *(f"column {number}" for number in range(len(names) + 1, width + 1))][:width]


def find_headerless(first_row: Sequence[str]) -> Callable[[int], list[str]] | None:
    """Return what names the columns of a file whose first row is data, as in Appraise's export."""
    is_appraise = len(first_row) >= 7 and first_row[3].upper() in ("TGT", "BAD", "REF", "CHK")
    return _name_appraise_columns if is_appraise else None


#: Marks that hold in any file that has their column.
COMMON_MARKS = [SetAside("anony", FALSE, "uncounted", "not blind")]

#: In the order in which they are tried.
TOOLS = {
    "wmt": Tool(
        signs=[("system1Id", "system1rank", "system2Id", "system2rank")],
        columns={"judge": ["judgeID"], "item": ["srcIndex"], "document": []},
        joiner=r"\+",
        fixed=True,
        item_noun="sentence",
    ),
    "wmt-da": Tool(
        signs=[("WorkerId", "sys_id", "type", "sid", "score")],
        columns={"item": ["sid"], "question": ["Input.src", "Input.trg"]},
        marks=[SetAside("type", "bad_ref|ref", "gold")],
        joiner=r"\+",
        fixed=True,
        item_noun="segment",
    ),
    "mturk": Tool(
        signs=[("HITId", "WorkerId")],
        steps=[partial(expand_json, name="Answer.taskAnswers", prefix="Answer"), _merge_radio_buttons],
        columns={"judge": ["WorkerId"], "seconds": ["WorkTimeInSeconds"]},
        last_columns={"item": ["HITId"]},
        marks=[SetAside("AssignmentStatus", "rejected", "uncounted", "rejected")],
        answer_columns=lambda frame: [name for name in frame.columns if name.lower().startswith("answer.")],
    ),
    "crowdflower": Tool(
        signs=[("_unit_id", "_worker_id")],
        columns={"judge": ["_worker_id"]},
        last_columns={"item": ["_unit_id"]},
        marks=[SetAside("_golden", TRUE, "gold"), SetAside("_tainted", TRUE, "uncounted", "tainted")],
    ),
    "qualtrics": Tool(
        signs=[("ResponseId", "Finished")],
        steps=[_drop_header_rows],
        last_columns={"judge": ["ResponseId"]},
        marks=[
            SetAside("Finished", FALSE, "uncounted", "unfinished"),
            SetAside("Status", "1|2|8|9|12|17|.*(preview|test|spam)", "uncounted", "preview, test or spam"),
        ],
        answer_columns=_survey_questions,
        column_is="item",
    ),
    "labelstudio": Tool(
        signs=[("annotations.1.completed_by",), ("annotations.1.completed_by.id",)],
        steps=[_explode_annotations],
        columns={
            "judge": ["annotations.completed_by", "annotations.completed_by.id"],
            "question": ["annotations.result.from_name"],
        },
        last_columns={"item": ["id"]},
        marks=[SetAside("annotations.was_cancelled", TRUE, "dropped", "skipped by the annotator")],
        fixed=True,
    ),
    "alpacaeval": Tool(
        signs=[("generator_1", "generator_2", "preference")],
        columns={"judge": ["annotator_index"], "item": ["instruction"]},
        answers={"0": "tie", "-1": "invalid"},
        weighted=True,
        fixed=True,
    ),
    "mtbench": Tool(
        signs=[("g1_winner", "g2_winner"), ("question_id", "model", "judge.1", "score")],
        steps=[_merge_orders],
        columns={"judge": ["judge.1"]},
        answers={"error": "invalid", "-1": "invalid"},
        fixed=True,
    ),
    "pandalm": Tool(
        signs=[("cmp_key", "annotator1")],
        columns={"pair": ["cmp_key"]},
        answers={"0": "tie"},
    ),
    "mqm": Tool(
        signs=[("system", "rater", "category", "severity")],
        steps=[_name_errors, read_mqm_marks],
        columns={"item": ["seg_id", "docSegId", "globalSegId"], "document": ["doc"], "score": ["penalty"]},
        answers={name: f"{weight:g}" for name, weight in WEIGHTS.items()},
        repeats="sum",
        lower_is_better=True,
        fixed=True,
        item_noun="segment",
    ),
    "appraise": Tool(
        signs=[("username", "system", "itemId", "itemType", "score")],
        steps=[_find_segments, read_appraise_marks],
        columns={"time": ["timeEnd"]},
        marks=[
            SetAside("itemType", "bad|ref|chk", "gold"),
            SetAside("system", _TUTORIAL, "quiz"),
            SetAside("docId", ".*#(dup|incomplete).*", "dropped", "a filler"),
            SetAside("isCompleteDocument", TRUE, "dropped", "a score for a whole document"),
        ],
        joiner=r"\+",
        repeats="last",
        fixed=True,
        item_noun="segment",
    ),
    "appraise-ranking": Tool(
        signs=[("src-id", "user", "system", "rank")],
        columns={"item": ["src-id"], "document": []},
        joiner="[ ,+]",
        fixed=True,
        item_noun="sentence",
    ),
    "regen": Tool(
        signs=[("judge", "item", "system_1", "system_2", "choice"), ("judge", "item", "system", "score")],
        steps=[_unescape],
        item_noun="sentence",
    ),
    "arena": Tool(
        signs=[(*pair, "winner") for pair in (("model_a", "model_b"), ("left", "right"))]
        + [("winner_model_a", "winner_model_b")],
        steps=[_merge_winner_flags],
    ),
    "table": Tool(),
}


def recognise(frame: Frame) -> str:
    """Name the first tool that has a sign in the header."""
    fits = (
        name for name, tool in TOOLS.items() for sign in tool.signs if all(each in frame for each in sign)
    )
    return next(fits, "table")
