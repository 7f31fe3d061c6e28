"""The items on which a system did best or worst, or split the judges, by the answers that count."""

import unicodedata
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from statistics import fmean
from typing import Any, NamedTuple

from evaluation.judging.observations import (
    Answer,
    analysed_as,
    compare_outputs,
    is_lower_better,
    iter_answers,
)
from evaluation.judging.rules import asked_in
from evaluation.models import Item, Judgement, Study, System
from evaluation.reports.remarks import measure_edit, written_about
from regen_core.questions import Question, Questionnaire
from regen_core.questions.observations import Scored, Written


@dataclass
class Example:
    """One system's output for an item, then any that it is set against, and the answers about them.

    Each answer has a mark: the first output's lead, its score, its labels or its edit distance.
    """

    item: Item
    texts: dict[str, str]
    answers: list[Answer] = field(default_factory=list)
    marks: list[Any] = field(default_factory=list)

    @property
    def wins(self) -> int:
        return sum(lead > 0 for lead in self.marks)

    @property
    def losses(self) -> int:
        return sum(lead < 0 for lead in self.marks)

    @property
    def ties(self) -> int:
        return self.marks.count(0)

    @property
    def mean(self) -> float:
        return fmean(self.marks)

    @property
    def commonest_labels(self) -> list[tuple[str, int]]:
        return Counter(label for labels in self.marks for label in labels).most_common()


class Selection(NamedTuple):
    """A list of examples: those for which `holds` is true, highest `clarity` first."""

    label: str
    meaning: str
    clarity: Callable[[Example], float]
    holds: Callable[[Example], object] = lambda example: True

    def select(self, examples: Sequence[Example]) -> list[Example]:
        return sorted(filter(self.holds, examples), key=self.clarity, reverse=True)


CHOICES = {
    "won": Selection(
        "Won",
        "More judges chose its text than the other. The clearest wins come first.",
        lambda e: e.wins - e.losses,
        lambda e: e.wins > e.losses,
    ),
    "lost": Selection(
        "Lost",
        "More judges chose the other text. The clearest losses come first.",
        lambda e: e.losses - e.wins,
        lambda e: e.wins < e.losses,
    ),
    "split": Selection(
        "Split the judges",
        "Each text was chosen by someone, so these are also won, lost or level. Closest first.",
        lambda e: min(e.wins, e.losses),
        lambda e: e.wins > 0 < e.losses,
    ),
    "level": Selection(
        "Level",
        "Both texts had as many votes. Ties come first.",
        lambda e: e.ties,
        lambda e: e.wins == e.losses,
    ),
    "all": Selection("All", "From its clearest win to its clearest loss.", lambda e: e.wins - e.losses),
}
EDITS = {
    "worst": Selection("Most edited", "By the mean number of characters changed.", lambda e: e.mean),
    "best": Selection("Least edited", "By the mean number of characters changed.", lambda e: -e.mean),
}
ALL = {"all": Selection("All", "Those with the most answers come first.", lambda e: len(e.answers))}


def marked_by(question: Question) -> str:
    """Name what an answer to the question says of an output: a lead, score, labels, edit or comment."""
    kinds = {"preference": "lead", "ranking": "lead", "rating": "score", "label": "labels"}
    return kinds.get(analysed_as(question)) or ("edit" if question.per_output else "comment")


def list_outcomes(question: Question) -> dict[str, Selection]:
    """Return the lists that suit the question, the one to open with first."""
    if (mark := marked_by(question)) == "score":
        sign = -1 if is_lower_better(question) else 1
        return {
            "best": Selection("Best", "From its best mean score down.", lambda e: sign * e.mean),
            "worst": Selection("Worst", "From its worst mean score up.", lambda e: -sign * e.mean),
            "split": _disputed("The widest spread of scores comes first.", _variance),
        }
    if mark == "labels":
        labels = (question.criterion() or {})["labels"]
        lists = {f"label-{number}": _labelled(label) for number, label in enumerate(labels, 1)}
        return lists | {"split": _disputed("The least agreement comes first.", _dissent)} | ALL
    return {"lead": CHOICES, "edit": EDITS}.get(mark, ALL)


def _labelled(label: str) -> Selection:
    def share(example: Example) -> float:
        return fmean(label in labels for labels in example.marks)

    return Selection(
        f"“{label}”", "Someone chose this label. The largest share of judges comes first.", share, share
    )


def _disputed(order: str, spread: Callable[[Example], float]) -> Selection:
    return Selection("Split the judges", f"Judges differed. {order}", spread, lambda e: len(set(e.marks)) > 1)


def _variance(example: Example) -> float:
    return fmean(score**2 for score in example.marks) - example.mean**2


def _dissent(example: Example) -> float:
    return 1 - max(Counter(example.marks).values()) / len(example.marks)


def find_examples(
    study: Study, question: Question, system: System, opponent: System | None = None, search: str = ""
) -> list[Example]:
    """Return a system's examples in the items' order. `search` keeps those with that id or tag, or words."""
    among = Judgement.objects.of(study).counted().filter(assignment__task__lineup__members__system=system)
    items = {item.key: item for item in study.items.filter(sampled=True).defer("tree")}
    examples: dict[tuple[int, tuple[str, ...]], Example] = {}
    for answer in iter_answers(study, among):
        item, texts = items[answer.item], dict(zip(answer.systems, answer.texts, strict=True))
        for others, mark in _read_marks(question, answer, answer.systems.index(system.name)):
            if not opponent or opponent.name in (others or answer.systems):
                shown = {name: texts[name] for name in (system.name, *others)}
                example = examples.setdefault((item.position, others), Example(item, shown))
                example.answers.append(answer)
                example.marks.append(mark)
    asked, wanted = asked_in(study), fold_for_search(search)
    return [examples[key] for key in sorted(examples) if not search or _matches(asked, examples[key], wanted)]


def _read_marks(question: Question, answer: Answer, own: int) -> Iterator[tuple[tuple[str, ...], Any]]:
    """Yield what the answer says of the output in place `own`: the systems it is set against, and a mark."""
    value, mark = answer.values[question.key], marked_by(question)
    if mark == "lead":
        for first, second, lead in compare_outputs(question, value):
            if own in (first, second):
                yield (answer.systems[first + second - own],), lead if own == first else -lead
        return
    found = question.observe(value)
    if scores := tuple(seen.score for seen in found if isinstance(seen, Scored) and seen.place == own):
        yield (), scores if mark == "labels" else scores[0]
    for seen in found:
        if isinstance(seen, Written) and seen.place == own:
            yield (), measure_edit(answer.texts[own], seen.text)[0]
        elif isinstance(seen, Written) and seen.place is None:
            yield tuple(sorted(set(answer.systems) - {answer.systems[own]})), None


def _matches(asked: Questionnaire, example: Example, wanted: str) -> bool:
    """Match here and not in SQL: SQLite folds only ASCII, and PostgreSQL as its locale says."""
    item, systems = example.item, list(example.texts)
    written = (seen.text for answer in example.answers for _, seen in written_about(asked, answer, systems))
    texts = (item.text, item.source, *example.texts.values(), *written)
    return wanted in (fold_for_search(item.key), fold_for_search(item.tag)) or any(
        wanted in fold_for_search(text) for text in texts
    )


def fold_for_search(text: str) -> str:
    # Turkish pairs İ with i and I with ı, so all four are taken for one letter.
    folded = unicodedata.normalize("NFKC", text).casefold()
    return folded.replace("i\u0307", "i").replace("\u0131", "i")
