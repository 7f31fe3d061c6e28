"""A table's columns and what each is for, to and from the configuration."""

from collections.abc import Mapping

from evaluation.config import limits
from evaluation.config.study import StudyConfig, parse_config
from evaluation.config.systems import Texts
from evaluation.studies.drafts.revising import Revision
from evaluation.studies.inputs.materials import table_layout
from evaluation.studies.inputs.texts import ColumnReader, spelling
from evaluation.studies.inputs.titles import (
    ROWS_SAMPLED,
    Role,
    conversation_roles,
    find_documents,
    find_ids,
    is_part,
    role_of,
    turn_of,
    wordy_columns,
)
from regen_core.errors import InputError
from regen_core.text.formatting import look_like_markdown
from regen_core.text.media import is_zip, media_kind
from regen_core.text.tables import Row, Table, fold

LABELS = {
    Role.UNUSED: "Not used",
    Role.OUTPUT: "Outputs",
    Role.ID: "Item ids",
    Role.ORIGINAL: "Originals or references",
    Role.SOURCE: "Sources or prompts",
    Role.TAG: "Tags",
    Role.DOCUMENT: "Document ids",
    Role.SYSTEM: "System names",
}
#: The keys of [sentences] that say where each is read from. The first two are a file and a column.
SENTENCE_KEYS = {
    Role.ORIGINAL: ("file", "column", "id_column", "system_column", "system_value", "sheet", "header"),
    Role.SOURCE: ("source_file", "source_column"),
    Role.TAG: ("tag_file", "tag_column"),
    Role.DOCUMENT: ("document_file", "document_column"),
}
#: What data sets of summaries and answers call the text that was read. Only running text is taken for it.
_READ = ("article", "document", "doc", "passage", "story", "dialogue", "transcript")


def guess_roles(table: Table) -> dict[str, Role]:
    """Guess by the columns' titles, and failing that by whether they hold running text."""
    wordy, roles = wordy_columns(table), dict[str, Role]()
    talks = conversation_roles(table)
    for index, title in enumerate(table.header):
        role, filled = talks.get(index, role_of(title)), sum(bool(cells[index]) for _, cells in table.rows)
        if role not in (Role.SYSTEM, Role.TAG) and index not in wordy:
            role = Role.UNUSED
        elif role in (Role.UNUSED, Role.ID) or (role == Role.ORIGINAL and is_zip(table.name)):
            role = Role.OUTPUT
        taken = role != Role.OUTPUT and role in roles.values()
        sparse = role != Role.OUTPUT and 2 * filled <= len(table.rows)
        aside = (turn_of(title) or 1) > 1 or title.startswith("supplemental") or is_part(table, index, talks)
        roles[title] = Role.UNUSED if taken or sparse or aside else role
    if (document := find_documents(table, _first_rows(table, roles))) is not None:
        roles[table.header[document]] = Role.DOCUMENT
    if ids := _usual_ids(table, roles):
        roles[table.header[ids[-1]]] = Role.ID
    outputs = [name for name, role in roles.items() if role == Role.OUTPUT]
    if Role.SOURCE not in roles.values() and (source := _source_among(outputs)):
        roles[source] = Role.SOURCE
    return roles


def _source_among(titles: list[str]) -> str | None:
    """Return the column that the others were made from, if a title that is vague by itself suggests one."""
    rival = len(titles) > 2 or Role.OUTPUT in map(role_of, titles)
    wanted = (*_READ, "text") if rival else _READ if len(titles) > 1 else ()
    return next((title for each in wanted for title in titles if fold(title) == each), None)


def _usual_ids(table: Table, roles: Mapping[str, Role]) -> list[int]:
    """Return the columns of ids that are used if none is named."""
    return find_ids(table, _first_rows(table, roles))


def _first_rows(table: Table, roles: Mapping[str, Role]) -> list[Row]:
    """Return a row for each sentence: in a long table, the first system's."""
    system = next((table.header.index(name) for name, role in roles.items() if role == Role.SYSTEM), None)
    return [row for row in table.rows if system is None or row[1][system] == table.rows[0][1][system]]


def current_roles(config: StudyConfig, file: str, table: Table) -> dict[str, Role] | None:
    """Return each column's role, or None if the configuration names no column of this table."""
    sentences = config.sentences
    readers = [each for each in (sentences, *config.systems) if each.file == file]
    named = [(each.column, Role.ORIGINAL if each is sentences else Role.OUTPUT) for each in readers]
    if (sentences.source_file or sentences.file) == file:
        named.append((sentences.source_column, Role.SOURCE))
    if (sentences.tag_file or sentences.file) == file:
        named.append((sentences.tag_column, Role.TAG))
    if (sentences.document_file or sentences.file) == file:
        named.append((sentences.document_column, Role.DOCUMENT))
    if not any(column for column, _ in named):
        return None
    for each in readers:
        named += [(each.id_column, Role.ID), (each.system_column, Role.SYSTEM)]
    found = {fold(column): role for column, role in named if column}
    roles = {name: found.get(fold(name), Role.UNUSED) for name in table.header}
    is_usual = sentences.document_column is None and not sentences.document_file
    if is_usual and (document := find_documents(table, _first_rows(table, roles))) is not None:
        roles[table.header[document]] = Role.DOCUMENT
    if all(each.id_column is None for each in readers) and (ids := _usual_ids(table, roles)):
        roles[table.header[ids[-1]]] = Role.ID
    return roles


def apply_roles(revision: Revision, where: Texts, roles: Mapping[str, Role], *, system: str = "") -> None:
    """Use the table as `roles` says. `system` names its column of outputs, if it has only one."""
    file, table = str(where.file), ColumnReader(revision.files).table(where)
    single = _single_columns(roles, file)
    layout = where.model_dump(exclude_none=True)
    usual = [table.header[index] for index in _usual_ids(table, roles)]
    if single.get(Role.ID) != (usual[-1] if usual else None):
        layout["id_column"] = single.get(Role.ID, "")
    outputs = [name for name, role in roles.items() if role == Role.OUTPUT]
    if Role.SYSTEM in single:
        layout["system_column"] = single[Role.SYSTEM]
        values = _system_names(table, single, outputs)
        wanted = [(value, {"column": outputs[0], "system_value": value}) for value in values]
    else:
        layout |= {"system_column": ""} if Role.SYSTEM in map(role_of, table.header) else {}
        alone = system if len(outputs) == 1 else ""
        wanted = [(alone or column, {"column": column}) for column in outputs]
    if not revision.data["systems"]:
        _guess_format(revision, [text for title in outputs for text in table.column(title)[:ROWS_SAMPLED]])
    _replace_systems(revision, file, [(name, layout | own) for name, own in wanted])
    sentences = revision.data["sentences"]
    release_file(sentences, file)
    for role, keys in SENTENCE_KEYS.items():
        if role in single:
            release_role(sentences, role)
            sentences |= layout if role == Role.ORIGINAL else {keys[0]: file}
            sentences[keys[1]] = single[role]
    document = find_documents(table, _first_rows(table, roles))
    if document is not None and table.header[document] in roles and not sentences.get("document_file"):
        sentences["document_column"] = ""
    if not outputs and Role.ORIGINAL not in single:
        _keep_layout(revision, layout)


def _guess_format(revision: Revision, texts: list[str]) -> None:
    """Show a study's first outputs as what they seem to be. The admin can change that."""
    if guess := max(map(media_kind, texts), default="") or "markdown" * look_like_markdown(texts):
        revision.data.setdefault("display", {})["format"] = guess


def _keep_layout(revision: Revision, layout: dict[str, object]) -> None:
    """Store how to read a table of only sources or tags, in the one set of keys that [sentences] has."""
    sentences, file = revision.data["sentences"], str(layout["file"])
    own = {key: value for key, value in layout.items() if key != "file"}
    for key, value in own.items():
        if key == "id_column" or not sentences.get("file"):
            sentences.setdefault(key, value)
    stored = table_layout(parse_config(revision.data), file).model_dump() | {
        "id_column": sentences.get("id_column")
    }
    if any(stored[key] != value for key, value in own.items() if value != ""):
        cause = "This table needs its own sheet, header or ids, and the study's originals have set those."
        raise InputError(cause, "Save it as a plain table whose ids are in a column called id.", file)


def release_role(sentences: dict[str, object], role: Role) -> None:
    """Forget where the originals, sources, tags or documents are read from, and keep the others."""
    for file, column in (SENTENCE_KEYS[Role.SOURCE], SENTENCE_KEYS[Role.TAG], SENTENCE_KEYS[Role.DOCUMENT]):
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


def _system_names(table: Table, single: dict[Role, str], outputs: list[str]) -> list[str]:
    if len(outputs) != 1:
        cause = f"A table with a column of system names has one column of outputs, not {len(outputs)}."
        raise InputError(cause, "Mark just one, or do not use the system names.", table.name)
    index, names = table.require(single[Role.SYSTEM]), dict[str, str]()
    for line, cells in table.rows:
        if not cells[index]:
            raise InputError("The row names no system.", "Fill it in, or remove the row.", table.name, line)
        names.setdefault(spelling(cells[index]), cells[index])
    if len(names) > limits.SYSTEMS:
        cause = f"“{single[Role.SYSTEM]}” names {len(names):,} systems, and the limit is {limits.SYSTEMS}."
        raise InputError(cause, "Check that it is the right column.", table.name)
    return list(names.values())


def _replace_systems(revision: Revision, file: str, wanted: list[tuple[str, dict[str, object]]]) -> None:
    """Replace a table's systems. One that is still wanted keeps its name and its place in the design."""
    new = {(options["column"], options.get("system_value")): (name, options) for name, options in wanted}
    for old in [each for each in revision.data["systems"] if each.get("file") == file]:
        if kept := new.pop((old.get("column"), old.get("system_value")), None):
            systems = revision.data["systems"]
            systems[[each["name"] for each in systems].index(old["name"])] = {"name": old["name"], **kept[1]}
        else:
            revision.remove_system(old["name"])
    for name, options in new.values():
        revision.add_system(name, **options)
