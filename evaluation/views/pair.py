"""The page of a pair. Its template is slow beside the rest of an answer, so it runs once for each layout."""

import secrets
from functools import lru_cache
from typing import Any

from django.template.loader import render_to_string
from django.utils.safestring import SafeString

from evaluation.judging.session.display import Shown

# Unguessable, so that no study's wording can hold it.
GAP = secrets.token_hex(16)
PLAIN = ("number", "done", "total", "turn")
LAYOUT = ("question", "label", "retry", "long", "simulated", "notice", "restart")


def render_pair(context: dict[str, Any]) -> str:
    """Render judge/pair.html. What fills the gaps is numbers, or text already escaped."""
    shown = dict(zip(("first", "second", "source"), (*context["texts"], context["source"]), strict=True))
    fillings = {name: str(context[name]) for name in (*PLAIN, "undo")}
    fillings |= {name: text.html for name, text in shown.items() if text}
    directions = tuple((name, text.direction) for name, text in shown.items() if text)
    parts = list(outline(directions, bool(context["undo"]), *map(context.get, LAYOUT)))
    parts[1::2] = [fillings[name] for name in parts[1::2]]
    return "".join(parts)


@lru_cache(maxsize=256)
def outline(directions: tuple[tuple[str, str], ...], undo: bool, *layout: Any) -> tuple[str, ...]:
    """Return the page's fixed parts, with the name of a gap between each two."""
    texts = {name: Shown(gap(name), direction) for name, direction in directions}
    context = {
        **dict(zip(LAYOUT, layout, strict=True)),
        **{name: gap(name) for name in PLAIN},
        "undo": undo and gap("undo"),
        "texts": [texts["first"], texts["second"]],
        "source": texts.get("source"),
    }
    return tuple(render_to_string("judge/pair.html", context).split(GAP))


def gap(name: str) -> SafeString:
    return SafeString(f"{GAP}{name}{GAP}")
