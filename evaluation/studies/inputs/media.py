"""Whether a study's clips and images can be shown blind."""

from collections.abc import Iterable, Mapping, Sequence

from evaluation.config.mistakes import ConfigError
from evaluation.config.study import StudyConfig
from regen_core.errors import InputError
from regen_core.text.media import content_type, media_kind

Columns = Mapping[str, Sequence[str]]
NOUNS = {"": "texts", "audio": "audio clips", "image": "images"}


def check_media(config: StudyConfig, fields: Columns, outputs: Columns, gold: Iterable[str]) -> None:
    """Refuse outputs that are not what the study shows, or whose type of file would tell their system."""
    asked = config.questionnaire
    kind, gold = asked.display.media, list(gold)
    if any(map(media_kind, fields.get("text", ()))):
        raise InputError("The original sentences must be texts.", "Make those files a system, or the source.")
    named = {f"The outputs of “{name}”": texts for name, texts in outputs.items()}
    for whose, texts in (named | {"The gold questions": gold}).items():
        if wrong := {media_kind(text) for text in texts if text} - {kind}:
            cause = f"{whose} include {NOUNS[min(wrong)]}, but the study shows {NOUNS[kind]}."
            raise ConfigError.at("format", cause, f'Replace them, or set format = "{min(wrong) or "text"}".')
    if kind:
        _check_types({name: _types(texts) for name, texts in outputs.items()}, _types(gold))
        if made := next((system.name for system in config.systems if not system.file), None):
            raise InputError(f"“{made}” makes texts, but the study shows {NOUNS[kind]}.", "Remove it.")
        if any(each.kind == "spans" or getattr(each, "post_edit", False) for each in asked.questions):
            raise ConfigError.at(
                "format", f"Judges cannot edit or mark {NOUNS[kind]}.", "Ask another question."
            )


def _types(texts: Iterable[str]) -> set[str]:
    return {content_type(text) for text in texts if text}


def _check_types(systems: dict[str, set[str]], gold: set[str]) -> None:
    usual = next(iter(systems.values()), gold)
    for whose, types in [
        *((f"“{name}”", types) for name, types in systems.items()),
        ("the gold", gold | usual),
    ]:
        if types != usual:
            cause = f"Judges could recognise {whose} by its type of file: {', '.join(sorted(types ^ usual))}."
            raise InputError(cause, "Convert all of the outputs to one type.")
