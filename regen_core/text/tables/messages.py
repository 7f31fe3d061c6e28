"""Lists of chat messages as columns: one for the whole conversation, and one for each speaker's turn.

A message's place in its list says little, since only some rows may open with a system prompt.
"""

import ast
import json
import re
from collections import Counter, defaultdict
from dataclasses import replace

from regen_core.errors import InputError
from regen_core.text.conversations import SPEAKERS, Turn, write_turns
from regen_core.text.tables.table import Table

__all__ = ["add_turns"]

_SPEAKER = re.compile(r"(.+)\.(\d+)\.(?:role|from)")
_SAID = r"\.(?:content|value|text)(?:\.answer|\.text|\.\d+\.text)?"
_SAME = {"human": "user", "gpt": "assistant", "model": "assistant", "bot": "assistant"}
_SAME |= {"developer": "system", "function": "tool"}
_WRITTEN = re.compile(
    r"""(?s)\[\s*\{(?=.*?["'](?:content|value)["']:)"""
    r""".*?["'](?:role|from)["']:\s*["'](?:user|human|system|assistant|gpt)["']"""
)


def add_turns(table: Table) -> tuple[Table, set[int]]:
    """Add columns such as `messages` and `messages.user.1`. Return the table, and those they stand for."""
    table = _read_written(table)
    messages = _find_messages(table.header)
    turns = [_turns(cells, messages) for _, cells in table.rows] if messages else []
    titles = [
        each for each in dict.fromkeys(title for row in turns for title in row) if each not in table.header
    ]
    if not titles:
        return table, set()
    rows = [
        (line, [*cells, *(said.get(title, "") for title in titles)])
        for (line, cells), said in zip(table.rows, turns, strict=True)
    ]
    replaced = {index for _, speaker, parts in messages for index in (speaker, *parts)}
    return replace(table, header=[*table.header, *titles], rows=rows), replaced


def _read_written(table: Table) -> Table:
    """Read the lists of messages that a spreadsheet's cells hold as JSON, or as pandas writes them."""
    if not any(_WRITTEN.match(cell) for _, cells in table.rows[:20] for cell in cells):
        return table
    rows = []
    for line, cells in table.rows:
        try:
            rows.append((line, [_parse(cell) if _WRITTEN.match(cell) else cell for cell in cells]))
        except (ValueError, SyntaxError, TypeError, KeyError, RecursionError, MemoryError):
            mend = 'Write it as JSON, such as [{"role": "user", "content": "Hello"}].'
            raise InputError("A list of messages cannot be read.", mend, table.name, line) from None
    return replace(table, rows=rows)


def _parse(cell: str) -> str:
    try:
        messages = json.loads(cell, strict=False)
    except ValueError:
        messages = ast.literal_eval(cell)
    turns = []
    for message in map(dict, messages):
        said = message.get("content", message.get("value")) or ""
        text = said if isinstance(said, str) else "\n\n".join(dict(part).get("text", "") for part in said)
        turns.append(Turn(_speaker(str(message.get("role") or message["from"])), text))
    return write_turns(turns).replace("\0", "").encode(errors="replace").decode()


def _speaker(name: str) -> str:
    """Return one of the usual speakers, since any other name might be a system's."""
    name = _SAME.get(name.lower(), name.lower())
    return name if name in SPEAKERS else "other"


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
    columns, counts, whole = {}, Counter[str](), defaultdict(list)
    for name, index, parts in messages:
        if cells[index] and parts:
            turn = Turn(_speaker(cells[index]), "\n\n".join(filter(None, (cells[part] for part in parts))))
            whole[name].append(turn)
            if turn.speaker in ("user", "assistant", "system"):
                title = f"{name}.{turn.speaker}"
                counts[title] += 1
                columns[f"{title}.{counts[title]}"] = turn.text
    return {name: write_turns(turns) for name, turns in whole.items()} | columns
