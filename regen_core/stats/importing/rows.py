"""A file's rows -> judgements, with an account of every row that gives none."""

from collections import Counter
from collections.abc import Callable, Iterator
from itertools import combinations, product
from operator import itemgetter

from regen_core.errors import InputError
from regen_core.stats.figures import Row
from regen_core.stats.importing.answers import AmbiguousAnswer, Answers, read_number, read_truth
from regen_core.stats.importing.layout import Layout
from regen_core.stats.importing.options import ImportOptions
from regen_core.stats.judgements import KINDS, Judgement
from regen_core.text.tables import TableStream

NAMED_ROWS = 1000
_TEXTS = ("judge", "item", "system_1", "system_2", "text_1", "text_2", "tag", "excluded_reason")


class _InvalidRow(Exception):
    pass


class RowReader:
    """Iterate once; the counts are then complete."""

    def __init__(
        self,
        table: TableStream,
        layout: Layout,
        options: ImportOptions,
        unescape: Callable[[str], str] | None,
    ) -> None:
        self.table, self.layout, self.options, self.unescape = table, layout, options, unescape
        self.rows = self.invalid = self.unreadable_times = 0
        self.invalid_rows: list[Row] = []
        self.filtered: Counter[str] = Counter()
        self.unknown_answers: Counter[str] = Counter()
        self.languages: set[str] = set()
        self.simulated = self.stopped = False
        self.filters = _filters(table, options)
        columns = layout.columns
        # A field that the file lacks reads the empty cell that is added to the end of each row.
        self.texts = itemgetter(*(columns.get(name, -1) for name in _TEXTS))
        self.marks = itemgetter(
            *(columns.get(n, -1) for n in ("kind", "counted", "golden", "tainted", "status"))
        )
        self.rest = itemgetter(
            *(
                columns.get(n, -1)
                for n in ("choice", "seconds", "simulated", "optional_stopping", "source", "target")
            )
        )
        titles = {field: table.header[index] for field, index in columns.items()}
        sides = [titles.get("system_1", "system_1"), titles.get("system_2", "system_2")]
        self.answers = Answers(options.answers, titles.get("choice", ""), sides)

    def __iter__(self) -> Iterator[Judgement]:
        for line, cells in self.table.rows:
            self.rows += 1
            if self.filters and self._is_filtered(cells):
                continue
            try:
                judgements = self._read([*cells, ""], line)
            except _InvalidRow as problem:
                self._reject(line, str(problem))
                continue
            yield from self._split(judgements) if self.options.split_systems else judgements

    def _is_filtered(self, cells: list[str]) -> bool:
        for reason, index, values, wanted in self.filters:
            if (cells[index].casefold() in values) != wanted:
                self.filtered[reason] += 1
                return True
        return False

    def _reject(self, line: int, cause: str) -> None:
        self.invalid += 1
        if self.invalid <= NAMED_ROWS:
            self.invalid_rows.append({"line": line, "cause": cause})

    def _read(self, cells: list[str], line: int) -> list[Judgement]:
        texts = self.texts(cells)
        if self.unescape:
            texts = [self.unescape(text) if text[:1] == "'" else text for text in texts]
        judge, item, one, two, text_1, text_2, tag, reason = texts
        answer, seconds, simulated, stopped, source, target = self.rest(cells)
        kind, counted, cause = _standing(*self.marks(cells))
        if simulated and read_truth(simulated):
            self.simulated = True
        if stopped and read_truth(stopped):
            self.stopped = True
        if self.options.systems:
            one, two = self.options.systems
        if kind == "regular":
            for name, value in (("judge", judge), ("item", item)):
                if not value and name in self.layout.columns:
                    raise _InvalidRow(f"The {name} is empty.")
        if source or target:
            self.languages.add(f"{source}-{target}")
            item = f"{source}-{target}:{item}"
        time = read_number(seconds) if seconds else None
        self.unreadable_times += bool(seconds) and time is None
        rest = (text_1, text_2, kind, counted, reason or cause, time, tag)
        if self.layout.rankings:
            return [Judgement(judge, item, a, b, won, *rest) for a, b, won in self._ranked(cells, one, two)]
        if kind != "regular":
            return [Judgement(judge, item, one, two, self.answers.look_up(answer)[1] or "invalid", *rest)]
        _check_systems(one, two)
        return [Judgement(judge, item, one, two, self._choice(cells, answer, one, two, line), *rest)]

    def _choice(self, cells: list[str], answer: str, one: str, two: str, line: int) -> str:
        columns = self.layout.columns
        if "choice" not in columns:
            marked = [side for side in ("1", "2", "tie") if read_truth(cells[columns.get(f"won_{side}", -1)])]
            if len(marked) == 1:
                return marked[0]
            self._reject(line, f"{len(marked)} of the winner columns are marked, in place of one.")
            return "invalid"
        try:
            choice = self.answers.read(self.unescape(answer) if self.unescape else answer, one, two)
        except AmbiguousAnswer:
            raise InputError(
                f"The answer “{answer}” could be a side of the screen or the system of that name.",
                "Call the column “choice” if it holds sides, or “winner” if it holds systems.",
                self.table.name,
                line,
            ) from None
        if choice is None and answer:
            self.unknown_answers[answer[:80]] += 1
        if choice is None or choice == "invalid":
            cause = f"The answer “{answer[:80]}” is not a side, a system or a tie."
            self._reject(line, cause if answer else "The answer is empty.")
        return choice or "invalid"

    def _ranked(self, cells: list[str], one: str, two: str) -> list[tuple[str, str, str]]:
        """The lower rank wins. In a ranking of several, WMT marks a system that was not ranked with -1."""
        rankings = self.layout.rankings
        names = [one, two, *(cells[system] for system, _ in rankings[2:])]
        ranked = []
        for name, (_, column) in zip(names, rankings, strict=True):
            if (rank := read_number(cells[column])) is not None:
                ranked.append((name, rank))
            elif len(rankings) == 2 or cells[column] not in ("", "-1"):
                raise _InvalidRow(f"“{cells[column][:80]}” is not a rank.")
        if len(ranked) < 2:
            raise _InvalidRow("Fewer than two systems are ranked.")
        pairs = []
        for (first, rank_1), (second, rank_2) in combinations(ranked, 2):
            _check_systems(first, second)
            pairs.append((first, second, "tie" if rank_1 == rank_2 else "1" if rank_1 < rank_2 else "2"))
        return pairs

    def _split(self, judgements: list[Judgement]) -> Iterator[Judgement]:
        for row in judgements:
            for one, two in product(row.system_1.split("+"), row.system_2.split("+")):
                if one and two and one != two:
                    yield row._replace(system_1=one, system_2=two)
                else:
                    self.filtered["no two systems after splitting at +"] += 1


def _check_systems(one: str, two: str) -> None:
    if not one or not two:
        raise _InvalidRow("A system's name is empty.")
    if one == two:
        raise _InvalidRow(f"“{one[:80]}” is compared with itself.")


def _standing(kind: str, counted: str, golden: str, tainted: str, status: str) -> tuple[str, bool, str]:
    """A row's kind, whether it counts and why not, from our own columns or a crowd platform's."""
    kind = "gold" if golden and _truth(golden, "_golden") else kind.lower() or "regular"
    if kind not in KINDS:
        raise _InvalidRow(f"The kind “{kind[:80]}” is not regular, gold or quiz.")
    if tainted and _truth(tainted, "_tainted"):
        return kind, False, "tainted"
    if status and status.lower() == "rejected":
        return kind, False, "rejected"
    return kind, not counted or _truth(counted, "counted"), ""


def _truth(cell: str, column: str) -> bool:
    if (truth := read_truth(cell)) is None:
        raise _InvalidRow(f"“{cell[:80]}” in {column} is neither true nor false.")
    return truth


def _filters(table: TableStream, options: ImportOptions) -> list[tuple[str, int, set[str], bool]]:
    """Each is a reason, a column, some values, and whether a row must have one of them or must not."""
    groups: dict[tuple[int, bool], list[str]] = {}
    for condition in options.where:
        column, _, value = condition.partition("=")
        index = table.require(column.removesuffix("!").strip())
        groups.setdefault((index, not column.endswith("!")), []).append(value.strip())
    return [
        (
            f"{table.header[index]} is {'not ' * wanted}{' or '.join(values)}",
            index,
            {*map(str.casefold, values)},
            wanted,
        )
        for (index, wanted), values in groups.items()
    ]
