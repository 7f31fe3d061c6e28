"""Finding a file whose lines have slipped, as they do after one line is lost and another gained."""

from collections.abc import Callable, Sequence
from functools import cache, lru_cache, partial
from itertools import accumulate

PROBES = 200
OFFSETS = (1, -1, 2, -2, 3, -3)
CHARACTERS = 200
SETS_KEPT = 4000
# A probe votes only if one line is this much more alike than the other, in Jaccard's index.
MARGIN = 0.1
LEAST_VOTES = 5

Trigrams = Callable[[str], set[str]]


def cached_trigrams() -> Trigrams:
    """Return a cache with room for one peer's probes, to share among the columns compared with it."""
    return lru_cache(maxsize=SETS_KEPT)(_trigrams)


def find_slip(
    texts: Sequence[str], peer: Sequence[str], shared: Trigrams | None = None
) -> tuple[int, int] | None:
    """Return the offset and start of the longest stretch whose lines are more like a neighbour of their own.

    From `start`, counted from 0, each of `texts` matches the line of `peer` that comes `offset` later.
    """
    size = min(len(texts), len(peer))
    step, trigrams = max(size // PROBES, 1), shared or cached_trigrams()
    at_home = cache(lambda at: _likeness(trigrams(texts[at]), trigrams(peer[at])))

    def gain(at: int, offset: int) -> float | None:
        own = trigrams(texts[at])
        if not (own and 0 <= at + offset < len(peer)):
            return None
        return _likeness(own, trigrams(peer[at + offset])) - at_home(at)

    runs = [(*_longest_run(range(0, size, step), partial(gain, offset=each)), each) for each in OFFSETS]
    votes, start, offset = max(runs, key=lambda run: run[0])
    if votes < LEAST_VOTES:
        return None
    # The slip is where the gains from there to the run add up to most: first among probes, then lines.
    for stride, reach in ((step, size), (1, 2 * step)):
        before = range(start, max(start - reach, 0) - 1, -stride)
        totals = accumulate(gain(at, offset) or 0 for at in before)
        start = max(zip(totals, before, strict=True))[1]
    return offset, start


def _longest_run(probes: range, gain: Callable[[int], float | None]) -> tuple[int, int]:
    best, votes, start = (0, 0), 0, 0
    for at in probes:
        if (gained := gain(at)) is None:
            continue
        if gained > MARGIN:
            votes, start = votes + 1, start if votes else at
            best = max(best, (votes, start), key=lambda run: run[0])
        else:  # Neighbours can be alike by chance, but after a slip nearly all of them are.
            votes = max(votes - (2 if gained < 0 else 1), 0)
    return best


def likeness(first: str, second: str) -> float:
    """Return Jaccard's index of the trigrams with which two texts start."""
    return _likeness(_trigrams(first), _trigrams(second))


def _trigrams(text: str) -> set[str]:
    """Return the trigrams of characters, so that no script needs a tokeniser."""
    text = text[:CHARACTERS].casefold()
    return {text[at : at + 3] for at in range(len(text) - 2)}


def _likeness(own: set[str], other: set[str]) -> float:
    shared = len(own & other)
    return shared / (len(own) + len(other) - shared or 1)
