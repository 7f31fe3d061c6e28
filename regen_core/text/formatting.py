"""Recognising Markdown in a text, without parsing it."""

import re
from collections.abc import Collection

__all__ = ["count_formatting", "look_like_markdown"]

_LINE = re.compile(r"\n[ \t]*(?:#{1,6} |[-*+] |\d{1,3}[.)] |> |\||```)")
_BOLD = re.compile(r"\*\*[^\s*][^\n*]*\*\*")
# A dash or a number opens many a plain sentence, so only these are taken as proof.
_PROOF = re.compile(
    r"^(?:#{1,6} \w|```|\|.*\|$|(?:[-*]|\d\.) .*\n+(?:[-*]|\d\.) )|\*\*\w.*\*\*", re.MULTILINE
)
LEAST_SHARE = 0.05


def count_formatting(text: str) -> int:
    """Count headings, list items, quoted lines, table rows, code fences and bold phrases."""
    return len(_LINE.findall(f"\n{text}")) + (len(_BOLD.findall(text)) if "**" in text else 0)


def look_like_markdown(texts: Collection[str]) -> bool:
    return sum(bool(_PROOF.search(text[:5000])) for text in texts) > LEAST_SHARE * len(texts)
