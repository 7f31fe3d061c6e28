"""A study's supply of gold: uploaded with answers, or made from its originals."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from random import Random

from evaluation.generation.casing import study_casing
from evaluation.judging.rules import Configuration, Rules
from evaluation.judging.scramble import restyle, scramble
from evaluation.models import Gold, Item, Study
from regen_core.errors import InputError
from regen_core.text.casing import Casing
from regen_core.text.files import Source
from regen_core.text.tables import fold, read_table

ANSWERS = {
    **dict.fromkeys(("1", "a", "first", "left", "text1", "sentence1"), Gold.Answer.A),
    **dict.fromkeys(("2", "b", "second", "right", "text2", "sentence2"), Gold.Answer.B),
    **dict.fromkeys(("0", "tie", "same", "equal"), Gold.Answer.TIE),
}
SCRAMBLED = "The other text has the same words in a jumbled order, so it is clearly the worse one."
SAME = "The two texts are exactly the same, so neither can be better."
# A small pool lets each question meet enough judges to be flagged if it is unfair.
LEAST_POOL, MOST_POOL = 40, 2000
CANDIDATES = 5000
ONE_TIE_IN = 5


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
    """Reads a table of text_1, text_2 and answer (1, 2 or tie), with optional reason and source."""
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


def make_gold(study: Study, config: Configuration, uploaded: Sequence[UploadedGold]) -> list[Gold]:
    """The study's gold, not yet stored."""
    gold = [from_upload(study, row, config.question.ties) for row in uploaded]
    automatic = config.screening.automatic_gold
    wanted = Rules.derive(
        config, study.items.filter(sampled=True).count() * len(config.system_pairs()), MOST_POOL
    )
    if wanted.screened and (not uploaded if automatic is None else automatic):
        size = min(max(2 * (wanted.quiz + wanted.gold_planned), LEAST_POOL), MOST_POOL)
        gold += automatic_gold(study, config, size)
    return gold


def from_upload(study: Study, row: UploadedGold, ties: bool) -> Gold:
    if row.answer == Gold.Answer.TIE and not ties:
        mend = "Delete the row, or allow ties."
        raise InputError(
            "The answer is a tie, which this study's judges cannot give.", mend, row.file, row.line
        )
    texts = {"text_a": row.text_1, "text_b": row.text_2, "source": row.source, "reason": row.reason}
    return Gold(study=study, key=f"gold-{row.line}", automatic=False, answer=row.answer, **texts)


def automatic_gold(study: Study, config: Configuration, size: int) -> list[Gold]:
    """From sentences outside the sample if any will do, since gold shows a judge the original."""
    random = Random(f"gold:{config.seed}")
    outside, inside = (candidates(study, sampled, random) for sampled in (False, True))
    casing = study_casing(study)
    tokenised = bool(study.config.get("sentences", {}).get("tokenised"))
    for items in (outside, inside):
        pairs = list(islice(scrambled_pairs(items, casing, random, tokenised), size))
        if pairs:
            return list(as_gold(study, pairs, config.question.ties))
    return []


def candidates(study: Study, sampled: bool, random: Random) -> list[Item]:
    """Originals in random order, with those first that are as long as the sampled ones."""
    originals = study.items.exclude(text="").order_by("position").only("study", "key", "text", "source")
    items = list(originals.filter(sampled=sampled)[:CANDIDATES])
    random.shuffle(items)
    lengths = [
        len(text) for text in originals.filter(sampled=True).values_list("text", flat=True)[:CANDIDATES]
    ]
    shortest, longest = min(lengths, default=0), max(lengths, default=0)
    return sorted(items, key=lambda item: not shortest <= len(item.text) <= longest)


def scrambled_pairs(
    items: list[Item], casing: Casing, random: Random, tokenised: bool
) -> Iterator[tuple[Item, str, str]]:
    """Each sentence with a scrambled copy, then each with another, until no new copy turns up."""
    seen: set[str] = set()
    while items:
        fruitful = []
        for item in items:
            copy = scramble(item.text, casing, random, tokenised)
            if copy is not None and copy not in seen:
                seen.add(copy)
                fruitful.append(item)
                yield item, restyle(item.text, casing, tokenised), copy
        items = fruitful


def as_gold(study: Study, pairs: list[tuple[Item, str, str]], ties: bool) -> Iterator[Gold]:
    tied: set[str] = set()
    for number, (item, original, copy) in enumerate(pairs, 1):
        gold = Gold(study=study, key=item.key, source=item.source, text_a=original)
        if ties and len(tied) < number // ONE_TIE_IN and original not in tied:
            tied.add(original)
            gold.text_b, gold.answer, gold.reason = original, Gold.Answer.TIE, SAME
        else:
            gold.text_b, gold.answer, gold.reason = copy, Gold.Answer.A, SCRAMBLED
        yield gold
