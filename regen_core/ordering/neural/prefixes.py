"""A tree of token prefixes, so that the model reads each prefix once however many sentences share it."""

import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

PASS_COST = 20
"""A pass takes about as long as this many more tokens would, in fetching the weights."""

BATCH = 256
"""The most tokens in one pass. Attention within a pass grows with the square of this."""


class Exhausted(Exception):
    """The search has met a hard limit. The message names it."""


@dataclass(eq=False, slots=True)
class Prefix:
    """Some tokens. Scores are natural logs.

    Once the model has read the last one, `score` is that of them all, `following` has that of each token that
    could come next, and `memory` has the last one's attention keys and values.
    """

    token: int
    parent: "Prefix | None" = None
    depth: int = 0
    score: float = 0.0
    following: Any = field(default=None, repr=False)
    memory: Any = field(default=None, repr=False)

    def lineage(self) -> Iterator["Prefix"]:
        """Yield this prefix and then each shorter one."""
        prefix: Prefix | None = self
        while prefix:
            yield prefix
            prefix = prefix.parent


class PrefixTree:
    """`read` runs the model on prefixes whose parents are read or come earlier. `size` counts those read."""

    def __init__(
        self, start: int, read: Callable[[Sequence[Prefix], float], None], capacity: int, deadline: float
    ) -> None:
        self.root, self.size = Prefix(start), 0
        self._read, self._capacity, self._deadline = read, capacity, deadline
        # Links to children are kept here, so that there are no cycles and the memory is freed at once.
        self._children: dict[tuple[Prefix, int], Prefix] = {}
        self._unread = [self.root]

    @property
    def waiting(self) -> int:
        return len(self._unread)

    def add(self, tokens: Sequence[int]) -> Prefix:
        """Return the prefix of these tokens, which has no scores until the next `flush`."""
        prefix = self.root
        for token in tokens:
            if (prefix, token) not in self._children:
                self._children[prefix, token] = child = Prefix(token, prefix, prefix.depth + 1)
                self._unread.append(child)
            prefix = self._children[prefix, token]
        return prefix

    def check(self) -> None:
        """Raise `Exhausted` if the deadline has passed."""
        if time.perf_counter() > self._deadline:
            raise Exhausted("time")

    def flush(self) -> None:
        """Score everything that has been added."""
        while batch := self._unread[:BATCH]:
            if self.size + len(batch) > self._capacity:
                raise Exhausted("memory")
            self._read(batch, self._deadline)
            for prefix in batch:
                if prefix.parent:
                    prefix.score = prefix.parent.score + float(prefix.parent.following[prefix.token])
            self.size += len(batch)
            del self._unread[:BATCH]
