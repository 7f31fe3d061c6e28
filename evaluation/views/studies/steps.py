"""The guided path. Every step saves the draft, whichever way it is left."""

from typing import Any

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse

from evaluation.models import Study
from evaluation.studies.drafts import revising
from evaluation.studies.materials import Materials, read_materials
from evaluation.studies.storage import open_files, unused_files
from evaluation.studies.summary import describe_system
from evaluation.views.studies.forms.comparison import ComparisonForm
from evaluation.views.studies.forms.fields import StepForm
from evaluation.views.studies.forms.judges import RecruitingForm, ScreeningForm
from evaluation.views.studies.forms.sentences import SentencesForm
from evaluation.views.studies.forms.systems import SystemsForm
from evaluation.views.studies.guards import draft_page, sent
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
    if form.is_valid():
        try:
            with revising(study, step.capitalize(), request.user) as revision:
                table = form.revise(revision)
            return redirect(columns_path(study, table) if table else _destination(request, study, slug))
        except InputError as error:
            study.refresh_from_db()
            form.refuse(error)
    context = path_context(study, step) | {"form": form, "config": form.config}
    if step in ("sentences", "systems"):
        context |= _file_context(study, form)
    return render(request, f"studies/steps/{step}.html", context, status=400 if form.errors else 200)


def path_context(study: Study, step: str) -> dict[str, Any]:
    paths = {name: step_path(study, name) for name in STEPS}
    before, after = STEPS[: STEPS.index(step)], STEPS[STEPS.index(step) + 1 :]
    return {
        "study": study,
        "step": step,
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
    """Where the button that was pressed leads. Only this study's pages will do, and its slug may be new."""
    old, new = (reverse("study", args=[slug]) for slug in (old_slug, study.slug))
    path = request.POST.get("go", "")
    if not (path.startswith(old) and path.isprintable()):
        path = request.path
    return new + path.removeprefix(old)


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
            "first": next(filter(None, materials.outputs.get(system.name, [])), ""),
        }
        for index, system in enumerate(config.systems)
    ]
    tables = study.files.exclude(name=config.screening.gold_file or "").order_by("pk")
    return {
        "problem": problem,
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
