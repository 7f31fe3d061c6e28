"""Recognises a file by its header, and finds the column that holds each field."""

from dataclasses import dataclass

from regen_core.stats.importing.options import ImportOptions, NeedsMapping
from regen_core.text.tables import TableStream, fold

SIDES = [("1", "2"), ("a", "b"), ("left", "right"), ("x", "y")]
SYSTEM_COLUMNS = [
    ("system_1", "system_2"),
    ("system1Id", "system2Id"),
    ("left", "right"),
    *((f"{stem}_{one}", f"{stem}_{two}") for one, two in SIDES for stem in ("system", "model", "sys")),
    ("left_system", "right_system"),
    ("left_model", "right_model"),
]
TEXT_COLUMNS = [
    (f"{stem}_{one}", f"{stem}_{two}")
    for one, two in SIDES
    for stem in ("text", "output", "response", "sentence", "translation")
]
NAMES = {
    "judge": ["judge", "judge_id", "worker", "worker_id", "annotator", "annotator_id", "rater", "rater_id"],
    "item": [
        "item",
        "item_id",
        "question_id",
        "prompt_id",
        "sentence_id",
        "segment_id",
        "prompt",
        "question",
    ],
    "choice": ["choice", "winner", "preference", "preferred", "answer", "vote", "label"],
    "rank_1": ["system1rank", "rank_1"],
    "rank_2": ["system2rank", "rank_2"],
    "seconds": ["seconds"],
    "tag": ["tag"],
    "simulated": ["simulated"],
}
NAMES["judge"] += ["participant", "participant_id", "PROLIFIC_PID", "user_id", "user"]
NAMES["item"] += ["sentence", "segment"]
STANDING = {name: [name] for name in ("kind", "counted", "excluded_reason", "optional_stopping")}
OWN_NAMES = {
    "regen": STANDING,
    "wmt": {"judge": ["judgeID"], "item": ["srcIndex"], "source": ["srclang"], "target": ["trglang"]},
    "arena": {"won_1": ["winner_model_a"], "won_2": ["winner_model_b"], "won_tie": ["winner_tie"]},
    "mturk": {
        "judge": ["WorkerId"],
        "item": [*NAMES["item"], "HITId"],
        "seconds": ["WorkTimeInSeconds"],
        "status": ["AssignmentStatus"],
    },
    "crowdflower": {
        "judge": ["_worker_id"],
        "item": [*NAMES["item"], "_unit_id"],
        "golden": ["_golden"],
        "tainted": ["_tainted"],
    },
    "table": STANDING,
}
SIGNS: dict[str, list[tuple[str, ...]]] = {
    "wmt": [("system1Id", "system1rank", "system2Id", "system2rank")],
    "mturk": [("HITId", "WorkerId")],
    "crowdflower": [("_unit_id", "_worker_id")],
    "regen": [("judge", "item", "system_1", "system_2", "choice")],
    "arena": [(*systems, winner) for systems in SYSTEM_COLUMNS for winner in ("winner", "winner_model_a")],
}


@dataclass(frozen=True)
class Layout:
    format: str
    columns: dict[str, int]
    """Field -> index, for the fields that the file has."""
    rankings: list[tuple[int, int]]
    """The system and rank columns, where an answer is a set of ranks."""


def likely_columns(options: ImportOptions) -> list[str]:
    """Names that help the table reader to tell the header from a title above it."""
    signs = [name for each in SIGNS.values() for names in each for name in names]
    return list(dict.fromkeys([*filter(None, options.columns.values()), *signs]))


def find_layout(table: TableStream, options: ImportOptions) -> Layout:
    form, columns = guess_columns(table, options)
    _check(table, columns, options)
    return Layout(form, columns, _rankings(table, columns, options))


def guess_columns(table: TableStream, options: ImportOptions) -> tuple[str, dict[str, int]]:
    """The format, and the columns that are mapped or recognised, be they enough or not."""
    form = options.format or _recognise(table)
    columns = {field: table.require(name) for field, name in options.columns.items() if name}
    for stem, candidates in (("system", SYSTEM_COLUMNS), ("text", TEXT_COLUMNS)):
        for names in candidates:
            one, two = (_find(table, form, [name]) for name in names)
            if one is not None and two is not None:
                columns = {f"{stem}_1": one, f"{stem}_2": two} | columns
                break
    for field, aliases in (NAMES | OWN_NAMES[form]).items():
        if field not in columns and (index := _find(table, form, aliases)) is not None:
            columns[field] = index
    answers = [at for at, name in enumerate(table.header) if name.casefold().startswith("answer.")]
    if form == "mturk" and len(answers) == 1:
        columns.setdefault("choice", answers[0])
    return form, {field: index for field, index in columns.items() if options.columns.get(field) != ""}


def _recognise(table: TableStream) -> str:
    present = set(map(fold, table.header))
    fits = (form for form, signs in SIGNS.items() if any(present >= set(map(fold, each)) for each in signs))
    return next(fits, "table")


def _find(table: TableStream, form: str, names: list[str]) -> int | None:
    prefixes = ("", "Input.", "Answer.") if form == "mturk" else ("",)
    return table.find(*(prefix + name for name in names for prefix in prefixes))


def _check(table: TableStream, columns: dict[str, int], options: ImportOptions) -> None:
    missing = [] if options.systems else [name for name in ("system_1", "system_2") if name not in columns]
    if not any(columns.keys() >= each for each in ({"choice"}, {"rank_1", "rank_2"}, {"won_1", "won_2"})):
        missing.append("choice")
    if missing:
        flags = " ".join(f"--column {name}=COLUMN" for name in missing)
        listed = ", ".join(name[:40] for name in table.header[:60])
        raise NeedsMapping(
            f"No column was recognised as {' or '.join(missing)}.",
            f"Map {'them' if missing[1:] else 'it'} ({flags}). The columns are: {listed}.",
            table.name,
            table.header_line,
        )


def _rankings(table: TableStream, columns: dict[str, int], options: ImportOptions) -> list[tuple[int, int]]:
    if options.columns.get("choice") or not columns.keys() >= {"rank_1", "rank_2"}:
        return []
    rankings = [(columns.get(f"system_{n}", -1), columns[f"rank_{n}"]) for n in (1, 2)]
    while True:
        system, rank = (table.find(f"system{len(rankings) + 1}{end}") for end in ("Id", "rank"))
        if system is None or rank is None:
            return rankings
        rankings.append((system, rank))
