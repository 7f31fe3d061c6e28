"""A study's supply of gold: uploaded with answers, or made from its originals."""

import unicodedata
from collections.abc import Sequence
from pathlib import PurePosixPath
from string import ascii_lowercase

from evaluation.config.study import StudyConfig
from evaluation.judging.rules import Rules
from evaluation.judging.screening.automatic_gold import SpareOutputs, automatic_gold, gold_random
from evaluation.judging.screening.bag_gold import bag_gold
from evaluation.judging.screening.planting import planted_gold
from evaluation.models import Gold, Output, Study
from evaluation.storage.casing import study_casing
from regen_core.errors import InputError
from regen_core.questions import Questionnaire, Values
from regen_core.questions.orders import screen_orders
from regen_core.text.conversations import Turn, is_conversation, write_turns
from regen_core.text.files import Source, Upload, name_of
from regen_core.text.media import is_zip, list_files, list_media, media_kind, open_zip
from regen_core.text.tables import Table, is_table, read_table
from regen_core.text.tables.messages import add_turns

# A small pool lets each question meet enough judges to be flagged if it is unfair.
LEAST_POOL, MOST_POOL = 40, 2000
PREFILLS_READ = 2000


def read_gold(source: Source, asked: Questionnaire) -> list[Gold]:
    """Read a table of text_1, text_2 and so on, the answers, and optional reason and source.

    An answer's column is named after its field on the judge's form, or `answer` for the primary question.
    """
    titles = [f"text_{place + 1}" for place in range(asked.size)]
    fields = [name for question in asked.questions for name in question.field_names(asked.size)]
    table, files = open_gold(source, [*titles, "answer", *fields])
    alone = ["text"] * (asked.size == 1)
    texts = [table.require(title, title.replace("text", "sentence"), *alone) for title in titles]
    answers, optional = answer_columns(table, asked), (table.find("reason"), table.find("source"))
    if not table.rows:
        raise InputError("There are no gold questions under the header.", "Add a row for each.", table.name)
    gold = []
    for line, cells in table.rows:
        contents = [files.get(unicodedata.normalize("NFC", cells[column]), cells[column]) for column in texts]
        reason, prompt = ("" if column is None else cells[column] for column in optional)
        try:
            expected = read_expected(
                asked.about(contents),
                {key: [cells[at] for at in columns] for key, columns in answers.items()},
            )
            check_contents(asked, contents, expected)
            if lacking := [text for text in contents if asked.display.media and not media_kind(text)]:
                mend = "Put the table in a zip or a folder, with the files that it names."
                raise InputError(f"There is no file “{lacking[0][:80]}” beside the table.", mend)
        except InputError as error:
            raise InputError(error.cause, error.mend, table.name, line) from None
        names = [f"gold {letter}" for letter in ascii_lowercase[: asked.size]]
        shown = {
            "contents": contents,
            "names": names,
            "source": files.get(unicodedata.normalize("NFC", prompt), prompt),
        }
        gold.append(Gold(key=f"gold-{line}", automatic=False, expected=expected, reason=reason, **shown))
    return gold


def open_gold(source: Source, expect: list[str]) -> tuple[Table, dict[str, str]]:
    """Read the table. If it is in a zip, return too the clips and images beside it, by their paths."""
    if not is_zip(name_of(source)):
        return add_turns(read_table(source, expect=expect))[0], {}
    with open_zip(source) as archive:
        tables = [each for each in list_files(archive) if is_table(each.filename)]
        if len(tables) != 1:
            raise InputError(f"It holds {len(tables)} tables.", "Keep one, of the gold.", name_of(source))
        folder, files = PurePosixPath(tables[0].filename).parent, list_media(archive, name_of(source))
        with archive.open(tables[0]) as file:
            table = read_table(Upload(tables[0].filename, file), expect=expect)
    return table, {
        str(path.relative_to(folder)): text for path, text in files.items() if folder in path.parents
    }


def answer_columns(table: Table, asked: Questionnaire) -> dict[str, list[int]]:
    """Find the columns of each question that the table has answers for, or else require the primary's."""
    found = {}
    for question in asked.questions:
        names = question.field_names(asked.size)
        if question.criterion() and any(table.find(name) is not None for name in names):
            found[question.key] = [table.require(name) for name in names]
    key = asked.primary.key
    names = [name.replace(key, "answer", 1) for name in asked.primary.field_names(asked.size)]
    if not found or table.find(names[0]) is not None:
        found[key] = [table.require(name) for name in names]
    return found


def read_expected(asked: Questionnaire, typed: dict[str, list[str]]) -> Values:
    expected = {}
    for question in asked.graded(typed):
        cells = typed[question.key]
        try:
            if any(cells) or len(typed) == 1:
                expected[question.key] = question.read_expected(cells, asked.size)
        except ValueError as error:
            raise InputError(f"The answer is “{', '.join(cells)}”.", str(error)) from None
    if not any(map(any, typed.values())):
        raise InputError("The row has no answer.", "Give one, or delete the row.")
    return expected


def check_contents(asked: Questionnaire, contents: list[str], expected: Values) -> None:
    if not all(contents):
        raise InputError("A text is empty.", "Give each text, or delete the row.")
    orders = screen_orders(asked.size)
    if len(set(contents)) == 1 and any(asked.reorder(expected, order) != expected for order in orders):
        raise InputError("The texts are the same.", "Change one, or give them the same answer, such as tie.")


def make_gold(
    study: Study, config: StudyConfig, uploaded: Sequence[Gold], spare: SpareOutputs | None = None
) -> list[Gold]:
    """Return the study's gold, not yet stored."""
    gold = list(uploaded)
    for each in gold if config.questionnaire.orders_words else ():
        words = each.expected[config.questionnaire.primary.key]["orders"][0]
        each.contents = [" ".join(study_casing(study).uncapitalise(words))]
    automatic = config.screening.automatic_gold
    pairs = study.items.filter(sampled=True).count() * config.screens_per_item
    wanted = Rules.derive(
        config, pairs if config.pairs_per_judge == "all" else config.pairs_per_judge, MOST_POOL
    )
    if (
        wanted.screened
        and not config.questionnaire.display.media
        and config.questionnaire.makes_gold
        and (not uploaded if automatic is None else automatic)
    ):
        met = wanted.quiz + wanted.gold_planned
        size = min(max(2 * met, met + (wanted.gold_extra or 0), LEAST_POOL), MOST_POOL)
        make = planted_gold if config.questionnaire.primary.plants_errors else automatic_gold
        make = bag_gold if config.questionnaire.orders_words else make
        gold += make(study, config, size, spare or {})
    chats = is_conversation(study.items.filter(sampled=True).values_list("source", flat=True).first() or "")
    for each in gold:
        each.study = study
        if chats and each.source and not is_conversation(each.source):
            each.source = write_turns([Turn("user", each.source)])
    add_decoys(study, config, gold)
    return gold


def add_decoys(study: Study, config: StudyConfig, gold: list[Gold]) -> None:
    """Give gold made-up prefilled answers where the outputs have real ones, or it would stand out."""
    random = gold_random(study, config)
    outputs = Output.objects.filter(system__study=study, details__has_key="prefill")
    for question in (each for each in config.questions if each.file_names()):
        details = outputs.order_by("item", "system").values_list("details", flat=True)[:PREFILLS_READ]
        like = [each["prefill"][question.key] for each in details if question.key in each["prefill"]]
        for each in gold:
            if like and (expected := each.expected.get(question.key)):
                each.expected[question.key] = question.about(each.contents).add_decoys(expected, like, random)
