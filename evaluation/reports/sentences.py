"""The sentences on which a system won, lost or split the judges."""

import unicodedata
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from django.db.models import Count, Q, QuerySet

from evaluation.judging.session.display import Shown, show_pair
from evaluation.models import Comparison, Item, Judgement, Study, System


class Tally(NamedTuple):
    """The counted answers to one comparison, as one of its two systems sees them."""

    comparison: int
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
    opponent: str
    own_text: Shown
    other_text: Shown


def tally_sentences(study: Study, system: System, opponent: System | None, search: str = "") -> list[Tally]:
    """Count the answers to each comparison. `search` keeps those with that id or tag, or those words."""
    matchups = study.matchups.filter(Q(a=system) | Q(b=system))
    if opponent:
        matchups = matchups.filter(Q(a=opponent) | Q(b=opponent))
    comparisons = study.comparisons.filter(matchup__in=matchups)
    for_a = Q(choice="1", assignment__swapped=False) | Q(choice="2", assignment__swapped=True)
    rows = (
        Judgement.objects.counted()
        .filter(assignment__comparison__in=comparisons)
        .values_list("assignment__comparison", "assignment__comparison__matchup__a")
        .annotate(
            total=Count("id"), a_wins=Count("id", filter=for_a), ties=Count("id", filter=Q(choice="tie"))
        )
        .order_by("assignment__comparison__item__position", "assignment__comparison")
    )
    tallies = []
    for comparison, a, total, a_wins, ties in rows:
        wins = a_wins if a == system.id else total - ties - a_wins
        tallies.append(Tally(comparison, wins, ties, total - ties - wins))
    if search:
        found = _search(comparisons, search)
        return [tally for tally in tallies if tally.comparison in found]
    return tallies


def _search(comparisons: QuerySet[Comparison], search: str) -> set[int]:
    """Match here and not in SQL: SQLite folds only ASCII, and PostgreSQL as its locale says."""
    wanted = _fold(search)
    texts = ("item__text", "item__source", "output_a__text", "output_b__text")
    rows = comparisons.values_list("id", "item__key", "item__tag", *texts).iterator()
    return {
        comparison
        for comparison, key, tag, *shown in rows
        if wanted in (_fold(key), _fold(tag)) or any(wanted in _fold(text) for text in shown)
    }


def _fold(text: str) -> str:
    # Turkish pairs İ with i and I with ı, so all four are taken for one letter.
    folded = unicodedata.normalize("NFKC", text).casefold()
    return folded.replace("i\u0307", "i").replace("\u0131", "i")


def with_outcome(tallies: Sequence[Tally], outcome: Outcome) -> list[Tally]:
    return sorted(filter(outcome.holds, tallies), key=outcome.clarity, reverse=True)


def load_sentences(system: System, tallies: Sequence[Tally]) -> list[Sentence]:
    """Return the texts, with the words in which they differ marked."""
    comparisons = Comparison.objects.select_related("item", "output_a__system", "output_b__system")
    found = comparisons.in_bulk([tally.comparison for tally in tallies])
    sentences = []
    for tally in tallies:
        comparison = found[tally.comparison]
        own, other = comparison.output_a, comparison.output_b
        if own.system_id != system.id:
            own, other = other, own
        texts = show_pair(own.text, other.text, mark_differences=True)
        sentences.append(Sentence(comparison.item, tally, other.system.name, *texts))
    return sentences
