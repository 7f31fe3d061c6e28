"""Form fields for the keys of a pydantic model, so that a new key or kind of question needs no form."""

import json
import re
from dataclasses import dataclass
from functools import cache
from typing import Any

from django import forms
from pydantic import BaseModel

from evaluation.views.studies.forms.fields import Paragraphs, as_lines, line, menu, tick
from regen_core.languages.loading import LANGUAGES, language_name

# The label and help of keys whose names and descriptions say too little to someone who has not read the docs.
WORDS = {
    "text": ("Question", ""),
    "key": ("Its name in results and exports", "One word, such as coherence."),
    "first": ("Answer 1", ""),
    "second": ("Answer 2", ""),
    "tie": ("Answer for a tie", ""),
    "ties": ("Allow ties", ""),
    "best_worst": ("Ask only for the best and the worst", ""),
    "both_bad": ("Offer “Both are bad”", "It counts as a tie, and is kept apart in exports."),
    "post_edit": ("Judges edit each output", ""),
    "several": ("Several may be chosen", ""),
    "required": ("It must be answered", ""),
    "outputs": ("Outputs on a screen", "If empty, as many as the questions need."),
    "noun": ("What judges call an output", "Such as Summary or Response."),
    "item_noun": ("What your pages call an item", "Such as article or prompt."),
    "show_source": ("Show the source text", ""),
    "mark_differences": ("Mark the words that differ", ""),
    "language": ("Language of the outputs", "A code such as he or zh-Hans, for fonts and screen readers."),
    "judge_language": (
        "Language of judges' pages",
        "It covers the presets' wording too. Your own is shown as you write it.",
    ),
    "instructions": ("Further instructions for judges", ""),
}
LONG = {"text": 2, "instructions": 4}
SCALARS = ("string", "integer", "number")


@dataclass(frozen=True)
class Setting:
    """One key of a model. `schema` is its JSON schema, less the null of a key that may be left out."""

    key: str
    schema: dict[str, Any]
    label: str
    help: str
    default: Any
    nullable: bool

    @property
    def shape(self) -> str:
        """Return which kind of field suits it. Whatever has no plainer form is typed as JSON."""
        schema, kind = self.schema, self.schema.get("type")
        values = schema.get("additionalProperties")
        if "enum" in schema or (kind == "boolean" and self.nullable):
            return "menu"
        if kind in (*SCALARS, "boolean"):
            return str(kind)
        if [each.get("type") for each in schema.get("prefixItems", [])] == ["integer"] * 2:
            return "range"
        if schema.get("items", {}).get("type") in SCALARS:
            return "lines"
        return "table" if isinstance(values, dict) and values.get("type") in SCALARS else "json"

    @property
    def options(self) -> dict[str, Any]:
        return {str(each): each for each in self.schema.get("enum", [True, False])}

    def field(self, stored: Any) -> forms.Field:
        hints = {"lines": "One a line.", "table": "One a line, as name = value.", "json": "As JSON."}
        hint = " ".join(filter(None, [self.help, hints.get(self.shape)]))
        if self.shape == "boolean":
            return tick(self.label, hint)
        if self.key == "judge_language":
            return menu(self.label, language_choices(stored), hint)
        if self.shape == "menu":
            unset = [("", "–")] * self.nullable
            return menu(self.label, [*unset, *zip(self.options, self.options, strict=True)], hint)
        if self.shape in ("integer", "number"):
            least, most = self.schema.get("minimum"), self.schema.get("maximum")
            make = forms.IntegerField if self.shape == "integer" else forms.FloatField
            return make(label=self.label, help_text=hint, required=False, min_value=least, max_value=most)
        # A browser drops the line breaks from a one-line field.
        if self.shape in hints or self.key in LONG or "\n" in str(stored):
            return Paragraphs(self.label, hint, LONG.get(self.key, 5))
        return line(self.label, hint)

    def show(self, value: Any) -> Any:
        """Return what the field holds for a value of the configuration."""
        if value is None:
            return None
        match self.shape:
            case "range":
                return f"{value[0]} to {value[1]}"
            case "lines":
                return "\n".join(map(str, value))
            case "table":
                return "\n".join(f"{name} = {each}" for name, each in value.items())
            case "json":
                return json.dumps(value, ensure_ascii=False, indent=1)
        return value

    def read(self, typed: Any) -> Any:
        """Return the value for what was typed, or None for the default. `ValueError` says what is wrong."""
        if self.shape == "lines":
            if len(lines := as_lines(typed)) < (least := self.schema.get("minItems", 0)):
                raise ValueError(f"Write at least {least}, one a line.")
            return lines
        if typed in ("", None):
            return None
        match self.shape:
            case "menu":
                return self.options[typed]
            case "range":
                if not (ends := re.fullmatch(r"([-+]?\d+)\s*(?:to|\.\.|[-–, ])\s*([-+]?\d+)", typed)):
                    raise ValueError("Give two whole numbers, as in 1 to 5.")
                return [int(end) for end in ends.groups()]
            case "table":
                rows = [each.rpartition("=") for each in as_lines(typed)]
                if not all(name for name, _, _ in rows):
                    raise ValueError("Write each line as name = value.")
                return {name.strip(): value.strip() for name, _, value in rows}
            case "json":
                return json.loads(typed)
        return typed


def language_choices(stored: str | None) -> list[tuple[str, str]]:
    """Return the languages that Regen has, and any other that study.toml has set."""
    choices = {"": "English"} | {tag: f"{language_name(tag)} (model-translated)" for tag in LANGUAGES[1:]}
    if stored:
        choices.setdefault(stored, f"{language_name(stored)} ({stored})")
    return list(choices.items())


@cache
def settings_of(model: type[BaseModel]) -> list[Setting]:
    """Return the model's keys, but for those that can have only one value."""
    whole, settings = model.model_json_schema(), []
    for key, field in model.model_fields.items():
        schema = whole["properties"][key]
        kinds = [each for each in schema.get("anyOf", [schema]) if each.get("type") != "null"]
        nullable = len(kinds) < len(schema.get("anyOf", []))
        if len(kinds) == 1:
            schema = whole.get("$defs", {}).get(kinds[0].get("$ref", "").rpartition("/")[2], kinds[0])
        described = f"{field.description.rstrip('.')}." if field.description else ""
        label, hint = WORDS.get(key, (field.title or key.replace("_", " ").capitalize(), described))
        default = whole["properties"][key].get("default")
        if "const" not in schema:
            settings.append(Setting(key, schema, label, hint, default, nullable))
    return settings
