"""Everything that a configuration's files hold, read and checked before anything is stored."""

import hashlib
import re
from dataclasses import dataclass, field, replace

from evaluation.judging.gold import read_gold
from evaluation.studies import limits
from evaluation.studies.config import StudyConfig, SystemConfig, Texts
from evaluation.studies.loading import Files
from evaluation.studies.texts import Column, Reader, read_trees
from regen_core.errors import InputError
from regen_core.text.files import Source, iter_lines, name_of

ORIGINAL_COLUMNS = ("original", "reference", "ref", "target", "gold")
SOURCE_COLUMNS = ("source", "src", "prompt", "input", "question")
TAG_COLUMNS = ("tag", "domain", "genre", "category", "type")

# Chinese, Japanese and Thai put no spaces between words, so there each character counts as one.
_UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff"
_WORD = re.compile(rf"[{_UNSPACED}]|[^\s{_UNSPACED}]+")


@dataclass
class Materials:
    """Parallel lists with an entry for each sentence. `fields` holds those of Item's that the files give."""

    keys: list[str] = field(default_factory=list)
    fields: dict[str, list[str]] = field(default_factory=dict)
    outputs: dict[str, list[str]] = field(default_factory=dict)


def read_materials(config: StudyConfig, files: Files) -> Materials:
    reader = Reader(files)
    fields = _read_sentences(config, reader)
    outputs = {system.name: reader.read(system, (system.name,)) for system in config.systems if system.file}
    for system in config.systems:
        _check_generator(system, fields, files)
    if config.screening.gold_file:
        read_gold(files[config.screening.gold_file])
    columns = [*fields.values(), *outputs.values()]
    if not columns:
        return Materials()
    first = _leading_column(columns)
    return Materials(
        first.keys or [str(number) for number in range(1, len(first.texts) + 1)],
        {name: column.align(first) for name, column in fields.items()},
        {name: column.align(first) for name, column in outputs.items()},
    )


def choose_sample(config: StudyConfig, materials: Materials) -> list[int]:
    """The positions of the sentences to compare. A larger sample with the same seed holds the smaller one."""
    config.require_complete()
    options, keys = config.sentences, materials.keys
    if config.question.show_source and "source" not in materials.fields:
        raise InputError("Judges are to see a source text, but there is none.", "Add one, or do not show it.")
    eligible = _eligible(config, materials)
    if not eligible:
        raise InputError("No sentence is within the length limits.", "Widen them.")
    if options.sample and options.sample < len(eligible):
        eligible.sort(key=lambda index: hashlib.sha256(f"{config.seed}:{keys[index]}".encode()).digest())
        eligible = sorted(eligible[: options.sample])
    left_out = set(options.leave_out)
    if unknown := left_out.difference(keys):
        raise InputError(f"leave_out names “{min(unknown)}”, which is no sentence's id.", "Remove it.")
    sample = [index for index in eligible if keys[index] not in left_out]
    if not sample:
        raise InputError("Every sentence has been left out.", "Take a larger sample.")
    _check_size(config, len(sample))
    return sample


def count_words(text: str) -> int:
    return len(text.split() if text.isascii() else _WORD.findall(text))


def _read_sentences(config: StudyConfig, reader: Reader) -> dict[str, Column]:
    from regen_core.trees import is_treebank  # NumPy is slow to import.

    options, fields = config.sentences, {}
    own = Texts(**options.model_dump(include=set(Texts.model_fields)))
    extras = [
        ("source", options.source_file, options.source_column, SOURCE_COLUMNS),
        ("tag", options.tag_file, options.tag_column, TAG_COLUMNS),
    ]
    # A table that is named for its sources or tags need not have originals.
    lends_columns = any(column and not file for _, file, column, _ in extras)
    if options.file and is_treebank(options.file):
        fields["text"], fields["tree"] = read_trees(reader.files[options.file])
    elif options.file and (
        options.column or not lends_columns or reader.table(own).find(*ORIGINAL_COLUMNS) is not None
    ):
        fields["text"] = reader.read(own, ORIGINAL_COLUMNS, shared=True)
    for name, file, column, guesses in extras:
        if file or column:
            where = table_layout(config, str(file or options.file)).model_copy(update={"column": column})
            fields[name] = reader.read(where, guesses, shared=True)
    return fields


def table_layout(config: StudyConfig, file: str) -> Texts:
    """A table's sheet, ids and so on, as the first part of the configuration to read it gives them."""
    readers = (each for each in (config.sentences, *config.systems) if each.file == file)
    keys = set(Texts.model_fields) - {"column", "system_value"}
    return Texts(**next(readers, Texts(file=file)).model_dump(include=keys))


def _leading_column(columns: list[Column]) -> Column:
    """The column that sets the sentences' order and number.

    Blank lines at the end of a file are sentences only if another file has a text there.
    """
    first = columns[0]
    if first.keys:
        return first
    sizes = [max((n for n, text in enumerate(each.texts, 1) if text), default=0) for each in columns]
    first = replace(first, texts=first.texts[: max(sizes)])
    keyed = next((each for each in columns if each.keys and len(each.keys) == len(first.texts)), None)
    return replace(first, keys=keyed.keys) if keyed else first


def _check_generator(system: SystemConfig, fields: dict[str, Column], files: Files) -> None:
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
    """Catches the wrong kind of file at once. A worker reads the rest."""
    from regen_core.lm import read_header  # NumPy is slow to import.
    from regen_core.trees import is_treebank, iter_treebank

    if kind == "model":
        read_header(source)
    elif kind == "treebank" or is_treebank(name_of(source)):
        next(iter_treebank(source))
    elif not any(map(str.strip, iter_lines(source))):
        raise InputError("The corpus is empty.", "Check that it is the right file.", name_of(source))


def _eligible(config: StudyConfig, materials: Materials) -> list[int]:
    """Length is that of the original, or failing that of the source, or of the first output that has any."""
    options, fields = config.sentences, materials.fields
    columns = [fields[name] for name in ("text", "source") if name in fields] + list(
        materials.outputs.values()
    )
    if any(not system.file for system in config.systems):
        columns = [fields["text"]]
    texts = (next(filter(None, row), "") for row in zip(*columns, strict=True))
    least, most = max(options.min_words or 1, 1), options.max_words or float("inf")
    return [index for index, text in enumerate(texts) if least <= count_words(text) <= most]


def _check_size(config: StudyConfig, sentences: int) -> None:
    for count, limit, what in (
        (sentences * len(config.systems), limits.OUTPUTS, "outputs"),
        (sentences * len(config.system_pairs()), limits.COMPARISONS, "pairs of outputs"),
    ):
        if count > limit:
            cause = f"The study would have {count:,} {what}, and the limit is {limit:,}."
            raise InputError(cause, "Take a sample of the sentences, or compare fewer systems.")
