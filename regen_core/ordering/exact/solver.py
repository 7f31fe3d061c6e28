"""The entry point: from words to the best sentences, within a time limit."""

import functools
from collections.abc import Sequence
from dataclasses import dataclass
from math import inf

import kenlm

from regen_core.errors import InputError
from regen_core.ordering.exact.automaton import Automaton
from regen_core.ordering.exact.bag import Bag, Puzzle, Words
from regen_core.ordering.exact.graph import TOLERANCE
from regen_core.ordering.exact.greedy import order_greedily
from regen_core.ordering.exact.kernel import now
from regen_core.ordering.exact.ngrams import Ngrams, find_ngrams
from regen_core.ordering.exact.proof import Proof
from regen_core.ordering.exact.shortlist import Shortlist

MAX_WORDS = 400
MAX_NBEST = 10_000


@dataclass(frozen=True)
class Solution:
    """The best order found and its log10 probability, with <s> and </s>.

    No order scores above `bound`. `nbest` holds distinct sentences and their scores, this one first.
    `optimal` says that no sentence left off that list beats one on it. `seconds` leaves out compiling.
    """

    words: Words
    log10prob: float
    optimal: bool
    bound: float
    seconds: float
    nbest: tuple[tuple[Words, float], ...]


def solve(
    words: Sequence[str],
    scorer: kenlm.Model,
    *,
    time_limit: float | None = None,
    nbest: int = 1,
    phrases: Sequence[Sequence[str]] = (),
    first: str | None = None,
    last: str | None = None,
) -> Solution:
    """Find the most probable orders of `words`, which must be in the model's form.

    Each of `phrases` stays together, in its own copies of the words, and the sentence starts with
    `first` and ends with `last`. Scores within 1e-5 are tied, and the order of `words` never
    breaks a tie. Out of time or memory, the result is the best found, and is not `optimal`.
    """
    _check_request(len(words), time_limit, nbest)
    bag = Bag(words, scorer, phrases, first, last)
    warm_up()
    started = now()
    deadline = inf if time_limit is None else started + time_limit
    shortlist = Shortlist(bag, nbest)
    ngrams = find_ngrams(bag.vocabulary, bag.counts, scorer, started + 0.7 * (deadline - started))
    if ngrams is None:
        shortlist.offer([order_greedily(bag, scorer, deadline)])
        # All that is known without the n-grams is that no probability exceeds 1.
        bound, optimal = 0.0, False
    else:
        bound = _solve_puzzles(Automaton.of(ngrams), bag.puzzles, shortlist, deadline)
        optimal = bound <= shortlist.floor + TOLERANCE
    best, score = shortlist.ranking[0]
    bound = bound if bound > score + TOLERANCE else score
    return Solution(best, score, optimal, bound, now() - started, tuple(shortlist.ranking))


def _check_request(length: int, time_limit: float | None, nbest: int) -> None:
    if length > MAX_WORDS:
        raise InputError(
            f"The bag has {length} words, and the exact solver takes at most {MAX_WORDS}.",
            "Split it into sentences.",
        )
    if not 1 <= nbest <= MAX_NBEST:
        raise InputError(f"Cannot list the {nbest} best orders.", f"Ask for 1 to {MAX_NBEST}.")
    if time_limit is not None and not time_limit >= 0:
        raise InputError(f"The time limit is {time_limit}.", "Give a number of seconds, 0 or more.")


def _solve_puzzles(
    automaton: Automaton, puzzles: list[Puzzle], shortlist: Shortlist, deadline: float
) -> float:
    """Fill the shortlist, and return the most that an order left off it could score."""
    bound = -inf
    for done, puzzle in enumerate(puzzles):
        # Any order will do to start with: it is the answer if time runs out at once.
        sentence = puzzle.join([unit for unit, count in enumerate(puzzle.counts) for _ in range(count)])
        shortlist.offer([(sentence, automaton.score_sentence(sentence))])
        if len(puzzle.units) > 1:
            share = (deadline - now()) / (len(puzzles) - done)
            proof = Proof(automaton, puzzle, shortlist, now() + share)
            proof.run()
            bound = max(bound, proof.bound)
    return bound


@functools.cache
def warm_up() -> None:
    """Compile the kernels, or load them from the cache. Worth calling before forking workers."""
    bag = Bag(["a", "b"], {"a", "b"})
    unigrams = Ngrams([-1, 0, 0, 0], [0.0] * 4, [0, 3, 3, 3, 3], [0, 1, 2], [-1.0] * 3, [1, 2, -1])
    _solve_puzzles(Automaton.of(unigrams), bag.puzzles, Shortlist(bag, 2), inf)
