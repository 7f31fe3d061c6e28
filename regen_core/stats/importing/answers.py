"""What the codes in a column of answers mean: a side, a tie, a grade or a number."""

import math
import re
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple
from unicodedata import normalize

import numpy as np

from regen_core.errors import InputError
from regen_core.stats.common.columns import Floats
from regen_core.stats.importing.options import ImportOptions, Offer
from regen_core.text.tables import fold

_SIDES = dict.fromkeys(("1", "a", "left", "first"), "1") | dict.fromkeys(("2", "b", "right", "second"), "2")
_NOUNS = "system|model|sentence|text|output|response|option|answer|summary|translation|completion|assistant"
_SLIGHT = "slightly|somewhat|marginally|a little|a bit|weakly"
_STRONG = "much|clearly|significantly|strongly|definitely|far|a lot"
_DEGREE = rf"(?:(?P<slight>{_SLIGHT})|(?P<strong>{_STRONG}))"
_SIDE = rf"(?:the )?(?:(?:{_NOUNS}) ?)?(?P<side>{'|'.join(_SIDES)})(?: (?:{_NOUNS}|one))?"
_WINS = [
    re.compile(rf"{_SIDE}(?: (?:is |was )?(?:{_DEGREE} )?(?:better|more fluent|preferred|wins))?"),
    re.compile(rf"(?:i )?(?:{_DEGREE} )?prefer {_SIDE}"),
]
_BOTH_BAD = re.compile(r"(tie )?(both (are )?(equally )?bad|bothbad|equally bad|neither( is good)?)")
_TIE = re.compile(
    r"tie( .*)?|tied|draw|=|equal|(about )?(the )?same|both|(both (are )?)?(equally )?good"
    r"|indistinguishable|no (preference|difference)"
    r"|sentence 1 and sentence 2 are indistinguishable in fluency"
)
_GIVEN = re.compile(r"([12])(\+*)|tie|both_bad|invalid")
_NUMBERED_LABEL = re.compile(r"(-?\d+)(?:\s*[-–:=.)]\s*|\s+\(?)[^\W\d].*")
_MISSING = frozenset(("", "na", "n/a", "#n/a", "nan", "null", "none", "-"))
_TRUTHS = dict.fromkeys(("true", "1", "1.0", "yes", "t", "y"), True)
_TRUTHS |= dict.fromkeys(("false", "0", "0.0", "no", "f", "n"), False)
_WORDS = {"1": "the first won", "2": "the second won", "tie": "a tie", "both_bad": "a tie, both bad"}
_WORDS |= {"invalid": "not an answer", "name": "the system of that name won"}


class Meaning(NamedTuple):
    choice: str
    grade: float = 1

    def describe(self, *, graded: bool) -> str:
        return _WORDS[self.choice] + (
            f", by {self.grade:.3g}" if graded and self.choice in ("1", "2") else ""
        )


def read_truth(cell: str) -> bool | None:
    return _TRUTHS.get(cell.lower())


def read_number(cell: str) -> float | None:
    """Return a cell's finite number. A decimal comma will do."""
    try:
        number = float(normalize("NFKC", cell).replace(",", ".").replace("−", "-"))
    except ValueError:
        return None
    return number if math.isfinite(number) and "_" not in cell else None


def is_number(cell: str) -> bool:
    return read_number(cell) is not None


def is_missing(cell: str) -> bool:
    return cell.casefold() in _MISSING


def plain(answer: str) -> str:
    """Return one spelling for an answer, whatever its case and spacing: `1.0` is `1`."""
    number = read_number(answer)
    return " ".join(answer.casefold().split()) if number is None else f"{number:.15g}"


@lru_cache(maxsize=4096)
def usual_meaning(answer: str) -> Meaning | None:
    """Return what an answer commonly means, with a grade of 0 for "slightly" and 2 for "much"."""
    if is_number(answer):
        return Meaning(plain(answer)) if plain(answer) in ("1", "2") else None
    words = " ".join(re.findall(r"[^\W_]+|[=<>+]", answer.casefold()))
    for pattern in _WINS:
        if found := pattern.fullmatch(words):
            return Meaning(_SIDES[found["side"]], 0 if found["slight"] else 2 if found["strong"] else 1)
    if _BOTH_BAD.fullmatch(words):
        return Meaning("both_bad")
    return Meaning("tie") if _TIE.fullmatch(words) else None


def given_meanings(answers: Mapping[str, str]) -> dict[str, Meaning]:
    """Parse what the user says that choices mean."""
    meanings = {}
    for answer, text in answers.items():
        if not (found := _GIVEN.fullmatch(text)):
            mend = "Use 1, 2, tie, both_bad or invalid, and 1+ or 2+ for a clearer win."
            raise InputError(f"The answer “{answer}” cannot mean “{text}”.", mend)
        meanings[plain(answer)] = Meaning(found[1], 1 + len(found[2])) if found[1] else Meaning(text)
    return meanings


def guess_meanings(
    answers: Iterable[str], given: Mapping[str, Meaning], system_columns: Sequence[str]
) -> dict[str, Meaning]:
    """Return the usual meanings of the answers that the user has not explained, where they can be trusted.

    Whoever gives a number an unusual meaning has a coding of their own, so no other number is guessed.
    The same goes for the words for sides, and for a file that numbers its systems from 0.
    """
    doubted = {is_number(answer) for answer, meaning in given.items() if _is_unusual(answer, meaning)}
    from_zero = [re.sub(r"\D", "", name) for name in system_columns] == ["0", "1"]
    columns = {fold(name): Meaning(side) for name, side in zip(system_columns, "12", strict=False)}
    usual = {
        answer: meaning
        for answer in answers
        if plain(answer) not in given
        and (meaning := columns.get(fold(answer)) or usual_meaning(answer))
        and not (meaning.choice in ("1", "2") and is_number(answer) in doubted)
        and not (from_zero and fold(answer) not in columns and re.search(r"\d", answer))
    }
    lowest = min((meaning.grade for meaning in usual.values()), default=1)
    shift = 1 if lowest == 0 else 0
    return {answer: meaning._replace(grade=meaning.grade + shift) for answer, meaning in usual.items()}


def _is_unusual(answer: str, meaning: Meaning) -> bool:
    usual = usual_meaning(answer)
    if usual and usual.choice in ("1", "2"):
        return meaning.choice not in (usual.choice, "invalid")
    return is_number(answer) and meaning.choice in ("1", "2")


def weighted_meaning(answer: str) -> Meaning | None:
    """Read AlpacaEval's preference, which runs from 1 (surely the first) to 2 (surely the second)."""
    number = read_number(answer)
    if number is None or not 1 <= number <= 2:
        return None
    return Meaning("tie") if number == 1.5 else Meaning("1" if number < 1.5 else "2", abs(2 * number - 3))


def mentions_a_side(answer: str) -> bool:
    return bool(usual_meaning(answer) or _SIDES.keys() & set(re.findall(r"[^\W_]+", answer.casefold())))


def offer_scales(answers: Iterable[str]) -> list[Offer]:
    """Offer both directions of the scale that whole numbers, or false and true, might be."""
    codes = sorted({plain(answer) for answer in answers})
    if all(re.fullmatch(r"-?\d", code) for code in codes):
        codes = [str(code) for code in range(min(map(int, codes)), max(map(int, codes)) + 1)]
    elif {read_truth(code) for code in codes} != {False, True} or len(codes) > 2:
        return []
    if not 2 <= len(codes) <= 7:
        return []
    half, offers = len(codes) // 2, []
    for order in (codes, codes[::-1]):
        meanings = [f"1{'+' * size}" for size in reversed(range(half))]
        meanings += ["tie"] * (len(codes) % 2) + [f"2{'+' * size}" for size in range(half)]
        label = f"{order[0]} is the first system and {order[-1]} the second"
        label += ", with a scale between" * (len(codes) > 2)
        offers.append(Offer(label, ImportOptions(answers=dict(zip(order, meanings, strict=True)))))
    return offers


def given_scores(answers: Mapping[str, str]) -> dict[str, float | None]:
    """Parse what the user says that scores mean. None is no answer."""
    for answer, text in answers.items():
        if text != "invalid" and not is_number(text):
            raise InputError(f"The answer “{answer}” cannot mean “{text}”.", "Use a number, or invalid.")
    return {plain(answer): read_number(text) for answer, text in answers.items()}


def usual_score(answer: str) -> float | None:
    """Return the number in `4`, `4,5`, `40%` or `4 - Good`."""
    found = _NUMBERED_LABEL.fullmatch(answer)
    return read_number(found[1] if found and not is_number(answer) else answer.removesuffix("%"))


def find_missing_codes(numbers: Floats) -> list[int]:
    """Return the numbers, such as -1 or 99, that lie so far off the scale that they may mean "no answer"."""
    low, high = (-1, -9, -99, -999), (99, 999)
    scale = numbers[~np.isin(numbers, low + high)]
    if not len(scale):
        return []
    below = [code for code in low if scale.min() >= 0 and scale.min() - code > 1]
    return below + [code for code in high if scale.max() * 9 < code]
