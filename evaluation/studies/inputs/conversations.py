"""Lists of chat messages as columns, one for each speaker's turn.

A message's place in its list says little, since only some rows may open with a system prompt.
"""

import re
from collections import Counter
from dataclasses import replace

from regen_core.text.tables import Table

_SPEAKER = re.compile(r"(.+)\.(\d+)\.(?:role|from)")
_SAID = r"\.(?:content|value|text)(?:\.answer|\.text|\.\d+\.text)?"
_SAME = {"human": "user", "gpt": "assistant", "model": "assistant", "bot": "assistant"}
_SPEAKERS = ("user", "assistant", "system")


def add_turns(table: Table) -> tuple[Table, set[int]]:
    """Add columns such as `messages.user.1`. Return the table, and the columns that they stand for."""
    messages = _find_messages(table.header)
    turns = [_turns(cells, messages) for _, cells in table.rows] if messages else []
    titles = list(dict.fromkeys(title for row in turns for title in row))
    if not titles:
        return table, set()
    rows = [
        (line, [*cells, *(said.get(title, "") for title in titles)])
        for (line, cells), said in zip(table.rows, turns, strict=True)
    ]
    replaced = {index for _, speaker, parts in messages for index in (speaker, *parts)}
    return replace(table, header=[*table.header, *titles], rows=rows), replaced


def _find_messages(header: list[str]) -> list[tuple[str, int, list[int]]]:
    """List each message's conversation, the column of its speaker and those of its text, in order."""
    found = [
        (match[1], int(match[2]), at)
        for at, title in enumerate(header)
        if (match := _SPEAKER.fullmatch(title))
    ]
    messages = []
    for name, number, speaker in sorted(found):
        said = re.compile(re.escape(f"{name}.{number}") + _SAID)
        messages.append((name, speaker, [at for at, title in enumerate(header) if said.fullmatch(title)]))
    return messages


def _turns(cells: list[str], messages: list[tuple[str, int, list[int]]]) -> dict[str, str]:
    turns, counts = {}, Counter[str]()
    for name, index, parts in messages:
        speaker = _SAME.get(cells[index].lower(), cells[index].lower())
        if speaker in _SPEAKERS:
            title = f"{name}.{speaker}"
            counts[title] += 1
            turns[f"{title}.{counts[title]}"] = "\n\n".join(filter(None, (cells[part] for part in parts)))
    return turns
