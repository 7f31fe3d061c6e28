"""Errors that judges start from, such as a model's: read from a table, and stored with each output."""

import json
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from evaluation.config.study import StudyConfig
from evaluation.models import Output, Study
from evaluation.storage.files import open_file
from regen_core.errors import InputError
from regen_core.questions.spans import MOST_SPANS, ErrorRow, Spans
from regen_core.text.tables import Table, read_table

FIELDS = ("quote", "occurrence", "start", "end", "severity", "category")
#: The line of the table and the error, by system and item.
Listed = dict[str, dict[str, list[tuple[int, Mapping[str, Any]]]]]


def store_prefill(study: Study, config: StudyConfig) -> None:
    Output.objects.bulk_update(prefill_outputs(study, config), ["details"], batch_size=500)


def prefill_outputs(study: Study, config: StudyConfig) -> list[Output]:
    """Return the outputs with their errors in their details, or refuse a table that does not fit them."""
    for question in config.questions:
        if isinstance(question, Spans) and question.prefill_file:
            with open_file(study.files.get(name=question.prefill_file)) as source:
                table = read_table(source, expect=["item", "id", "system", "spans", *FIELDS])
            listed = list_errors(table, config.names)
            outputs = list(Output.objects.filter(system__study=study).select_related("system", "item"))
            _check_names(table, listed, config.names, set(study.items.values_list("key", flat=True)))
            for output in outputs:
                errors = listed[output.system.name][output.item.key]
                if len(errors) > MOST_SPANS:
                    cause = f"An output has {len(errors):,} errors."
                    raise InputError(cause, f"Keep {MOST_SPANS} at most.", table.name, errors[0][0])
                rows = [_read_error(question, output.text, error, table.name, line) for line, error in errors]
                output.details |= {"prefill": {question.key: question.mark(output.text, rows)}}
            return outputs
    return []


def list_errors(table: Table, systems: Sequence[str]) -> Listed:
    """Read a row for each error, or JSON lists of them in `spans` or in a `NAME_spans` for each system."""
    listed: Listed = defaultdict(lambda: defaultdict(list))
    item = table.require("item", "id")
    for line, cells in table.rows:
        try:
            for system, errors in _row_errors(table, cells, systems):
                listed[system][cells[item]] += [(line, dict(error)) for error in errors]
        except InputError:
            raise
        except (ValueError, TypeError):
            mend = 'Write them as in [{"quote": "a word", "severity": "minor"}].'
            raise InputError("The spans are not a JSON list of errors.", mend, table.name, line) from None
    return listed


def _row_errors(table: Table, cells: Sequence[str], systems: Sequence[str]) -> Iterator[tuple[str, Any]]:
    def cell(name: str) -> str:
        return "" if (at := table.find(name)) is None else cells[at]

    if wide := [name for name in systems if table.find(f"{name}_spans") is not None]:
        yield from ((name, json.loads(cell(f"{name}_spans") or "[]")) for name in wide)
    elif table.find("spans") is not None:
        yield cells[table.require("system")], json.loads(cell("spans") or "[]")
    else:
        table.require("quote", "start")
        table.require("severity")
        error = {name: cell(name) for name in FIELDS}
        yield cells[table.require("system")], [error] * any(error.values())


def _check_names(table: Table, listed: Listed, systems: Sequence[str], items: set[str]) -> None:
    if lacking := [name for name in systems if name not in listed]:
        cause = f"There is no row for “{lacking[0]}”, so only the other systems' errors would be shown."
        raise InputError(cause, "Add its errors, or a row with only an item and its name.", table.name)
    if unknown := [key for name in systems for key in listed[name] if key not in items]:
        mend = "Name items by their ids, or if they have none, by their line numbers from 1."
        raise InputError(f"The study has no item “{unknown[0][:80]}”.", mend, table.name)


def _read_error(question: Spans, text: str, error: Mapping[str, Any], file: str, line: int) -> ErrorRow:
    quote, occurrence, start, end, severity, category = (
        "" if error.get(name) is None else str(error[name]) for name in FIELDS
    )
    start, end, occurrence = (number.removesuffix(".0") for number in (start, end, occurrence))
    if (start or end) and not (start.isdecimal() and end.isdecimal()):
        cause = f"The offsets are “{start[:20]}” and “{end[:20]}”."
        raise InputError(cause, "Give two whole numbers, or leave both empty.", file, line)
    known = {each.casefold(): each for each in question.categories}
    where = f"{start}:{end}" if start or end else occurrence
    row = ErrorRow(
        where, quote, severity.lower().replace("critical", "major"), known.get(category.casefold(), "")
    )
    try:
        span = question.read_row(text, row)
    except ValueError as problem:
        raise InputError(
            f"The error “{quote[:80] or where}” cannot be used.", str(problem), file, line
        ) from None
    if (start or end) and " ".join(quote.split()) not in " ".join(span.quote.split()):
        cause = f"The output has “{span.quote[:80]}” from {start} to {end}, not “{quote[:80]}”."
        raise InputError(cause, "Count code points from 0, or give only the quote.", file, line)
    return row
