"""Which outputs meet, on which sentences, and what judges are asked."""

from itertools import combinations
from typing import Any

from django import forms

from evaluation.config.mistakes import ConfigError
from evaluation.config.study import StudyConfig, parse_config
from evaluation.models import Study
from evaluation.studies.drafts.revising import Revision
from evaluation.views.studies.forms.fields import (
    Paragraphs,
    as_choices,
    as_lines,
    menu,
    number,
    radios,
    tick,
)
from evaluation.views.studies.forms.questions import QuestionsForm
from regen_core.errors import InputError

NO_CHOICES: dict[str, Any] = {"baseline": None, "pairs": [], "stopping": {}}


class ComparisonForm(QuestionsForm):
    keys = {
        "": ("judgements_per_pair", "seed", "items_for_people"),
        "sentences": ("sample", "min_words", "max_words"),
        "stopping": ("enabled", "alpha", "aim", "top"),
    }

    aliases = {"expected_order": "rank_0"}

    design = radios(
        "Which systems meet?",
        [("all", "Every pair"), ("baseline", "Each against a baseline"), ("chosen", "Chosen pairs")],
    )
    baseline = menu("Baseline")
    pairs = forms.MultipleChoiceField(label="Pairs", required=False, widget=forms.CheckboxSelectMultiple)
    sample = number("{Items}", least=1, blank="All")
    judgements_per_pair = number("Judgements a {screen}", least=1)
    min_words = number("Fewest words", blank="No limit")
    max_words = number("Most words", least=1, blank="No limit")
    items_for_people = number(
        "{Items} for people",
        "People judge only this many, drawn at random, and a model judges the rest.",
        least=1,
        blank="All",
    )
    seed = number("Seed", "The same seed draws the same sample.")
    leave_out = Paragraphs("{Items} to leave out", "Their ids or line numbers, one a line.", rows=2)
    show_identical = tick(
        "Show {screens} whose outputs are identical", "Otherwise they are counted and skipped."
    )
    enabled = tick("Stop early, once the answer is settled", "By a test that stays valid at any time.")
    aim = menu(
        "What is to be settled?",
        [
            ("", "Each pair of systems"),
            ("best", "The best system"),
            ("top", "The top few"),
            ("order", "The whole order"),
        ],
        "The best or the top few cost far less, as only the pairs that still matter are handed out.",
    )
    top = number("How many systems?", least=1, blank="Such as 3")
    alpha = number("Significance level", whole=False)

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
            "design": "chosen" if config.pairs else "baseline" if config.baseline else "all",
            "baseline": config.baseline,
            "pairs": ["\t".join(pair) for pair in config.system_pairs() if config.pairs],
            "leave_out": "\n".join(config.sentences.leave_out),
            "show_identical": config.identical == "show",
        }

    @property
    def ranks(self) -> list[forms.BoundField]:
        return [self[name] for name in self.fields if name.startswith("rank_")]

    def revise(self, revision: Revision) -> None:
        super().revise(revision)
        typed, data = self.cleaned_data, revision.data
        data["pairs"] = [self.every_pair[key] for key in typed["pairs"] if typed["design"] == "chosen"]
        data["baseline"] = typed["baseline"] if typed["design"] == "baseline" else None
        data["expected_order"] = [typed[field.name] for field in self.ranks if typed[field.name]]
        data["sentences"]["leave_out"] = as_lines(typed["leave_out"])
        data["identical"] = "show" if typed["show_identical"] else "skip"
        if self.has_usual_cap:
            del data["pairs_per_judge"]
        self._fit_aim(data)
        self._ask_and_fit(data)
        config = parse_config(data)
        config.require_room_below_top()
        if choices_for(config)["pairs"]:
            if typed["design"] == "chosen" and not typed["pairs"]:
                raise ConfigError.at("pairs", "No pair is chosen.", "Tick at least one.")
            if typed["design"] == "baseline" and not typed["baseline"]:
                raise ConfigError.at("baseline", "No baseline is chosen.", "Choose one.")
        if len(data["expected_order"]) == 1:
            raise ConfigError.at("rank_0", "An order needs two systems or more.", "Add one, or clear it.")

    def _fit_aim(self, data: dict[str, Any]) -> None:
        """Drop what hidden fields hold. An untouched quota follows the aim, as it does in a file."""
        stopping, before = data["stopping"], self.config
        if not stopping["enabled"]:
            stopping.pop("aim", None)
        if stopping.get("aim") != "top":
            stopping.pop("top", None)
        usual = 1 if before.stopping.has_aim else StudyConfig.model_fields["judgements_per_pair"].default
        is_untouched = data["judgements_per_pair"] == before.judgements_per_pair == usual
        if is_untouched and ("aim" in stopping) != before.stopping.has_aim:
            del data["judgements_per_pair"]

    def outlook(self) -> tuple[StudyConfig, str]:
        """Return the configuration with the questions as they are typed, or else as stored and why."""
        data = self.config.to_dict()
        try:
            if self.is_bound:
                self._ask_and_fit(data, trying=True)
            config = parse_config(data)
        except InputError as error:
            return self.config, self.locate(error)
        self.reword(config.questionnaire)
        return config, ""

    def _ask_and_fit(self, data: dict[str, Any], *, trying: bool = False) -> None:
        """Write the questions, and if they are new, clear the choices that they leave no room for."""
        before = dict(data)
        self.ask(data, trying=trying)
        if data != before:
            fits = choices_for(parse_config(data | NO_CHOICES))
            data |= {key: value for key, value in NO_CHOICES.items() if not fits[key]}
            if self.config.recruiting.seconds_per_pair == self.config.questionnaire.usual_seconds:
                del data["recruiting"]["seconds_per_pair"]


def choices_for(config: StudyConfig) -> dict[str, bool]:
    """Say which of the step's choices mean something for what the study asks."""
    asked = config.questionnaire
    is_paired, compares = asked.size == 2, asked.primary.compares and not asked.orders_words
    return {
        "baseline": is_paired,
        "pairs": is_paired,
        "identical": config.model_copy(update={"identical": "skip"}).skips_identical,
        "expected_order": bool(config.expected_order) or (compares and len(config.systems) > 1),
        "stopping": asked.primary.kind == "preference" and not config.panel,
    }
