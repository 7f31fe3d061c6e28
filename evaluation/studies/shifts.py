"""Finding a file whose lines have slipped, as they do after one line is lost and another gained."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache

PROBES = 200
PEERS = 4
OFFSETS = (1, -1, 2, -2, 3, -3)
CHARACTERS = 200
SETS_KEPT = 4000
# A probe votes only if one line is this much more alike than the other, in Jaccard's index.
MARGIN = 0.1
LEAST_VOTES = 5


@dataclass(frozen=True)
class Shift:
    """From `start`, a position counted from 0, each line of `name` matches `peer`'s line `offset` later."""

    name: str
    peer: str
    offset: int
    start: int


def find_shifts(columns: Mapping[str, Sequence[str]]) -> Iterator[Shift]:
    """The columns that are out of step with most others. Of two that disagree, the later is named."""
    names, trigrams = list(columns), lru_cache(maxsize=SETS_KEPT)(_trigrams)
    for name in names[1:] if len(names) == 2 else names:
        peers = [peer for peer in names if peer != name][:PEERS]
        slips = {peer: _find_slip(columns[name], columns[peer], trigrams) for peer in peers}
        found = [Shift(name, peer, *slip) for peer, slip in slips.items() if slip]
        if 2 * len(found) > len(peers):
            yield found[0]


def _find_slip(
    texts: Sequence[str], peer: Sequence[str], trigrams: Callable[[str], set[str]]
) -> tuple[int, int] | None:
    """The offset and start of the longest stretch in which lines are more like a neighbour of their own."""
    probes = range(0, len(texts), max(len(texts) // PROBES, 1))
    runs = dict.fromkeys(OFFSETS, (0, 0))
    best = (LEAST_VOTES - 1, 0, 0)
    for at in probes:
        own = trigrams(texts[at])
        level = _likeness(own, trigrams(peer[at]))
        for offset, (votes, start) in runs.items():
            if not 0 <= at + offset < len(peer):
                continue
            gain = _likeness(own, trigrams(peer[at + offset])) - level
            if gain > MARGIN:
                runs[offset] = votes + 1, start if votes else at
                best = max(best, (votes + 1, offset, runs[offset][1]), key=lambda run: run[0])
            elif own:  # Neighbours can be alike by chance, but after a slip nearly all of them are.
                runs[offset] = max(votes - (2 if gain < 0 else 1), 0), start
    return best[1:] if best[1] else None


def _trigrams(text: str) -> set[str]:
    """Of characters, so that no script needs a tokeniser."""
    text = text[:CHARACTERS].casefold()
    return {text[at : at + 3] for at in range(len(text) - 2)}


def _likeness(own: set[str], other: set[str]) -> float:
    shared = len(own & other)
    return shared / (len(own) + len(other) - shared or 1)
