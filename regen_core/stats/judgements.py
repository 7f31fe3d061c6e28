"""The table of judgements that every method reads: a NumPy column a field, with names held as codes."""

import hashlib
import json
from array import array
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, fields, replace
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from regen_core.errors import InputError

__all__ = ["Judgement", "Judgements"]

Ints = NDArray[np.int64]
Floats = NDArray[np.float64]
Mask = NDArray[np.bool_]

FIRST, TIE, SECOND, INVALID = -1, 0, 1, 2
CHOICES = {"1": FIRST, "tie": TIE, "2": SECOND, "invalid": INVALID}
REGULAR = 0
KINDS = {"regular": REGULAR, "gold": 1, "quiz": 2}


class Judgement(NamedTuple):
    """One answer. Systems 1 and 2 are in screen order.

    `choice` is "1", "2" or "tie"; "invalid" marks a pair that was shown and got an unreadable answer.
    An empty `judge` or `item` means unknown: such rows are taken to share it with no other row.
    """

    judge: str
    item: str
    system_1: str
    system_2: str
    choice: str
    text_1: str | None = None
    text_2: str | None = None
    kind: str = "regular"
    counted: bool = True
    excluded_reason: str = ""
    seconds: float | None = None
    tag: str = ""


@dataclass(frozen=True, eq=False)
class Judgements:
    """Answers as columns. `judge` indexes `judges`, and so on; the names are sorted.

    Texts are kept only as their lengths, so a million rows take about 100 MB.
    """

    judges: tuple[str, ...]
    items: tuple[str, ...]
    systems: tuple[str, ...]
    reasons: tuple[str, ...]
    tags: tuple[str, ...]
    judge: Ints
    item: Ints
    first: Ints
    second: Ints
    choice: Ints
    kind: Ints
    counted: Mask
    reason: Ints
    tag: Ints
    seconds: Floats
    longer: Ints
    """FIRST or SECOND for the text with more characters; TIE where they are equal or unknown."""
    words: Floats
    """The mean number of words in the two texts; NaN where they are unknown."""

    @classmethod
    def from_rows(cls, rows: Iterable[Judgement]) -> Self:
        """Collect rows, counted or not, in one pass."""
        judges, items, systems, reasons, tags = (_Codes() for _ in range(5))
        codes, measures = array("i"), array("d")
        for row in rows:
            judge, item, one, two, choice, text_1, text_2, kind, counted, reason, seconds, tag = row
            if choice not in CHOICES or kind not in KINDS or (one == two and kind == "regular"):
                raise _refusal(row)
            longer, words = TIE, np.nan
            if text_1 or text_2:
                text_1, text_2 = (text_1 or "").strip(), (text_2 or "").strip()
                longer = (len(text_2) > len(text_1)) - (len(text_2) < len(text_1))
                words = (len(text_1.split()) + len(text_2.split())) / 2
            codes.extend((judges[judge], items[item], systems[one], systems[two], reasons[reason], tags[tag]))
            codes.extend((CHOICES[choice], KINDS[kind], counted and choice != "invalid", longer))
            measures.extend((np.nan if seconds is None else seconds, words))
        ints = np.asarray(codes).reshape(-1, 10).T
        floats = np.asarray(measures).reshape(-1, 2).T
        return cls(
            judges=tuple(sorted(judges)),
            items=tuple(sorted(items)),
            systems=tuple(sorted(systems)),
            reasons=tuple(sorted(reasons)),
            tags=tuple(sorted(tags)),
            judge=judges.in_name_order(ints[0]),
            item=items.in_name_order(ints[1]),
            first=systems.in_name_order(ints[2]),
            second=systems.in_name_order(ints[3]),
            reason=reasons.in_name_order(ints[4]),
            tag=tags.in_name_order(ints[5]),
            choice=ints[6].astype(np.int64),
            kind=ints[7].astype(np.int64),
            counted=ints[8].astype(bool),
            longer=ints[9].astype(np.int64),
            seconds=floats[0].copy(),
            words=floats[1].copy(),
        )

    def __len__(self) -> int:
        return len(self.choice)

    def where(self, rows: Mask | Ints) -> Self:
        """The chosen rows, under the same codes."""
        columns = {field.name: getattr(self, field.name) for field in fields(self)}
        chosen: dict[str, Any] = {k: v[rows] for k, v in columns.items() if isinstance(v, np.ndarray)}
        return replace(self, **chosen)

    def with_systems(self, names: Sequence[str]) -> Self:
        """The same rows with `systems` in the given order, which must hold every system in use."""
        position = {name: code for code, name in enumerate(names)}
        recode = np.array([position.get(name, -1) for name in self.systems], dtype=np.int64)
        return replace(self, systems=tuple(names), first=recode[self.first], second=recode[self.second])

    def system_names(self) -> list[str]:
        """The systems that some row uses, by name."""
        shown = np.bincount(np.concatenate([self.first, self.second]))
        return sorted(self.systems[code] for code in np.flatnonzero(shown))

    @property
    def pair(self) -> Ints:
        """A number for each row's two systems, whatever their screen order: a * systems + b, with a < b."""
        return np.minimum(self.first, self.second) * len(self.systems) + np.maximum(self.first, self.second)

    def pair_codes(self, pairs: Iterable[tuple[str, str]]) -> Ints:
        """What `pair` holds for each of these pairs of names."""
        position = {name: code for code, name in enumerate(self.systems)}
        ends = np.array([sorted((position[a], position[b])) for a, b in pairs], dtype=np.int64).reshape(-1, 2)
        return ends[:, 0] * len(self.systems) + ends[:, 1]

    @property
    def outcome(self) -> Ints:
        """+1 where b won, -1 where a won and 0 for a tie; a is the one that comes first in `systems`."""
        return np.where(self.first < self.second, self.choice, -self.choice)

    @property
    def judge_cluster(self) -> Ints:
        return _clusters(self.judge, self.judges)

    @property
    def item_cluster(self) -> Ints:
        return _clusters(self.item, self.items)

    def digest(self) -> str:
        """SHA-256 of who chose what. The order of the rows and the order of the systems do not change it."""
        table = self.with_systems(self.system_names())
        judges, judge = np.unique(table.judge, return_inverse=True)
        items, item = np.unique(table.item, return_inverse=True)
        names = [
            [table.judges[code] for code in judges],
            [table.items[code] for code in items],
            table.systems,
        ]
        answer = (table.first * len(table.systems) + table.second) * 4 + table.choice + 1
        columns = np.stack([judge * len(items) + item, answer]).astype("<i8")
        rows = columns[:, np.lexsort(columns)]
        return hashlib.sha256(json.dumps(names).encode() + rows.tobytes()).hexdigest()


class _Codes(dict[str, int]):
    """Numbers names as they are met."""

    def __missing__(self, name: str) -> int:
        self[name] = code = len(self)
        return code

    def in_name_order(self, codes: NDArray[np.int32]) -> Ints:
        rank = np.empty(len(self), dtype=np.int64)
        rank[[self[name] for name in sorted(self)]] = np.arange(len(self))
        return rank[codes]


def _clusters(codes: Ints, names: tuple[str, ...]) -> Ints:
    if not names or names[0]:
        return codes
    return np.where(codes == 0, len(names) + np.arange(len(codes)), codes)


def _refusal(row: Judgement) -> InputError:
    if row.choice not in CHOICES:
        return InputError(f"{row.choice!r} is not a choice.", 'Use "1", "2" or "tie".')
    if row.kind not in KINDS:
        return InputError(f"{row.kind!r} is not a kind of pair.", 'Use "regular", "gold" or "quiz".')
    return InputError(f"{row.system_1!r} is compared with itself.", "Give two different systems.")
