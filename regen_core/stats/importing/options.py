"""What a user can say about a file of judgements, and how the reader asks for it."""

import shlex
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from regen_core.errors import InputError
from regen_core.text.files import Source, name_of

FORMATS = (
    *("regen", "wmt", "arena", "mturk", "crowdflower", "table"),
    *(
        "wmt-da",
        "alpacaeval",
        "appraise",
        "appraise-ranking",
        "labelstudio",
        "mqm",
        "mtbench",
        "pandalm",
        "qualtrics",
    ),
)
FIELDS = (
    *("judge", "item", "system_1", "system_2", "choice", "rank_1", "rank_2"),
    *("text_1", "text_2", "kind", "counted", "excluded_reason", "seconds", "tag"),
    *("system", "score", "rank", "ranking", "pair", "question", "document", "turn", "screen", "time"),
)
#: What a column of a wide table can stand for.
WIDE_FIELDS = ("judge", "item", "system", "question", "turn", "rank")
#: The name under which a row's number can be mapped like a column.
ROW_NUMBER = "(row)"
_CHOICES = {"repeats": ("all", "first", "last"), "names": ("merge", "exact")}
_FLAGS = {
    "format": "--layout",
    "drop_systems": "--drop-system",
    "drop_judges": "--drop-judge",
    "model_judges": "--model-judge",
    "columns": "--column",
    "answers": "--answer",
}


@dataclass(frozen=True, kw_only=True)
class ImportOptions:
    """All optional: a file in a known format needs none."""

    format: str | None = None
    """One of FORMATS. By default, the header tells."""
    sheet: str | None = None
    key: Source | None = None
    """A second table to join on, such as the system behind each id."""
    wide: Sequence[str] = ()
    """Columns to turn into rows: "judge=ann,bob", or a pattern such as "{system}_{question}"."""
    columns: Mapping[str, str] = field(default_factory=dict)
    """One of FIELDS -> its column in the file, several with commas between, or "" to do without it."""
    ignore: Sequence[str] = ()
    """Columns that have no bearing on the result."""
    answers: Mapping[str, str] = field(default_factory=dict)
    """An answer in the file -> "1", "2", "tie", "both_bad" or "invalid", with a + for each further grade of
    a win. For a score or a rank, a number or "invalid"."""
    systems: Sequence[str] = ()
    """The names of systems 1 and 2, for a file that shows them in a fixed order and has no such columns."""
    where: Sequence[str] = ()
    """Rows to keep: "column=value" (any of those given for a column) or "column!=value"."""
    drop_systems: Sequence[str] = ()
    drop_judges: Sequence[str] = ()
    drop_judges_choosing: Sequence[str] = ()
    """Exclude each judge who ever preferred one of these systems, such as a planted bad one."""
    model_judges: Sequence[str] = ()
    """The judges who are models, and so are set beside the people and never among them."""
    split_systems: bool | None = None
    """Read "x+y" as two systems that gave the same output. By default, only in WMT's and Appraise's files."""
    repeats: str | None = None
    """Which to keep of a judge's answers to the same thing: "all", "first" or "last"."""
    first_judge: bool = False
    """Keep only the earliest judge of each comparison or output."""
    names: str | None = None
    """Whether names that differ only in case or spacing are one ("merge") or not ("exact")."""
    independent: bool = False
    """Where no judge or no item is named, no two rows share one."""
    lower_is_better: bool = False
    labels: bool = False
    """The scores are categories, in no order."""

    def __post_init__(self) -> None:
        if self.format and self.format not in FORMATS:
            raise InputError(f"There is no format “{self.format}”.", f"Use one of: {', '.join(FORMATS)}.")
        for name in self.columns:
            if name not in FIELDS:
                raise InputError(f"There is no field “{name}” to map.", f"Use one of: {', '.join(FIELDS)}.")
        for name, allowed in _CHOICES.items():
            if (value := getattr(self, name)) and value not in allowed:
                raise InputError(f"“{value}” is no way to treat {name}.", f"Use: {', '.join(allowed)}.")
        for condition in self.where:
            if "=" not in condition:
                raise InputError(f"“{condition}” is not a filter.", "Write column=value or column!=value.")
        if self.systems and (len(self.systems) != 2 or self.systems[0] == self.systems[1]):
            raise InputError("Fixed systems need two different names.", "Give system 1, then system 2.")

    def flags(self) -> list[str]:
        """Return the words that give `regen analyse` these options."""
        words = ["--no-split-systems"] * (self.split_systems is False)
        for name, value in vars(self).items():
            flag = _FLAGS.get(name, f"--{name.replace('_', '-')}")
            if not value:
                continue
            if value is True:
                words.append(flag)
            elif name == "systems":
                words += [flag, *value]
            elif isinstance(value, Mapping):
                words += [word for each in value.items() for word in (flag, "=".join(each))]
            elif isinstance(value, list | tuple):
                words += [word for each in value for word in (flag, each)]
            else:
                words += [flag, name_of(value)]
        return words


class Offer(NamedTuple):
    """One way to answer a question: what it says, and the options that it adds."""

    label: str
    options: ImportOptions


class NeedsMapping(InputError):
    """The file can be read in more than one way, or in none yet.

    The mend names the command's flags. A page shows the offers in its own way.
    """

    def __init__(
        self, cause: str, mend: str, file: str, line: int | None = None, offers: Sequence[Offer] = ()
    ) -> None:
        ways = [f"\n  {offer.label}: {shlex.join(offer.options.flags())}" for offer in offers]
        super().__init__(cause, mend + "".join(ways), file, line)
        self.offers = offers
