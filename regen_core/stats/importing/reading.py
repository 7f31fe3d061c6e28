"""Reading a file of judgements from end to end, and analysing it."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from regen_core.errors import InputError
from regen_core.stats.analysis import analyse
from regen_core.stats.common.design import Criterion, Design
from regen_core.stats.common.figures import Row
from regen_core.stats.importing.account import ROWS_SHOWN, Account
from regen_core.stats.importing.answers import read_truth
from regen_core.stats.importing.archive import is_archive, read_archive
from regen_core.stats.importing.decoding import decode_answers
from regen_core.stats.importing.exported import KIND, read_export
from regen_core.stats.importing.frame import Frame
from regen_core.stats.importing.layout.finding import Layout, find_layout
from regen_core.stats.importing.layout.tools import TOOLS, recognise
from regen_core.stats.importing.loading import load_frame
from regen_core.stats.importing.options import ImportOptions
from regen_core.stats.importing.rows import (
    TASK_COLUMNS,
    drop_invalid,
    is_counted,
    name_fields,
    one_answer_a_row,
    system_fields,
)
from regen_core.stats.importing.selection import exclude, settle_repeats
from regen_core.stats.importing.tables import read_seconds, show_rows, split_systems, to_judgements, to_scores
from regen_core.stats.importing.unused import check_unused
from regen_core.stats.preference.agreement import measure_agreement
from regen_core.stats.preference.table import Judgements
from regen_core.stats.scores.ranks import implied_pairs
from regen_core.stats.scores.table import ScoreTable
from regen_core.text.files import Source, name_of
from regen_core.text.limits import IN_MEMORY, Limits

STOPPING_IGNORED = (
    "This study stopped pairs once they were settled, which the tests of a bare table do not allow for. "
    "Report the verdicts from the study's archive."
)
_KINDS = {"choice": "preference", "rank_1": "preference", "rank": "ranking", "score": "rating"}


@dataclass(frozen=True)
class Imported:
    judgements: Judgements
    """The file's choices between two outputs."""
    source: Row
    """The `source` of the results document."""
    simulated: bool = False
    stopped: bool = False
    """The file is the export of a study with optional stopping."""
    scores: ScoreTable | None = None
    """The file's ratings, ranks or labels."""
    design: Design = Design()  # noqa: RUF009 - it is frozen
    """What the file and the options say of the questions and the rows."""
    as_shown: Judgements | None = None
    """The choices before joined systems were split, if any were."""


def read_judgements(
    source: Source, options: ImportOptions | None = None, *, limits: Limits = IN_MEMORY
) -> Imported:
    """Read our table, a known tool's export, or any table that the options map."""
    options = options or ImportOptions()
    key = load_frame(options.key, limits=limits) if options.key else None
    return read_frame(load_frame(source, options, limits=limits), options, Account(), key)


def read_frame(frame: Frame, options: ImportOptions, account: Account, key: Frame | None = None) -> Imported:
    """Read a parsed file. `account` tells how, even if the reading ends in a question or an error."""
    account.name, account.encoding, account.rows = frame.name, frame.encoding, len(frame)
    account.format, account.header = options.format or recognise(frame), list(frame.columns)
    account.parsed = [list(frame.columns), *frame.head(ROWS_SHOWN)]
    layout = find_layout(frame, key, TOOLS[account.format], options, account)
    simulated, stopped = (
        bool(frame.get(name).share(read_truth)) for name in ("simulated", "optional_stopping")
    )
    if account.format == "regen" and KIND in layout.frame and not options.columns:
        choices, numbers, questions = read_export(layout, account)
        design = replace(_design(layout, simulated=simulated), questions=questions)
        return Imported(choices, account.source(), simulated, stopped, numbers, design)
    layout = one_answer_a_row(layout, account)
    named = name_fields(layout, account)
    check_unused(layout, named, account)
    rows = decode_answers(drop_invalid(named, account), layout, account)
    _refuse_if_none_is_valid(rows, account)
    rows = settle_repeats(rows, layout, account)
    rows, shown = _split_and_exclude(rows, layout, account)
    account.read = show_rows(rows)
    account.notes += _remarks(rows, layout)
    design = replace(_design(layout, simulated=simulated), questions=_questions(rows, layout))
    scores = to_scores(rows, labels=options.labels) if "system" in rows else None
    judgements = to_judgements(rows) if scores is None else Judgements.from_rows([])
    as_shown = None
    if shown and layout.shape != "score":
        as_shown = implied_pairs(to_scores(shown)) if layout.shape == "rank" else to_judgements(shown)
    return Imported(judgements, account.source(), simulated, stopped, scores, design, as_shown)


def analyse_file(
    source: Source,
    options: ImportOptions | None = None,
    *,
    alpha: float | None = None,
    expected_order: Sequence[str] = (),
    limits: Limits = IN_MEMORY,
) -> Row:
    """Return the results document of a file of judgements, or of a study's archive (.zip)."""
    options = options or ImportOptions()
    if not is_archive(source):
        return analyse_imported(read_judgements(source, options, limits=limits), alpha, expected_order)
    if expected_order or alpha is not None or options.flags():
        raise InputError(
            "An archive is analysed by its study's own rules, so it takes no options.",
            "Drop them, or unpack the archive and analyse its table of judgements.",
            name_of(source),
        )
    return analyse(*read_archive(source, limits=limits))


def analyse_imported(
    imported: Imported, alpha: float | None = None, expected_order: Sequence[str] = ()
) -> Row:
    """Return the results document of a file that has been read."""
    design = replace(imported.design, alpha=0.05 if alpha is None else alpha, expected_order=expected_order)
    results = analyse([imported.judgements, *filter(None, [imported.scores])], design)
    if imported.as_shown:
        _restore_agreement(results, imported.as_shown, design)
    if imported.stopped:
        results["notes"].insert(0, {"code": "stopping_ignored", "text": STOPPING_IGNORED})
    return results | {"source": imported.source}


def _restore_agreement(results: Row, shown: Judgements, design: Design) -> None:
    """Measure agreement on what judges saw: a vote for `x+y` is one vote, however many systems it credits."""
    shown = shown.where(~np.isin(shown.judges, design.model_judges)[shown.judge])
    agreement = {
        question or design.questions[0].key: measure_agreement(shown.where(shown.question == code))
        for code, question in enumerate(shown.questions)
    }
    results["agreement"] = agreement[design.questions[0].key]
    for question in results.get("questions", ()):
        question["agreement"] = agreement.get(question["key"], question["agreement"])


def _refuse_if_none_is_valid(rows: Frame, account: Account) -> None:
    if account.invalid and not rows["answer"].test("invalid".__ne__).any():
        first = account.invalid_rows[0]
        cause = f"No row can be read. {first['cause']}"
        raise InputError(cause, "Check the column mapping.", rows.name, first["line"])


def _split_and_exclude(rows: Frame, layout: Layout, account: Account) -> tuple[Frame, Frame | None]:
    """Return the rows to analyse and, if joined systems were split, the counted ones among them unsplit."""
    options = layout.options
    joiner = (
        "" if options.split_systems is False else layout.tool.joiner or r"\+" * bool(options.split_systems)
    )
    names = {name for field in system_fields(rows) for name in rows[field].counts}
    if not joiner or not (joined := sum(bool(re.search(joiner, name)) for name in names)):
        return exclude(rows, options, account), None
    rows = replace(rows, records=np.arange(len(rows)))
    split = exclude(split_systems(rows, joiner, account), options, account)
    shown = rows.take(np.unique(split.records[is_counted(split)]))
    note = (
        f"Where a name joins systems that gave the same output ({joined:,} in all), each of them is credited."
    )
    if "system" not in rows:
        ties = int(shown["answer"].test("tie".__eq__).sum())
        note += (
            f" Agreement is measured on the {len(shown):,} judgements as shown, of which {ties:,} are ties."
        )
    account.notes.append(note)
    return split, shown


def _questions(rows: Frame, layout: Layout) -> list[Criterion]:
    options, kind = layout.options, "label" if layout.options.labels else _KINDS[layout.shape]
    lower = kind == "rating" and (options.lower_is_better or layout.tool.lower_is_better)
    if (options.lower_is_better or options.labels) and layout.shape != "score":
        cause = "Only scores can be categories, or be better when lower, and this file has none."
        raise InputError(cause, "Drop that option.", rows.name)
    unnamed = "score" if "system" in rows else "choice"
    questions = rows.get("question").take(is_counted(rows))
    keys = [questions[row] or unnamed for row in np.sort(np.unique(questions.codes, return_index=True)[1])]
    return [Criterion(key=key, kind=kind, lower_is_better=lower) for key in keys or [unnamed]]  # type: ignore[arg-type]


def _design(layout: Layout, *, simulated: bool) -> Design:
    options = layout.options
    rules = [f"chose-{name}" for name in options.drop_judges_choosing]
    item = layout.fields.get("item", [""])[0].lower()
    noun = (
        "prompt"
        if re.search("prompt|instruction|question", item)
        else "sentence"
        if "sent" in item
        else "item"
    )
    return Design(
        model_judges=options.model_judges,
        independent=options.independent,
        item_noun=layout.tool.item_noun or noun,
        simulated=simulated,
        screening=",".join(rules + [f"named-{len(options.drop_judges)}"] * bool(options.drop_judges)),
    )


def _remarks(rows: Frame, layout: Layout) -> Iterator[str]:
    item = layout.fields.get("item", [""])[0]
    if (
        item in TASK_COLUMNS
        and "system" not in rows
        and len({*rows["system_1"].counts, *rows["system_2"].counts}) > 2
    ):
        yield (
            f"Each {item} is taken as an item. If an item is in several, map the item to its id, or the "
            "ranking's intervals may be too narrow."
        )
    times = rows.get("seconds").counts
    if unreadable := sum(count for cell, count in times.items() if read_seconds(cell) is None):
        yield f"Times that are not a number of seconds are taken as unknown: {unreadable:,}."
