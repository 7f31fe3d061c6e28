"""Finding the columns that hold each field: as the user maps them, or by their usual names."""

import re
from collections.abc import Iterable, Iterator
from typing import Literal

from regen_core.stats.common.columns import KINDS
from regen_core.stats.importing.answers import is_missing, read_truth, usual_meaning, usual_score
from regen_core.stats.importing.frame import (
    CodedColumn,
    Frame,
    are_equal,
    count_groups,
    is_determined,
    key_of,
)
from regen_core.stats.importing.layout.names import (
    LANGUAGES,
    LAST_ITEMS,
    NAMES,
    NOT_WINNERS,
    QUESTIONS,
    SOURCE_TEXTS,
    SYSTEM_STEMS,
    TEXT_STEMS,
    is_criterion,
    is_named_as,
    keys_of,
    paired_names,
)
from regen_core.stats.importing.layout.reshaping import list_columns
from regen_core.stats.importing.layout.tools import Tool
from regen_core.stats.importing.options import ImportOptions

#: Field -> its columns. Several columns of answers are a question each; any others are read together.
Fields = dict[str, list[str]]
Shape = Literal["choice", "rank_1", "rank", "score"]
ANSWERS = ("choice", "score", "rank")
#: A column holds answers if this share of its cells can be read as such.
MOSTLY = 0.8


def shape_of(fields: Fields, options: ImportOptions) -> Shape | None:
    """Return the field that holds the answers, or None if the fields are not enough to read any."""
    if has_pair(fields, options):
        if "choice" in fields:
            return "choice"
        return "rank_1" if fields.keys() >= {"rank_1", "rank_2"} else None
    if "system" not in fields:
        return None
    return "score" if "score" in fields else "rank" if "rank" in fields else None


def has_pair(fields: Fields, options: ImportOptions) -> bool:
    return bool(options.systems) or fields.keys() >= {"system_1", "system_2"}


def holds_prose(column: CodedColumn) -> bool:
    return column.share(lambda cell: " " in cell) > MOSTLY


def holds_scores(column: CodedColumn) -> bool:
    return column.share(lambda cell: usual_score(cell) is not None or is_missing(cell)) >= MOSTLY


def holds_choices(column: CodedColumn, systems: Iterable[str]) -> bool:
    names = set(map(str.casefold, systems))
    return (
        len(column.counts) <= len(names) + 30
        and column.share(
            lambda cell: usual_meaning(cell) or cell.casefold() in names or read_truth(cell) is not None
        )
        >= MOSTLY
    )


def find_fields(frame: Frame, tool: Tool, options: ImportOptions) -> Fields:
    """Return the columns that are mapped or recognised, be they enough or not."""
    return _FieldSearch(frame, tool, options).run()


def system_names(frame: Frame, fields: Fields, options: ImportOptions) -> set[str]:
    columns = [name for field in ("system_1", "system_2", "system") for name in fields.get(field, ())]
    return {*options.systems, *(cell for name in columns for cell in frame[name].counts)}


class _FieldSearch:
    """Gives each field its columns. No column is recognised for two fields."""

    def __init__(self, frame: Frame, tool: Tool, options: ImportOptions) -> None:
        self.frame, self.tool, self.options = frame, tool, options
        mapped = {field: list_columns(frame, names) for field, names in options.columns.items() if names}
        self.fields = {field: columns for field, columns in mapped.items() if columns}
        self.index: dict[str, str] = {}
        for name in sorted(frame.columns, key=lambda name: name.count(".")):
            for key in keys_of(name):
                self.index.setdefault(key, name)

    def run(self) -> Fields:
        self._find_systems()
        for field in ("judge", "item", "document", "turn", "seconds", "tag", "counted", "excluded_reason"):
            self._take(field, self._named(field))
        self._take("kind", (name for name in self._named("kind") if self.frame[name].share(_is_kind)))
        self._take("time", self._named("time"))
        self._find_item()
        self._find_questions()
        if has_pair(self.fields, self.options):
            self._find_choices()
        else:
            self._find_scores()
        return self.fields

    def _is_open(self, field: str) -> bool:
        return field not in self.fields and field not in self.options.columns

    def _free(self, names: Iterable[str]) -> list[str]:
        used = {name for columns in self.fields.values() for name in columns}
        return [name for name in dict.fromkeys(names) if name not in used]

    def _look_up(self, names: Iterable[str]) -> list[str]:
        return self._free(self.index[key] for key in map(key_of, names) if key in self.index)

    def _named(self, field: str) -> list[str]:
        own = self.tool.columns.get(field)
        return [] if own == [] else self._look_up([*(own or ()), *NAMES.get(field, ())])

    def _take(self, field: str, names: Iterable[str], most: int | None = 1) -> None:
        if self._is_open(field) and (found := list(names)[:most]):
            self.fields[field] = found

    def _find_systems(self) -> None:
        if not self.options.systems and not self.options.columns.get("system"):
            self._take_sides(
                "system", [("system1Id", "system2Id"), *paired_names("system")[:1], ("left", "right")]
            )
            self._take_sides("system", [*paired_names(SYSTEM_STEMS), *self._listed_pairs()])
        if has_pair(self.fields, self.options):
            self._take_sides("text", paired_names(TEXT_STEMS))
        else:
            self._take("system", self._named("system"))
        if not has_pair(self.fields, self.options) and "system" not in self.fields:
            self._take("pair", self._named("pair"))
            self._take("ranking", self._named("ranking"))

    def _listed_pairs(self) -> list[tuple[str, str]]:
        """Find the systems in a JSON list of outputs, if the record has a choice between them."""
        firsts = [name for name in self.frame.columns if re.fullmatch(r"[^.]+\.1\.[^.]+", name)]
        chooses = self.options.columns.get("choice") or self._named("choice")
        named = [name for name in firsts if chooses and is_named_as(name.replace(".1.", "."), "system")]
        return [(name, name.replace(".1.", ".2.")) for name in named]

    def _take_sides(self, stem: str, candidates: Iterable[tuple[str, str]]) -> None:
        for names in candidates:
            if all(key_of(name) in self.index for name in names):
                for side, name in enumerate(names, 1):
                    self._take(f"{stem}_{side}", [self.index[key_of(name)]])

    def _find_item(self) -> None:
        """Try, in turn, the weaker signs of an item."""
        frame = self.frame
        self._take("judge", self._look_up(self.tool.last_columns.get("judge", ())))
        texts = self._look_up(LAST_ITEMS)
        self._take("item", filter(self._could_be_item, texts))
        texts = self._look_up(SOURCE_TEXTS)
        self._take("item", (name for name in texts if holds_prose(frame[name])))
        if self._is_open("item") and "document" in self.fields and "document" not in self.options.columns:
            self.fields["item"] = self.fields.pop("document")
        self._take("item", self._look_up(self.tool.last_columns.get("item", ())))
        self._take("item", filter(self._is_shared_id, self._look_up(["id", "idx"])))

    def _could_be_item(self, name: str) -> bool:
        """Tell whether a column is not `question` in the sense of a criterion, as it is beside a score."""
        column = self.frame[name]
        is_prompt = has_pair(self.fields, self.options) or holds_prose(column)
        return keys_of(name)[-1] != "question" or (is_prompt and not column.share(is_criterion))

    def _is_shared_id(self, name: str) -> bool:
        """Tell an item's id from a row's, which says nothing of what rows share."""
        ids = self.frame[name]
        if len(ids.counts) < len(set(self.frame.records.tolist())):
            return True
        return "judge" in self.fields and not is_determined(self.frame[self.fields["judge"][0]], ids)

    def _find_questions(self) -> None:
        names = self._look_up([*self.tool.columns.get("question", ()), *QUESTIONS])
        languages = [name for name in self._look_up(LANGUAGES) if len(self.frame[name].counts) > 1]
        free = self._free(self.frame.columns)
        criteria = list(filter(self._lists_criteria, free))
        found = [*filter(self._is_question, names)] or criteria[:1]
        self._take("question", [*found, *languages], most=None)

    def _lists_criteria(self, name: str) -> bool:
        column = self.frame[name]
        return not self.tool.fixed and column.share(is_criterion) >= 0.5 and 1 < len(column.counts) < 30

    def _is_question(self, name: str) -> bool:
        """Tell a criterion from the text of a prompt, and from another name for the system."""
        column, key = self.frame[name], keys_of(name)[-1]
        if (
            key == "question"
            and "item" in self.fields
            and (holds_prose(column) or has_pair(self.fields, self.options))
        ):
            items = [self.frame[each] for each in self.fields["item"]]
            few = len(column.counts) <= max(count_groups(*items) / 2, 1)
            return few or column.share(is_criterion) > 0 or not is_determined(column, *items)
        if key == "condition" and not has_pair(self.fields, self.options):
            return "system" in self.fields and not is_determined(column, self.frame[self.fields["system"][0]])
        return bool(column.counts)

    def _lone_answers(self) -> list[str]:
        """Return the one column that a wide table's cells were gathered into, if it can be the answer."""
        gathered = self._free(self.frame.gathered)
        return gathered if len(self.frame.gathered) == 1 else []

    def _tools_answers(self) -> list[str]:
        names = [] if self.tool.column_is else self._free(self.tool.answer_columns(self.frame))
        return names if len(names) == 1 else []

    def _find_choices(self) -> None:
        for field in ("rank_1", "rank_2"):
            self._take(field, self._named(field) if not self.options.columns.get("choice") else ())
        if self.fields.keys() >= {"rank_1", "rank_2"} and not self.options.columns.get("choice"):
            return
        systems = system_names(self.frame, self.fields, self.options)
        self._take("choice", self._lone_answers())
        named = self._named("choice")
        self._take("choice", (name for name in named if len(self.frame[name].counts) or not len(self.frame)))
        self._take("choice", self._tools_answers())
        others = (name for name in self._free(self.frame.columns) if self._names_winners(name, systems))
        self._take("choice", others, most=None)

    def _names_winners(self, name: str, systems: set[str]) -> bool:
        column = self.frame[name]
        if re.search(r"\d", name) or is_named_as(name, "judge") or not holds_choices(column, systems):
            return False
        if is_criterion(name):
            return True
        shown = [self.frame[each] for side in ("system_1", "system_2") for each in self.fields.get(side, ())]
        is_a_side = any(are_equal(column, each).all() for each in shown) and len(column.counts) > 2
        return (
            column.share(systems.__contains__) >= 0.5
            and not is_a_side
            and not NOT_WINNERS.search(key_of(name))
        )

    def _find_scores(self) -> None:
        if self.options.columns.get("rank") or ("rank" in self.frame.columns and self._lone_answers()):
            self._take("rank", self._named("rank"))
            self._take("system", self._lone_answers())
        else:
            if not any(is_named_as(name, "rank") for name in self._lone_answers()):
                self._take("score", self._lone_answers())
            self._take("score", self._score_columns(), most=None)
        if "score" not in self.fields:
            self._take("rank", self._named("rank"))
        if "rank" in self.fields:
            self._take("screen", self._named("screen"))
        else:
            self._take("score", self._tools_answers())

    def _score_columns(self) -> Iterator[str]:
        """Yield the column named as a score, and those named after a criterion."""
        frame, named = self.frame, self._named("score")
        plain = [name for name in named if holds_scores(frame[name]) or key_of(name) in ("score", "rating")]
        yield from (named if "score" in self.tool.columns else plain)[:1]
        if not self.tool.fixed:
            free = self._free(frame.columns)
            yield from (name for name in free if is_criterion(name) and holds_scores(frame[name]))


def _is_kind(cell: str) -> bool:
    return cell.lower() in KINDS
