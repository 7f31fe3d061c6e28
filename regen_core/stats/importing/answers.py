"""The many ways in which files say who won."""

from collections.abc import Mapping, Sequence
from functools import lru_cache

from regen_core.text.tables import fold

_NOUNS = ("", "system", "model", "sentence", "text", "output", "response", "option")
_SIDES = {"1": ("1", "1.0", "1,0", "a", "left", "first"), "2": ("2", "2.0", "2,0", "b", "right", "second")}
_TIES = (
    *(
        "tie",
        "tied",
        "tie (bothbad)",
        "both bad",
        "both good",
        "both",
        "neither",
        "draw",
        "equal",
        "same",
        "=",
    ),
    *("indistinguishable", "no preference", "Sentence 1 and Sentence 2 are indistinguishable in fluency"),
)
_USUAL = {fold(word): "tie" for word in _TIES} | {
    fold(noun + side + ending): choice
    for choice, sides in _SIDES.items()
    for side in sides
    for noun in _NOUNS
    for ending in ("", "is better", "is more fluent")
}
_TRUTHS = dict.fromkeys(("true", "1", "1.0", "yes", "t", "y"), True)
_TRUTHS |= dict.fromkeys(("false", "0", "0.0", "no", "f", "n"), False)


class AmbiguousAnswer(ValueError):
    """An answer that is both a side and the name of the system on the other side."""


class Answers:
    """Turns a cell into "1", "2" or "tie". The user's own meanings come first."""

    def __init__(self, meanings: Mapping[str, str], column: str, system_columns: Sequence[str]) -> None:
        self.column = fold(column)
        self.given = {_plain(answer): choice for answer, choice in meanings.items()}
        self.usual = _USUAL | dict(zip(map(fold, system_columns), "12", strict=False))
        self.look_up = lru_cache(maxsize=4096)(self._look_up)

    def read(self, answer: str, one: str, two: str) -> str | None:
        """None if the cell cannot be read. Raises AmbiguousAnswer if its column's name does not settle it."""
        given, side = self.look_up(answer)
        if given or (side and self.column == "choice"):
            return given or side
        named = "1" if answer == one else "2" if answer == two else None
        if not named and not side:
            return {two.casefold(): "2", one.casefold(): "1"}.get(answer.casefold())
        if named and side and named != side and self.column != "winner":
            raise AmbiguousAnswer(answer)
        return named or side

    def _look_up(self, answer: str) -> tuple[str | None, str | None]:
        # Folding drops hyphens, and -1 is not 1.
        return self.given.get(_plain(answer)), None if answer.startswith("-") else self.usual.get(
            fold(answer)
        )


def read_truth(cell: str) -> bool | None:
    return _TRUTHS.get(cell.lower())


def read_number(cell: str) -> float | None:
    """A rank or a time: finite and not negative. A decimal comma will do."""
    try:
        number = float(cell.replace(",", "."))
    except ValueError:
        return None
    return number if 0 <= number < float("inf") else None


def _plain(answer: str) -> str:
    return " ".join(answer.casefold().split())
