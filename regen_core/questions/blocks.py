"""Balanced incomplete blocks: which systems share a screen when it cannot show them all.

A *round* is one item's screens: the fewest that show every system. Items take the rounds in turn.
"""

import math
from functools import lru_cache
from itertools import combinations, permutations
from random import Random

Round = tuple[tuple[int, ...], ...]
#: How often each two systems have shared a screen.
Meetings = list[list[int]]

# Without exact balance, rounds are added until there are this many blocks and each pair has met twice.
ENOUGH_BLOCKS = 300
EFFORT = 400


@lru_cache(maxsize=32)
def balanced_rounds(systems: int, size: int) -> tuple[Round, ...]:
    """Return rounds in which the systems, and the pairs of them, appear as evenly as a local search finds.

    After any number of rounds, the systems' appearances differ by one at most.
    """
    random, rounds = Random(0), []
    met, shown = [[0] * systems for _ in range(systems)], [0] * systems
    blocks = max(ENOUGH_BLOCKS, 2 * math.comb(systems, 2) / math.comb(size, 2))
    for _ in range(math.ceil(blocks / math.ceil(systems / size))):
        tries = (_try_round(met, shown, size, random) for _ in range(max(EFFORT // systems**2, 1)))
        best, met = min(tries, key=lambda tried: sum(times**2 for row in tried[1] for times in row))
        rounds.append(tuple(tuple(sorted(block)) for block in best))
        shown = [times + sum(system in block for block in best) for system, times in enumerate(shown)]
        if len({met[a][b] for a, b in combinations(range(systems), 2)}) == 1:
            break
    return tuple(rounds)


def _try_round(met: Meetings, shown: list[int], size: int, random: Random) -> tuple[list[set[int]], Meetings]:
    """Deal a round, with the least shown systems in the spare places, and swap while that evens out pairs."""
    order = sorted(random.sample(range(len(shown)), len(shown)), key=shown.__getitem__)
    order += order[: -len(order) % size]
    blocks, met = [set(order[at : at + size]) for at in range(0, len(order), size)], [row[:] for row in met]
    for block in blocks:
        _count(met, block, 1)
    while sum(_swap(met, first, second) for first, second in combinations(blocks, 2)):
        pass
    return blocks, met


def _count(met: Meetings, block: set[int], step: int) -> None:
    for a, b in permutations(block, 2):
        met[a][b] += step


def _swap(met: Meetings, first: set[int], second: set[int]) -> bool:
    """Swap two systems between the blocks if that lowers the sum of squared meetings, and say if it did."""
    left, right = first - second, second - first
    # What a system would gain by changing blocks, if nobody came the other way.
    gain = {each: sum(met[each][a] for a in left) - sum(met[each][b] for b in right) for each in left | right}
    for a in left:
        for b in right:
            if gain[a] - gain[b] + 2 * met[a][b] > 2 * (len(left) - 1):
                for block in (first, second):
                    _count(met, block, -1)
                    block ^= {a, b}
                    _count(met, block, 1)
                return True
    return False
