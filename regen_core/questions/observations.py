"""What an answer says about the outputs in given places. Statistics split by these, not by question."""

from typing import NamedTuple

from regen_core.text.spans import Span, write_spans


class Preferred(NamedTuple):
    """A choice between two outputs: "1", "2", "tie" or "both_bad", and by how much the winner won."""

    first: int
    second: int
    choice: str
    grade: int | None = None


class Scored(NamedTuple):
    """A rating or a rank of one output, or as text, a label. A penalty comes with the errors behind it."""

    place: int
    score: float | str
    spans: tuple[Span, ...] | None = None

    @property
    def written_spans(self) -> str:
        return "" if self.spans is None else write_spans(self.spans)


class Written(NamedTuple):
    """A judge's own words about one output, or about the whole screen."""

    place: int | None
    text: str


class Ordered(NamedTuple):
    """The words of a bag, in a judge's order."""

    words: tuple[str, ...]


Observation = Preferred | Scored | Written | Ordered
