"""Adding one system to a draft or to a launched study, and changing one in a draft."""

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from evaluation.config.study import parse_config
from evaluation.config.systems import SystemConfig
from evaluation.models import Study
from evaluation.site.access import manages_study
from evaluation.storage.files import free_name
from evaluation.studies.drafts.revising import revising
from evaluation.studies.jobs.asking import ask_to_propose
from evaluation.views.jobs import follow
from evaluation.views.studies.forms.merging import read_base
from evaluation.views.studies.forms.systems import KINDS, SystemForm
from evaluation.views.studies.guards import draft_page, form_page, sent
from evaluation.views.studies.steps import announce_replacements, path_context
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
    # Another tab may have moved the system since this page was shown.
    if (name := "".join(read_base(request.POST).get("name", []))) and request.POST.get("kind") in KINDS:
        system = next((each for each in systems if each.name == name), None)
        if not system or system.kind != request.POST["kind"]:
            return _offer_as_new(request, study, request.POST["kind"], name)
    elif position < len(systems):
        system = systems[position]
    else:
        raise Http404
    return _system_page(request, study, system.kind, system)


def _offer_as_new(request: HttpRequest, study: Study, kind: str, name: str) -> HttpResponse:
    typed = request.POST.copy()
    del typed["base"]
    form = KINDS[kind](study, None, typed, request.FILES)
    form.add_error(None, f"Another tab has renamed or removed “{name}”. You can add this as a new system.")
    return _show(request, study, kind, None, form)


def _system_page(request: HttpRequest, study: Study, kind: str, system: SystemConfig | None) -> HttpResponse:
    form = KINDS[kind](study, system, *sent(request))
    if form.is_valid():
        with form.refusing():
            if study.launched_at:
                return _propose(request, study, form)
            _revise(request, study, form, system)
            return redirect("study-step", study.slug, "systems")
        study.refresh_from_db()
    return _show(request, study, kind, system, form)


def _show(
    request: HttpRequest, study: Study, kind: str, system: SystemConfig | None, form: SystemForm
) -> HttpResponse:
    context = path_context(study, "systems") | {"form": form, "kind": kind, "system": system, "kinds": TITLES}
    return render(request, "studies/system.html", context, status=form.status)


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
    announce_replacements(request, revision)


def _propose(request: HttpRequest, study: Study, form: SystemForm) -> HttpResponse:
    files: dict[str, Upload] = {}

    def add_file(upload: Upload, kind: str, replacing: str | None) -> str:
        name = free_name(upload.name, files)
        files[name] = upload
        return name

    return redirect(follow(request, ask_to_propose(study, form.build(add_file), files, request.user)))
