"""What the tables of observations share: a NumPy column a field, with names held as codes."""

from collections.abc import Iterable, Sequence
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
        if rows.dtype == bool and len(rows := np.flatnonzero(rows)) == len(self):
            return self
        columns = {field.name: getattr(self, field.name) for field in fields(self)}
        chosen: dict[str, Any] = {k: v[rows] for k, v in columns.items() if isinstance(v, np.ndarray)}
        return replace(self, **chosen)

    def used(self, field: str) -> set[str]:
        """Return the names that some row has in a column such as "judge"."""
        names = getattr(self, f"{field}s")
        return {names[code] for code in np.flatnonzero(np.bincount(getattr(self, field)))}

    @property
    def valid(self) -> Mask:
        """Mark the rows whose answer could be read."""
        return np.ones(len(self), dtype=bool)

    @property
    def knows_judges(self) -> bool:
        return self.independent or bool(is_named(self.judge, self.judges).any())

    @property
    def knows_items(self) -> bool:
        named = is_named(self.item, self.items) | is_named(self.document, self.documents)
        return self.independent or bool(named.any())

    @property
    def identified(self) -> bool:
        """Tell whether enough is known of which rows share a judge or an item for a test to be made."""
        return self.knows_judges and self.knows_items

    @property
    def rater(self) -> Ints:
        """Return a code for each row that is equal where rows are known to be by the same judge."""
        return _set_apart(self.judge, self.judges)

    @property
    def judge_cluster(self) -> Ints:
        """Return a code for each row that is equal where rows may share a judge's taste."""
        return self.rater if self.independent else self.judge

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
        return recode(codes, list(self), self.names())


def named_columns(**columns: tuple[Codes, NDArray[np.int32]]) -> dict[str, Any]:
    """Return the fields of a table for each column, such as `judge`: its codes, and its names in `judges`."""
    names = {f"{field}s": codes.names() for field, (codes, _) in columns.items()}
    return names | {field: codes.in_name_order(column) for field, (codes, column) in columns.items()}


def recode(codes: NDArray[np.integer], old: Sequence[str], new: Iterable[str]) -> Ints:
    """Turn codes that index the `old` names into those that index the `new`; -1 where a name is missing."""
    position = {name: code for code, name in enumerate(new)}
    return np.array([position.get(name, -1) for name in old], dtype=np.int64)[codes]


def crossed(left: Ints, right: Ints) -> Ints:
    """Return codes from 0 up for the combinations that occur, in sorted order."""
    return renumber(left * (right.max(initial=0) + 1) + right)


def renumber(codes: Ints) -> Ints:
    """Return codes from 0 up, with no gaps, in the same order."""
    if (span := codes.max(initial=0) + 1) > 8 * len(codes):
        return np.unique(codes, return_inverse=True)[1]
    # Marking is several times quicker than sorting, where the marks fit.
    occurs = np.zeros(span, dtype=bool)
    occurs[codes] = True
    return (np.cumsum(occurs) - 1)[codes]


def first_rows(codes: Ints) -> Ints:
    """Return the first row with each code, where codes have no gaps."""
    rows = np.zeros(codes.max(initial=-1) + 1, dtype=np.int64)
    rows[codes[::-1]] = np.arange(len(codes))[::-1]
    return rows


def means_by(codes: Ints, values: Floats, size: int = 0) -> Floats:
    """Return the mean of the values with each code; NaN for a code that has none."""
    with np.errstate(invalid="ignore"):
        return np.bincount(codes, values, size) / np.bincount(codes, minlength=size)


def sorted_by(codes: Ints, values: NDArray[Any]) -> NDArray[Any]:
    """Return the values in order of their codes, and then of size. One key sorts quicker than two."""
    distinct, rank = np.unique(values, return_inverse=True)
    return distinct[np.sort(codes * len(distinct) + rank) % len(distinct)]


def is_named(codes: Ints, names: tuple[str, ...]) -> Mask:
    return codes >= (1 if names and not names[0] else 0)


def _set_apart(codes: Ints, names: tuple[str, ...]) -> Ints:
    return np.where(is_named(codes, names), codes, len(names) + np.arange(len(codes)))
