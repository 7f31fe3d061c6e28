"""Asking for a column that was not recognised, with the likely answers."""

from collections.abc import Iterator

from regen_core.stats.common.figures import name_some
from regen_core.stats.importing.answers import usual_meaning
from regen_core.stats.importing.frame import CodedColumn, Frame
from regen_core.stats.importing.layout.fields import (
    ANSWERS,
    Fields,
    has_pair,
    holds_choices,
    holds_scores,
    system_names,
)
from regen_core.stats.importing.layout.names import is_criterion, is_named_as
from regen_core.stats.importing.layout.reshaping import (
    VALUE,
)
from regen_core.stats.importing.options import ImportOptions, NeedsMapping, Offer

_OFFERS = 4


def ask_for_columns(frame: Frame, fields: Fields, options: ImportOptions) -> NeedsMapping:
    """Return the question about the first field that is missing, with the columns that could be it."""
    used = {name for field, names in fields.items() if field not in ANSWERS for name in names}
    free = {name: column for name, column in frame.columns.items() if name not in used and column.counts}
    numbers = [name for name, column in free.items() if holds_scores(column)]
    if has_pair(fields, options):
        systems, missing = system_names(frame, fields, options), "choice"
        offers = _offer_each(
            "choice", [name for name in free if holds_choices(free[name], systems)] or numbers
        )
    elif "system" in fields:
        missing, offers = "score", _offer_each("score", numbers)
    else:
        missing, offers = "system", list(_offer_systems(free, [] if frame.gathered else numbers))
    flags = f"--column {missing}=COLUMN"
    if missing == "system":
        flags += "; for pairs, system_1 and system_2; or --key FILE for a table of each id's system"
    listed = ", ".join(name[:40] for name in list(frame.columns)[:60])
    mend = f"Map it ({flags}). The columns are: {listed}."
    return NeedsMapping(
        f"No column was recognised as the {missing}.", mend, frame.name, frame.header_line, offers
    )


def _offer_each(field: str, names: list[str]) -> list[Offer]:
    offers = [Offer(f"The {field} is in {name}", ImportOptions(columns={field: name})) for name in names]
    wide = [_offer_wide(each, names) for each in ("question", "judge") if 1 < len(names) <= 12]
    return [*offers[:_OFFERS], *wide]


def _offer_wide(field: str, names: list[str]) -> Offer:
    return Offer(
        f"Each of {name_some(names)} is one {field}", ImportOptions(wide=[f"{field}={','.join(names)}"])
    )


def _offer_systems(free: dict[str, CodedColumn], numbers: list[str]) -> Iterator[Offer]:
    if free.keys() >= {"winner", "loser"}:
        ranks = ImportOptions(wide=["rank=winner,loser"], answers={"winner": "1", "loser": "2"})
        yield Offer("Each row is a win of winner over loser", ranks)
        return
    for name, column in free.items():
        values = sorted(cell for cell in column.counts if _names_a_winner(cell))
        if (name == VALUE or is_named_as(name, "choice")) and len(values) == 2 and not holds_scores(column):
            label = f"The answers name the winner of two systems, {values[0]} and {values[1]}"
            yield Offer(label, ImportOptions(systems=values))
    if any(is_named_as(name, "score") for name in numbers):
        names = [
            name for name, column in free.items() if name not in numbers and 1 < len(column.counts) <= 100
        ]
        yield from (
            Offer(f"The system is in {name}", ImportOptions(columns={"system": name}))
            for name in names[:_OFFERS]
        )
    for pattern, part in (("{system}_{question}", -1), ("{question}_{system}", 0)):
        if sum("_" in name and is_criterion(name.split("_")[part]) for name in numbers) > 1:
            yield Offer(f"Columns are named {pattern}", ImportOptions(wide=[pattern]))
    if 1 < len(numbers) <= 30:
        yield _offer_wide("system", numbers)


def _names_a_winner(cell: str) -> bool:
    meaning = usual_meaning(cell)
    return meaning is None or meaning.choice in ("1", "2")
