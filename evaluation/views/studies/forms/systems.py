"""The list of systems, and the form of each kind of system."""

from collections.abc import Callable
from typing import Any, ClassVar

from django import forms

from evaluation.config.mistakes import ConfigError
from evaluation.config.systems import DEFAULT_ORDER, SystemConfig
from evaluation.models import Study
from evaluation.studies.drafts.guessing import add_files, kind_of, name_systems
from evaluation.studies.drafts.revising import Revision, is_called
from evaluation.views.studies.forms.fields import (
    ManyFiles,
    OneFile,
    SetUpForm,
    StepForm,
    as_choices,
    line,
    menu,
    number,
    radios,
    tick,
)
from evaluation.views.studies.forms.merging import Values
from regen_core.errors import InputError
from regen_core.text.files import Upload

#: Takes an upload, its kind and the file that it replaces, and gives the name that it goes by.
AddFile = Callable[[Upload, str, str | None], str]


class SystemsForm(StepForm):
    uploads = ManyFiles(
        "Add outputs",
        "A text file for each system, with a line a sentence, or a table. "
        "A file with the name of one that the study has replaces it.",
    )

    def __init__(self, study: Study, *sent: Any) -> None:
        super().__init__(study, *sent)
        self.gone: dict[str, str] = {}
        for index, name in enumerate(self.config.names):
            self.fields[f"name_{index}"] = line(f"Name of system {index + 1}")
            self.initial[f"name_{index}"] = name

    def realign(self, base: Values, typed: Values) -> None:
        """Match the names typed to the systems that there are now."""
        renamed = {"".join(old): typed[field] for field, old in base.items()}
        base |= self.stored_values()
        typed |= {field: renamed.pop("".join(now), now) for field, now in self.stored_values().items()}
        self.gone = {old: "".join(new) for old, new in renamed.items() if new != [old]}

    def revise(self, revision: Revision) -> str | None:
        if self.gone:
            old, new = self.gone.popitem()
            raise InputError(f"Another tab has renamed or removed “{old}”, so it cannot be called “{new}”.")
        names = [self.cleaned_data[f"name_{index}"] or name for index, name in enumerate(self.config.names)]
        revision.rename_systems(names)
        if removed := self.data.get("remove"):
            if removed not in self.config.names:
                raise InputError(f"Another tab has renamed or removed “{removed}”.", "Check the list.")
            revision.remove_system(names[self.config.names.index(removed)])
        if "add_original" in self.data:
            revision.add_system("original", original=True)
        if (discarded := self.data.get("discard")) in revision.files:
            revision.dropped.add(discarded)
        reused = [name for name in revision.files if name == self.data.get("reuse")]
        uploads = [upload for upload in self.cleaned_data["uploads"] if not self._mends(revision, upload)]
        return next(iter(add_files(revision, uploads, reused, outputs_only=True)), None)

    def _mends(self, revision: Revision, upload: Upload) -> bool:
        """Put an upload in the place of a namesake that is in use, and return whether there was one."""
        if (name := revision.namesake(upload)) and revision.uses(name):
            revision.replace_file(name, upload, self.config.file_kinds().get(name, "text"))
            return True
        return False


class SystemForm(SetUpForm):
    """One system. `plain` lists the fields that stand for the key of the same name."""

    plain: ClassVar[tuple[str, ...]] = ()

    name = line("Name", "Judges never see it.", "Chosen for you if left empty")

    def __init__(self, study: Study, system: SystemConfig | None, *sent: Any) -> None:
        super().__init__(*sent)
        self.study, self.before = study, system.model_dump(exclude_none=True) if system else {}
        self.initial = dict(self.before)

    def build(self, add_file: AddFile) -> dict[str, Any]:
        """Return the system as study.toml would give it."""
        typed = {key: self.cleaned_data[key] for key in self.plain}
        system = {key: value for key, value in typed.items() if value not in ("", None)}
        system |= self.origin(add_file)
        return system | {"name": self.cleaned_data["name"] or system["name"]}

    def origin(self, add_file: AddFile) -> dict[str, Any]:
        """Return the keys that say where the outputs come from, with a name to fall back on."""
        return {"name": "original", "original": True}

    def stored(self, *kinds: str) -> list[tuple[str, str]]:
        return as_choices(
            self.study.files.filter(kind__in=kinds).order_by("pk").values_list("name", flat=True)
        )

    def pick(self, key: str, kind: str, add_file: AddFile) -> str:
        """Return the upload beside a menu of files, or else the menu's choice."""
        if upload := self.cleaned_data[f"{key}_upload"]:
            return add_file(upload, kind, self.before.get(key))
        if not self.cleaned_data[key]:
            cause = f"No {'file' if kind == 'text' else kind} is chosen."
            raise ConfigError.at(f"{key}_upload", cause, "Upload one.")
        return str(self.cleaned_data[key])


class UploadedForm(SystemForm):
    plain = ("column", "id_column", "system_column", "system_value")

    file = menu("Or use a file that the study has")
    file_upload = OneFile("Upload outputs", "A line for each sentence of the study's files, or a table.")
    column = line("Column of outputs")
    id_column = line("Column of sentence ids", placeholder="Found for you if left empty")
    aligned = tick("The rows are in line, whatever the check says")
    system_column = line("Column of system names", "For a table with a row for each system and sentence.")
    system_value = line("This system's name in that column")

    def __init__(self, study: Study, system: SystemConfig | None, *sent: Any) -> None:
        super().__init__(study, system, *sent)
        self.offer("file", [("", "None"), *self.stored("text")])

    def origin(self, add_file: AddFile) -> dict[str, Any]:
        file, typed = self.pick("file", "text", add_file), self.cleaned_data
        same = self.before if file == self.before.get("file") else {}
        layout: dict[str, Any] = {key: same[key] for key in ("sheet", "header") if key in same}
        if same.get("id_column") == typed["id_column"]:  # "" says that the table has no ids.
            layout["id_column"] = typed["id_column"]
        # What was said of the old file's rows says nothing of a new one's.
        if typed["aligned"] and not (self.before.get("aligned") and (typed["file_upload"] or not same)):
            layout["aligned"] = True
        return {
            "name": typed["system_value"] or typed["column"] or name_systems([file])[0],
            "file": file,
            **layout,
        }


class OrderingForm(SystemForm):
    plain = ("solver", "time_limit", "beam", "chop", "long_words", "long_solver", "neural", "neural_budget")

    trained = radios("Language model", [("yes", "Train one on a corpus"), ("no", "Use an ARPA file")])
    corpus = forms.MultipleChoiceField(
        label="Or use files that the study has", required=False, widget=forms.CheckboxSelectMultiple
    )
    corpus_upload = ManyFiles("Upload a corpus", "A sentence a line, or a treebank. It may be compressed.")
    order = menu("Order", [(order, f"{order}-gram") for order in range(2, 7)])
    lm = menu("Or use one that the study has")
    lm_upload = OneFile("Upload a model", "From KenLM, SRILM or any other toolkit. It may be compressed.")
    neural = line(
        "Neural model",
        "A causal language model's name on the Hugging Face hub, or one of this site's own. The orders are "
        "usually far better, take seconds each and are never proved.",
        "None",
    )
    neural_budget = number("Tokens that it reads for each word", least=1, blank="Default")
    solver = menu("Solver")
    time_limit = number("Seconds a sentence", blank="Default", whole=False)
    beam = number("Beam (nearest only)", least=1, blank="Default")
    chop = number("Chop to at most, in words", "The paper used 20.", least=5, blank="No chopping")
    long_words = number("A piece is long past, in words", least=1, blank="18")
    long_solver = menu("Solver for long pieces")
    long_order = menu(
        "Long pieces back off to", [("", "No back-off"), *((n, f"{n}-gram") for n in range(2, 6))]
    )
    long_lm = menu("Long pieces back off to")
    long_lm_upload = OneFile("Or upload that model")

    def __init__(self, study: Study, system: SystemConfig | None, *sent: Any) -> None:
        from evaluation.generation.neural import list_own_models  # NumPy is slow to import.
        from regen_core.ordering import (
            DEFAULT_BEAM,
            DEFAULT_NEURAL_BUDGET,
            DEFAULT_NEURAL_MODEL,
            DEFAULT_TIME_LIMIT,
            SOLVERS,
        )

        super().__init__(study, system, *sent)
        solvers = [(name, f"{name}: {info.description}") for name, info in SOLVERS.items()]
        corpora = self.stored("corpus", "treebank")
        corpora += as_choices(name for name in self.before.get("corpus", []) if (name, name) not in corpora)
        self.hint(
            time_limit=f"{DEFAULT_TIME_LIMIT:g}",
            beam=str(DEFAULT_BEAM),
            neural_budget=str(DEFAULT_NEURAL_BUDGET),
        )
        self.neural_models = [DEFAULT_NEURAL_MODEL, *list_own_models()]
        self.fields["neural"].widget.attrs["list"] = "neural-models"
        self.offer("solver", solvers)
        self.offer("long_solver", [("", "The same"), *solvers])
        self.offer("corpus", corpora)
        self.offer("lm", self.stored("model"))
        self.offer("long_lm", [("", "No back-off"), *self.stored("model")])
        last = [name for name, _ in self.stored("corpus")][-1:]
        trained = "no" if self.before.get("lm") else "yes"
        self.initial = {"trained": trained, "order": DEFAULT_ORDER, "corpus": last} | self.initial

    def origin(self, add_file: AddFile) -> dict[str, Any]:
        origin = self._ngram_model(add_file)
        if neural := self.cleaned_data["neural"]:
            origin["name"] += f"+{neural.rpartition('/')[2]}"
        return origin

    def _ngram_model(self, add_file: AddFile) -> dict[str, Any]:
        typed = self.cleaned_data
        if typed["trained"] == "no":
            lm = self.pick("lm", "model", add_file)
            backs_off = typed["long_lm"] or typed["long_lm_upload"]
            long_lm = self.pick("long_lm", "model", add_file) if backs_off else None
            return {"name": name_systems([lm])[0], "lm": lm, "long_lm": long_lm}
        corpus = self._corpus(add_file)
        if not corpus:
            raise ConfigError.at("corpus_upload", "No corpus is chosen.", "Upload one.")
        order = typed["order"] or DEFAULT_ORDER
        back_off = {"long_order": typed["long_order"]} if typed["long_order"] else {}
        return {"name": f"{order}g", "corpus": corpus, "order": order, **back_off}

    def _corpus(self, add_file: AddFile) -> list[str]:
        """Return the uploads, or else the ticked files. If every upload mends a file, the others stay."""
        own, ticked = self.before.get("corpus", []), self.cleaned_data["corpus"]
        uploaded = [
            add_file(upload, "corpus", next((name for name in own if is_called(name, upload)), None))
            for upload in self.cleaned_data["corpus_upload"]
        ]
        if not set(uploaded) <= set(own):
            return uploaded
        return list(dict.fromkeys([*(name for name in own if name in ticked), *ticked, *uploaded]))


class TreesForm(SystemForm):
    plain = ("model", "tags", "beam")

    treebank = menu("Or use one that the study has")
    treebank_upload = OneFile(
        "Upload a treebank to train on", "In CoNLL-U, and not the one that the sentences are from."
    )
    model = menu("Model", help_text="best is ours; the other five are those of Gali, Venkatapathy and Rama.")
    tags = menu("Part-of-speech tags", [("", "XPOS if there are any"), ("upos", "UPOS"), ("xpos", "XPOS")])
    beam = number("Beam", "0 finds the exact optimum.", blank="Default")

    def __init__(self, study: Study, system: SystemConfig | None, *sent: Any) -> None:
        from regen_core.trees import DEFAULT_BEAM, MODELS  # NumPy is slow to import.

        super().__init__(study, system, *sent)
        self.hint(beam=str(DEFAULT_BEAM))
        self.offer("model", as_choices(MODELS))
        sentences = study.config["sentences"].get("file")
        files = [name for name, _ in self.stored("treebank", "corpus") if kind_of(name) == "treebank"]
        self.offer(
            "treebank", as_choices(n for n in files if n != sentences or n == self.before.get("treebank"))
        )

    def origin(self, add_file: AddFile) -> dict[str, Any]:
        model = self.cleaned_data["model"]
        name = "trees" if model in ("", "best") else model
        return {"name": name, "treebank": self.pick("treebank", "treebank", add_file)}


KINDS: dict[str, type[SystemForm]] = {
    "uploaded": UploadedForm,
    "original": SystemForm,
    "ordering": OrderingForm,
    "trees": TreesForm,
}
