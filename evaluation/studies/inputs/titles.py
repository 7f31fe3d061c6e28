"""What a table's columns hold, going by their titles and by whether they are running text."""

import re
from collections.abc import Iterable, Sequence
from enum import StrEnum
from statistics import mean

from regen_core.errors import InputError
from regen_core.text.conversations import read_turns
from regen_core.text.scripts import count_words
from regen_core.text.tables import Row, Table, fold

ROWS_SAMPLED = 200
# A longer cell under `document` is the document itself.
LONGEST_ID = 200


class Role(StrEnum):
    UNUSED = "unused"
    OUTPUT = "output"
    ID = "id"
    ORIGINAL = "original"
    SOURCE = "source"
    TAG = "tag"
    DOCUMENT = "document"
    SYSTEM = "system"


#: A column with one of these titles must tell the rows apart. Other id columns are used if they do.
ID_TITLES = ("id", "item", "item_id", "sentence_id", "sent_id", "segment_id", "seg_id")
_OTHER_IDS = (
    "question_id",
    "prompt_id",
    "uid",
    "example_id",
    "sample_id",
    "task_id",
    "doc_id",
    "idx",
    "index",
)
_DOCUMENTS = ("doc_id", "doc", "document", "document_id")
_SYSTEMS = {"system", "systemname", "systemid", "sysid", "model", "modelid", "modelname", "generator"}
_SYSTEMS |= {"engine", "method"}
_TAGS = {"tag", "domain", "genre", "category", "type", "dataset", "subset"}
_ID = re.compile(r"(^|[\W_])(u?u?id|qid|docid|idx|index|key|number|no|line|turn|doc)$|^column 1$|^unnamed")
# In order: a `reference_answer` is a reference, and an `input_text` a source.
_WORDS = {
    Role.ORIGINAL: r"originals?|references?|refs?|ref[a-d]|targets?|tgt|gold|truth",
    Role.SOURCE: r"sources?|src|prompts?|inputs?|questions?|instructions?|query|context|user|problem",
    Role.OUTPUT: r"outputs?|out|hypothes[ie]s|hyp|mt|translations?|predict(ions?|ed)?|preds?|responses?|resps"
    r"|generations?|generated|completions?|answers?|assistant|choices|results?|summary|reply|candidate",
}
_PLAIN = ("text", "sentence")
_TURN = re.compile(r"(?:turns|user|assistant)\.(\d+)(?:\.content)?$")


def role_of(title: str) -> Role:
    """Return what a title says that its column holds."""
    spaced = re.sub("(?<=[a-z])(?=[A-Z])", " ", title).lower()
    if fold(title) in _SYSTEMS:
        return Role.SYSTEM
    if fold(title) in _TAGS:
        return Role.TAG
    if fold(title) in map(fold, ID_TITLES) or _ID.search(spaced):
        return Role.ID
    if re.fullmatch(r"turns\.\d+(\.content)?", spaced):  # MT-Bench's questions.
        return Role.SOURCE
    words = re.findall("[a-z]+", spaced)
    found = [role for role, pattern in _WORDS.items() if any(re.fullmatch(pattern, each) for each in words)]
    if "original" in words and len(found) > 1:  # An `original_output` is an output.
        found = found[1:]
    return found[0] if found else Role.UNUSED


def turn_of(title: str) -> int | None:
    """Return the turn of a conversation that a column holds, if it holds one."""
    match = _TURN.search(title)
    return int(match[1]) if match else None


def conversation_roles(table: Table) -> dict[int, Role]:
    """Find the columns of whole conversations. One that ends with a reply is an output, unless so titled."""
    roles = {}
    for index, title in enumerate(table.header):
        if turns := read_turns(next((cells[index] for _, cells in table.rows if cells[index]), "")):
            usual = Role.SOURCE if turns[-1].speaker == "user" else Role.OUTPUT
            roles[index] = role_of(title) if role_of(title) in _WORDS else usual
    return roles


def is_part(table: Table, index: int, conversations: Iterable[int]) -> bool:
    """Say whether a column holds a part of one of these conversations."""
    return any(table.header[index].startswith(f"{table.header[each]}.") for each in conversations)


def wordy_columns(table: Table) -> list[int]:
    """List the columns that hold running text."""
    rows = table.rows[:: max(len(table.rows) // ROWS_SAMPLED, 1)]
    return [
        index
        for index in range(len(table.header))
        if mean([count_words(cells[index][:200]) for _, cells in rows if cells[index]] or [0]) > 1.5
    ]


def named_columns(table: Table, role: Role) -> list[int]:
    """List the columns whose titles give them a role. One such as `output_tokens` must be running text."""
    wordy = wordy_columns(table)
    named = [index for index, title in enumerate(table.header) if role_of(title) == role]
    return [index for index in named if index in wordy or table.header[index].isalpha() or role == Role.TAG]


def find_ids(
    table: Table,
    rows: Sequence[Row],
) -> list[int]:
    """Return the column of ids, after that of documents if segments are numbered within those."""

    def distinct(*indexes: int) -> bool:
        filled = all(cells[index] for _, cells in rows for index in indexes)
        return filled and len({tuple(cells[index] for index in indexes) for _, cells in rows}) == len(rows)

    if (index := table.find(*ID_TITLES)) is None:
        found = (each for title in _OTHER_IDS if (each := table.find(title)) is not None)
        return next(([each] for each in found if distinct(each)), [])
    document = table.find(*_DOCUMENTS)
    return (
        [document, index]
        if document is not None and not distinct(index) and distinct(document, index)
        else [index]
    )


def find_documents(table: Table, rows: Sequence[Row]) -> int | None:
    """Return the column that groups these rows into several documents, if its title says that one does."""
    if (index := table.find(*_DOCUMENTS, "article_id", "conversation_id")) is None:
        return None
    names = [cells[index] for _, cells in rows if cells[index]]
    return index if 1 < len(set(names)) < len(names) and max(map(len, names)) <= LONGEST_ID else None


def choose_column(table: Table, role: Role, name: str, key: str, among: Sequence[int]) -> int:
    """Return the one column of `among` that can be meant. If several can, ask for `key` to be set."""
    if len(among) == 1:
        return among[0]
    if role == Role.OUTPUT and (own := table.find(name)) in among and own is not None:
        return own
    talks = conversation_roles(table)
    whole = [index for index in among if talks.get(index) == role]
    among = [
        each for each in among if each in whole or not (each in talks or is_part(table, each, whole))
    ] or among
    filled = [index for index in among if any(cells[index] for _, cells in table.rows)]
    roles = {index: role_of(table.header[index]) for index in filled}
    wordy = wordy_columns(table) if role not in (Role.TAG, Role.DOCUMENT) else filled
    named = sorted({*whole, *named_columns(table, role)}.intersection(filled))
    plain = [index for index in filled if fold(table.header[index]) in _PLAIN]
    others = [index for index in wordy if roles.get(index) in (Role.UNUSED, Role.OUTPUT, Role.ID)]
    # Beside an output, a column called text may be the input or the output, so it is a rival.
    candidates = sorted({*named, *plain} if named and role == Role.OUTPUT else named or {*plain, *others})
    if len(candidates) == 1:
        return candidates[0]
    listed = ", ".join(table.header[index] for index in (candidates or among)[:30])
    cause = f"It is not clear which column holds the texts of “{name}”."
    raise InputError(cause, f"Set `{key}` to one of: {listed}.", table.name)
