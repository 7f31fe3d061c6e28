"""What a user may ask of the "try it" page."""

from typing import Any

from django import forms
from django.db.models import QuerySet

from evaluation.generation.trying import trials
from evaluation.models import Study
from regen_core.ordering import SOLVERS
from regen_core.ordering.solvers import list_installed_solvers
from regen_core.text.tokenise import tokenise

# The bag with which Horvat and Byrne open their paper.
EXAMPLE = "Iraq list in a third joins the . of Bush's of critics policy senator republican"


class StudyField(forms.ModelChoiceField):
    def label_from_instance(self, study: Any) -> str:
        return f"{study.title} ({study.slug})" if study.title != study.slug else study.slug


class BagForm(forms.Form):
    bag = forms.CharField(
        label="Bag of words",
        help_text=f"Up to {trials.MAX_WORDS} words, in any order. Punctuation counts as words.",
        max_length=2000,
        initial=EXAMPLE,
        widget=forms.Textarea({"rows": 3, "dir": "auto"}),
    )
    study = StudyField(None, label="Systems of the study", empty_label=None, to_field_name="slug")
    solvers = forms.MultipleChoiceField(
        help_text="With none ticked, each system uses its own.",
        required=False,
        widget=forms.CheckboxSelectMultiple,
    )
    nbest = forms.IntegerField(
        label="Orders to list", help_text="For exact and nearest.", min_value=1, max_value=20, required=False
    )
    phrases = forms.CharField(
        label="Phrases to keep together",
        help_text="One on each line.",
        max_length=2000,
        required=False,
        widget=forms.Textarea({"rows": 2, "dir": "auto"}),
    )
    first = forms.CharField(label="First word", max_length=200, required=False)
    last = forms.CharField(label="Last word", max_length=200, required=False)

    def __init__(self, data: Any, studies: QuerySet[Study]) -> None:
        super().__init__(data, label_suffix="")
        fields: dict[str, Any] = self.fields
        fields["study"].queryset = studies
        fields["solvers"].choices = [
            (name, f"{name}: {SOLVERS[name].description}") for name in list_installed_solvers()
        ]

    def has_options(self) -> bool:
        return any(self.data.get(name) for name in self.fields if name not in ("bag", "study"))

    def clean_bag(self) -> str:
        if (words := len(tokenise(bag := self.cleaned_data["bag"]))) > trials.MAX_WORDS:
            cause = f"The bag has {words:,} words, and this page takes {trials.MAX_WORDS}."
            raise forms.ValidationError(f"{cause} For longer ones, use the command regen order.")
        return bag
