"""Everything that a configuration's files hold, read and checked before anything is stored."""

import hashlib
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial

from evaluation.config import limits
from evaluation.config.mistakes import ConfigError
from evaluation.config.study import StudyConfig
from evaluation.config.systems import SystemConfig, Texts
from evaluation.judging.screening.gold import read_gold
from evaluation.storage.files import Files
from evaluation.studies.inputs.joining import Join, Joined
from evaluation.studies.inputs.lengths import LengthError, blame_first, filled_length
from evaluation.studies.inputs.media import check_media
from evaluation.studies.inputs.sharing import share_turns
from evaluation.studies.inputs.texts import Column, ColumnReader, read_trees
from evaluation.studies.inputs.titles import Role, named_columns
from regen_core.errors import InputError
from regen_core.questions.word_order import MOST_WORDS
from regen_core.text.files import Source, iter_lines, name_of
from regen_core.text.scripts import count_words
from regen_core.text.tables import is_table

#: The field of Item that each role fills.
FIELDS = {Role.ORIGINAL: "text", Role.SOURCE: "source", Role.TAG: "tag", Role.DOCUMENT: "document"}
LABELS = {
    Role.ORIGINAL: "the original sentences",
    Role.SOURCE: "the source texts",
    Role.TAG: "the tags",
    Role.DOCUMENT: "the documents",
}


@dataclass(frozen=True, eq=False)
class Part:
    """One system's outputs, or the originals, sources or tags. `aligned` is the user's word for it."""

    role: Role
    system: str
    aligned: bool
    joined: Joined

    @property
    def label(self) -> str:
        return f"“{self.system}”" if self.system else LABELS[self.role]


@dataclass
class Materials:
    """Parallel lists with an entry for each sentence. `fields` holds those of Item's that the files give."""

    keys: list[str] = field(default_factory=list)
    fields: dict[str, list[str]] = field(default_factory=dict)
    outputs: dict[str, list[str]] = field(default_factory=dict)
    parts: list[Part] = field(default_factory=list)

    def add(self, part: Part) -> None:
        self.parts.append(part)
        if part.system:
            self.outputs[part.system] = part.joined.texts
        else:
            self.fields[FIELDS[part.role]] = part.joined.texts


@dataclass(frozen=True)
class Launched:
    """What launch fixed: the sentences, the positions of the sampled ones, and the systems."""

    keys: list[str]
    sample: list[int]
    fields: dict[str, list[str]]
    systems: list[str]


@dataclass(frozen=True)
class _Wanted:
    role: Role
    read: Callable[[], Column]
    system: str = ""


def read_materials(config: StudyConfig, files: Files, launched: Launched | None = None) -> Materials:
    """Read and join the files. A launched study's own only serve to match and check a new system's."""
    materials, reader = Materials(), ColumnReader(files)
    wanted = [*_sentence_columns(config, reader, materials), *_output_columns(config, reader)]
    wanted += _document_column(config, reader) if wanted else []
    if launched:
        _join_launched(config, wanted, materials, launched)
    elif wanted:
        _join(config, wanted, materials)
    new = {
        name: texts
        for name, texts in materials.outputs.items()
        if not launched or name not in launched.systems
    }
    share_turns(materials.keys, materials.fields, new, launched=bool(launched))
    materials.outputs |= new
    for system in config.systems:
        _check_generator(system, materials.fields, files)
    gold = read_gold(files[name], config.questionnaire) if (name := config.screening.gold_file) else []
    check_media(
        config, materials.fields, materials.outputs, (text for each in gold for text in each.contents)
    )
    return materials


def choose_sample(config: StudyConfig, materials: Materials) -> list[int]:
    """Return the sampled sentences' positions. A larger sample with the same seed holds the smaller one."""
    config.require_complete()
    options, keys = config.sentences, materials.keys
    if config.questionnaire.display.show_source and "source" not in materials.fields:
        raise ConfigError.at(
            "show_source",
            "Judges are to see a source text, but there is none.",
            "Add one, or do not show it.",
        )
    if config.questionnaire.orders_words and "text" not in materials.fields:
        raise InputError(
            "Judges are to order words, but there are no original sentences.", "Name their column."
        )
    eligible = _eligible(config, materials)
    if not eligible:
        raise ConfigError.at("min_words", "No sentence is within the length limits.", "Widen them.")
    if options.sample and options.sample < len(eligible):
        eligible.sort(key=lambda index: hashlib.sha256(f"{config.seed}:{keys[index]}".encode()).digest())
        eligible = sorted(eligible[: options.sample])
    left_out = set(options.leave_out)
    if unknown := left_out.difference(keys):
        raise ConfigError.at(
            "leave_out", f"leave_out names “{min(unknown)}”, which is no sentence's id.", "Remove it."
        )
    sample = [index for index in eligible if keys[index] not in left_out]
    if not sample:
        raise ConfigError.at("sample", "Every sentence has been left out.", "Take a larger sample.")
    _check_size(config, len(sample))
    for at in sample if config.questionnaire.orders_words else ():
        if (words := count_words(materials.fields["text"][at])) > MOST_WORDS:
            cause = f"Sentence {keys[at]} has {words:,} words, and judges can order {MOST_WORDS} at most."
            raise ConfigError.at("max_words", cause, "Set the most words (max_words), to 20 say.")
    return sample


def table_layout(config: StudyConfig, file: str) -> Texts:
    """Return a table's sheet, ids and so on, as the first part of the configuration to read it gives them."""
    options, keys = config.sentences, set(Texts.model_fields) - {"column", "system_value"}
    owner = next((each for each in (options, *config.systems) if each.file == file), None)
    layout = owner.model_dump(include=keys, exclude_none=True) if owner else {"file": file}
    if (
        file in (options.source_file, options.tag_file, options.document_file)
        and not options.file
        and is_table(file)
    ):
        layout |= options.model_dump(include=set(Texts.model_fields) - {"column"}, exclude_none=True)
    return Texts(**layout)


def _sentence_columns(config: StudyConfig, reader: ColumnReader, materials: Materials) -> Iterator[_Wanted]:
    from regen_core.trees import is_treebank  # NumPy is slow to import.

    options = config.sentences
    extras = [(Role.SOURCE, options.source_file, options.source_column)]
    extras += [(Role.TAG, options.tag_file, options.tag_column)]
    layout = partial(_sentence_layout, config, reader)
    # A table that is named for its sources or tags need not have originals.
    lends_columns = any(column and not file for _, file, column in extras)
    if options.file and is_treebank(options.file):
        texts, trees = read_trees(reader.files[options.file])
        materials.fields["tree"] = trees.texts
        yield _Wanted(Role.ORIGINAL, lambda: texts)
    elif (file := options.file) and (
        options.column or not lends_columns or named_columns(reader.table(layout(file)), Role.ORIGINAL)
    ):
        own = layout(file).model_copy(update=options.model_dump(include={"column", "system_value"}))
        yield _Wanted(Role.ORIGINAL, partial(reader.read, own, Role.ORIGINAL, "original"))
    for role, file, column in extras:
        if file or column:
            where = layout(str(file or options.file)).model_copy(update={"column": column})
            yield _Wanted(role, partial(reader.read, where, role, role.value, f"{role}_column"))


def _document_column(config: StudyConfig, reader: ColumnReader) -> Iterator[_Wanted]:
    """Yield the documents as they are named, or else from the first table that has a column of them."""
    options = config.sentences
    if options.document_file or options.document_column:
        named = [(str(options.document_file or options.file), options.document_column)]
    else:
        files = [
            options.file,
            options.source_file,
            options.tag_file,
            *(each.file for each in config.systems[:1]),
        ]
        tables = [file for file in files if file and is_table(file) and options.document_column is None]
        named = [(file, title) for file in tables if (title := reader.documents(table_layout(config, file)))]
    for file, column in named[:1]:
        own = file in (options.file, options.source_file, options.tag_file, options.document_file)
        where = _sentence_layout(config, reader, file) if own else table_layout(config, file)
        where = where.model_copy(update={"column": column})
        yield _Wanted(
            Role.DOCUMENT, partial(reader.read, where, Role.DOCUMENT, "document", "document_column")
        )


def _sentence_layout(config: StudyConfig, reader: ColumnReader, file: str) -> Texts:
    """Apply the section's `id_column` to each of its tables that has it. It is an error if none has."""
    options, where = config.sentences, table_layout(config, file)
    if (name := options.id_column) is None:
        return where
    named = filter(None, (options.file, options.source_file, options.tag_file, options.document_file))
    tables = [each for each in named if is_table(each) or (each == options.file and options.column)]
    holders = [
        each for each in tables if not name or reader.table(table_layout(config, each)).find(name) is not None
    ]
    if file in holders or not holders:
        return where.model_copy(update={"id_column": name})
    return where.model_copy(update={"id_column": None}) if where.id_column == name else where


def _output_columns(config: StudyConfig, reader: ColumnReader) -> Iterator[_Wanted]:
    for system in config.systems:
        if system.file:
            yield _Wanted(Role.OUTPUT, partial(reader.read, system, Role.OUTPUT, system.name), system.name)


def _join(config: StudyConfig, wanted: list[_Wanted], materials: Materials) -> None:
    columns = [each.read() for each in wanted]
    first = columns[0]
    if not first.keys and first.unit == "lines":
        # Blank lines at the end of a file are sentences only if another file has a text there.
        first = replace(first, texts=first.texts[: max(map(filled_length, columns))])
    join = Join(first, wanted[0].role)
    materials.add(_part(config, wanted[0], Joined(first, first.texts, "")))

    def sample(system: str) -> list[int] | None:
        """Let a third system have the sample alone, as it may if it was added to a study now copied."""
        materials.keys = join.keys
        return choose_sample(config, materials) if system in config.names[2:] else None

    for each, column in zip(wanted[1:], columns[1:], strict=True):
        try:
            materials.add(_part(config, each, join.add(column, each.role, partial(sample, each.system))))
        except LengthError:
            blame_first([first, *columns[1:]])
            raise
    materials.keys = join.keys


def _join_launched(
    config: StudyConfig, wanted: list[_Wanted], materials: Materials, launched: Launched
) -> None:
    """Join new systems. The study's own files may predate a check, and are passed over if they fail it."""
    stored = {name: texts for name, texts in launched.fields.items() if any(texts)}
    join = None
    for each in wanted:
        new = each.system not in ("", *launched.systems)
        with suppress(*([] if new else [InputError])):
            column = each.read()
            if each is wanted[0] and not new:
                column = replace(column, texts=column.texts[: len(launched.keys)])
                join, joined = Join(column, each.role), Joined(column, column.texts, "")
            else:
                join = join or _join_items(launched)
                joined = join.add(column, each.role, lambda: launched.sample)
            materials.add(_part(config, each, joined))
    materials.keys = launched.keys
    materials.fields |= stored


def _join_items(launched: Launched) -> Join:
    numbered = launched.keys == [str(number) for number in range(1, len(launched.keys) + 1)]
    keys = None if numbered else launched.keys
    return Join(Column("the study", launched.fields["source"], keys, unit="sentences"), Role.SOURCE)


def _part(config: StudyConfig, wanted: _Wanted, joined: Joined) -> Part:
    options = config.system(wanted.system) if wanted.system else config.sentences
    return Part(wanted.role, wanted.system, bool(options.aligned), joined)


def _check_generator(system: SystemConfig, fields: dict[str, list[str]], files: Files) -> None:
    if not system.file and "text" not in fields:
        cause = f"The system “{system.name}” is made from the original sentences, but there are none."
        raise InputError(cause, "Give a file of sentences.")
    if system.treebank and "tree" not in fields:
        cause = f"The system “{system.name}” orders the words of trees, but the sentences have none."
        raise InputError(cause, "Give a treebank (a .conllu file) as the original sentences.")
    if system.is_generated:
        for name, kind in system.file_kinds().items():
            _check_start(files[name], kind)


def _check_start(source: Source, kind: str) -> None:
    """Catch the wrong kind of file at once. A worker reads the rest."""
    from regen_core.lm import read_header  # NumPy is slow to import.
    from regen_core.trees import is_treebank, iter_treebank

    if kind == "model":
        read_header(source)
    elif kind == "treebank" or is_treebank(name_of(source)):
        next(iter_treebank(source))
    elif not any(map(str.strip, iter_lines(source))):
        raise InputError("The corpus is empty.", "Check that it is the right file.", name_of(source))


def _eligible(config: StudyConfig, materials: Materials) -> list[int]:
    """List the sentences of a fitting length: the original's, or the source's, or the first output's."""
    options, fields = config.sentences, materials.fields
    columns = [fields[name] for name in ("text", "source") if name in fields] + list(
        materials.outputs.values()
    )
    if config.questionnaire.orders_words or any(not system.file for system in config.systems):
        columns = [fields["text"]]
    texts = (next(filter(None, row), "") for row in zip(*columns, strict=True))
    least, most = max(options.min_words or 1, 1), options.max_words or float("inf")
    return [index for index, text in enumerate(texts) if least <= count_words(text) <= most]


def _check_size(config: StudyConfig, sentences: int) -> None:
    for count, limit, what in (
        (sentences * len(config.systems), limits.OUTPUTS, "outputs"),
        (sentences * config.screens_per_item, limits.COMPARISONS, "screens"),
    ):
        if count > limit:
            cause = f"The study would have {count:,} {what}, and the limit is {limit:,}."
            raise ConfigError.at("sample", cause, "Take a sample of the sentences, or compare fewer systems.")
