"""Habits of casing and tokenisation by which a judge could recognise a system."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from statistics import median

from regen_core.text.scripts import HAN_AND_KANA

# How much larger a share of one system's outputs must have the habit, and how many at least.
GAP = 0.3
LEAST = 3

_HABITS: dict[str, Callable[[str], object]] = {
    "have no capital letter": str.islower,
    "are all in capitals": str.isupper,
    "start with a small letter": lambda text: text[:1].islower() and not text.islower(),
    "have a space before a comma or full stop": re.compile(r"\w [,.，。](\s|$)").search,
    "have spaces between Chinese or Japanese words": re.compile(f"[{HAN_AND_KANA}] [{HAN_AND_KANA}]").search,
    "have a tokeniser's marks, such as @@ or &quot;": re.compile(
        r"@@ |@-@|▁|&(quot|apos);|</s>|<unk>"
    ).search,
    "are wrapped in quotation marks or brackets": re.compile(
        r"""(?s)\A(b?['"].*['"]|“.*”|\[.*\]|\{.*\})\Z"""
    ).search,
    "have a chat template's marks, such as <|im_end|> or <think>": re.compile(
        r"<\|\w+\|>|</?think>|\[/?INST\]|<pad>|\A(?i:assistant|answer|response|translation):"
    ).search,
    "have escapes, such as \\n or \\u00e9": re.compile(r"\\n[\\A-Z]|\\u[\da-f]{4}").search,
    "have garbled letters, such as Ã© or â€™": re.compile("Ã[\x80-\xbf]|â€|\ufffd").search,
    "end without punctuation": lambda text: text[-1:].isalnum(),
    "are in Markdown": re.compile(r"\*\*\w|^#+ |```", re.MULTILINE).search,
}


@dataclass(frozen=True)
class Tell:
    """`share` of the system's outputs have the habit, and `usual` of a typical other system's."""

    system: str
    habit: str
    share: float
    usual: float


def find_tells(outputs: Mapping[str, Sequence[str]]) -> Iterator[Tell]:
    """Split the systems at the widest gap in each habit, and names those on the smaller side."""
    filled = {name: texts for name, column in outputs.items() if (texts := list(filter(None, column)))}
    for habit, has in _HABITS.items() if len(filled) > 1 else ():
        counts = {name: sum(bool(has(text)) for text in texts) for name, texts in filled.items()}
        shares = sorted((count / len(filled[name]), name) for name, count in counts.items())
        gap, cut = max((shares[at][0] - shares[at - 1][0], at) for at in range(1, len(shares)))
        if gap >= GAP and max(counts.values()) >= LEAST:
            few, most = sorted((shares[cut:], shares[:cut]), key=len)
            yield from (Tell(name, habit, share, median(each for each, _ in most)) for share, name in few)
