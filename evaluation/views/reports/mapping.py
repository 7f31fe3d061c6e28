"""The form that says how to read a file of judgements: the options of `regen analyse`, as fields."""

import shlex
from dataclasses import fields, replace
from itertools import accumulate
from typing import Any
from urllib.parse import quote_plus

from django import forms
from django.http import QueryDict

from regen_core.stats.importing import FORMATS, ImportOptions
from regen_core.stats.importing.account import Account
from regen_core.stats.importing.options import ROW_NUMBER

COLUMNS = {
    "judge": "Judge",
    "item": "Item (the sentence or prompt)",
    "question": "Question or criterion",
    "system_1": "System shown first",
    "system_2": "System shown second",
    "choice": "Choice",
    "system": "System",
    "score": "Score",
    "rank": "Rank (the lowest wins)",
    "document": "Document that the item is part of",
    "turn": "Turn within the item",
    "pair": "Both systems in one cell",
    "ranking": "A ranking in one cell (a > b = c)",
    "rank_1": "Rank of the first, in place of a choice",
    "rank_2": "Rank of the second",
    "screen": "Id of each ranking",
    "text_1": "First text",
    "text_2": "Second text",
    "seconds": "Seconds taken",
    "time": "Time of the answer",
    "tag": "Tag to split the results by",
    "kind": "Kind (regular, gold or quiz)",
    "counted": "Counted (true or false)",
    "excluded_reason": "Reason for exclusion",
}
PAIRS, SCORES = ("system_1", "system_2", "choice"), ("system", "score", "rank")
# A header's cells are stripped, so no column has this name.
NO_COLUMN = " none"
ANSWER = "answer:"
ROOM_FOR_ANSWERS = 2000
MEANINGS = {
    "1": "The first won",
    "2": "The second won",
    "tie": "A tie",
    "both_bad": "A tie, both bad",
    "invalid": "Not an answer",
    "1+": "The first won clearly",
    "2+": "The second won clearly",
    "1++": "The first won very clearly",
    "2++": "The second won very clearly",
}
_OPTIONS = [field.name for field in fields(ImportOptions)]


class Lines(forms.CharField):
    def __init__(self, label: str, help_text: str = "One a line.") -> None:
        widget = forms.Textarea({"rows": 2})
        super().__init__(label=label, help_text=help_text, required=False, widget=widget)

    def clean(self, value: Any) -> list[str]:
        return [line.strip() for line in super().clean(value).splitlines() if line.strip()]


def _select(label: str, choices: dict[str, str]) -> forms.ChoiceField:
    return forms.ChoiceField(label=label, choices=list(choices.items()), required=False)


def _tick(label: str) -> forms.BooleanField:
    return forms.BooleanField(label=label, required=False)


class MappingForm(forms.Form):
    """Gives the options first, and then, once the file has been read with them, shows what was found."""

    wide = Lines("Turn columns into rows", "As in judge=ann,bob or {system}_{question}, one a line.")
    ignore = Lines("Leave out these columns")
    systems = Lines("Fixed systems", "If no column names them: the first, then the second, one a line.")
    where = Lines("Keep only rows where", "column=value or column!=value, one a line.")
    drop_systems = Lines("Leave out these systems")
    model_judges = Lines("Judges who are models", "They are set beside the people, and never among them.")
    drop_judges = Lines("Exclude these judges")
    drop_judges_choosing = Lines("Exclude judges who ever chose", "A planted bad system, one a line.")
    expected_order = Lines("Expected order", "Worst first, one a line, if declared before judging.")
    repeats = _select(
        "A judge's repeated answers",
        {"": "As usual for this file", "all": "Keep all", "first": "Keep the first", "last": "Keep the last"},
    )
    names = _select(
        "Names that differ only in case",
        {"": "Are one, unless they meet", "merge": "Are one", "exact": "Are different"},
    )
    split_systems = _select("x+y names two systems", {"": "In WMT's files", "on": "Yes", "off": "No"})
    format = _select("Layout", {"": "Work it out"} | {name: name for name in FORMATS})
    alpha = forms.FloatField(label="Significance level", required=False, help_text="0.05 if left empty.")
    sheet = forms.CharField(required=False, help_text="Of a workbook.")
    independent = _tick("No two rows share a judge or item that is not named")
    lower_is_better = _tick("A lower score is better")
    labels = _tick("The scores are categories, in no order")
    first_judge = _tick("Keep only the earliest judge of each comparison")

    def __init__(self, query: QueryDict) -> None:
        super().__init__(query, label_suffix="")
        self.query, self.settings = query, list(self.fields)
        self.meant = {key.removeprefix(ANSWER): query[key] for key in query if key.startswith(ANSWER)}
        self.main: list[str] = []
        self.answer_names: list[str] = []

    def options(self) -> ImportOptions:
        """Return the options that the valid fields give."""
        self.is_valid()
        given = {name: value for name, value in self.cleaned_data.items() if value and name in _OPTIONS}
        if "split_systems" in given:
            given["split_systems"] = given["split_systems"] == "on"
        columns = {name: str(self.query[name]) for name in COLUMNS if self.query.get(name)}
        return ImportOptions(
            columns={name: "" if column == NO_COLUMN else column for name, column in columns.items()},
            answers={answer: str(meaning).strip() for answer, meaning in self.meant.items() if meaning},
            **given,
        )

    def show(self, account: Account) -> None:
        """Add a field for each column and answer, whose empty choice says what was taken for it."""
        for name, label in COLUMNS.items():
            chosen = self.query.get(name, "")
            found = None if chosen else account.columns.get(name)
            choices = {"": f"{found} (recognised)" if found else "Work it out" if chosen else "None"}
            choices |= {NO_COLUMN: "None"} if found or chosen else {}
            columns = [each for each in (*account.header, ROW_NUMBER, chosen) if each.strip()]
            self.fields[name] = _select(label, choices | {each: each[:80] for each in columns})
        paired, scored = account.shape in ("choice", "rank_1"), account.shape in ("score", "rank")
        self.main = ["judge", "item", "question", *PAIRS * (not scored), *SCORES * (not paired)]
        taken = {row["answer"]: row["meaning"] for row in account.answers if row["answer"] != row["meaning"]}
        for at, answer in enumerate(
            dict.fromkeys([*_fitting(list(taken)), *filter(self.meant.get, self.meant)])
        ):
            hint = f"Taken as: {taken[answer]}" if taken.get(answer) else "Not known"
            hint = "Work it out" if self.meant.get(answer) else hint
            field = forms.CharField(required=False) if scored else _select("", {"": hint} | MEANINGS)
            field.label = f"“{answer}”"
            field.widget.attrs |= {"id": f"answer-{at}"} | ({"placeholder": hint} if scored else {})
            self.fields[ANSWER + answer] = field
            self.answer_names.append(ANSWER + answer)

    def columns(self) -> list[forms.BoundField]:
        return [self[name] for name in self.main]

    def answers(self) -> list[forms.BoundField]:
        return [self[name] for name in self.answer_names]

    def more(self) -> list[list[forms.BoundField]]:
        """Return the other columns, and the other settings."""
        return [[self[name] for name in names if name not in self.main] for names in (COLUMNS, self.settings)]

    def uses_more(self) -> bool:
        return any(field.value() for group in self.more() for field in group)

    def query_with(self, options: ImportOptions) -> str:
        """Return this form's query with some more options."""
        query = {name: str(value) for name, value in self.query.items() if value}
        query |= {name: column or NO_COLUMN for name, column in options.columns.items()}
        query |= {ANSWER + answer: meaning for answer, meaning in options.answers.items()}
        for name in self.settings:
            if isinstance(value := getattr(options, name, None), list):
                query[name] = "\n".join([*query.get(name, "").splitlines(), *value])
            elif value:
                query[name] = "on" if value is True else value
        return "&".join(f"{quote_plus(name)}={quote_plus(value)}" for name, value in query.items())

    def command(self, file_name: str, key_name: str | None) -> str:
        """Return the same analysis as a command."""
        words = ["regen", "analyse", f"./{file_name}" if file_name.startswith("-") else file_name]
        words += replace(self.options(), key=key_name).flags()
        alpha, order = self.cleaned_data["alpha"], self.cleaned_data["expected_order"]
        words += ["--alpha", str(alpha)] * bool(alpha) + ["--expected-order", ",".join(order)] * bool(order)
        return shlex.join(words)


def _fitting(answers: list[str]) -> list[str]:
    """Keep the answers that fit in an address, where the form travels. Long texts would overrun it."""
    short = [answer for answer in answers if len(answer) <= 200]
    totals = accumulate(len(quote_plus(answer)) for answer in short)
    return [answer for answer, total in zip(short, totals, strict=True) if total <= ROOM_FOR_ANSWERS]
