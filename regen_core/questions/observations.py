"""What an answer says about the outputs in given places. Statistics split by these, not by question."""

from typing import NamedTuple


class Preferred(NamedTuple):
    """A choice between two outputs: "1", "2", "tie" or "both_bad", and by how much the winner won."""

    first: int
    second: int
    choice: str
    grade: int | None = None


class Scored(NamedTuple):
    """A rating or a rank of one output, or as text, a label."""

    place: int
    score: float | str


class Written(NamedTuple):
    """A judge's own words about one output, or about the whole screen."""

    place: int | None
    text: str


Observation = Preferred | Scored | Written
