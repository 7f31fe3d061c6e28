"""What a user can say about a file of judgements."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from regen_core.errors import InputError

FORMATS = ("regen", "wmt", "arena", "mturk", "crowdflower", "table")
FIELDS = (
    *("judge", "item", "system_1", "system_2", "choice", "rank_1", "rank_2"),
    *("text_1", "text_2", "kind", "counted", "excluded_reason", "seconds", "tag"),
)


class NeedsMapping(InputError):
    """A column or an answer is not recognised. The mend names the command's flags; a page has its own."""


@dataclass(frozen=True, kw_only=True)
class ImportOptions:
    """All optional: a file in a known format needs none."""

    format: str | None = None
    """One of FORMATS. By default, the header tells."""
    sheet: str | None = None
    columns: Mapping[str, str] = field(default_factory=dict)
    """One of FIELDS -> its column in the file, or "" to do without it."""
    answers: Mapping[str, str] = field(default_factory=dict)
    """An answer in the file -> "1", "2", "tie" or "invalid"."""
    systems: Sequence[str] = ()
    """The names of systems 1 and 2, for a file that shows them in a fixed order and has no such columns."""
    where: Sequence[str] = ()
    """Rows to keep: "column=value" (any of those given for a column) or "column!=value"."""
    drop_systems: Sequence[str] = ()
    drop_judges: Sequence[str] = ()
    drop_judges_choosing: Sequence[str] = ()
    """Exclude each judge who ever preferred one of these systems, such as a planted bad one."""
    split_systems: bool = False
    """Read "x+y" as two systems that gave the same output, as WMT writes it."""

    def __post_init__(self) -> None:
        if self.format and self.format not in FORMATS:
            raise InputError(f"There is no format “{self.format}”.", f"Use one of: {', '.join(FORMATS)}.")
        for name in self.columns:
            if name not in FIELDS:
                raise InputError(f"There is no field “{name}” to map.", f"Use one of: {', '.join(FIELDS)}.")
        for answer, meaning in self.answers.items():
            if meaning not in ("1", "2", "tie", "invalid"):
                raise InputError(
                    f"The answer “{answer}” cannot mean “{meaning}”.", "Use 1, 2, tie or invalid."
                )
        for condition in self.where:
            if "=" not in condition:
                raise InputError(f"“{condition}” is not a filter.", "Write column=value or column!=value.")
        if self.systems and (len(self.systems) != 2 or self.systems[0] == self.systems[1]):
            raise InputError("Fixed systems need two different names.", "Give system 1, then system 2.")
