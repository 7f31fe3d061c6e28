"""English for the nouns and aims that users choose."""

import re

__all__ = ["name_aim", "plural"]


def plural(noun: str) -> str:
    if re.search("[^aeiou]y$", noun):
        return f"{noun[:-1]}ies"
    return f"{noun}es" if re.search("(s|x|ch|sh)$", noun) else f"{noun}s"


def name_aim(top: int | None) -> str:
    """Name what a study seeks: that many systems, or with None their order."""
    return "the whole order" if top is None else "the best" if top == 1 else f"the top {top}"
