"""The first page, and the first step."""

from typing import Any

from django import forms

from evaluation.config.presets import DEFAULT, PRESETS
from evaluation.config.summary import describe_texts
from evaluation.config.systems import Texts
from evaluation.models import Study
from evaluation.studies.drafts.columns import SENTENCE_KEYS, release_role
from evaluation.studies.drafts.guessing import has_several_texts, kind_of, use_file
from evaluation.studies.drafts.revising import Revision
from evaluation.studies.inputs.titles import Role
from evaluation.views.studies.forms.fields import ManyFiles, OneFile, SetUpForm, StepForm, line, menu, tick
from regen_core.text.tables import is_table

# No file can be called this.
AS_NOW = "/"
SLOTS = (Role.ORIGINAL, Role.SOURCE, Role.TAG)


class NewStudyForm(SetUpForm):
    goal = forms.ChoiceField(
        label="What do you want to find out?",
        choices=[(name, preset.goal) for name, preset in PRESETS.items()],
        initial=DEFAULT,
        required=False,
        widget=forms.RadioSelect,
    )
    uploads = ManyFiles("Your files", "Drop or choose them all at once.")
    title = line("Title", "Judges never see it.", "Untitled study")

    @property
    def goals(self) -> list[tuple[Any, str]]:
        """Return each radio button, with what judges would do."""
        return list(zip(self["goal"], (preset.title for preset in PRESETS.values()), strict=True))


class SentencesForm(StepForm):
    keys = {"": ("title", "slug"), "sentences": ("tokenised",)}

    original = menu(
        "Original {texts}",
        help_text="Well-formed text, such as references, or a treebank. Regen makes the quiz and the hidden "
        "checks from it, and generators reorder its words.",
    )
    source = menu("Source texts", help_text="What the systems were given. Judges see it only if you say so.")
    tag = menu("Tags", help_text="A label for each {item}, such as its genre, to break results down by.")
    original_upload = OneFile("Or upload originals")
    source_upload = OneFile("Or upload sources")
    tag_upload = OneFile("Or upload tags")
    tokenised = tick(
        "The text is already tokenised",
        "Generators then split it at spaces only, and judges see every text with its tokens joined.",
    )
    title = line("Title")
    slug = line("Short name", "Used in addresses and file names.")

    def __init__(self, study: Study, *sent: Any) -> None:
        super().__init__(study, *sent)
        self.fields["slug"].required = True
        sentences = self.config.sentences.model_dump()
        for role in SLOTS:
            file, column = (sentences[key] for key in SENTENCE_KEYS[role][:2])
            now = Texts(file=file or sentences["file"], column=column) if file or column else None
            kinds = ("text", "treebank", "corpus") if role == Role.ORIGINAL else ("text",)
            names = study.files.filter(kind__in=kinds).order_by("name").values_list("name", flat=True)
            others = [(name, name) for name in names if name != file and not is_table(name)]
            self.offer(role, [("", "None"), *([(AS_NOW, describe_texts(now))] if now else []), *others])
            self.initial[role] = AS_NOW if now else ""

    def revise(self, revision: Revision) -> str | None:
        super().revise(revision)
        undecided = None
        for role in SLOTS:
            name, sentences = self.cleaned_data[role], revision.data["sentences"]
            if upload := self.cleaned_data[f"{role}_upload"]:
                name = revision.add_file(upload, kind_of(upload.name), sentences.get(SENTENCE_KEYS[role][0]))
            if name and name != AS_NOW and has_several_texts(revision, name):
                undecided = name
            elif name != AS_NOW:
                release_role(sentences, role)
                if name:
                    use_file(revision, name, role)
        return undecided
