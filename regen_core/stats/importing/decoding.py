"""Turning the rows' answer codes into choices and scores, and asking about those that are not known."""

import re
import shlex
from collections.abc import Sequence
from functools import partial

import numpy as np

from regen_core.errors import InputError
from regen_core.stats.common.columns import Mask
from regen_core.stats.common.figures import name_some
from regen_core.stats.importing import answers as codes
from regen_core.stats.importing.account import Account
from regen_core.stats.importing.answers import Meaning, is_missing, is_number, plain, read_number
from regen_core.stats.importing.frame import CodedColumn, Frame, combine, group, key_of
from regen_core.stats.importing.layout.finding import Layout
from regen_core.stats.importing.layout.marks import join_spans
from regen_core.stats.importing.options import ImportOptions, NeedsMapping, Offer
from regen_core.stats.importing.rows import is_regular, spelling_of

_INVALID, _NAME = Meaning("invalid"), Meaning("name")
#: Unknown answers that recur are slips, and not a code, only while they are rarer than this.
_SLIPS = 0.02


def decode_answers(rows: Frame, layout: Layout, account: Account) -> Frame:
    """Return the rows with a choice and a `grade`, or a score, in place of each `answer`."""
    if layout.shape == "choice":
        return _decode_choices(rows, layout, account)
    if layout.shape == "rank_1":
        return _compare_ranks(rows, account)
    if layout.options.labels:
        return account.leave_out(rows, ~rows["answer"].test(bool), "no answer")
    rows = _decode_scores(rows, layout, account)
    return _add_up(rows) if layout.tool.repeats == "sum" else rows


def _decode_choices(rows: Frame, layout: Layout, account: Account) -> Frame:
    regular = is_regular(rows)
    counts = rows["answer"].take(regular).counts
    total = sum(counts.values())
    given, usual = _find_meanings(list(counts), layout)
    find_side = partial(_find_side, given, usual, key_of(layout.fields["choice"][0]))
    sides = combine(find_side, rows["answer"], rows["system_1"], rows["system_2"])
    _refuse_ambiguity(rows, regular & sides.test("ambiguous".__eq__))
    naming = rows["answer"].take(sides.test(lambda side: "name" in side)).counts
    meanings = usual | dict.fromkeys(naming, _NAME) | given
    graded = any(each.grade != 1 for each in meanings.values())
    unknown = {answer: count for answer, count in counts.items() if _is_unknown(answer, count, meanings)}
    real = [answer for answer in counts if answer in unknown or meanings.get(answer, _INVALID) != _INVALID]
    if on_a_scale := any(map(is_number, unknown)) and all(
        is_number(each) for each in real if each in meanings
    ):
        meanings = given  # On a longer scale, 1 and 2 need not be sides.
    account.explain(
        counts, {a: meanings[a].describe(graded=graded) if a in meanings else None for a in counts}
    )
    if unknown and (on_a_scale or any(map(codes.mentions_a_side, unknown)) or not _are_slips(unknown, total)):
        known = "1, 2, tie, both_bad or invalid; 1+ and 2+ are clearer wins"
        raise _ask(rows, unknown, total, known, codes.offer_scales(real))
    choices = sides.map(lambda side: side.removeprefix("name").replace("ambiguous", "") or "invalid")
    causes = rows["answer"].map(lambda answer: _cause(answer, "a side, a system of its pair or a tie"))
    account.reject(rows, causes.put(~regular | choices.test("invalid".__ne__), ""))
    grades = rows["answer"].map(lambda answer: repr(meanings.get(answer, _INVALID).grade) * graded)
    grades = grades.put(choices.test(lambda choice: graded and choice not in ("1", "2")), "0")
    return rows.assign({"answer": choices, "grade": grades})


def _find_side(
    given: dict[str, Meaning], usual: dict[str, Meaning], column: str, answer: str, one: str, two: str
) -> str:
    """Return a choice, with `name` before it if the answer names the winner; "ambiguous"; or ""."""
    if answer in given:
        return given[answer].choice
    side, names = usual.get(answer), [one, two]
    if not side and answer not in names:
        answer, names = spelling_of(answer), list(map(spelling_of, names))
    if answer not in names or (side and column == "choice"):
        return side.choice if side else ""
    named = str(names.index(answer) + 1)
    return "ambiguous" if side and side.choice != named and column != "winner" else f"name{named}"


def _find_meanings(answers: list[str], layout: Layout) -> tuple[dict[str, Meaning], dict[str, Meaning]]:
    """Return the meanings that the user or the tool gives, and the usual ones of the other answers."""
    stated = codes.given_meanings({**layout.tool.answers, **layout.options.answers})
    given = {answer: stated[plain(answer)] for answer in answers if plain(answer) in stated}
    sides = [layout.fields.get(side, [side])[0] for side in ("system_1", "system_2")]
    usual = codes.guess_meanings(answers, stated, sides)
    if layout.tool.weighted:
        weighted = {answer: codes.weighted_meaning(answer) for answer in answers if answer not in given}
        usual |= {answer: meaning for answer, meaning in weighted.items() if meaning}
    return given, usual


def _refuse_ambiguity(rows: Frame, ambiguous: Mask) -> None:
    if ambiguous.any():
        raise InputError(
            f"The answer “{rows['answer'][int(np.argmax(ambiguous))]}” could be a side of the screen or the "
            "system of that name.",
            "Call the column “choice” if it holds sides, or “winner” if it holds systems.",
            rows.name,
            rows.first_line(ambiguous),
        )


def _is_unknown(answer: str, count: int, meanings: dict[str, Meaning]) -> bool:
    """Tell an unknown answer from a known or missing one. A recurring "none" may be a choice of neither."""
    return answer not in meanings and (not is_missing(answer) or (count > 1 and answer.lower() == "none"))


def _are_slips(unknown: dict[str, int], total: int) -> bool:
    share = sum(unknown.values()) / total
    return share < _SLIPS or (share <= 0.5 and max(unknown.values()) == 1 and len(unknown) <= 3)


def _ask(
    rows: Frame, unknown: dict[str, int], total: int, meanings: str, offers: Sequence[Offer]
) -> NeedsMapping:
    order = sorted(unknown, key=lambda answer: -unknown[answer])
    named = name_some([f"“{answer[:60]}”" for answer in order])
    example = shlex.quote(f"{order[0][:60]}=MEANING")
    return NeedsMapping(
        f"{sum(unknown.values()):,} of {total:,} answers are not known: {named}.",
        f"Say what each means, as in --answer {example} ({meanings}).",
        rows.name,
        rows.first_line(rows["answer"].test(unknown.__contains__)),
        offers,
    )


def _cause(answer: str, wanted: str) -> str:
    return f"The answer “{answer[:80]}” is not {wanted}." if answer else "The answer is empty."


def _compare_ranks(rows: Frame, account: Account) -> Frame:
    """Give the win to the lower of two ranks."""

    def compare(*cells: str) -> str:
        one, two = map(read_number, cells)
        if one is None or two is None or min(one, two) < 0:
            return f"“{cells[one is not None and one >= 0][:80]}” is not a rank."
        return "tie" if one == two else "1" if one < two else "2"

    choices = combine(compare, rows["answer"], rows["rank_2"])
    causes = choices.map(lambda choice: choice * (choice not in ("1", "2", "tie")))
    account.reject(rows, causes)
    return rows.assign({"answer": choices}).take(~causes.test(bool))


def _decode_scores(rows: Frame, layout: Layout, account: Account) -> Frame:
    """Look only at the answers that are not plain numbers on the scale, since all the rest may differ."""
    stated = {
        code: each for code, each in layout.tool.answers.items() if each == "invalid" or is_number(each)
    }
    given, regular = codes.given_scores({**stated, **layout.options.answers}), is_regular(rows)
    _refuse_thousands(
        rows, [answer for answer in rows["answer"].values if "," in answer and is_number(answer)]
    )
    numbers = rows["answer"].numbers(read_number)
    doubtful = codes.find_missing_codes(numbers[regular & ~np.isnan(numbers)])
    odd = np.isnan(numbers) | np.isin(
        numbers, [*doubtful, *(float(each) for each in given if is_number(each))]
    )
    if not odd.any():
        return rows
    scores = {
        each: given.get(plain(each), codes.usual_score(each)) for each in rows["answer"].take(odd).counts
    }
    counts = rows["answer"].take(odd & regular).counts
    unknown = {
        answer: count
        for answer, count in counts.items()
        if plain(answer) not in given and not is_missing(answer) and scores[answer] in (None, *doubtful)
    }
    account.explain(counts, {each: None if each in unknown else _describe(scores[each]) for each in counts})
    total, must_know = int(regular.sum()), any(map(is_number, unknown)) or layout.tool.repeats == "sum"
    if unknown and (must_know or not _are_slips(unknown, total)):
        raise _ask(rows, unknown, total, "a number, or invalid", _offer_for_scores(unknown, layout))
    invalid = odd & rows["answer"].test(lambda answer: scores.get(answer) is None)
    bad = rows.take(invalid & regular)
    account.reject(bad, CodedColumn.of(_cause(answer, f"a {layout.shape}") for answer in bad["answer"]))
    return rows.assign({"answer": rows["answer"].map(lambda cell: str(scores.get(cell, cell)))}).take(
        ~invalid
    )


def _refuse_thousands(rows: Frame, with_commas: list[str]) -> None:
    """Refuse scores such as 1,234 unless some other shows that the file has decimal commas."""
    if with_commas and all(re.fullmatch(r"-?[1-9]\d{0,2},\d{3}", each) for each in with_commas):
        cause = f"The comma in “{with_commas[0]}” could mark thousands or decimals."
        line = rows.first_line(rows["answer"].test(with_commas[0].__eq__))
        raise InputError(cause, "Write the scores with a decimal point and no commas.", rows.name, line)


def _describe(score: float | None) -> str:
    return "not an answer" if score is None else f"{score:g}"


def _offer_for_scores(unknown: dict[str, int], layout: Layout) -> list[Offer]:
    if all(map(is_number, unknown)):
        return [
            Offer("It marks a missing answer", ImportOptions(answers=dict.fromkeys(unknown, "invalid"))),
            Offer("It is a real score", ImportOptions(answers={each: each for each in unknown})),
        ]
    categories = Offer("The answers are categories, in no order", ImportOptions(labels=True))
    return [categories] * (layout.shape == "score" and not layout.tool.fixed)


def _add_up(rows: Frame) -> Frame:
    """Sum the penalties that a judge gave to one output."""
    outputs = group(*(rows.get(name) for name in ("judge", "item", "document", "question", "system")))
    totals = np.bincount(outputs, rows["answer"].numbers(read_number))
    first = np.sort(np.unique(outputs, return_index=True)[1])
    sums = {"answer": CodedColumn.of(f"{total:.10g}" for total in totals[outputs[first]])}
    if "spans" in rows:
        sums["spans"] = join_spans(rows["spans"], outputs).take(outputs[first])
    return rows.take(first).assign(sums)
