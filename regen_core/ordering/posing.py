"""From a user's bag to a solver's problem, and from its orders back to the user's words."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from regen_core.errors import InputError
from regen_core.lm import LanguageModel
from regen_core.ordering.bags import Bag
from regen_core.ordering.problem import Problem, Words

MAX_WORDS = 400


@dataclass(frozen=True)
class Candidate:
    """An order and its log10 probability, with `<s>` and `</s>`, under each model that has scored it."""

    words: list[str]
    log10prob: float
    rerank_log10prob: float | None = None
    neural_log10prob: float | None = None


def pose(bag: Bag, model: LanguageModel, tokenised: bool, **settings: Any) -> tuple[Problem, list[Words]]:
    """Return the bag in the model's words, and the user's own words for each of its units."""
    if len(bag.words) > MAX_WORDS:
        cause = f"The bag has {len(bag.words):,} words, and the limit is {MAX_WORDS}."
        raise InputError(cause, "Split it into sentences.")
    keys = {word: model.key(word, tokenised=tokenised) for word in set(bag.words)}
    keyed = sorted([(tuple(map(keys.__getitem__, unit)), unit) for unit in bag.units()])
    own = [unit for _, unit in keyed]
    first, last = bag.find_ends(own)
    return Problem(units=tuple([unit for unit, _ in keyed]), first=first, last=last, **settings), own


def own_words(order: Sequence[int], problem: Problem, own: Sequence[Words]) -> list[str]:
    """Spell an order in the user's words. Of those that the model takes for one, capitals go first."""
    if tuple(own) == problem.units:
        return list(problem.spell(order))
    ends = (problem.first, problem.last)
    forms = defaultdict(list)
    for unit in reversed(range(len(own))):
        if unit not in ends:
            forms[problem.units[unit]].append(own[unit])
    opening = [] if problem.first is None else [own[problem.first]]
    closing = [] if problem.last is None or problem.last == problem.first else [own[problem.last]]
    middle = [forms[problem.units[unit]].pop() for unit in order[len(opening) : len(order) - len(closing)]]
    return [word for unit in opening + middle + closing for word in unit]
