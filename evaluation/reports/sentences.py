"""The sentences on which a system won, lost or split the judges."""

import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from evaluation.judging.observations import iter_answers, observe
from evaluation.judging.rules import asked_in
from evaluation.judging.session.display import Shown, show_all
from evaluation.models import Item, Judgement, Study, System
from regen_core.questions.observations import Preferred


class Tally(NamedTuple):
    """The counted choices between two outputs for one item, as the first one's system sees them."""

    item: str
    opponent: str
    own_text: str
    other_text: str
    wins: int
    ties: int
    losses: int


class Outcome(NamedTuple):
    label: str
    meaning: str
    holds: Callable[[Tally], bool]
    clarity: Callable[[Tally], int]


OUTCOMES = {
    "won": Outcome(
        "Won",
        "More judges chose its text than the other. The clearest wins come first.",
        lambda t: t.wins > t.losses,
        lambda t: t.wins - t.losses,
    ),
    "lost": Outcome(
        "Lost",
        "More judges chose the other text. The clearest losses come first.",
        lambda t: t.wins < t.losses,
        lambda t: t.losses - t.wins,
    ),
    "split": Outcome(
        "Split the judges",
        "Each text was chosen by someone, so these are also won, lost or level. Closest first.",
        lambda t: t.wins > 0 < t.losses,
        lambda t: min(t.wins, t.losses),
    ),
    "level": Outcome(
        "Level",
        "Both texts had as many votes. Ties come first.",
        lambda t: t.wins == t.losses,
        lambda t: t.ties,
    ),
    "all": Outcome(
        "All", "From its clearest win to its clearest loss.", lambda t: True, lambda t: t.wins - t.losses
    ),
}


@dataclass(frozen=True)
class Sentence:
    item: Item
    tally: Tally
    own_text: Shown
    other_text: Shown


def tally_sentences(study: Study, system: System, opponent: System | None, search: str = "") -> list[Tally]:
    """Count the choices on each item. `search` keeps the items with that id or tag, or those words."""
    among = Judgement.objects.of(study).counted().filter(assignment__task__lineup__members__system=system)
    asked = asked_in(study)
    votes: dict[tuple[str, str, str, str], Counter[str]] = defaultdict(Counter)
    for answer, key, seen in observe(asked, iter_answers(study, among)):
        if key == asked.primary.key and isinstance(seen, Preferred):
            for own, other, won in ((seen.first, seen.second, "1"), (seen.second, seen.first, "2")):
                rival = answer.systems[other]
                if answer.systems[own] == system.name and (not opponent or rival == opponent.name):
                    outcome = "win" if seen.choice == won else "loss" if seen.choice.isdigit() else "tie"
                    votes[answer.item, rival, answer.texts[own], answer.texts[other]][outcome] += 1
    items = {item.key: item for item in study.items.filter(sampled=True).defer("tree")}
    tallies = [Tally(*pair, count["win"], count["tie"], count["loss"]) for pair, count in votes.items()]
    found = [tally for tally in tallies if not search or _matches(tally, items[tally.item], _fold(search))]
    return sorted(found, key=lambda tally: (items[tally.item].position, tally.opponent))


def _matches(tally: Tally, item: Item, wanted: str) -> bool:
    """Match here and not in SQL: SQLite folds only ASCII, and PostgreSQL as its locale says."""
    texts = (item.text, item.source, tally.own_text, tally.other_text)
    return wanted in (_fold(item.key), _fold(item.tag)) or any(wanted in _fold(text) for text in texts)


def _fold(text: str) -> str:
    # Turkish pairs İ with i and I with ı, so all four are taken for one letter.
    folded = unicodedata.normalize("NFKC", text).casefold()
    return folded.replace("i\u0307", "i").replace("\u0131", "i")


def with_outcome(tallies: Sequence[Tally], outcome: Outcome) -> list[Tally]:
    return sorted(filter(outcome.holds, tallies), key=outcome.clarity, reverse=True)


def load_sentences(study: Study, tallies: Sequence[Tally]) -> list[Sentence]:
    """Return the texts, with the words in which they differ marked."""
    items = {item.key: item for item in study.items.filter(key__in=[tally.item for tally in tallies])}
    return [
        Sentence(
            items[tally.item], tally, *show_all([tally.own_text, tally.other_text], mark_differences=True)
        )
        for tally in tallies
    ]
