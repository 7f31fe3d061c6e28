"""A conversation as one text, which exports and models can read: each turn under a line such as ⟦user⟧."""

import re
from collections.abc import Iterable, Sequence
from itertools import takewhile
from typing import NamedTuple

__all__ = ["SPEAKER_LINE", "Turn", "is_conversation", "read_turns", "shared_turns", "write_turns"]

SPEAKERS = ("user", "assistant", "system", "tool", "other")
SPEAKER_LINE = re.compile(rf"^⟦({'|'.join(SPEAKERS)})⟧$", re.MULTILINE)


class Turn(NamedTuple):
    speaker: str
    text: str


def is_conversation(text: str) -> bool:
    return bool(SPEAKER_LINE.match(text))


def write_turns(turns: Iterable[Turn]) -> str:
    """Return the turns as one text. A line in a turn that would pass for a speaker's is indented."""
    written = ((speaker, SPEAKER_LINE.sub(r" \g<0>", text.strip())) for speaker, text in turns)
    return "\n\n".join(f"⟦{speaker}⟧\n{text}" for speaker, text in written).strip()


def read_turns(text: str) -> list[Turn]:
    """Return a conversation's turns, or none if the text is not one."""
    parts = SPEAKER_LINE.split(text)[1:] if is_conversation(text) else []
    return [Turn(speaker, said.strip()) for speaker, said in zip(parts[::2], parts[1::2], strict=True)]


def shared_turns(conversations: Sequence[Sequence[Turn]]) -> list[Turn]:
    """Return the turns with which all of them begin. A last turn is what is judged, so it is never shared."""
    places = zip(*(turns[:-1] for turns in conversations), strict=False)
    return [turns[0] for turns in takewhile(lambda turns: len(set(turns)) == 1, places)]
