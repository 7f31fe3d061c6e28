"""Stencils: a study's screen, drawn once with blanks for all that differs from one task to the next.

Filling in the blanks takes a small part of the time that running the templates does. A template may print a
blank, and ask whether it is empty, but must not look inside. All else in the context chooses the stencil.
"""

import secrets
from collections.abc import Callable, Hashable
from typing import Any

from markupsafe import escape

from evaluation.judging.session.display import Shown

Context = dict[str, Any]
# It cannot be guessed, so no wording can pass for a blank.
MARK = f"blank{secrets.token_hex(8)}"
MOST_STENCILS = 1000

#: The HTML between the blanks, with their numbers, and the context that it was drawn from.
_stencils: dict[Hashable, tuple[list[str], Context]] = {}


class Blanks(dict[str, str]):
    """The HTML for each blank, by its number."""

    def leave(self, value: Any) -> Any:
        """Keep the value, and return a blank to stand for it. An empty value stands for itself."""
        if not value:
            return value
        self[number := str(len(self))] = escape(value)
        return f"{MARK}{number}{MARK}"

    def leave_in(self, text: Shown) -> Shown:
        return Shown(
            self.leave(text.html),
            text.direction,
            text.kind,
            tuple([(speaker, self.leave_in(said)) for speaker, said in text.turns]),
            self.leave(text.address),
            tuple(map(self.leave, text.before)),
            tuple(map(self.leave, text.after)),
        )


def has_stencil(context: Context) -> bool:
    """Say whether the page is a screen whose form is empty, and the same whatever its texts are."""
    if "turn" not in context or context["asked"].reads_texts:
        return False
    return all(field.sent is None for field in context["fields"])


def fill_stencil(context: Context, draw: Callable[[Context], str]) -> str:
    """Return what `draw` gives for the context, calling it only for the first screen of each shape."""
    blanks = Blanks()
    blanked = context | {
        name: blanks.leave(context[name]) for name in ("number", "done", "total", "turn", "undo")
    }
    blanked["contents"] = tuple(map(blanks.leave, context["contents"]))
    blanked["texts"] = tuple(map(blanks.leave_in, context["texts"]))
    blanked["source"] = context["source"] and blanks.leave_in(context["source"])
    # A stencil keeps its context, so the ids are not reused. Questions and fields follow from the rules.
    same = {"rules": id(context["rules"]), "catalogue": id(context["catalogue"]), "asked": 0, "fields": 0}
    shape = tuple((blanked | same).items())
    if not (stencil := _stencils.get(shape)):
        if len(_stencils) >= MOST_STENCILS:
            _stencils.clear()
        stencil = _stencils[shape] = draw(blanked).split(MARK), blanked
    parts = stencil[0].copy()
    parts[1::2] = [blanks[number] for number in parts[1::2]]
    return "".join(parts)
