"""Turns pydantic's account of a bad configuration into a cause, a mend and a line of study.toml."""

import re
from collections.abc import Iterable, Iterator
from difflib import get_close_matches
from typing import Any, get_args

from pydantic import BaseModel, ValidationError

from regen_core.errors import InputError
from regen_core.questions.kinds import KINDS

Place = tuple[str | int, ...]

# What each pattern asks for, by the last key of its place that is listed here.
_PATTERNS = {
    "language": "Give a language's code, such as en, he or zh-Hans.",
    "judge_language": "Give a language's code, such as en, es or zh-Hans.",
    "key": "Start with a letter, and use up to 40 letters, digits and _, as in fluency.",
    "model_judges": "Use up to 60 letters, digits and _.",
    "intake": "Start with a letter, and use up to 40 letters, digits and _, as in first_language.",
    "completion_codes": "Use up to 64 letters, digits, - and _.",
}
_DEEPEST = 8
_UNSTORABLE = re.compile("[\0\ud800-\udfff]")
_TABLE = re.compile(r"""\s*(\[\[?)\s*([\w.\-"' ]+?)\s*\]""")
_PART = re.compile(r"""["]([^"]*)"|'([^']*)'|([\w-]+)""")
_KEY = re.compile(r"""\s*((?:"[^"]*"|'[^']*'|[\w.\- ])+?)\s*=""")


class Mistake(ValueError):
    """Raised by a validator, with the keys that lead from the section being checked to the fault."""

    def __init__(self, cause: str, mend: str, *place: str | int) -> None:
        super().__init__(f"{cause} {mend}")
        self.cause, self.mend, self.place = cause, mend, place


class ConfigError(InputError):
    """`place` lets a form show the error beside its field."""

    place: Place = ()

    @classmethod
    def at(cls, key: str, cause: str, mend: str) -> "ConfigError":
        error = cls(cause, mend)
        error.place = (key,)
        return error


def suggest(word: str, options: Iterable[str]) -> str:
    lowered = {option.lower(): option for option in options}
    if close := get_close_matches(word.lower(), lowered, n=1):
        return f"Did you mean “{lowered[close[0]]}”?"
    return f"Use one of: {', '.join(lowered.values())}."


def describe_error(error: ValidationError, root: type[BaseModel], file: str | None, toml: str) -> ConfigError:
    # A misspelt key also makes the right one missing, and the misspelling is the more useful news.
    detail: Any = min(error.errors(), key=lambda each: each["type"] != "extra_forbidden")
    place, kind = _without_kind(detail["loc"])
    dotted = _dotted(place)
    if isinstance(raised := detail.get("ctx", {}).get("error"), Mistake):
        cause, mend, place = raised.cause, raised.mend, place + raised.place
    elif detail["type"] == "extra_forbidden":
        cause, mend = f"There is no key “{place[-1]}”.", _mend_key(place, root, kind)
    elif detail["type"] in ("union_tag_invalid", "union_tag_not_found"):
        given, place = detail["ctx"].get("tag", "")[:60], (*place, "kind")
        cause = f"{_dotted(place)} cannot be “{given}”." if given else f"{_dotted(place)} is missing."
        mend = suggest(given, KINDS)
    elif detail["type"] == "missing":
        cause, mend = f"{dotted} is missing.", "Add it."
    elif detail["type"] == "string_pattern_mismatch":
        cause = f"{dotted} cannot be “{str(detail['input'])[:60]}”."
        mends = (_PATTERNS[key] for key in reversed(place) if isinstance(key, str) and key in _PATTERNS)
        mend = next(mends, "Remove any tab, line break or other control character.")
    elif raised:
        cause, mend = f"In {dotted}, {raised}.", ""
    else:
        cause = f"{dotted} cannot be {repr(detail['input'])[:60]}."
        mend = re.sub(r"^(Input|String|List|Tuple) should", "It should", detail["msg"]) + "."
        mend = re.sub(r"a valid dictionary.*", "a section of keys and values.", mend)
    described = ConfigError(cause, mend, file, _find_line(toml, place))
    described.place = place
    return described


def check_values(value: Any, file: str | None, toml: str, place: Place = ()) -> None:
    """Refuse text that a database cannot store, which pydantic would let by."""
    if isinstance(value, dict | list) and len(place) < _DEEPEST:
        for key, inner in value.items() if isinstance(value, dict) else enumerate(value):
            check_values(inner, file, toml, (*place, key))
    elif isinstance(value, str) and _UNSTORABLE.search(value):
        cause = f"{_dotted(place)} holds a NUL or a broken character."
        raise ConfigError(cause, "Remove it.", file, _find_line(toml, place))


def _without_kind(place: Place) -> tuple[Place, str]:
    """Take out of a question's place the kind that pydantic has put there, and return the two."""
    if place[:1] == ("questions",) and len(place) > 2:
        return place[:2] + place[3:], str(place[2])
    return place, ""


def _dotted(place: Place) -> str:
    if place[:1] == ("questions",) and len(place) > 1 and isinstance(place[1], int):
        return (f"{place[2]} of " if place[2:] else "") + f"question {place[1] + 1}"
    return ".".join(key for key in place if isinstance(key, str)) or "The configuration"


def _sections(model: type[BaseModel], path: str = "") -> Iterator[tuple[str, list[str]]]:
    yield path, list(model.model_fields)
    for name, field in model.model_fields.items():
        for kind in (field.annotation, *get_args(field.annotation)):
            if isinstance(kind, type) and issubclass(kind, BaseModel):
                yield from _sections(kind, f"{path}.{name}".lstrip("."))


def _mend_key(place: Place, root: type[BaseModel], kind: str) -> str:
    sections, key = dict(_sections(root)), str(place[-1])
    if kind:
        if owners := [name for name, model in KINDS.items() if key in model.model_fields]:
            return (
                f"It is for a {' or a '.join(owners)}, and this is a {kind}. Remove it, or change the kind."
            )
        if key in sections["display"]:
            return "It belongs under [display]."
        if key not in sections[""]:
            return suggest(key, KINDS[kind].model_fields)
    for path, keys in sections.items():
        if key in keys:
            return (
                f"It belongs under [{path}]." if path else "It belongs at the top, above the first [section]."
            )
    if place[0] in ("question", "display") and any(key in model.model_fields for model in KINDS.values()):
        return "It belongs under [[questions]], which takes the place of [question]."
    return suggest(key, sections.get(".".join(part for part in place[:-1] if isinstance(part, str)), []))


def _find_line(toml: str, place: Place) -> int | None:
    """Return the line of the key at `place`, or of the nearest thing that holds it. tomllib keeps none."""
    lines: dict[Place, int] = {}
    table: Place = ()
    counts: dict[Place, int] = {}
    in_text = False
    for number, line in enumerate(toml.split("\n"), 1):
        if not in_text and (match := _TABLE.match(line)):
            table = _split(match[2])
            lines.setdefault(table, number)
            if match[1] == "[[":
                counts[table] = counts.get(table, -1) + 1
                table = (*table, counts[table])
                lines[table] = number
        elif not in_text and (match := _KEY.match(line)):
            lines.setdefault(table + _split(match[1]), number)
        in_text ^= (line.count('"""') + line.count("'''")) % 2 == 1
    return next((lines[place[:end]] for end in range(len(place), 0, -1) if place[:end] in lines), None)


def _split(dotted: str) -> Place:
    return tuple(map("".join, _PART.findall(dotted)))
