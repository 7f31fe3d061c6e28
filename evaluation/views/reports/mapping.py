"""The form that says how to read a file of judgements: the options of `regen analyse`, as fields."""

import shlex
from itertools import accumulate
from typing import Any
from urllib.parse import quote_plus

from django import forms
from django.http import QueryDict

from regen_core.stats.importing import ImportOptions
from regen_core.stats.importing.preview import Preview

COLUMNS = {
    "system_1": "System shown first",
    "system_2": "System shown second",
    "choice": "Choice",
    "judge": "Judge",
    "item": "Item (the sentence's id)",
}
MORE_COLUMNS = {
    "text_1": "First text",
    "text_2": "Second text",
    "rank_1": "Rank of the first, in place of a choice",
    "rank_2": "Rank of the second",
    "seconds": "Seconds taken",
    "tag": "Tag to split the results by",
    "kind": "Kind (regular, gold or quiz)",
    "counted": "Counted (true or false)",
    "excluded_reason": "Reason for exclusion",
}
# A header's cells are stripped, so no column has this name.
NO_COLUMN = " none"
ANSWER = "answer:"
ROOM_FOR_ANSWERS = 2000
MEANINGS = [
    ("", "Work it out"),
    ("1", "The first won"),
    ("2", "The second won"),
    ("tie", "A tie"),
    ("invalid", "Not an answer"),
]
LIST_FLAGS = {
    "where": "--where",
    "drop_systems": "--drop-system",
    "drop_judges": "--drop-judge",
    "drop_judges_choosing": "--drop-judges-choosing",
}


class Lines(forms.CharField):
    def __init__(self, label: str, help_text: str = "One a line.") -> None:
        widget = forms.Textarea({"rows": 2})
        super().__init__(label=label, help_text=help_text, required=False, widget=widget)

    def clean(self, value: Any) -> list[str]:
        return [line.strip() for line in super().clean(value).splitlines() if line.strip()]


def _fitting(answers: list[str]) -> list[str]:
    """The form travels in the address, whose length is limited. A column of long texts would overrun it."""
    totals = accumulate(len(quote_plus(answer)) for answer in answers)
    return [answer for answer, total in zip(answers, totals, strict=True) if total <= ROOM_FOR_ANSWERS]


class MappingForm(forms.Form):
    systems = Lines("Fixed systems", "If no column names them: the first, then the second, one a line.")
    where = Lines("Keep only rows where", "column=value or column!=value, one a line.")
    drop_systems = Lines("Leave out these systems")
    drop_judges = Lines("Exclude these judges")
    drop_judges_choosing = Lines("Exclude judges who ever chose", "A planted bad system, one a line.")
    expected_order = Lines("Expected order", "Worst first, one a line, if declared before judging.")
    alpha = forms.FloatField(label="Significance level", required=False, help_text="0.05 if left empty.")
    sheet = forms.CharField(required=False, help_text="Of a workbook.")
    split_systems = forms.BooleanField(label="Read x+y as two systems, as WMT does", required=False)

    def __init__(self, query: QueryDict, preview: Preview) -> None:
        super().__init__(query, label_suffix="")
        self.settings = [self[name] for name in self.fields]
        for name, label in (COLUMNS | MORE_COLUMNS).items():
            found = preview.recognised.get(name)
            choices = [("", f"{found} (recognised)" if found else "None")]
            choices += [(NO_COLUMN, "None")] * bool(found) + [(c, c[:80]) for c in preview.header]
            self.fields[name] = forms.ChoiceField(label=label, choices=choices, required=False)
        self.columns, self.more_columns = ([self[name] for name in each] for each in (COLUMNS, MORE_COLUMNS))
        meant = [name.removeprefix(ANSWER) for name in query if name.startswith(ANSWER) and query[name]]
        self.answers = []
        for at, answer in enumerate(dict.fromkeys([*_fitting(preview.answers), *meant])):
            widget = forms.Select({"id": f"answer-{at}"})
            self.fields[ANSWER + answer] = forms.ChoiceField(
                label=f"“{answer}”", choices=MEANINGS, required=False, widget=widget
            )
            self.answers.append(self[ANSWER + answer])

    def uses_more(self) -> bool:
        return any(field.value() for field in [*self.more_columns, *self.settings])

    def options(self) -> ImportOptions:
        given = {name: value for name, value in self.cleaned_data.items() if value}
        return ImportOptions(
            columns={
                name: "" if given[name] == NO_COLUMN else given[name]
                for name in COLUMNS | MORE_COLUMNS
                if name in given
            },
            answers={name.removeprefix(ANSWER): given[name] for name in given if name.startswith(ANSWER)},
            **{
                name: given[name]
                for name in (*LIST_FLAGS, "systems", "sheet", "split_systems")
                if name in given
            },
        )

    def command(self, file_name: str) -> str:
        """The same analysis from a terminal."""
        options, given = self.options(), self.cleaned_data
        words = ["regen", "analyse", f"./{file_name}" if file_name.startswith("-") else file_name]
        flags = [
            *(("--column", f"{field}={column}") for field, column in options.columns.items()),
            *(("--answer", f"{answer}={meaning}") for answer, meaning in options.answers.items()),
            *((flag, value) for name, flag in LIST_FLAGS.items() for value in given[name]),
            ("--systems", *options.systems),
            ("--sheet", options.sheet or ""),
            ("--alpha", str(given["alpha"] or "")),
            ("--expected-order", ",".join(given["expected_order"])),
        ]
        words += [word for flag in flags if any(flag[1:]) for word in flag]
        return shlex.join(words + ["--split-systems"] * options.split_systems)
