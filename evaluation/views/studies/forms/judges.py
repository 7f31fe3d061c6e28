"""How judges are screened, and how they are found."""

from typing import Any, get_args

from django import forms
from django.core.validators import MaxValueValidator

from evaluation.judging.options import EndingName
from evaluation.models import Judge, Study
from evaluation.studies.drafts import Revision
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

INTAKE_PARTS = ("text", "options", "accept", "name", "required")


class ScreeningForm(StepForm):
    keys = {"screening": ("quiz", "quiz_pass", "gold_misses", "gold_to_count", "fast_seconds", "consent")}

    quiz = number("Quiz questions", "Before the task. A miss is explained.")
    gold_percent = number("Hidden checks per 100 pairs", "During it. They look like any pair.", whole=False)
    quiz_pass = number("Right answers to pass the quiz", blank="60%")
    gold_misses = number("Hidden checks that may be missed", blank="About 30%")
    gold_to_count = number("With no quiz, right checks before a judge counts")
    fast_seconds = number("Flag judges faster than, in seconds", whole=False)
    gold_file = menu("Table of gold")
    gold_upload = OneFile(
        "Upload a table", "Columns text_1, text_2 and answer (1, 2 or tie); reason if you like."
    )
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
        self.initial[f"required_{index}"] = True

    @property
    def intake(self) -> list[dict[str, forms.BoundField]]:
        """The questions that there are, and an empty one."""
        indices = range(len(self.config.screening.intake) + 1)
        return [{part: self[f"{part}_{index}"] for part in INTAKE_PARTS} for index in indices]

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
            "intake": [],
        }
        for index, fields in enumerate(self.intake, 1):
            question = {part: typed[field.name] for part, field in fields.items()}
            if question["text"]:
                for part in ("options", "accept"):
                    question[part] = as_lines(question[part])
                name = "_".join(question["name"].split()) or f"question_{index}"
                screening["intake"].append(question | {"name": name})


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
        ],
    )
    pairs_per_judge = number("Pairs for each judge", least=1)
    seconds_per_pair = number("Seconds a pair", whole=False)
    hourly_pay = number("Pay for an hour", whole=False)
    lease_minutes = number("Minutes that a pair waits for its judge", "Then it goes to another.", whole=False)
    bonus_per_pair = number("Bonus for each pair", "For the bonus list that Prolific takes.", whole=False)

    def __init__(self, study: Study, *sent: Any) -> None:
        super().__init__(study, *sent)
        for ending in get_args(EndingName):
            self.fields[ending] = line(Judge.Ending(ending).label, placeholder="Made at launch")
        self.initial.update(self.config.recruiting.completion_codes.items())

    @property
    def codes(self) -> list[forms.BoundField]:
        return [self[ending] for ending in get_args(EndingName)]

    def revise(self, revision: Revision) -> None:
        super().revise(revision)
        codes = {ending: self.cleaned_data[ending] for ending in get_args(EndingName)}
        revision.data["recruiting"]["completion_codes"] = {key: code for key, code in codes.items() if code}
