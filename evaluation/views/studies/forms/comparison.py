"""Which outputs meet, on which sentences, and what judges are asked."""

from itertools import combinations
from typing import Any

from django import forms

from evaluation.config.mistakes import ConfigError
from evaluation.models import Study
from evaluation.studies.drafts.revising import Revision
from evaluation.views.studies.forms.fields import (
    Paragraphs,
    StepForm,
    as_choices,
    as_lines,
    line,
    menu,
    number,
    radios,
    tick,
)
from regen_core.questions.preference import Preference, Preset

WORDING = ("text", "noun", "first", "second", "tie")


class ComparisonForm(StepForm):
    keys = {
        "": ("judgements_per_pair", "seed"),
        "sentences": ("sample", "min_words", "max_words"),
        "question": (*WORDING, "ties", "show_source", "mark_differences", "language", "instructions"),
        "stopping": ("enabled", "alpha"),
    }

    aliases = {"expected_order": "rank_0"}

    preset = radios(
        "What do judges compare?",
        [
            ("fluency", "Fluency: which reads better?"),
            ("adequacy", "Adequacy: which conveys the source's meaning better?"),
            ("preference", "Preference: which is better overall?"),
            ("own", "A question of my own"),
        ],
    )
    text = line("Question")
    noun = line("What a text is called")
    first = line("Answer 1")
    second = line("Answer 2")
    tie = line("Answer for a tie")
    ties = tick("Allow ties")
    show_source = tick("Show the source text")
    mark_differences = tick("Mark the words that differ")
    instructions = Paragraphs("Further instructions for judges")
    language = line("Language of the outputs", "A code such as he or zh-Hans, for fonts and screen readers.")
    design = radios(
        "Which systems meet?",
        [("all", "Every pair"), ("baseline", "Each against a baseline"), ("chosen", "Chosen pairs")],
    )
    baseline = menu("Baseline")
    pairs = forms.MultipleChoiceField(label="Pairs", required=False, widget=forms.CheckboxSelectMultiple)
    sample = number("Sentences", least=1, blank="All")
    judgements_per_pair = number("Judgements a pair", least=1)
    min_words = number("Fewest words", blank="No limit")
    max_words = number("Most words", least=1, blank="No limit")
    seed = number("Seed", "The same seed draws the same sample.")
    leave_out = Paragraphs("Sentences to leave out", "Their ids or line numbers, one a line.", rows=2)
    show_identical = tick(
        "Show pairs whose two outputs are identical", "Otherwise they are counted and skipped."
    )
    enabled = tick("Stop a pair of systems once it is settled", "By a test that stays valid at any time.")
    alpha = number("Its significance level", whole=False)

    def __init__(self, study: Study, *sent: Any) -> None:
        super().__init__(study, *sent)
        config, names = self.config, self.config.names
        self.every_pair = {"\t".join(pair): pair for pair in combinations(names, 2)}
        self.offer("baseline", [("", "Choose one"), *as_choices(names)])
        self.offer("pairs", [(key, f"{a} against {b}") for key, (a, b) in self.every_pair.items()])
        for rank in range(len(names)):
            self.fields[f"rank_{rank}"] = menu("Then" if rank else "Worst", [("", "–"), *as_choices(names)])
        self.initial |= {f"rank_{rank}": name for rank, name in enumerate(config.expected_order)}
        self.initial |= {
            "preset": config.question.preset,
            "design": "chosen" if config.pairs else "baseline" if config.baseline else "all",
            "baseline": config.baseline,
            "pairs": ["\t".join(pair) for pair in config.system_pairs() if config.pairs],
            "leave_out": "\n".join(config.sentences.leave_out),
            "show_identical": config.identical == "show",
        }
        # The preset that supplies the answers that an own question leaves empty.
        self.fallback: Preset = "preference"
        if any(self.initial[key] for key in WORDING):
            self.fallback, self.initial["preset"] = config.question.preset, "own"
            self.initial["text"] = config.question.preference.text
        usual = Preference(key="choice", preset=self.fallback)
        self.hint(noun=usual.usual_noun, first=usual.first, second=usual.second, tie=usual.tie)

    @property
    def ranks(self) -> list[forms.BoundField]:
        return [self[name] for name in self.fields if name.startswith("rank_")]

    def revise(self, revision: Revision) -> None:
        super().revise(revision)
        typed, data = self.cleaned_data, revision.data
        self._word_question(data["question"])
        if typed["design"] == "chosen" and not typed["pairs"]:
            raise ConfigError.at("pairs", "No pair is chosen.", "Tick at least one.")
        if typed["design"] == "baseline" and not typed["baseline"]:
            raise ConfigError.at("baseline", "No baseline is chosen.", "Choose one.")
        data["pairs"] = [self.every_pair[key] for key in typed["pairs"] if typed["design"] == "chosen"]
        data["baseline"] = typed["baseline"] if typed["design"] == "baseline" else None
        data["expected_order"] = [typed[field.name] for field in self.ranks if typed[field.name]]
        if len(data["expected_order"]) == 1:
            raise ConfigError.at("rank_0", "An order needs two systems or more.", "Add one, or clear it.")
        data["sentences"]["leave_out"] = as_lines(typed["leave_out"])
        data["identical"] = "show" if typed["show_identical"] else "skip"
        if self.has_usual_cap:
            del data["pairs_per_judge"]

    def _word_question(self, question: dict[str, Any]) -> None:
        preset = self.cleaned_data["preset"]
        if preset == "own":
            if "text" not in question:
                raise ConfigError.at("text", "The question is empty.", "Write it, or choose one of ours.")
            if not self.config.question.text and question["text"] == self.initial["text"]:
                del question[
                    "text"
                ]  # Only the answers are reworded, and the page showed the preset's question.
            question["preset"] = self.fallback
            return
        for key in WORDING:
            question.pop(key, None)
        question["preset"] = preset
        question["show_source"] |= preset == "adequacy"
