"""Adding, starting, stopping and removing model judges. Nothing is sent until an admin starts one."""

import re
from typing import Any

from django.db import transaction

from evaluation.config.mistakes import suggest
from evaluation.config.model_judges import NAME, ModelJudgeConfig
from evaluation.config.study import parse_config
from evaluation.generation.model_judges.endpoints import find_endpoint
from evaluation.generation.model_judges.running import jobs_of, queue_judging
from evaluation.judging.locking import locked_study
from evaluation.judging.rules import asked_in
from evaluation.models import Job, ModelAnswer, ModelJudge, Study
from evaluation.storage.batches import BATCH, brief_transaction, delete_rows
from evaluation.storage.holds import hold_study
from evaluation.studies.deletion import delete_model_judge
from regen_core.errors import InputError
from regen_core.text.files import Source, name_of
from regen_core.text.media import media_kind

UNFINISHED = (Job.State.WAITING, Job.State.RUNNING)


def find_model_judge(study: Study, name: str) -> ModelJudge:
    judges = {judge.name: judge for judge in study.model_judges.all()}
    if name not in judges:
        raise InputError(f"The study has no model judge “{name}”.", suggest(name, judges) if judges else "")
    return judges[name]


def add_model_judge(study: Study, settings: dict[str, Any], actor: Any = None) -> ModelJudge:
    """Add a model, given as in study.toml."""
    _require_outputs(study)
    checked = _check(study, settings)
    find_endpoint(checked.endpoint)
    with hold_study(study), locked_study(study):
        _require_free(study, checked.name)
        _require_texts(study)
        judge = study.model_judges.create(name=checked.name, settings=checked.model_dump())
        _record(study, "model judge added", f"{judge}: {checked.model} at {checked.endpoint}", actor)
    return judge


def upload_model_judge(
    study: Study, name: str, source: Source, actor: Any = None, *, lower_is_better: bool = False
) -> tuple[ModelJudge, str]:
    """Add a model's votes or a metric's scores. Return the judge, and a sentence on what was used."""
    from evaluation.generation.model_judges.uploads import read_answers  # SciPy is slow to import.

    _require_outputs(study)
    if not re.fullmatch(NAME, name):
        raise InputError(f"“{name}” cannot name a model judge.", "Use up to 60 letters, digits, ., - and _.")
    with hold_study(study):
        _require_free(study, name)
        kind, answers, unused = read_answers(study, name, source, lower_is_better=lower_is_better)
        settings = {"file": name_of(source).rpartition("/")[2], "lower_is_better": lower_is_better}
        judge = study.model_judges.create(name=name, kind=kind, settings=settings)
        for answer in answers:
            answer.judge = judge
        for start in range(0, len(answers), BATCH):
            with brief_transaction(study):
                ModelAnswer.objects.bulk_create(answers[start : start + BATCH])
        note = f"{name} has answers for {len(answers):,} screens."
        note += f" Rows about outputs that the study does not compare were left out: {unused:,}." * bool(
            unused
        )
        study.log("model judge uploaded", note, actor)
    return judge, note


def start_model_judge(judge: ModelJudge, actor: Any = None, token_cap: Any = None) -> None:
    """Queue the calls that a model has yet to answer, and those that its server rejected."""
    if judge.kind != ModelJudge.Kind.ENDPOINT:
        raise InputError(f"The answers of “{judge}” were uploaded, so there is nothing to start.")
    _require_texts(judge.study)
    find_endpoint(judge.settings["endpoint"])
    capped = _check(judge.study, judge.settings | ({} if token_cap is None else {"token_cap": token_cap}))
    with hold_study(judge.study):
        if running := jobs_of(judge).filter(state__in=UNFINISHED).exists():
            if token_cap in (None, judge.settings["token_cap"]):
                return
        else:
            delete_rows(judge.study, judge.answers.filter(outcome=ModelAnswer.Outcome.REJECTED))
        with locked_study(judge.study):
            judge.settings = capped.model_dump()
            judge.save(update_fields=["settings"])
            if not running:
                queue_judging(judge)
            _record(judge.study, "model judge started", f"{judge}, up to {capped.token_cap:,} tokens", actor)


@transaction.atomic
def stop_model_judge(judge: ModelJudge, actor: Any = None) -> None:
    """Make no more calls. Replies that are on their way are still stored."""
    unfinished = jobs_of(judge).filter(state__in=UNFINISHED)
    if unfinished.update(state=Job.State.CANCELLED, lease="", lease_expires_at=None):
        judge.study.log("model judge stopped", judge.name, actor)


def remove_model_judge(judge: ModelJudge, actor: Any = None, *, confirmed: bool = False) -> None:
    study = judge.study
    with hold_study(study):
        if (answers := judge.answers.count()) and not confirmed:
            cause = f"“{judge}” has {answers:,} answer{'s' * (answers > 1)}, which would be lost for good."
            raise InputError(cause, "Confirm that it is to be removed.")
        delete_model_judge(judge)
        with locked_study(study):
            _record(study, "model judge removed", f"{judge}, with {answers:,} answers", actor)


def _check(study: Study, settings: dict[str, Any]) -> ModelJudgeConfig:
    return parse_config({"slug": study.slug, "model_judges": [settings]}).model_judges[0]


def _require_outputs(study: Study) -> None:
    if asked_in(study).orders_words:
        cause = "A model judge judges outputs, but this study's judges order words."
        raise InputError(cause, "Add it as a neural system, or as a judge of the blind study afterwards.")


def _require_free(study: Study, name: str) -> None:
    if not study.launched_at:
        raise InputError(
            "The study has not been launched.", "Launch it, or add [[model_judges]] to study.toml."
        )
    if study.model_judges.filter(name__iexact=name).exists():
        raise InputError(
            f"The study already has a model judge “{name}”.", "Choose another name, or remove it."
        )


def _require_texts(study: Study) -> None:
    display, sources = (
        asked_in(study).display,
        study.items.filter(sampled=True).values_list("source", flat=True),
    )
    if display.media or any(media_kind(display.shown_source(source)) for source in sources):
        cause = "This study shows clips or images, and Regen sends models only text."
        raise InputError(cause, "Upload the model's votes or scores instead.")


def _record(study: Study, action: str, detail: str, actor: Any) -> None:
    """Log a change, and write the models into the configuration, so that a clone or study.toml has them."""
    called = study.model_judges.filter(kind=ModelJudge.Kind.ENDPOINT)
    study.config = parse_config(study.config | {"model_judges": [each.settings for each in called]}).to_dict()
    study.save(update_fields=["config"])
    study.log(action, detail, actor)
