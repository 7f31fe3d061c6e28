"""Starting a study from whatever files someone has."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from evaluation.config.presets import DEFAULT, PRESETS, Preset
from evaluation.config.study import parse_config
from evaluation.models import Study
from evaluation.site.access import admin_only
from evaluation.studies.creation import free_slug
from evaluation.studies.drafts.guessing import add_files
from evaluation.studies.drafts.revising import new_draft
from evaluation.studies.examples.making import examples
from evaluation.studies.inputs.loading import unpack_zips
from evaluation.studies.inputs.uploads import is_whole_study, open_sent_study
from evaluation.studies.jobs.asking import ask_for_example, ask_to_create, creation_key, unfinished
from evaluation.views.jobs import follow
from evaluation.views.studies.forms.sentences import NewStudyForm
from evaluation.views.studies.guards import form_page, sent
from evaluation.views.studies.steps import columns_path
from regen_core.text.files import Upload


@admin_only
@form_page
def new_page(request: HttpRequest) -> HttpResponse:
    if (name := request.POST.get("example", "")) in examples():
        return redirect(follow(request, ask_for_example(name, request.user)))
    form = NewStudyForm(*sent(request))
    if form.is_valid():
        with form.refusing(), unpack_zips(form.cleaned_data["uploads"]) as uploads:
            title, preset = form.cleaned_data["title"], PRESETS[form.cleaned_data["goal"] or DEFAULT]
            if any(map(is_whole_study, uploads)):
                return _make_again(request, title, uploads)
            return _start_draft(request, title, preset, uploads)
    return render(request, "studies/new.html", {"form": form}, status=form.status)


def _start_draft(request: HttpRequest, title: str, preset: Preset, uploads: list[Upload]) -> HttpResponse:
    with new_draft(title or "Untitled study", preset, request.user) as (study, revision):
        undecided = add_files(revision, uploads)
    if undecided:
        return redirect(columns_path(study, undecided[0]))
    if names := parse_config(study.config).names:
        messages.success(request, f"Found {len(names)} system{'s' * (len(names) > 1)}: {', '.join(names)}.")
    return redirect("study-step", study.slug, "sentences")


def _make_again(request: HttpRequest, title: str, uploads: list[Upload]) -> HttpResponse:
    with open_sent_study(uploads) as (config, files):
        slug = config.slug
        # A second press finds the study that the first is still making, and is to join that job.
        if Study.objects.filter(slug=slug).exists() and not unfinished(creation_key(slug)):
            slug = free_slug(slug)
        named = parse_config({**config.to_dict(), "slug": slug, "title": title or config.title})
        job = ask_to_create(named, files, request.user)
    if slug != config.slug:
        messages.info(request, f"There is already a study called {config.slug}, so this one is {slug}.")
    return redirect(follow(request, job))
