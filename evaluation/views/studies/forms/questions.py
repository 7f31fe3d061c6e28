"""The editor of what judges are asked: a preset to start from, a list of questions, and their display.

The list travels with the page in `rows`, so adding, moving and removing a question saves nothing yet.
"""

import inspect
import re
import secrets
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count
from typing import Any

from django import forms
from django.http import QueryDict
from pydantic import BaseModel

from evaluation.config import limits
from evaluation.config.mistakes import ConfigError
from evaluation.config.presets import PRESETS
from evaluation.config.study import parse_config
from evaluation.models import Study
from evaluation.studies.drafts.asking import set_questions
from evaluation.views.studies.forms.fields import StepForm, menu
from evaluation.views.studies.forms.merging import Values, as_sent
from evaluation.views.studies.forms.settings import settings_of
from regen_core.errors import InputError
from regen_core.questions import Display, Question
from regen_core.questions.kinds import KINDS

DISPLAY = "display"
STAND_IN = "Your question"


@dataclass(frozen=True)
class QuestionRow:
    """A question in the editor. `id` is a stored question's key, or starts with a digit if it is new."""

    kind: str
    id: str

    def __str__(self) -> str:
        return f"{self.kind}:{self.id}"

    @property
    def prefix(self) -> str:
        return f"q-{self.id}"


def read_rows(text: str) -> list[QuestionRow]:
    found = {
        id: QuestionRow(kind, id) for kind, id in re.findall(r"(\w+):(\w+)", text, re.ASCII) if kind in KINDS
    }
    return list(found.values())[: 2 * limits.QUESTIONS]


def name_kind(kind: str) -> str:
    return kind.replace("_", " ").capitalize()


def describe_kind(kind: str) -> str:
    """Return the kind's name, with the first clause of its module's docstring."""
    about = re.split(r"[.,:\n]", inspect.getdoc(inspect.getmodule(KINDS[kind])) or "")[0]
    return f"{name_kind(kind)}: {about[:1].lower()}{about[1:]}"


class QuestionsForm(StepForm):
    rows = forms.CharField(widget=forms.HiddenInput, required=False)
    preset = menu("Start from", [(name, preset.title) for name, preset in PRESETS.items()])
    #: The preset that the page was showing. Another in `preset` takes its place.
    applied = forms.CharField(widget=forms.HiddenInput, required=False)
    new_kind = menu("Another question", [(kind, describe_kind(kind)) for kind in KINDS])

    def __init__(self, study: Study, *sent: Any) -> None:
        super().__init__(study, *sent)
        asked = self.config.questionnaire
        self.stored = {QuestionRow(each.kind, each.key): each for each in asked.questions}
        self.is_editing, self.kept_own, self.added = "edit" in self.data, False, ""
        name = next((name for name, each in PRESETS.items() if each.questions == asked.questions), "")
        self.initial |= {"rows": " ".join(map(str, self.stored)), "preset": name, "applied": name}
        if not name:
            self.offer("preset", [("", "Your own questions"), *((n, p.title) for n, p in PRESETS.items())])
        self._add_fields(DISPLAY, Display, asked.display)
        self.listed: list[QuestionRow] = []
        self._list(read_rows(self.data.get("rows", self.initial["rows"])))

    def _add_fields(self, prefix: str, model: type[BaseModel], stored: BaseModel | None) -> None:
        values = stored.model_dump(mode="json") if stored else {}
        for setting in settings_of(model):
            name = f"{prefix}-{setting.key}"
            self.fields[name] = setting.field(values.get(setting.key))
            self.initial[name] = setting.show(values.get(setting.key))

    def _list(self, rows: list[QuestionRow]) -> None:
        """Give the form the fields of these questions, and of no others."""
        self.fields = {name: field for name, field in self.fields.items() if not name.startswith("q-")}
        self.listed = rows
        for row in rows:
            self._add_fields(row.prefix, KINDS[row.kind], self.stored.get(row))

    def _names(self, row: QuestionRow) -> list[str]:
        return [f"{row.prefix}-{setting.key}" for setting in settings_of(KINDS[row.kind])]

    @property
    def questions(self) -> list[dict[str, Any]]:
        """Return what the page shows of each question. A preference's own `preset` only implies wording."""
        shown = []
        for row in self.listed:
            fields = {name.rpartition("-")[2]: self[name] for name in self._names(row)}
            text, key, preset = fields.pop("text"), fields.pop("key"), fields.pop("preset", None)
            # With several questions a key heads the results, so it must be seen when the wording changes.
            name = key if self.listed[1:] else None
            settings = [*fields.values()] if name else [*fields.values(), key]
            is_open = row.id == self.added or any(field.errors for field in settings)
            parts = {"text": text, "name": name, "settings": settings, "preset": preset, "is_open": is_open}
            shown.append({"id": row.id, "kind": name_kind(row.kind)} | parts)
        return shown

    @property
    def display(self) -> list[forms.BoundField]:
        return [self[f"{DISPLAY}-{each.key}"] for each in settings_of(Display) if each.key != "show_source"]

    @property
    def show_source(self) -> forms.BoundField:
        return self[f"{DISPLAY}-show_source"]

    # Changing the list

    def realign(self, base: Values, typed: Values) -> None:
        """Take up the questions that another tab has added, and drop those it removed unless edited here."""
        before, now, mine = read_rows(" ".join(base.get("rows", []))), list(self.stored), self.listed
        rows = [row for row in mine if row in now or row not in before]
        if mine == before:
            rows = list(now)
        # A form that is sent twice meets its own new questions.
        texts = [typed.get(f"{row.prefix}-text") for row in rows if row not in now]
        rows += [r for r in now if r not in before + rows and [self.stored[r].text] not in texts]
        for row in (row for row in mine if row in before and row not in now):
            if any(typed.get(name, []) != base.get(name, []) for name in self._names(row)):
                again = QuestionRow(row.kind, _new_id())
                typed |= dict(zip(self._names(again), map(typed.__getitem__, self._names(row)), strict=True))
                rows.append(again)
        self._list(rows)
        base["rows"], typed["rows"] = [self.initial["rows"]], [" ".join(map(str, rows))]

    def amend(self) -> None:
        """Apply a change of preset, and the button that adds, moves or removes a question."""
        assert isinstance(self.data, QueryDict)
        self.data = data = self.data.copy()
        action, _, id = data.get("edit", "").partition(" ")
        rows = self.listed
        at = next((at for at, row in enumerate(rows) if row.id == id), None)
        preset, applied, kind = (data.get(name, "") for name in ("preset", "applied", "new_kind"))
        if preset in PRESETS and preset != applied:
            rows, data["applied"] = self._start_from(preset, applied), preset
        elif action == "remove" and at is not None and len(rows) > 1:
            del rows[at]
        elif action in ("up", "down") and at is not None:
            rows.insert(max(at + (1 if action == "down" else -1), 0), rows.pop(at))
        if action == "add" and kind in KINDS and len(rows) < limits.QUESTIONS:
            rows.append(self._new_row(kind, None))
            self.added = rows[-1].id
        data["rows"] = " ".join(map(str, rows))
        self._list(rows)

    def _new_row(self, kind: str, question: Question | None) -> QuestionRow:
        row = QuestionRow(kind, _new_id())
        values = question.model_dump(mode="json") if question else {}
        for each in settings_of(KINDS[kind]):
            self._type(f"{row.prefix}-{each.key}", each.show(values.get(each.key, each.default)))
        return row

    def _type(self, name: str, value: Any) -> None:
        assert isinstance(self.data, QueryDict)
        self.data.setlist(
            name, [] if value is None or value is False else ["on" if value is True else str(value)]
        )

    def _start_from(self, name: str, previous: str) -> list[QuestionRow]:
        """Return the preset's questions, then any that the admin has worded, and set the preset's display."""
        own = [row for row in self.listed if not self._is_from_a_preset(row)]
        self.kept_own = bool(own)
        self.is_editing |= self.kept_own
        old = (PRESETS[previous].display if previous in PRESETS else Display()).model_dump(mode="json")
        new = PRESETS[name].display.model_dump(mode="json")
        for each in settings_of(Display):
            field = f"{DISPLAY}-{each.key}"
            if each.key == "outputs" or self._holds(field, each.show(old[each.key])):
                self._type(field, each.show(new[each.key]))
        rows = [self._new_row(question.kind, question) for question in PRESETS[name].questions]
        keys = [question.key for question in PRESETS[name].questions]
        for row in (row for row in own if self.data.get(f"{row.prefix}-key") in keys):
            self._type(f"{row.prefix}-key", None)
        return rows + own

    def _is_from_a_preset(self, row: QuestionRow) -> bool:
        worded = [
            (f"{row.prefix}-{each.key}", each)
            for each in settings_of(KINDS[row.kind])
            if isinstance(self.fields[f"{row.prefix}-{each.key}"], forms.CharField) and each.key != "key"
        ]
        offered = [
            q.model_dump(mode="json") for p in PRESETS.values() for q in p.questions if q.kind == row.kind
        ]
        return any(all(self._holds(name, s.show(values[s.key])) for name, s in worded) for values in offered)

    def _holds(self, name: str, value: Any) -> bool:
        return as_sent(self.fields[name], self.data.get(name)) == as_sent(self.fields[name], value)

    def full_clean(self) -> None:
        super().full_clean()
        if self.is_editing:  # Only a clash with another tab cannot wait for the save.
            for name in set(self.errors) - set(self.clashes):
                del self.errors[name]

    # Reading it

    def ask(self, data: dict[str, Any], *, trying: bool = False) -> None:
        """Write the questions into a configuration. When only `trying`, one may still lack its wording."""
        if not self.listed:
            raise InputError("There is no question.", "Add one.")
        questions = [
            {"kind": row.kind} | self._read(row.prefix, KINDS[row.kind], self.stored.get(row))
            for row in self.listed
        ]
        for row, question in zip(self.listed, questions, strict=True):
            taken = {each.get("key", "").casefold() for each in questions}
            keys = (row.kind + f"_{number}" * (number > 1) for number in count(1))
            question.setdefault("key", next(key for key in keys if key not in taken))
            if "text" not in question and not trying:
                raise ConfigError.at(
                    f"{row.prefix}-text", "The question is empty.", "Write it, or remove it."
                )
            question.setdefault("text", STAND_IN)
        before = self.config.questionnaire
        parts = {"questions": questions, "display": self._read(DISPLAY, Display, before.display)}
        asked = parse_config({"slug": data["slug"], "systems": data["systems"]} | parts).questionnaire
        if (asked.questions, asked.display) != (before.questions, before.display):
            set_questions(data, asked.questions, asked.display)

    def _read(self, prefix: str, model: type[BaseModel], stored: BaseModel | None) -> dict[str, Any]:
        """Return the values typed for a model. One that was left alone stays as stored, to the last space."""
        values = stored.model_dump(mode="json") if stored else {}
        for setting in settings_of(model):
            name = f"{prefix}-{setting.key}"
            try:
                if not (stored and self._holds(name, self.initial[name])):
                    values[setting.key] = setting.read(self.fields[name].clean(self[name].data))
            except (ValueError, forms.ValidationError) as error:
                raise ConfigError.at(name, " ".join(getattr(error, "messages", [str(error)])), "") from None
        return {key: value for key, value in values.items() if value is not None}

    def locate(self, error: InputError) -> str:
        """Return an error's message for a place away from its field, with the question that it is about."""
        name = self.blame(error) or ""
        message = self.explain(error, name)
        places = [f"Question {at}" for at, row in enumerate(self.listed, 1) if name in self._names(row)]
        if name and (label := f"“{self[name].label}”") not in message and not name.endswith("-text"):
            places.append(label)
        return f"{', '.join(places)}: {message}" if places else message

    def _suspects(self, error: InputError) -> Iterator[str]:
        match getattr(error, "place", ()):
            case ("questions", int(at), *inner) if at < len(self.listed):
                yield from (f"{self.listed[at].prefix}-{key}" for key in [*reversed(inner), "text"])
            case ("display", key, *_) | (key,):
                yield f"{DISPLAY}-{key}"
        yield from super()._suspects(error)


def _new_id() -> str:
    return str(secrets.randbelow(10**12))
