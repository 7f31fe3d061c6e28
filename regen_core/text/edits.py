"""How far a text was edited."""

from collections import defaultdict
from collections.abc import Hashable, Sequence

__all__ = ["edit_distance"]


def edit_distance(before: Sequence[Hashable], after: Sequence[Hashable]) -> int:
    """Count the fewest insertions, deletions and substitutions that make one sequence into the other.

    This is Myers's (1999) method: a column of the usual table is held as its steps up and down, a bit a row.
    """
    places: dict[Hashable, int] = defaultdict(int)
    for at, each in enumerate(before):
        places[each] |= 1 << at
    rows = (1 << len(before)) - 1
    up, down = rows, 0
    for each in after:
        matches = places.get(each, 0) | down
        level = (((matches & up) + up) ^ up) | matches
        grows, shrinks = (down | ~(level | up)) << 1 | 1, (level & up) << 1
        up, down = (shrinks | ~(level | grows)) & rows, grows & level & rows
    return len(after) + up.bit_count() - down.bit_count()
