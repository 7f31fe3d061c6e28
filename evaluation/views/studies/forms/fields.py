"""What the forms share: uploads, optional fields, and the place of each field in the configuration."""

import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import cached_property
from typing import Any, ClassVar

from django import forms
from django.core.files.uploadedfile import UploadedFile
from django.db import OperationalError
from django.forms.renderers import TemplatesSetting, get_default_renderer
from django.utils.text import capfirst

from evaluation.config import limits
from evaluation.config.mistakes import ConfigError
from evaluation.config.study import parse_config
from evaluation.config.summary import words_of
from evaluation.models import Study
from evaluation.studies.drafts.revising import Revision
from evaluation.studies.inputs.uploads import TOO_LARGE, as_upload
from evaluation.views.studies.forms.merging import MergingForm
from regen_core.errors import InputError
from regen_core.questions import Questionnaire
from regen_core.saving import is_disk_full
from regen_core.text.files import Upload

# How a message about study.toml names a key.
_PLACE = r"(?:\w+ of )?question \d+|\w+(?:\.\w+)+"
_SIZE_CHECK = {"data-most": limits.UPLOAD_BYTES, "data-too-large": " ".join(TOO_LARGE)}


class OneFile(forms.FileField):
    """An empty file gets through, so that its reader can name it."""

    def __init__(self, label: str, help_text: str = "", *, required: bool = False) -> None:
        super().__init__(label=label, help_text=help_text, required=required, allow_empty_file=True)
        self.widget.attrs |= _SIZE_CHECK

    def clean(self, data: Any, initial: Any = None) -> Any:
        file: UploadedFile | None = super().clean(data)
        return as_upload(file) if file else None


class _ManyFilesInput(forms.FileInput):
    allow_multiple_selected = True


class ManyFiles(OneFile):
    widget = _ManyFilesInput

    def clean(self, data: Any, initial: Any = None) -> list[Upload]:
        return list(filter(None, map(super().clean, data or [None])))


class Paragraphs(forms.CharField):
    def __init__(self, label: str, help_text: str = "", rows: int = 3) -> None:
        widget = forms.Textarea({"rows": rows, "dir": "auto"})
        super().__init__(label=label, help_text=help_text, required=False, widget=widget)

    def to_python(self, value: Any) -> str:
        return (super().to_python(value) or "").replace("\r\n", "\n")


def line(label: str, help_text: str = "", placeholder: str = "") -> forms.CharField:
    widget = forms.TextInput({"dir": "auto", "placeholder": placeholder})
    return forms.CharField(label=label, help_text=help_text, required=False, widget=widget)


class _Fraction(forms.FloatField):
    def prepare_value(self, value: Any) -> Any:
        return int(value) if isinstance(value, float) and value.is_integer() else value


def number(
    label: str, help_text: str = "", *, least: int = 0, blank: str = "", whole: bool = True
) -> forms.IntegerField:
    """Return a field for a number. With `blank`, which says what happens then, it may be left empty."""
    field = (forms.IntegerField if whole else _Fraction)(
        label=label, help_text=help_text, min_value=least, required=not blank
    )
    field.widget.attrs["placeholder"] = blank
    return field


def tick(label: str, help_text: str = "") -> forms.BooleanField:
    return forms.BooleanField(label=label, help_text=help_text, required=False)


def menu(label: str, choices: Iterable[tuple[Any, str]] = (), help_text: str = "") -> forms.ChoiceField:
    return forms.ChoiceField(label=label, choices=list(choices), help_text=help_text, required=False)


def radios(label: str, choices: Iterable[tuple[str, str]], help_text: str = "") -> forms.ChoiceField:
    return forms.ChoiceField(
        label=label, choices=list(choices), help_text=help_text, widget=forms.RadioSelect
    )


def as_lines(text: str) -> list[str]:
    return list(filter(None, map(str.strip, text.split("\n"))))


def as_choices(names: Iterable[str]) -> list[tuple[str, str]]:
    return [(name, name) for name in names]


class _Renderer(TemplatesSetting):
    field_template_name = "studies/field.html"

    def get_template(self, template_name: str) -> Any:
        """Find a template. Django's own widgets are not among the site's."""
        if template_name == self.field_template_name:
            return super().get_template(template_name)
        return get_default_renderer().get_template(template_name)


class SetUpForm(MergingForm):
    default_renderer = _Renderer
    initial: dict[str, Any]
    #: The field for each key of the configuration that has none of its own name.
    aliases: ClassVar[dict[str, str]] = {}
    disk_is_full = False

    @property
    def status(self) -> int:
        return 503 if self.disk_is_full else 400 if self.errors else 200

    @contextmanager
    def refusing(self) -> Iterator[None]:
        """Turn bad input or a full disk into an error of the form, which keeps what was typed."""
        try:
            yield
        except InputError as error:
            self.refuse(error)
        except (OSError, OperationalError) as error:
            if not is_disk_full(error):
                raise
            self.disk_is_full = True
            self.add_error(None, "The server's disk is full. Free some space, then save this again.")

    def refuse(self, error: InputError) -> None:
        """Show the error beside the field that it is about, or else at the top."""
        name = self.blame(error)
        self.add_error(name, self.explain(error, name))

    def blame(self, error: InputError) -> str | None:
        """Return the name of the field that the error is about, if there is one."""
        return next((name for name in self._suspects(error) if name in self.fields), None)

    def explain(self, error: InputError, name: str | None = None) -> str:
        """Return the error's message, with the field's label in place of the keys that lead to it."""
        label = f"“{self[name].label}”" if name else "It"
        message = re.sub(
            rf"^In (?:{_PLACE}|\w+), (.*?)\.?$", lambda found: f"{capfirst(found[1])}.", str(error).strip()
        )
        return (
            re.sub(rf"^(?:{_PLACE})", lambda found: label, message)
            if isinstance(error, ConfigError)
            else message
        )

    def _suspects(self, error: InputError) -> Iterator[str]:
        """Yield the names that the faulty field may have, the likeliest first."""
        if isinstance(error, ConfigError) and error.place:
            row = next((part for part in error.place if isinstance(part, int)), None)
            # A rule about a whole section has the section as its place, and begins with the key at fault.
            for key in (str(error.place[-1]), *re.findall(r"^In [\w.]+, (\w+)", error.cause)):
                yield from (f"{key}_{row}", self.aliases.get(key, key))
        yield from re.findall(r"`(\w+)", error.mend)
        yield from (
            name for name in self.files if error.file in (each.name for each in self.files.getlist(name))
        )
        yield from (name for name in self.files if str(self.files[name]) in str(error))

    def hint(self, **placeholders: str) -> None:
        for name, placeholder in placeholders.items():
            self.fields[name].widget.attrs["placeholder"] = placeholder

    def offer(self, name: str, choices: Iterable[tuple[str, str]]) -> None:
        field = self.fields[name]
        assert isinstance(field, forms.ChoiceField)
        field.choices = list(choices)


class StepForm(SetUpForm):
    """`keys` lists, by section, the fields that stand for the key of the same name. Empty means default.

    A label may hold one of `words_of` in braces.
    """

    keys: ClassVar[dict[str, tuple[str, ...]]] = {}
    #: Whether it was sent only to be shown again, changed but not saved.
    is_editing = False

    def __init__(self, study: Study, *sent: Any) -> None:
        super().__init__(*sent)
        self.study, self.config = study, parse_config(study.config)
        data = self.config.to_dict()
        self.reword(self.config.questionnaire)
        for section, names in self.keys.items():
            self.initial |= {name: (data[section] if section else data).get(name) for name in names}

    def reword(self, asked: Questionnaire) -> None:
        """Put the study's own words into the labels."""
        words = words_of(asked)
        for name, field in self.base_fields.items():
            self[name].label = str(field.label).format_map(words)
            self[name].help_text = str(field.help_text).format_map(words)

    @cached_property
    def has_usual_cap(self) -> bool:
        """Return whether pairs_per_judge is at its default, which follows the recruiting and the stopping."""
        unset = {key: value for key, value in self.study.config.items() if key != "pairs_per_judge"}
        return parse_config(unset).pairs_per_judge == self.config.pairs_per_judge

    def revise(self, revision: Revision) -> str | None:
        """Apply the form. Return the name of a table whose columns are to be chosen next, if there is one."""
        for section, names in self.keys.items():
            target = revision.data[section] if section else revision.data
            for name in names:
                target[name] = self.cleaned_data[name]
                if target[name] in ("", None):
                    del target[name]
        return None
