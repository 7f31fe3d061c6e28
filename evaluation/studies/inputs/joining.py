"""Putting each file's rows in the order of the study's sentences, by whatever the files share."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from evaluation.studies.inputs.lengths import filled_length, fit_length
from evaluation.studies.inputs.overlap import WordIndex
from evaluation.studies.inputs.shifts import likeness
from evaluation.studies.inputs.texts import Column
from evaluation.studies.inputs.titles import Role, role_of
from regen_core.errors import InputError
from regen_core.text.tables import fold

# Two spellings of one prompt are at least this alike, in Jaccard's index.
SAME_PROMPT = 0.8
MOST_RESPELT = 100
DISTINCT_SHARE = 0.9

#: For each sentence, the index of its row in a file, if it has one.
Order = list[int | None]


@dataclass(frozen=True)
class Clue:
    """A column that says something of each sentence: its id, its prompt or its domain."""

    title: str
    role: Role
    file: str
    texts: list[str]

    @cached_property
    def values(self) -> list[str]:
        return [_plain_id(text) if self.role == Role.ID else _plain(text) for text in self.texts]

    @cached_property
    def identifies(self) -> bool:
        return self.role == Role.SOURCE or _mostly_distinct(self.values)


Pair = tuple[Clue, Clue]


@dataclass(frozen=True)
class Joined:
    """A column's texts in the sentences' order. `conflict` is what the files say against that order."""

    column: Column
    texts: list[str]
    how: str
    conflict: str = ""
    doubts: list[str] = field(default_factory=list)
    by_prompt: bool = False


class Join:
    """The first column sets the sentences' number and order, and each one added is matched to them."""

    def __init__(self, first: Column, role: Role) -> None:
        self.first, self.size = first, len(first.texts)
        self._ids, self._clues = _ids_of(first), _clues_of(first, role)

    @property
    def keys(self) -> list[str]:
        return self._ids.texts if self._ids else [str(number) for number in range(1, self.size + 1)]

    def add(self, column: Column, role: Role, sample: Callable[[], list[int] | None]) -> Joined:
        """Match a column's rows to the sentences. If `sample` gives positions, rows for those are enough."""
        ids, clues = _ids_of(column), _clues_of(column, role)
        shared = [(own, known) for own in clues if (known := self._counterpart(own))]
        if ids and self._ids:
            shared.insert(0, (ids, self._ids))
        needed = sample() if len(column.texts) < self.size else None
        if found := self._by_content(column, shared, needed):
            order, joined = found
        else:
            order, joined = self._by_place(column, ids, needed)
            joined = replace(joined, conflict=_find_conflict(column, shared, order))
        joined = replace(joined, texts=_arrange(column.texts, order))
        if None not in order:
            matched = [own for own, _ in shared]
            new = (each for each in clues if not any(each is own for own in matched))
            self._clues += [replace(each, texts=_arrange(each.texts, order)) for each in new]
            self._ids = self._ids or (ids and replace(ids, texts=_arrange(ids.texts, order)))
        return joined

    def _counterpart(self, own: Clue) -> Clue | None:
        """Find the known column that says the same: by its title, or for prompts by its texts."""
        named = [each for each in self._clues if fold(each.title) == fold(own.title) and own.title]
        prompts = (each for each in self._clues if Role.SOURCE in (each.role, own.role))
        for known in (*named, *prompts):
            if 2 * len(set(own.values) & set(known.values)) >= len(set(own.values)):
                return known
        return next((each for each in named if each.role == own.role == Role.SOURCE), None)

    def _by_content(
        self, column: Column, shared: list[Pair], needed: list[int] | None
    ) -> tuple[Order, Joined] | None:
        """Match on all that is shared, or on less. Prompts outrank ids, which may be mere row numbers."""
        prompts = [pair for pair in shared if Role.SOURCE in (pair[0].role, pair[1].role)]
        ids = [pair for pair in shared if pair[0].role == Role.ID]
        for pairs in (shared, prompts, ids, *([pair] for pair in shared if pair[0].identifies)):
            order = _match(pairs, bool(prompts) and pairs is prompts) if pairs else None
            if order and all(order[at] is not None for at in needed or range(self.size)):
                titles = " and ".join(f"“{own.title or known.title}”" for own, known in pairs)
                conflict, doubts = _find_conflict(column, prompts, order), _disagreements(shared, order)
                return order, Joined(column, [], f"by {titles}", conflict, doubts, bool(prompts))
        if column.keys and self._ids:
            raise _id_error(column, column.keys, self._ids, needed)
        if prompts and len(column.texts) != self.size:
            raise _prompt_error(column, *prompts[0], needed)
        return None

    def _by_place(self, column: Column, ids: Clue | None, needed: list[int] | None) -> tuple[Order, Joined]:
        if needed and ids and {self.keys[at] for at in needed} <= set(ids.values) <= set(self.keys):
            rows = {value: index for index, value in enumerate(ids.values)}
            return [rows.get(key) for key in self.keys], Joined(column, [], "by ids as line numbers")
        if needed and not ids and filled_length(column) <= len(needed) <= len(column.texts):
            places = {at: index for index, at in enumerate(needed)}
            in_sample = [places.get(at) for at in range(self.size)]
            doubt = (
                f"{column.file} has no ids, and a line for each of the {len(needed):,} sampled sentences. "
                "They were taken in the sample's order: check the first ones."
            )
            return in_sample, Joined(column, [], "by position in the sample", doubts=[doubt])
        fit_length(column, self.first)
        order: Order = list(range(self.size))
        numbered = ids or self._ids
        ranking = _ranking(numbered.values[: self.size]) if numbered else None
        if not numbered or ranking is None or ranking == order:
            return order, Joined(column, [], "by position")
        return self._by_number(column, numbered, ranking, inverse=not ids)

    def _by_number(
        self, column: Column, ids: Clue, ranking: list[int], *, inverse: bool
    ) -> tuple[Order, Joined]:
        """Choose between a table's order and that of its ids, for a file that has none. The texts decide."""
        by_place: Order = list(range(self.size))
        by_id: Order = [*(sorted(range(self.size), key=ranking.__getitem__) if inverse else ranking)]
        choices = [(by_id, "by ids as line numbers"), (by_place, "by position")]
        if int(ids.values[ranking[-1]]) - int(ids.values[ranking[0]]) >= self.size:
            choices.reverse()  # With gaps, they are hardly line numbers.
        index = WordIndex(self.first.texts)
        for order, how in choices:
            if index.compare(_arrange(column.texts, order)).in_line:
                return order, Joined(column, [], how)
        order, how = choices[0]
        doubt = (
            f"The ids of {ids.file} are out of order, and {column.file if inverse else self.first.file} has "
            f"none. The rows were matched {how}: check the first ones."
        )
        return order, Joined(column, [], how, doubts=[doubt])


def _plain(text: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())


def _plain_id(text: str) -> str:
    """Return 7 for the 7.0 that pandas writes, and one spelling of an accent."""
    return text[:-2] if text.endswith(".0") and text[:-2].isdecimal() else unicodedata.normalize("NFC", text)


def _mostly_distinct(values: Sequence[Hashable]) -> bool:
    return len(set(values)) >= DISTINCT_SHARE * len(values)


def _arrange(texts: list[str], order: Order) -> list[str]:
    return ["" if index is None else texts[index] for index in order]


def _ids_of(column: Column) -> Clue | None:
    return Clue(column.id_title, Role.ID, column.file, column.keys) if column.keys else None


def _clues_of(column: Column, role: Role) -> list[Clue]:
    """Keep the columns that describe a sentence. A score or a time describes one system's output."""
    clues = [Clue(column.title, role, column.file, column.texts)] if role != Role.OUTPUT else []
    for title, texts in column.clues.items():
        kind, start = role_of(title), texts[:200]
        worded = any(re.search(r"[^\W\d]", text) for text in start)
        if kind == Role.SOURCE and not (worded and any(" " in text or not text.isascii() for text in start)):
            kind = Role.UNUSED  # Such as prompt_tokens, or the name of a source.
        if any(texts) and (kind != Role.UNUSED or (worded and _mostly_distinct(start))):
            clues.append(Clue(title, kind, column.file, texts))
    return clues


def _ranking(ids: list[str]) -> list[int] | None:
    """Return the rows' indexes in the order of their ids, if those are numbers."""
    if not all(each.isdecimal() for each in ids):
        return None
    return sorted(range(len(ids)), key=lambda index: int(ids[index]))


def _match(pairs: list[Pair], respelt: bool) -> Order | None:
    """Give each sentence the row with its values, if every row finds a place. Repeats keep their order."""
    own, known = (list(zip(*(pair[side].values for pair in pairs), strict=True)) for side in (0, 1))
    if not (any(pair[1].role == Role.SOURCE for pair in pairs) or _mostly_distinct(known)):
        return None
    waiting: dict[tuple[str, ...], list[int]] = defaultdict(list)
    for index in reversed(range(len(own))):
        waiting[own[index]].append(index)
    order: Order = [waiting[values].pop() if waiting[values] else None for values in known]
    left = [index for indexes in waiting.values() for index in indexes]
    gaps = [at for at, index in enumerate(order) if index is None]
    if respelt and len(left) * len(gaps) <= MOST_RESPELT**2:
        for index in sorted(left):
            alike = [at for at in gaps if _same_prompt(" ".join(own[index]), " ".join(known[at]))]
            if len(alike) == 1:
                order[alike[0]] = index
                left.remove(index)
                gaps.remove(alike[0])
    return None if left else order


def _same_prompt(first: str, second: str) -> bool:
    """Say whether two prompts differ only by a template round one, or by a small correction."""
    short, long = sorted((first, second), key=len)
    if first == second or (short and short in long and re.search(rf"(?<!\w){re.escape(short)}(?!\w)", long)):
        return True
    ends = (slice(100), slice(-100, None))
    return len(short) > 50 and all(likeness(first[end], second[end]) >= SAME_PROMPT for end in ends)


def _differing(own: Clue, known: Clue, order: Order) -> Iterator[tuple[int, int]]:
    prompt = Role.SOURCE in (own.role, known.role)
    for at, index in enumerate(order):
        if index is None or own.values[index] == known.values[at]:
            continue
        if not (prompt and _same_prompt(own.values[index], known.values[at])):
            yield at, index


def _find_conflict(column: Column, shared: list[Pair], order: Order) -> str:
    for own, known in shared:
        telling = own.role != Role.UNUSED or known.role == Role.SOURCE
        if telling and (rows := list(_differing(own, known, order))):
            at, index = rows[0]
            return (
                f"{column.file} and {known.file} differ in their {own.title or known.title} on "
                f"{len(rows):,} of {len(order):,} rows. On line {column.line(index)} it is "
                f"“{own.texts[index][:80]}”, against “{known.texts[at][:80]}”."
            )
    return ""


def _disagreements(shared: list[Pair], order: Order) -> list[str]:
    """Warn of ids that would have matched the rows differently."""
    return [
        f"{own.file} numbers its rows differently from {known.file}, so “{own.title}” was not used."
        for own, known in shared
        if own.role == Role.ID
        and Counter(own.values) == Counter(known.values)
        and any(_differing(own, known, order))
    ]


def _id_error(column: Column, keys: list[str], known: Clue, needed: list[int] | None) -> InputError:
    wanted, given = set(known.values), set(map(_plain_id, keys))
    for index, key in enumerate(keys):
        if _plain_id(key) not in wanted:
            mend = "Correct it or remove the row."
            if not wanted & given or len(wanted) == len(given):
                mend += ' If these ids mean nothing, set `id_column` to another column, or to "".'
            cause = f"The id “{key}” is not among those of {known.file}."
            return InputError(cause, mend, column.file, column.line(index))
    missing = [known.texts[at] for at in needed or range(len(known.texts)) if known.values[at] not in given]
    if not missing:
        return InputError("Two of its ids are the same number.", "Give each row its own.", column.file)
    others = f" and {len(missing) - 1:,} more" if len(missing) > 1 else ""
    cause = f"It has no {column.unit} for the id “{missing[0]}”{others}."
    return InputError(cause, "Add one, with an empty text if there is no output.", column.file)


def _prompt_error(column: Column, own: Clue, known: Clue, needed: list[int] | None) -> InputError:
    title = own.title or known.title
    if spare := Counter(own.values) - Counter(known.values):
        index = own.values.index(next(iter(spare)))
        cause = f"{known.file} has no row for the {title} “{own.texts[index][:80]}”, or fewer."
        return InputError(cause, "Give both files the same rows.", column.file, column.line(index))
    lacking = Counter(known.values) - Counter(own.values)
    at = next(at for at in [*(needed or []), *range(len(known.texts))] if known.values[at] in lacking)
    cause = f"It has no row for the {title} “{known.texts[at][:80]}” of {known.file}."
    return InputError(cause, "Add one, with an empty text if there is no output.", column.file)
