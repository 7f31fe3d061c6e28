"""Looking up what a judge reads.

A string's *id* is its first English wording. Studies store their wording by id, so an id never changes:
to reword the English, change its translation in catalogues/en.po.
"""

import gettext
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

from markupsafe import Markup

#: The wording for each id. A string with a count has a list of its plural forms.
Strings = dict[str, str | list[str]]
PLACEHOLDER = re.compile(r"\{(\w+)\}")


class Phrase(str):
    """An English text that keeps its id and values, so that it can be translated later."""

    id: str
    values: Mapping[str, Any]

    def __str__(self) -> Self:
        return self


def phrase(id: str, /, **values: Any) -> str:
    """Mark a string that judges read, and return it in English. Its values are translated with it."""
    if not values:
        return id
    made = Phrase(_fill(id, values))
    made.id, made.values = id, values
    return made


@dataclass(frozen=True)
class Catalogue:
    """`plural` is gettext's rule for choosing a form. `model_translated` says if any of `strings` is."""

    language: str
    direction: str
    plural: str
    strings: Strings
    model_translated: bool = False

    def gettext(self, id: str, /, **values: Any) -> str:
        """Return the wording for an id. Any other text, such as a researcher's own, comes back as it is."""
        if isinstance(id, Phrase):
            values = {k: self.gettext(v) if isinstance(v, str) else v for k, v in id.values.items()}
            id = id.id
        found = self.strings.get(id)
        text = found if isinstance(found, str) else id
        return _fill(text, values) if values else text

    def ngettext(self, id: str, plural: str, count: int, /, **values: Any) -> str:
        """Return the wording for an id in the form that suits `count`."""
        found = self.strings.get(id, id if count == 1 else plural)
        return _fill(found if isinstance(found, str) else found[self.form(count)], {"count": count, **values})

    @cached_property
    def form(self) -> Callable[[int], int]:
        return gettext.c2py(self.plural)

    @cached_property
    def counts(self) -> list[list[int]]:
        """Return some counts that take each plural form."""
        forms = {count: self.form(count) for count in (*range(120), 1_000_000)}
        return [[n for n in forms if forms[n] == form] for form in range(max(forms.values()) + 1)]


def _fill(text: str, values: Mapping[str, Any]) -> str:
    """Put values in their places. Beside a value that is markup, all the rest is escaped."""
    parts = PLACEHOLDER.split(text)
    parts[1::2] = [values[name] for name in parts[1::2]]
    if any(isinstance(value, Markup) for value in values.values()):
        return Markup().join(parts)
    return "".join(map(str, parts))
