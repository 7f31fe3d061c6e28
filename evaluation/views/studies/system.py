"""Adding one system to a draft or to a launched study, and changing one in a draft."""

from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from evaluation.models import Study
from evaluation.site.access import manages_study
from evaluation.studies.changes import add_system
from evaluation.studies.config import SystemConfig, parse_config
from evaluation.studies.drafts import revising
from evaluation.studies.storage import free_name
from evaluation.views.studies.forms.systems import KINDS, SystemForm
from evaluation.views.studies.guards import draft_page, form_page, sent
from evaluation.views.studies.steps import path_context
from regen_core.errors import InputError
from regen_core.text.files import Upload

TITLES = {
    "uploaded": "Uploaded outputs",
    "original": "The original text",
    "ordering": "Word ordering",
    "trees": "Tree realisation",
}


@manages_study
@form_page
def new_system_page(request: HttpRequest, study: Study, kind: str) -> HttpResponse:
    if kind not in KINDS:
        raise Http404
    return _system_page(request, study, kind, None)


@draft_page
def system_page(request: HttpRequest, study: Study, position: int) -> HttpResponse:
    systems = parse_config(study.config).systems
    if position >= len(systems):
        raise Http404
    return _system_page(request, study, systems[position].kind, systems[position])


def _system_page(request: HttpRequest, study: Study, kind: str, system: SystemConfig | None) -> HttpResponse:
    form = KINDS[kind](study, system, *sent(request))
    if form.is_valid():
        try:
            if study.launched_at:
                return _extend(request, study, form)
            _revise(request, study, form, system)
            return redirect("study-step", study.slug, "systems")
        except InputError as error:
            form.refuse(error)
    context = path_context(study, "systems") | {"form": form, "kind": kind, "system": system, "kinds": TITLES}
    return render(request, "studies/system.html", context, status=400 if form.errors else 200)


def _revise(request: HttpRequest, study: Study, form: SystemForm, before: SystemConfig | None) -> None:
    with revising(study, "Systems", request.user) as revision:
        system, systems = form.build(revision.add_file), revision.data["systems"]
        if before:
            names = [each["name"] for each in systems]
            revision.rename_systems([system["name"] if name == before.name else name for name in names])
            systems[names.index(before.name)] = system
        elif form.cleaned_data["name"]:
            systems.append(system)
        else:
            revision.add_system(**system)


def _extend(request: HttpRequest, study: Study, form: SystemForm) -> HttpResponse:
    files: dict[str, Upload] = {}

    def add_file(upload: Upload, kind: str, replacing: str | None) -> str:
        name = free_name(upload.name, [*study.files.values_list("name", flat=True), *files])
        files[name] = upload
        return name

    system = form.build(add_file)
    add_system(study, system, files, request.user)
    messages.success(request, f"“{system['name']}” is added.")
    return redirect("study", study.slug)
