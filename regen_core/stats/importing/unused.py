"""Looking through the columns that no field uses for any that could change the result."""

import re

from regen_core.stats.common.figures import name_some
from regen_core.stats.importing.account import Account
from regen_core.stats.importing.answers import is_number, read_number, read_truth, usual_meaning
from regen_core.stats.importing.frame import CodedColumn, Frame, are_equal, combine, is_determined, key_of
from regen_core.stats.importing.layout.fields import MOSTLY, holds_choices, holds_scores, system_names
from regen_core.stats.importing.layout.finding import Layout
from regen_core.stats.importing.layout.names import is_criterion, is_named_as, keys_of
from regen_core.stats.importing.layout.reshaping import VALUE
from regen_core.stats.importing.options import ImportOptions, NeedsMapping, Offer
from regen_core.stats.importing.rows import is_counted, is_regular
from regen_core.stats.importing.selection import count_repeats

_BOOKKEEPING = re.compile(
    r"time|date|second|duration|position|order|index|batch|page|trial|version|assignments|id$"
)
_CHECK = re.compile(
    "bad(ref)?|gold(en)?|(attention|quality)?(check|control)|attention|practice|tutorial|training|filler|qc"
)
_IS_CHECK = re.compile(f"is({_CHECK.pattern})|attentioncheck|practice")
_TYPE = re.compile("(type|kind|role|phase)$")
_WHICH = "Say which to use:"
#: Further columns that tell repeated answers apart have at most this many values.
_MOST_CRITERIA = 30


def check_unused(layout: Layout, rows: Frame, account: Account) -> None:
    """Ask about a further system, judge, answer or criterion. `rows` must match the layout's row for row."""
    if layout.tool.fixed:
        return
    used = {name for names in layout.fields.values() for name in names}
    used |= {mark.column for mark in layout.tool.marks}
    unused = {name: each for name, each in layout.frame.columns.items() if name not in used and each.counts}
    _ask_about_numbered(layout, list(unused))
    _ask_about_answers(layout, rows, unused, account)
    _ask_about_checks(rows, unused)
    if "judge" in rows and "item" in rows:
        _ask_about_repeats(rows, unused, layout)


def _ignore(names: list[str]) -> Offer:
    return Offer(f"Leave out {name_some(names)}", ImportOptions(ignore=[",".join(names)]))


def _stem(name: str) -> str:
    return re.sub(r"[\d\W_]+", "", re.sub(r"[ _.-][a-e]$", "", name.lower()))


def _ask_about_numbered(layout: Layout, unused: list[str]) -> None:
    """Ask about `system_3` beside `system_1`, or `vote 2` beside `vote`."""
    frame = layout.frame
    for field in (layout.shape, "system", "system_1", "judge"):
        for name in layout.fields.get(field, ()):
            others = [
                each
                for each in unused
                if _stem(each) == _stem(name) and not are_equal(frame[each], frame[name]).all()
            ]
            if others:
                offers = _offer_all(layout, [name, *others]) if field == layout.shape else []
                cause = f"{name} is used, but the file also has {name_some(others)}."
                raise NeedsMapping(cause, _WHICH, frame.name, frame.header_line, [*offers, _ignore(others)])


def _offer_all(layout: Layout, names: list[str]) -> list[Offer]:
    """Offer the ways to use several columns of answers."""
    every, field = ",".join(names), layout.shape
    if VALUE in names or field == "rank_1":
        return []
    by_judge = ImportOptions(
        wide=[f"judge={every}"], columns={field: VALUE} if field in layout.options.columns else {}
    )
    return [
        Offer("Each answers a question of its own", ImportOptions(columns={field: every})),
        Offer("Each is one judge's answer", by_judge),
    ]


def _ask_about_checks(rows: Frame, unused: dict[str, CodedColumn]) -> None:
    """Ask about a column that seems to mark some rows as attention checks or practice."""
    for name, column in unused.items():
        key = keys_of(name)[-1]
        if _IS_CHECK.fullmatch(key) and column.share(lambda cell: read_truth(cell) is not None) == 1:
            marks = [cell for cell in column.counts if read_truth(cell)]
        else:
            marks = (
                [cell for cell in column.counts if _CHECK.fullmatch(key_of(cell))]
                if _TYPE.search(key)
                else []
            )
        if (
            marks
            and (marked := column.test(marks.__contains__) & is_counted(rows)).any()
            and not marked.all()
        ):
            offers = [
                Offer("Leave those rows out", ImportOptions(where=[f"{name}!={cell}" for cell in marks])),
                Offer("Count them", ImportOptions(ignore=[name])),
            ]
            cause = (
                f"Rows where {name} is {' or '.join(marks)} look like checks or practice ({marked.sum():,})."
            )
            raise NeedsMapping(cause, "Say which:", rows.name, rows.first_line(marked), offers)


def _ask_about_answers(layout: Layout, rows: Frame, unused: dict[str, CodedColumn], account: Account) -> None:
    """Ask about columns that hold the same sort of values as the answers. If the user chose, only say so."""
    others = [name for name, column in unused.items() if _is_like_answers(name, column, layout, rows)]
    if not others:
        return
    field, chosen = layout.shape, layout.answer_columns
    if layout.options.columns.get(field) or layout.options.wide or field == "rank_1":
        account.notes.append(f"These columns look like answers too, and are not used: {name_some(others)}.")
        return
    offers = _offer_all(layout, [*chosen, *others])
    if (
        field == "choice"
        and all(map(holds_scores, map(unused.__getitem__, others)))
        and is_criterion(_stem(others[0]))
    ):
        stems = ",".join(dict.fromkeys(map(_stem, others)))
        offers = [Offer("Analyse those scores, and not the choices", ImportOptions(columns={"score": stems}))]
    cause = f"Besides the answers in {name_some(chosen)}, there seem to be more in {name_some(others)}."
    raise NeedsMapping(cause, _WHICH, rows.name, rows.header_line, [_ignore(others), *offers])


def _is_like_answers(name: str, column: CodedColumn, layout: Layout, rows: Frame) -> bool:
    if is_criterion(_stem(name)) and (holds_scores(column) or holds_choices(column, ())):
        return True
    if len(column.counts) < 2 or len(column.counts) > 1000 or _BOOKKEEPING.search(keys_of(name)[0]):
        return False
    answers = rows["answer"]
    if layout.shape in ("choice", "rank_1"):
        known = {*answers.counts, *system_names(layout.frame, layout.fields, layout.options)}
        alike = column.share(lambda cell: cell in known or (usual_meaning(cell) and not is_number(cell)))
        repeats = _restates(column, rows)
    else:
        scale = [number for cell in answers.counts if (number := read_number(cell)) is not None] or [0, -1]
        low, high = min(scale), max(scale)
        alike = column.share(lambda cell: (number := read_number(cell)) is not None and low <= number <= high)
        repeats = is_determined(column, answers) or not 2 * len(column.counts) >= min(len(scale), 20)
    describes = any(
        each in rows and len(rows) >= 2 * len(rows[each].counts) and is_determined(column, rows[each])
        for each in ("judge", "item", "system")
    )
    return alike >= MOSTLY and not repeats and not describes


def _restates(column: CodedColumn, rows: Frame) -> bool:
    """Tell whether a column only repeats a side's system, or the answer by its winner's name or its code."""

    def outcome(cell: str, one: str, two: str) -> str:
        meaning = usual_meaning(cell)
        side = meaning.choice if meaning and cell not in (one, two) else ""
        return {"1": one, "2": two, "": cell}.get(side, "tie")

    regular = is_regular(rows)
    pair = [rows["system_1"].take(regular), rows["system_2"].take(regular)]
    said, answers = (combine(outcome, each.take(regular), *pair) for each in (column, rows["answer"]))
    recoded = len(column.counts) < len(rows) / 2 and is_determined(column, rows["answer"])
    return recoded or any(are_equal(said, each).all() for each in (answers, *pair))


def _ask_about_repeats(rows: Frame, unused: dict[str, CodedColumn], layout: Layout) -> None:
    """Ask about a column that tells apart a judge's answers to what seems to be the same thing."""
    counted = is_counted(rows)
    some = rows.take(counted)
    if layout.options.repeats or (repeats := count_repeats(some)) < max(2, len(some) / 10):
        return
    for name, column in unused.items():
        column = column.take(counted)
        few = len(column.counts) <= min(_MOST_CRITERIA, len(some) / 2) or is_named_as(name, "item")
        if few and not re.search("time|date", name.lower()) and count_repeats(some, column) <= repeats / 10:
            offers = [
                Offer(f"{name} is the question asked", _with(layout, "question", name)),
                Offer(f"{name} tells one item from another", _with(layout, "item", name)),
                Offer(f"{name} is a turn or a part of the item", _with(layout, "turn", name)),
                Offer("They are repeats: keep them all", ImportOptions(repeats="all")),
            ]
            cause = f"{repeats:,} answers repeat a judge, an item and its systems, and differ in {name}."
            raise NeedsMapping(cause, "Say what it is:", rows.name, rows.header_line, offers)


def _with(layout: Layout, field: str, name: str) -> ImportOptions:
    names = [each for each in layout.fields.get(field, ()) if each != "(question)"]
    return ImportOptions(columns={field: ",".join([*names, name])})
