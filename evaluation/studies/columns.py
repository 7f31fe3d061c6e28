"""A table's columns and what each is for, to and from the configuration."""

from collections.abc import Mapping
from enum import StrEnum
from statistics import mean

from evaluation.studies import limits
from evaluation.studies.config import StudyConfig, Texts
from evaluation.studies.drafts import Revision
from evaluation.studies.materials import ORIGINAL_COLUMNS, SOURCE_COLUMNS, TAG_COLUMNS, count_words
from evaluation.studies.texts import ID_COLUMNS, Reader, spelling
from regen_core.errors import InputError
from regen_core.text.tables import Table, fold

ROWS_SAMPLED = 200


class Role(StrEnum):
    UNUSED = "unused"
    OUTPUT = "output"
    ID = "id"
    ORIGINAL = "original"
    SOURCE = "source"
    TAG = "tag"
    SYSTEM = "system"


LABELS = {
    Role.UNUSED: "Not used",
    Role.OUTPUT: "Outputs",
    Role.ID: "Sentence ids",
    Role.ORIGINAL: "Original sentences",
    Role.SOURCE: "Source texts",
    Role.TAG: "Tags",
    Role.SYSTEM: "System names",
}
_TITLES = {
    Role.ID: ID_COLUMNS,
    Role.SYSTEM: ("system", "system_name", "system_id", "model", "engine", "method"),
    Role.ORIGINAL: ORIGINAL_COLUMNS,
    Role.SOURCE: SOURCE_COLUMNS,
    Role.TAG: TAG_COLUMNS,
}
#: The keys of [sentences] that say where each is read from. The first two are a file and a column.
SENTENCE_KEYS = {
    Role.ORIGINAL: ("file", "column", "id_column", "system_column", "system_value", "sheet", "header"),
    Role.SOURCE: ("source_file", "source_column"),
    Role.TAG: ("tag_file", "tag_column"),
}


def guess_roles(table: Table) -> dict[str, Role]:
    """By the columns' names, and failing that by whether they hold running text."""
    cells = dict(
        zip(table.header, zip(*(row for _, row in table.rows[:ROWS_SAMPLED]), strict=True), strict=True)
    )
    wordy = [
        name for name, texts in cells.items() if mean([*map(count_words, filter(None, texts))] or [0]) > 1.5
    ]
    roles = {name: Role.OUTPUT if name in wordy else Role.UNUSED for name in table.header}
    for role, titles in _TITLES.items():
        fitting = wordy if role in (Role.ORIGINAL, Role.SOURCE) else table.header
        named = (name for title in titles for name in fitting if fold(name) == fold(title))
        if name := next(named, None):
            roles[name] = role
    outputs = [name for name, role in roles.items() if role == Role.OUTPUT]
    if len(outputs) > 2 and Role.SOURCE not in roles.values():
        roles |= {name: Role.SOURCE for name in outputs if fold(name) == "text"}
    return roles


def current_roles(config: StudyConfig, file: str, table: Table) -> dict[str, Role] | None:
    """None if the configuration names no column of this table."""
    sentences = config.sentences
    readers = [each for each in (sentences, *config.systems) if each.file == file]
    named = [(each.column, Role.ORIGINAL if each is sentences else Role.OUTPUT) for each in readers]
    if (sentences.source_file or sentences.file) == file:
        named.append((sentences.source_column, Role.SOURCE))
    if (sentences.tag_file or sentences.file) == file:
        named.append((sentences.tag_column, Role.TAG))
    if not any(column for column, _ in named):
        return None
    for each in readers:
        named += [(each.id_column, Role.ID), (each.system_column, Role.SYSTEM)]
    if all(each.id_column is None for each in readers) and (index := table.find(*ID_COLUMNS)) is not None:
        named.append((table.header[index], Role.ID))
    found = {fold(column): role for column, role in named if column}
    return {name: found.get(fold(name), Role.UNUSED) for name in table.header}


def apply_roles(revision: Revision, where: Texts, roles: Mapping[str, Role], *, system: str = "") -> None:
    """Makes the table's use what `roles` says. `system` names its only column of outputs."""
    file = str(where.file)
    single = _single_columns(roles, file)
    layout = where.model_dump(exclude_none=True) | {"id_column": single.get(Role.ID, "")}
    if Role.SYSTEM in single:
        layout["system_column"] = single[Role.SYSTEM]
    outputs = [name for name, role in roles.items() if role == Role.OUTPUT]
    if Role.SYSTEM in single:
        values = _system_names(revision, where, single, outputs)
        wanted = [(value, {"column": outputs[0], "system_value": value}) for value in values]
    else:
        wanted = [(system or column, {"column": column}) for column in outputs]
    _replace_systems(revision, file, [(name, layout | own) for name, own in wanted])
    sentences = revision.data["sentences"]
    release_file(sentences, file)
    for role, keys in SENTENCE_KEYS.items():
        if role in single:
            release_role(sentences, role)
            sentences |= layout if role == Role.ORIGINAL else {keys[0]: file}
            sentences[keys[1]] = single[role]


def release_role(sentences: dict[str, object], role: Role) -> None:
    """Forgets where the originals, the sources or the tags are read from, and keeps the other two."""
    for file, column in (SENTENCE_KEYS[Role.SOURCE], SENTENCE_KEYS[Role.TAG]):
        if sentences.get(column):
            sentences[file] = sentences.get(file) or sentences["file"]
    for key in SENTENCE_KEYS[role]:
        sentences.pop(key, None)


def release_file(sentences: dict[str, object], file: str) -> None:
    for role, keys in SENTENCE_KEYS.items():
        if sentences.get(keys[0]) == file:
            release_role(sentences, role)


def _single_columns(roles: Mapping[str, Role], file: str) -> dict[Role, str]:
    single: dict[Role, str] = {}
    for name, role in roles.items():
        if role not in (Role.UNUSED, Role.OUTPUT) and single.setdefault(role, name) != name:
            cause = f"Both “{single[role]}” and “{name}” are marked as {LABELS[role].lower()}."
            raise InputError(cause, "Choose one.", file)
    if not set(roles.values()) - {Role.UNUSED, Role.ID, Role.SYSTEM}:
        raise InputError("No column of texts is chosen.", "Mark one as outputs, or remove the table.", file)
    return single


def _system_names(revision: Revision, where: Texts, single: dict[Role, str], outputs: list[str]) -> list[str]:
    if len(outputs) != 1:
        cause = f"A table with a column of system names has one column of outputs, not {len(outputs)}."
        raise InputError(cause, "Mark just one, or do not use the system names.", where.file)
    if Role.ID not in single and single.keys() & SENTENCE_KEYS.keys():
        cause = "Each sentence has several rows, and nothing says which belong together."
        raise InputError(cause, "Mark the column of sentence ids.", where.file)
    table = Reader(revision.files).table(where)
    index, names = table.require(single[Role.SYSTEM]), dict[str, str]()
    for line, cells in table.rows:
        if not cells[index]:
            raise InputError("The row names no system.", "Fill it in, or remove the row.", where.file, line)
        names.setdefault(spelling(cells[index]), cells[index])
    if len(names) > limits.SYSTEMS:
        cause = f"“{single[Role.SYSTEM]}” names {len(names):,} systems, and the limit is {limits.SYSTEMS}."
        raise InputError(cause, "Check that it is the right column.", where.file)
    return list(names.values())


def _replace_systems(revision: Revision, file: str, wanted: list[tuple[str, dict[str, object]]]) -> None:
    """A system that is still wanted keeps the name that it was given, and its place in the design."""
    new = {(options["column"], options.get("system_value")): (name, options) for name, options in wanted}
    for old in [each for each in revision.data["systems"] if each.get("file") == file]:
        if kept := new.pop((old.get("column"), old.get("system_value")), None):
            systems = revision.data["systems"]
            systems[[each["name"] for each in systems].index(old["name"])] = {"name": old["name"], **kept[1]}
        else:
            revision.remove_system(old["name"])
    for name, options in new.values():
        revision.add_system(name, **options)
