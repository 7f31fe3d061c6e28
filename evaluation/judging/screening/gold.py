"""A study's supply of gold: uploaded with answers, or made from its originals."""

from collections.abc import Sequence
from dataclasses import dataclass

from evaluation.judging.rules import Configuration, Rules
from evaluation.judging.screening.automatic_gold import SpareOutputs, automatic_gold
from evaluation.models import Gold, Study
from regen_core.errors import InputError
from regen_core.text.files import Source
from regen_core.text.tables import fold, read_table

ANSWERS = {
    **dict.fromkeys(("1", "a", "first", "left", "text1", "sentence1"), Gold.Answer.A),
    **dict.fromkeys(("2", "b", "second", "right", "text2", "sentence2"), Gold.Answer.B),
    **dict.fromkeys(("0", "tie", "same", "equal"), Gold.Answer.TIE),
}
# A small pool lets each question meet enough judges to be flagged if it is unfair.
LEAST_POOL, MOST_POOL = 40, 2000


@dataclass(frozen=True)
class UploadedGold:
    text_1: str
    text_2: str
    answer: Gold.Answer
    reason: str = ""
    source: str = ""
    file: str = ""
    line: int = 0


def read_gold(source: Source) -> list[UploadedGold]:
    """Read a table of text_1, text_2 and answer (1, 2 or tie), with optional reason and source."""
    table = read_table(source, expect=["text_1", "text_2", "answer"])
    first, second = table.require("text_1", "sentence_1"), table.require("text_2", "sentence_2")
    answer, optional = table.require("answer", "choice"), (table.find("reason"), table.find("source"))
    if not table.rows:
        raise InputError("There are no gold questions under the header.", "Add a row for each.", table.name)
    gold = []
    for line, cells in table.rows:
        given = ANSWERS.get(fold(cells[answer]).removesuffix(".0"))
        if given is None:
            raise InputError(f"The answer is “{cells[answer]}”.", "Write 1, 2 or tie.", table.name, line)
        if not (cells[first] and cells[second]):
            raise InputError("A text is empty.", "Give both texts, or delete the row.", table.name, line)
        if cells[first] == cells[second] and given != Gold.Answer.TIE:
            raise InputError(
                "The texts are the same.", "Change one, or make the answer tie.", table.name, line
            )
        reason, prompt = ("" if column is None else cells[column] for column in optional)
        gold.append(UploadedGold(cells[first], cells[second], given, reason, prompt, table.name, line))
    return gold


def make_gold(
    study: Study, config: Configuration, uploaded: Sequence[UploadedGold], spare: SpareOutputs | None = None
) -> list[Gold]:
    """Return the study's gold, not yet stored."""
    gold = [from_upload(study, row, config.question.ties) for row in uploaded]
    automatic = config.screening.automatic_gold
    pairs = study.items.filter(sampled=True).count() * len(config.system_pairs())
    wanted = Rules.derive(
        config, pairs if config.pairs_per_judge == "all" else config.pairs_per_judge, MOST_POOL
    )
    if wanted.screened and (not uploaded if automatic is None else automatic):
        met = wanted.quiz + wanted.gold_planned
        size = min(max(2 * met, met + (wanted.gold_extra or 0), LEAST_POOL), MOST_POOL)
        gold += automatic_gold(study, config, size, spare or {})
    return gold


def from_upload(study: Study, row: UploadedGold, ties: bool) -> Gold:
    if row.answer == Gold.Answer.TIE and not ties:
        mend = "Delete the row, or allow ties."
        raise InputError(
            "The answer is a tie, which this study's judges cannot give.", mend, row.file, row.line
        )
    texts = {"text_a": row.text_1, "text_b": row.text_2, "source": row.source, "reason": row.reason}
    return Gold(study=study, key=f"gold-{row.line}", automatic=False, answer=row.answer, **texts)
