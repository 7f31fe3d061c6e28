"""What a heap of files is for, going by their names. The admin sees each guess and can change it."""

import re
from collections.abc import Mapping, Sequence

from evaluation.config.systems import Texts
from evaluation.studies.drafts.columns import SENTENCE_KEYS, apply_roles, guess_roles
from evaluation.studies.drafts.revising import Revision
from evaluation.studies.inputs.texts import ColumnReader
from evaluation.studies.inputs.titles import Role, role_of
from regen_core.text.files import Upload
from regen_core.text.media import is_zip
from regen_core.text.tables import is_table

_MODEL = re.compile(r"\.(arpa|lm)(\.(gz|bz2|xz))?$", re.IGNORECASE)
_ENDING = re.compile(
    r"(\.(txt|csv|tsv|xlsx|jsonl?|parquet|xml|sgml?|arpa|lm|conllu|zip|gz|bz2|xz))+$", re.IGNORECASE
)
_TEST_SET = re.compile(r"\.(xml|sgml?)(\.(gz|bz2|xz))?$", re.IGNORECASE)
_PART = re.compile(r"(?<!\d)\.|\.(?!\d)")  # The dot in gpt-4.1 divides nothing.
_OUTPUT_WORDS = {"hyp", "sys", "system", "out", "output", "outputs", "pred"}
_ROLE_WORDS = {
    Role.ORIGINAL: {
        "ref",
        "refa",
        "refs",
        "reference",
        "references",
        "original",
        "originals",
        "tgt",
        "target",
    },
    Role.SOURCE: {"src", "source", "sources", "input", "inputs", "prompt", "prompts", "questions"},
    Role.TAG: {"tag", "tags", "domain", "domains", "genres"},
    Role.DOCUMENT: {"docs", "docids"},
}
_PLAIN_TITLES = {"text", "messages", "conversation", "conversations"}
_TRAINING_WORDS = {"corpus", "train", "training"}


def add_files(
    revision: Revision, uploads: Sequence[Upload], stored: Sequence[str] = (), *, outputs_only: bool = False
) -> list[str]:
    """Put uploads and `stored` files to use, and return the tables whose columns someone has to choose."""
    names = [*stored, *(revision.add_file(upload, kind_of(upload.name)) for upload in uploads)]
    texts = [name for name in names if not _add_generators(revision, name, outputs_only)]
    undecided = [name for name in texts if has_several_texts(revision, name)]
    outputs = []
    for name in texts:
        if name not in undecided:
            role = Role.OUTPUT if outputs_only else _guess_role(revision, name)
            if role == Role.OUTPUT:
                outputs.append(name)
            else:
                use_file(revision, name, role)
    sentences, systems = revision.data["sentences"], revision.data["systems"]
    by_people = any(each["kind"] == "word_order" for each in revision.data.get("questions", ()))
    if (systems or by_people) and not (outputs_only or sentences.get("file")) and len(outputs) == 1:
        use_file(revision, outputs.pop(), Role.ORIGINAL)  # Ordering needs sentences, and here they are.
    for name, system in zip(outputs, name_systems(outputs), strict=True):
        use_file(revision, name, Role.OUTPUT, system)
    if (
        len(revision.data["systems"]) == 1
        and sentences.get("file")
        and not (outputs_only or undecided or by_people)
    ):
        revision.add_system("original", original=True)
    return undecided


def use_file(revision: Revision, name: str, role: Role, system: str = "") -> None:
    """Use a file that holds one text a sentence."""
    if is_table(name):
        roles = _text_roles(revision, name)
        own = {column: each if each == Role.ID else role for column, each in roles.items()}
        apply_roles(revision, Texts(file=name), own, system=system)
    elif role == Role.OUTPUT:
        revision.add_system(system, file=name)
    else:
        revision.data["sentences"][SENTENCE_KEYS[role][0]] = name


def has_several_texts(revision: Revision, name: str) -> bool:
    return is_table(name) and sum(role != Role.ID for role in _text_roles(revision, name).values()) != 1


def name_output(file: str, roles: Mapping[str, Role]) -> str:
    """Return the file's name for its system if the column's, such as `output`, would not tell it apart."""
    titles = [title for title, role in roles.items() if role == Role.OUTPUT]
    return (
        name_systems([file])[0]
        if all(role_of(each) == Role.OUTPUT or each in _PLAIN_TITLES for each in titles)
        else ""
    )


def _text_roles(revision: Revision, name: str) -> dict[str, Role]:
    """Guess the roles of the columns that may hold ids or texts, which documents and genres do not."""
    roles = guess_roles(ColumnReader(revision.files).offered(Texts(file=name)))
    aside = {title for title, role in roles.items() if role == Role.TAG or title == "document"}
    kept = {title: role for title, role in roles.items() if not (title in aside and _TEST_SET.search(name))}
    return {title: role for title, role in kept.items() if role != Role.DOCUMENT}


def kind_of(name: str) -> str:
    from regen_core.trees import is_treebank  # NumPy is slow to import.

    return "model" if _MODEL.search(name) else "treebank" if is_treebank(name) else "text"


def name_systems(files: Sequence[str]) -> list[str]:
    """Drop what file names share: hyp.Online-B.en and hyp.PROMT.en are Online-B and PROMT."""
    split = [_PART.split(_ENDING.sub("", name)) for name in files]
    shared = set.intersection(*map(set, split)) if len(split) > 1 else set()
    names = []
    for parts in split:
        if len(split) == 1 and len(parts) > 2 and re.fullmatch("[a-z]{2}", parts[-1]):
            parts = parts[:-1]  # A language.
        own = [part for part in parts if part not in shared and part.lower() not in _OUTPUT_WORDS]
        names.append(".".join(own or parts))
    return names


def _words(name: str) -> set[str]:
    return set(re.findall("[a-z]+", _ENDING.sub("", name).lower()))


def _guess_role(revision: Revision, name: str) -> Role:
    if kind_of(name) == "treebank":
        return Role.ORIGINAL
    words = set() if _words(name) & _OUTPUT_WORDS else _words(name)
    free = (role for role, keys in SENTENCE_KEYS.items() if not revision.data["sentences"].get(keys[0]))
    role = next((role for role in free if words & _ROLE_WORDS[role]), Role.OUTPUT)
    return Role.OUTPUT if is_zip(name) and role != Role.SOURCE else role


def _add_generators(revision: Revision, name: str, outputs_only: bool) -> bool:
    kind, trains = kind_of(name), _words(name) & _TRAINING_WORDS
    if kind == "model":
        revision.add_system(name_systems([name])[0], lm=name)
    elif kind == "treebank" and (trains or outputs_only):
        revision.add_system("trees", treebank=name)
    elif trains and _words(name) <= _TRAINING_WORDS | {"tok"} and not (outputs_only or is_table(name)):
        revision.added[name] = "corpus"
        for order in (2, 3, 4):
            revision.add_system(f"{order}g", corpus=[name], order=order)
    else:
        return False
    return True
