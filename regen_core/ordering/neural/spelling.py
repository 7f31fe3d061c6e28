"""The ways to write a bag's words as running text, which is what a neural model has learnt from.

The case in which a word was given is ignored, so a capital cannot give the first word away.
"""

from functools import lru_cache
from typing import NamedTuple

from regen_core.text.tokenise import detokenise, is_clitic

LONGEST_ACRONYM = 4


class Form(NamedTuple):
    """One way to write a word. It takes spaces as `shape` would: a quote opens or closes like a bracket."""

    text: str
    shape: str


def list_forms(word: str) -> list[Form]:
    word = word.lower()
    if word in ('"', "'"):
        return [Form(word, "("), Form(word, ")")]
    if word in ("``", "''"):
        return [Form('"', "(" if word == "``" else ")")]
    texts = [word]
    if not is_clitic(word):
        texts += [word.title(), word.upper()] if len(word) <= LONGEST_ACRONYM else [word.title()]
    return [Form(text, text) for text in dict.fromkeys(texts)]


@lru_cache(maxsize=100_000)
def write_after(previous: Form | None, form: Form) -> str:
    """Return the form's text, after a space if it needs one."""
    is_spaced = previous and " " in detokenise(["x", previous.shape, form.shape])[2:]
    return f" {form.text}" if is_spaced else form.text
