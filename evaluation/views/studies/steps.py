"""The guided path. Every step saves the draft, whichever way it is left."""

from functools import wraps
from typing import Any

from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render
from django.urls import reverse

from evaluation.config.study import parse_config
from evaluation.config.summary import describe_system, words_of
from evaluation.models import Study
from evaluation.site.access import View
from evaluation.storage.files import open_files, unused_files
from evaluation.storage.signatures import generates
from evaluation.storage.sizes import is_large
from evaluation.studies.checks.first_rows import preview_rows
from evaluation.studies.drafts.revising import Revision, is_complete, lacks_source, revising
from evaluation.studies.importing import is_imported, prepare_study
from evaluation.studies.inputs.materials import Materials, read_materials
from evaluation.studies.jobs.asking import ask_to_review
from evaluation.views.jobs import follow
from evaluation.views.studies.forms.comparison import ComparisonForm, choices_for
from evaluation.views.studies.forms.fields import StepForm
from evaluation.views.studies.forms.judges import RecruitingForm, ScreeningForm
from evaluation.views.studies.forms.sentences import SentencesForm
from evaluation.views.studies.forms.systems import SystemsForm
from evaluation.views.studies.guards import draft_page, sent
from evaluation.views.studies.samples import preview_screen, sample_outputs, sampled_items
from regen_core.errors import InputError
from regen_core.text.tables import is_table

FORMS: dict[str, type[StepForm]] = {
    "sentences": SentencesForm,
    "systems": SystemsForm,
    "comparison": ComparisonForm,
    "screening": ScreeningForm,
    "recruiting": RecruitingForm,
}
STEPS = [*FORMS, "review"]
ROWS_SHOWN = 3


@draft_page
def step_page(request: HttpRequest, study: Study, step: str) -> HttpResponse:
    if step not in FORMS:
        raise Http404
    form, slug = FORMS[step](study, *sent(request)), study.slug
    if form.is_valid() and not form.is_editing:
        with form.refusing():
            with revising(study, step.capitalize(), request.user) as revision:
                table = form.revise(revision)
            announce_replacements(request, revision)
            return redirect(columns_path(study, table) if table else _destination(request, study, slug))
        study.refresh_from_db()
    context = path_context(study, step) | {"form": form, "config": form.config}
    if step in ("sentences", "systems"):
        context |= _file_context(study, form)
    if isinstance(form, ComparisonForm):
        config, fault = form.outlook()
        preview = (
            "" if fault else preview_screen(config, sample_outputs(config, sampled_items(study)[:ROWS_SHOWN]))
        )
        context |= {"preview": preview, "fault": fault, "fits": choices_for(config)}
    return render(request, f"studies/steps/{step}.html", context, status=form.status)


def announce_replacements(request: HttpRequest, revision: Revision) -> None:
    for name in revision.replaced:
        messages.success(request, f"{name} has replaced the earlier file of that name, wherever it is used.")


def needs_import(view: View) -> View:
    """Guard a page that shows a draft's imported texts. A GET imports nothing, so it offers a button."""

    @wraps(view)
    def checked(request: HttpRequest, study: Study) -> HttpResponseBase:
        if request.method == "POST" or (is_complete(parse_config(study.config)) and is_imported(study)):
            return view(request, study)
        return offer_import(request, study)

    return checked


def import_for_review(request: HttpRequest, study: Study) -> str:
    """Import what has changed, and return the path of its review, or of the job that will lead there."""
    if is_large(study):
        return follow(request, ask_to_review(study, request.user))
    prepare_study(study)
    return reverse("study-added" if study.launched_at else "study-review", args=[study.slug])


def offer_import(request: HttpRequest, study: Study, problem: InputError | None = None) -> HttpResponse:
    config = parse_config(study.config)
    try:
        config.require_complete()
    except InputError as error:
        problem = error
    context = path_context(study, "review") | {"problem": problem, "generates": generates(config)}
    return render(request, "studies/import.html", context, status=400 if request.method == "POST" else 200)


def path_context(study: Study, step: str) -> dict[str, Any]:
    paths = {name: step_path(study, name) for name in STEPS}
    before, after = STEPS[: STEPS.index(step)], STEPS[STEPS.index(step) + 1 :]
    config = parse_config(study.config)
    words = words_of(config.questionnaire)
    titles = {name: words["items"] if name == "sentences" else name for name in STEPS}
    return {
        "study": study,
        "words": words,
        "is_complete": is_complete(config),
        "step": step,
        "step_title": titles[step],
        "steps": [(name, titles[name], paths[name]) for name in STEPS],
        "paths": paths,
        "previous": paths[before[-1]] if before else None,
        "following": after[0] if after else None,
        "following_path": paths[after[0]] if after else None,
    }


def step_path(study: Study, step: str) -> str:
    return reverse("study-step", args=[study.slug, step])


def columns_path(study: Study, table: str) -> str:
    return reverse("study-columns", args=[study.slug, study.files.get(name=table).pk])


def _destination(request: HttpRequest, study: Study, old_slug: str) -> str:
    """Return where the button that was pressed leads, importing the draft if that is its review.

    Only this study's pages will do, and its slug may be new.
    """
    old, new = (reverse("study", args=[slug]) for slug in (old_slug, study.slug))
    path = request.POST.get("go", "")
    if not (path.startswith(old) and path.isprintable()):
        path = request.path
    path = new + path.removeprefix(old)
    if path == step_path(study, "review") and is_complete(parse_config(study.config)):
        try:
            return import_for_review(request, study)
        except InputError as error:
            messages.error(request, str(error))
            return new + request.path.removeprefix(old)
    return path


def _file_context(study: Study, form: StepForm) -> dict[str, Any]:
    config, problem = form.config, None
    try:
        with open_files(study) as files:
            materials = read_materials(config, files)
    except InputError as error:
        materials, problem = Materials(), error
    fields = {name: materials.fields[name] for name in ("text", "source", "tag") if name in materials.fields}
    systems = [
        {
            "config": system,
            "name": form[f"name_{index}"] if isinstance(form, SystemsForm) else None,
            "origin": describe_system(system),
            "first": next(iter(materials.outputs.get(system.name, [])), None),
        }
        for index, system in enumerate(config.systems)
    ]
    tables = study.files.exclude(name=config.screening.gold_file or "").order_by("pk")
    return {
        "problem": problem,
        "lacks_source": not problem and lacks_source(config, materials),
        "joined": preview_rows(materials),
        "count": len(materials.keys),
        "fields": fields,
        "rows": [
            (key, {name: texts[at] for name, texts in fields.items()})
            for at, key in enumerate(materials.keys[:ROWS_SHOWN])
        ],
        "systems": systems,
        "has_original": any(system.original for system in config.systems),
        "tables": [stored for stored in tables if is_table(stored.name)],
        "unused": unused_files(study),
    }
