"""Taking the turns that all systems' conversations share out of the outputs, to show them once."""

from regen_core.errors import InputError
from regen_core.text.conversations import Turn, is_conversation, read_turns, shared_turns, write_turns

Columns = dict[str, list[str]]


def share_turns(keys: list[str], fields: Columns, outputs: Columns, *, launched: bool) -> None:
    """Change the columns in place. A launched study's sources stay as they are, and new outputs must fit."""
    columns = [*outputs.values(), fields.get("text", [])]
    if not any(is_conversation(text) for column in columns for text in column):
        return
    for name in outputs:
        outputs[name] = list(outputs[name])
    sources = list(fields.get("source") or [""] * len(keys))
    originals = list(fields.get("text") or [""] * len(keys))
    for at, key in enumerate(keys):
        talks = {name: turns for name, texts in outputs.items() if (turns := read_turns(texts[at]))}
        original = read_turns(originals[at])
        if not launched:
            sources[at] = _opening(sources[at], [*talks.values()] or [original])
        shown = read_turns(sources[at])
        for name, turns in talks.items():
            outputs[name][at] = _rest(turns, shown)
            if launched and not _continues(turns, shown):
                cause = f"The conversation of “{name}” for “{key}” does not begin as judges are shown."
                raise InputError(cause, "Give it the same opening turns as the other systems'.")
        if original:
            originals[at] = _rest(original, shown)
    fields |= {name: texts for name, texts in (("source", sources), ("text", originals)) if any(texts)}


def _opening(source: str, talks: list[list[Turn]]) -> str:
    """Return the shared turns, after a given source if that says something else.

    A system prompt is left out unless all have it, since it could name its system.
    """
    prompts = {tuple(turn for turn in turns if turn.speaker == "system") for turns in talks}
    shared = shared_turns(talks if len(prompts) == 1 else [*map(_spoken, talks)])
    given = read_turns(source) or [Turn("user", source)] * bool(source)
    said = {turn.text for turns in talks for turn in turns}
    return write_turns([*(turn for turn in given if turn.text not in said), *shared]) if shared else source


def _spoken(turns: list[Turn]) -> list[Turn]:
    return [turn for turn in turns if turn.speaker != "system"]


def _overlap(turns: list[Turn], shown: list[Turn]) -> int:
    """Count the first turns of a conversation that are the last ones shown."""
    return max(size for size in range(len(turns) or 1) if not size or turns[:size] == shown[-size:])


def _continues(turns: list[Turn], shown: list[Turn]) -> bool:
    return not _spoken(shown) or len(turns) == 1 or bool(_overlap(_spoken(turns), _spoken(shown)))


def _rest(turns: list[Turn], shown: list[Turn]) -> str:
    """Return what follows the turns shown. One reply is a plain text, like any other output."""
    turns = _spoken(turns)
    rest = turns[_overlap(turns, _spoken(shown)) :]
    return rest[0].text if [turn.speaker for turn in rest] == ["assistant"] else write_turns(rest)
