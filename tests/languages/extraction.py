"""Finding every string that a judge can read."""

from pathlib import Path

from babel.messages.extract import extract
from jinja2.ext import extract_from_ast

from evaluation.config.presets import PRESETS
from evaluation.judging.session.rendering import JINJA
from regen_core.questions.preference import PRESETS as PREFERENCES

ROOT = Path(__file__).parents[2]
TEMPLATES = sorted((ROOT / "templates/judge").rglob("*.html"))
WORDED = ("text", "first", "second", "tie", "labels", "options", "categories", "noun", "instructions")


def extract_strings():
    """Return each id, with its English plural if it has one."""
    found = {}
    for path in TEMPLATES:
        for _, name, (first, *rest) in calls_in(path):
            found[first] = rest[0] if name == "ngettext" else None
    for path in sorted([*ROOT.glob("evaluation/**/*.py"), *ROOT.glob("regen_core/questions/**/*.py")]):
        if "regen_core.languages" in path.read_text():
            with path.open("rb") as file:
                found |= {each[1]: None for each in extract("python", file, {"phrase": None, "_": None})}
    found |= dict.fromkeys(text for wording in PREFERENCES.values() for text in wording)
    for preset in PRESETS.values():
        for part in (each.model_dump() for each in (*preset.questions, preset.display)):
            for value in map(part.get, WORDED):
                found |= dict.fromkeys(value if isinstance(value, list) else [value])
    return {id: plural for id, plural in found.items() if id}


def calls_in(path):
    for line, name, texts in extract_from_ast(JINJA.parse(path.read_text()), ("_", "ngettext")):
        yield line, name, texts if isinstance(texts, tuple) else (texts,)
