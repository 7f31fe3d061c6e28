"""How judges are screened, and how they are found."""

from collections.abc import Iterator
from itertools import count, takewhile
from typing import Any, get_args

from django import forms
from django.core.validators import MaxValueValidator

from evaluation.config.mistakes import ConfigError
from evaluation.config.options import EndingName, Screening
from evaluation.config.study import parse_config
from evaluation.models import Judge, Study
from evaluation.studies.drafts.revising import Revision
from evaluation.views.studies.forms.fields import (
    OneFile,
    Paragraphs,
    StepForm,
    as_lines,
    line,
    menu,
    number,
    radios,
    tick,
)
from evaluation.views.studies.forms.merging import Values
from regen_core.questions import Questionnaire

INTAKE_PARTS = ("text", "options", "accept", "name", "required")


class ScreeningForm(StepForm):
    keys = {"screening": ("quiz", "quiz_pass", "gold_misses", "gold_to_count", "fast_seconds", "consent")}
    aliases = {"gold_rate": "gold_percent"}

    quiz = number("Quiz questions", "Before the task. A miss is explained.")
    gold_percent = number(
        "Hidden checks per 100 {screens}", "During it. They look like any {screen}.", whole=False
    )
    quiz_pass = number("Right answers to pass the quiz", blank="75%")
    gold_misses = number("Hidden checks that may be missed", blank="A sequential test")
    gold_to_count = number("With no quiz, right checks before a judge counts")
    fast_seconds = number("Flag judges faster than, in seconds", whole=False)
    gold_file = menu("Table of gold")
    gold_upload = OneFile("Upload a table")
    automatic_gold = forms.NullBooleanField(
        label="Make gold from the originals",
        required=False,
        widget=forms.Select(choices=[(None, "Unless there is a table"), (True, "Always"), (False, "Never")]),
    )
    consent = Paragraphs("Consent text", "Judges must agree to it before they start.", rows=5)

    def __init__(self, study: Study, *sent: Any) -> None:
        super().__init__(study, *sent)
        screening = self.config.screening
        gold = screening.gold_file
        self.offer("gold_file", [(gold, gold), ("", "None")] if gold else [])
        self["gold_upload"].help_text = _describe_gold_columns(self.config.questionnaire)
        self.fields["gold_percent"].validators.append(MaxValueValidator(100))
        self.initial |= {
            "gold_percent": f"{100 * screening.gold_rate:g}",
            "gold_file": gold,
            "automatic_gold": screening.automatic_gold,
        }
        for index in range(len(screening.intake) + 1):
            self._add_intake_fields(index)
        for index, question in enumerate(screening.intake):
            listed = {"options": "\n".join(question.options), "accept": "\n".join(question.accept)}
            self.initial |= {
                f"{key}_{index}": value for key, value in (question.model_dump() | listed).items()
            }

    def _add_intake_fields(self, index: int) -> None:
        self.fields |= {
            f"text_{index}": line(
                f"Question {index + 1}", placeholder="Such as: what is your first language?"
            ),
            f"options_{index}": Paragraphs("Options", "One a line. None for free text."),
            f"accept_{index}": Paragraphs("Options that let a judge in", "One a line. None for all."),
            f"name_{index}": line("Its column in exports", placeholder=f"question_{index + 1}"),
            f"required_{index}": tick("It must be answered"),
        }
        self.initial.setdefault(f"required_{index}", True)

    @property
    def intake(self) -> list[dict[str, forms.BoundField]]:
        """Return the fields of the questions that there are, and of an empty one."""
        indices = takewhile(lambda index: f"text_{index}" in self.fields, count())
        return [{part: self[f"{part}_{index}"] for part in INTAKE_PARTS} for index in indices]

    def realign(self, base: Values, typed: Values) -> None:
        """Apply this tab's edits to the questions that there are now, and put its new ones after them."""
        *stored, empty = _intake_rows(self.stored_values())
        rows = list(stored)
        for before, mine in zip(_intake_rows(base), _intake_rows(typed), strict=False):
            if before in stored:
                rows[stored.index(before)] = mine
            elif mine != before and mine not in rows and (mine["text"] or not before["text"]):
                rows.append(mine)
        for index, row in enumerate(rows if len(rows) > len(stored) else [*rows, empty]):
            self._add_intake_fields(index)
            typed |= {f"{part}_{index}": values for part, values in row.items()}
            now = stored[index] if index < len(stored) else empty
            base |= {f"{part}_{index}": values for part, values in now.items()}

    def revise(self, revision: Revision) -> None:
        super().revise(revision)
        typed, screening = self.cleaned_data, revision.data["screening"]
        before = screening.get("gold_file")
        gold = revision.add_file(typed["gold_upload"], "text", before) if typed["gold_upload"] else None
        revision.dropped.update([before] if before else [])
        screening |= {
            "gold_rate": typed["gold_percent"] / 100,
            "gold_file": gold or typed["gold_file"] or None,
            "automatic_gold": typed["automatic_gold"],
            "intake": list(self._questions()),
        }

    def _questions(self) -> Iterator[dict[str, Any]]:
        rows = [{part: self.cleaned_data[field.name] for part, field in row.items()} for row in self.intake]
        typed_names, names = {row["name"] for row in rows}, set[str]()
        for index, row in enumerate(rows):
            if not row["text"]:
                if index >= len(self.config.screening.intake) and (row["options"] or row["name"]):
                    raise ConfigError.at(f"text_{index}", "The question is empty.", "Write it.")
                continue
            unnamed = (f"question_{number}" for number in count(index + 1))
            name = "_".join(row["name"].split()) or next(n for n in unnamed if n not in typed_names | names)
            if name in names:
                raise ConfigError.at(f"name_{index}", f"Two questions have the column {name}.", "Rename one.")
            names.add(name)
            yield row | {"name": name, "options": as_lines(row["options"]), "accept": as_lines(row["accept"])}


def _describe_gold_columns(asked: Questionnaire) -> str:
    if asked.orders_words:
        return "A column answer, with a sentence and any other right orders after a |; reason if you like."
    texts = ", ".join(f"text_{place + 1}" for place in range(asked.size))
    answers = [name.replace(asked.primary.key, "answer", 1) for name in asked.primary.field_names(asked.size)]
    sides = " (1, 2 or tie)" * (asked.primary.kind == "preference")
    return f"Columns {texts} and {', '.join(answers)}{sides}; reason if you like."


def _intake_rows(values: Values) -> list[Values]:
    indices = takewhile(lambda index: f"text_{index}" in values, count())
    return [{part: values.get(f"{part}_{index}", []) for part in INTAKE_PARTS} for index in indices]


class RecruitingForm(StepForm):
    keys = {
        "": ("pairs_per_judge",),
        "recruiting": ("mode", "lease_minutes", "bonus_per_pair", "seconds_per_pair", "hourly_pay"),
    }

    mode = radios(
        "How do judges get in?",
        [
            ("open", "One link, open to anyone who has it"),
            ("invitation", "A personal link for each judge"),
            ("prolific", "Through Prolific, with completion codes"),
            ("panel", "A panel: a few named people who each judge everything"),
        ],
    )
    panel = Paragraphs(
        "Their names",
        "One a line. Each gets a link, may work over days and go back, and by default takes no quiz.",
    )
    pairs_per_judge = line("{Screens} for each judge")
    seconds_per_pair = number("Seconds a {screen}", whole=False)
    hourly_pay = number("Pay for an hour", whole=False)
    lease_minutes = number(
        "Minutes that a {screen} waits for its judge", "Then it goes to another.", whole=False
    )
    bonus_per_pair = number(
        "Bonus for each {screen}", "For the bonus list that Prolific takes.", blank="None", whole=False
    )

    def __init__(self, study: Study, *sent: Any) -> None:
        super().__init__(study, *sent)
        for ending in get_args(EndingName):
            self.fields[ending] = line(Judge.Ending(ending).label, placeholder="Made at launch")
        usual = parse_config(
            {
                key: each
                for key, each in study.config.items()
                if key not in ("recruiting", "panel", "pairs_per_judge")
            }
        )
        self.hint(pairs_per_judge=f"{usual.pairs_per_judge}; all if invited")
        if self.has_usual_cap:
            self.initial["pairs_per_judge"] = ""
        if self.config.panel:
            self.initial |= {"mode": "panel", "panel": "\n".join(self.config.panel)}
        self.initial.update(self.config.recruiting.completion_codes.items())

    @property
    def codes(self) -> list[forms.BoundField]:
        return [self[ending] for ending in get_args(EndingName)]

    def revise(self, revision: Revision) -> None:
        super().revise(revision)
        codes = {ending: self.cleaned_data[ending] for ending in get_args(EndingName)}
        revision.data["recruiting"]["completion_codes"] = {key: code for key, code in codes.items() if code}
        self._set_panel(revision.data)

    def _set_panel(self, data: dict[str, Any]) -> None:
        """Write the panel. The quota and the screening follow it, unless the admin has set the screening."""
        is_panel, before = self.cleaned_data["mode"] == "panel", self.config
        data["panel"] = as_lines(self.cleaned_data["panel"]) if is_panel else []
        if is_panel:
            if not data["panel"]:
                raise ConfigError.at("panel", "The panel has nobody on it.", "Write their names.")
            data["recruiting"]["mode"], data["pairs_per_judge"] = "invitation", "all"
            data["stopping"]["enabled"] = False
        if len(data["panel"]) != len(before.panel):
            del data["judgements_per_pair"]
        usual = (0, 0) if before.panel else (Screening().quiz, Screening().gold_rate)
        if is_panel != bool(before.panel) and (before.screening.quiz, before.screening.gold_rate) == usual:
            del data["screening"]["quiz"], data["screening"]["gold_rate"]
