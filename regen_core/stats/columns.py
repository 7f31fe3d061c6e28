"""What the tables of observations share: a NumPy column a field, with names held as codes."""

from dataclasses import dataclass, fields, replace
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

Ints = NDArray[np.int64]
Floats = NDArray[np.float64]
Mask = NDArray[np.bool_]

REGULAR = 0
KINDS = {"regular": REGULAR, "gold": 1, "quiz": 2}


@dataclass(frozen=True, eq=False, kw_only=True)
class Observations:
    """Who answered what about which item. `judge` indexes `judges`, and so on; the names are sorted."""

    judges: tuple[str, ...]
    items: tuple[str, ...]
    documents: tuple[str, ...]
    questions: tuple[str, ...]
    systems: tuple[str, ...]
    reasons: tuple[str, ...]
    judge: Ints
    item: Ints
    document: Ints
    question: Ints
    kind: Ints
    counted: Mask
    reason: Ints
    seconds: Floats
    independent: bool = False
    """Rows that name no judge or item share it with no other row. Otherwise they may all share one."""

    def __len__(self) -> int:
        return len(self.judge)

    def where(self, rows: Mask | Ints) -> Self:
        """Return the chosen rows, under the same codes."""
        columns = {field.name: getattr(self, field.name) for field in fields(self)}
        chosen: dict[str, Any] = {k: v[rows] for k, v in columns.items() if isinstance(v, np.ndarray)}
        return replace(self, **chosen)

    @property
    def judge_cluster(self) -> Ints:
        """Return a code for each row that is equal where rows may share a judge's taste."""
        return _set_apart(self.judge, self.judges) if self.independent else self.judge

    @property
    def item_cluster(self) -> Ints:
        """Return a code for each row that is equal where rows may share a document, or else an item."""
        item = self.unit if self.independent else self.item
        if not any(self.documents):
            return item
        return np.where(is_named(self.document, self.documents), self.document, len(self.documents) + item)

    @property
    def unit(self) -> Ints:
        """Return a code for each row that is equal where rows are known to be about the same item."""
        item = _set_apart(self.item, self.items)
        return crossed(self.document, item) if any(self.documents) else item


class Codes(dict[str, int]):
    """Numbers names as they are met."""

    def __missing__(self, name: str) -> int:
        self[name] = code = len(self)
        return code

    def names(self) -> tuple[str, ...]:
        return tuple(sorted(self))

    def in_name_order(self, codes: NDArray[np.int32]) -> Ints:
        rank = np.empty(len(self), dtype=np.int64)
        rank[[self[name] for name in self.names()]] = np.arange(len(self))
        return rank[codes]


def crossed(left: Ints, right: Ints) -> Ints:
    """Return codes from 0 up for the combinations that occur, in sorted order."""
    keys = left * (right.max(initial=0) + 1) + right
    if (span := keys.max(initial=0) + 1) > 8 * len(keys):
        return np.unique(keys, return_inverse=True)[1]
    # Marking is several times quicker than sorting, where the marks fit.
    occurs = np.zeros(span, dtype=bool)
    occurs[keys] = True
    return (np.cumsum(occurs) - 1)[keys]


def is_named(codes: Ints, names: tuple[str, ...]) -> Mask:
    return codes >= (1 if names and not names[0] else 0)


def _set_apart(codes: Ints, names: tuple[str, ...]) -> Ints:
    return np.where(is_named(codes, names), codes, len(names) + np.arange(len(codes)))
