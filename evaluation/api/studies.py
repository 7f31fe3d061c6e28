"""The API's routes. Researchers may use the GET routes on the studies shared with them."""

import io
import json
from functools import partial
from typing import Any

from django.http import HttpRequest, HttpResponseBase, StreamingHttpResponse
from ninja import File, Form, Router, Status, UploadedFile

from evaluation.api.jobs import Reply, accepted, answer, is_async
from evaluation.api.schemas import CheckedStudy, ErrorOut, Extension, JobOut, NewStudy, StudyOut
from evaluation.config.study import StudyConfig, parse_config
from evaluation.generation.queue import cancel_generation, retry_generation
from evaluation.judging.capacity import panel_links
from evaluation.judging.launch import set_state
from evaluation.judging.status import study_status
from evaluation.models import Job, Study
from evaluation.reports.bundle import export_bundle
from evaluation.reports.exports import EXPORTS, as_download, export_study
from evaluation.site.access import visible_studies
from evaluation.storage.files import Files
from evaluation.storage.lookup import find_study
from evaluation.studies.extending import raise_judges_cap
from evaluation.studies.follow_up import compare_people
from evaluation.studies.inputs.loading import require_files
from evaluation.studies.inputs.uploads import as_upload, open_sent_study
from evaluation.studies.jobs import asking
from evaluation.studies.jobs.work import proposal_of, review_of
from evaluation.studies.launch import require_draft
from evaluation.studies.overview import Overview, recruiting_link, study_overview
from evaluation.studies.preview import Proposal
from evaluation.studies.review import Review
from regen_core.errors import InputError
from regen_core.text.files import Upload

router = Router(tags=["studies"])


def _gives(schema: Any, status: int = 200) -> dict[Any, Any]:
    return {status: schema, frozenset({400, 401, 403, 404}): ErrorOut}


def _job_gives(schema: Any, status: int = 200) -> dict[Any, Any]:
    return _gives(schema, status) | {202: JobOut}


@router.get("/studies", response=_gives(list[StudyOut]), operation_id="list")
def list_studies(request: HttpRequest) -> list[StudyOut]:
    return [_describe(request, study) for study in visible_studies(request.user).order_by("pk")]


@router.post("/studies", response=_job_gives(CheckedStudy, 201), operation_id="create")
def create(request: HttpRequest, new: NewStudy) -> Reply[Status[CheckedStudy]]:
    """Make a study from a configuration and the text of its files. A refused one stores nothing."""
    config = parse_config(new.config)
    files = {
        name: Upload(name, io.BytesIO(text.encode(errors="replace"))) for name, text in new.files.items()
    }
    require_files(config.file_kinds(), files)
    return _create(request, config, files, new.launch)


@router.post("/studies/import", response=_job_gives(CheckedStudy, 201), operation_id="import")
def import_files(
    request: HttpRequest, files: File[list[UploadedFile]], launch: Form[bool] = False, slug: Form[str] = ""
) -> Reply[Status[CheckedStudy]]:
    """Make a study from a study.toml and its files, or from a zip of them. `slug` replaces the file's."""
    with open_sent_study([as_upload(file) for file in files]) as (config, sources):
        named = parse_config({**config.to_dict(), "slug": slug or config.slug})
        return _create(request, named, sources, launch)


@router.get("/studies/{slug:slug}", response=_gives(StudyOut), operation_id="get")
def get_study(request: HttpRequest, slug: str) -> StudyOut:
    return _describe(request, _find(request, slug, whole=False))


@router.delete("/studies/{slug:slug}", response=_job_gives(None, 204), operation_id="delete")
def delete(request: HttpRequest, slug: str, confirm: str = "") -> Reply[Status[None]]:
    """Delete a study. One with judgements or unpaid participants goes only if `confirm` is its slug."""
    job = asking.ask_to_delete(
        _find(request, slug, whole=False), confirm, request.user, queue=is_async(request)
    )
    return answer(request, job, lambda _: Status(204, None))


@router.post("/studies/{slug:slug}/review", response=_job_gives(Review), operation_id="review")
def review(request: HttpRequest, slug: str) -> Reply[Review]:
    """Give a draft's size, cost, first rows, warnings and refusals."""
    require_draft(study := _find(request, slug))
    return answer(request, asking.ask_to_review(study, request.user, queue=is_async(request)), review_of)


@router.post("/studies/{slug:slug}/launch", response=_job_gives(CheckedStudy), operation_id="launch")
def launch(request: HttpRequest, slug: str) -> Reply[CheckedStudy]:
    """Open a draft, or the systems added since launch, to judges. Outputs to generate are made first."""
    job = asking.ask_to_launch(_find(request, slug), request.user, check=True, queue=is_async(request))
    return answer(request, job, partial(_checked, request))


@router.post("/studies/{slug:slug}/systems", response=_job_gives(Proposal, 201), operation_id="add_system")
def add_system(
    request: HttpRequest, slug: str, system: Form[str], files: File[list[UploadedFile] | None] = None
) -> Reply[Status[Proposal]]:
    """Check and import a system for a launched study. No judge sees it until `launch`.

    `system` is its part of study.toml, as JSON. `files` are those that it names and the study lacks.
    """
    study = _find(request, slug)
    try:
        options = json.loads(system)
    except ValueError:
        raise InputError("system is not JSON.", 'Send {"name": "new", "file": "new.txt"}, say.') from None
    sent = {each.name: each for each in map(as_upload, files or [])}
    job = asking.ask_to_propose(study, options, sent, request.user, check=True, queue=is_async(request))
    return answer(request, job, lambda done: Status(201, proposal_of(done)))


@router.post("/studies/{slug:slug}/withdraw", response=_job_gives(StudyOut), operation_id="withdraw")
def withdraw(request: HttpRequest, slug: str, system: str, confirm: bool = False) -> Reply[StudyOut]:
    """Take back a system that was added after launch. One that has judgements needs `confirm`."""
    study = _find(request, slug)
    job = asking.ask_to_withdraw(study, system, request.user, confirmed=confirm, queue=is_async(request))
    return answer(request, job, partial(_changed, request))


@router.post("/studies/{slug:slug}/extend", response=_job_gives(StudyOut), operation_id="extend")
def extend(request: HttpRequest, slug: str, more: Extension) -> Reply[StudyOut]:
    """Raise a launched study's judgements for each pair, or its cap on each judge's pairs."""
    study = _find(request, slug)
    if (more.judgements_per_pair is None) == (more.pairs_per_judge is None):
        raise InputError("Give judgements_per_pair or pairs_per_judge.", "Send one in each request.")
    if more.judgements_per_pair is None:
        raise_judges_cap(study, str(more.pairs_per_judge), request.user)
        return _describe(request, study)
    job = asking.ask_for_judgements(study, more.judgements_per_pair, request.user, queue=is_async(request))
    return answer(request, job, partial(_changed, request))


@router.post("/studies/{slug:slug}/finish", response=_job_gives(None, 204), operation_id="finish")
def finish(request: HttpRequest, slug: str) -> Reply[Status[None]]:
    """Finish an operation that was interrupted, a deletion included."""
    job = asking.ask_to_finish(_find(request, slug, whole=False), request.user, queue=is_async(request))
    return answer(request, job, lambda _: Status(204, None))


@router.post(
    "/studies/{slug:slug}/compare", response=_gives(StudyOut) | {201: StudyOut}, operation_id="compare"
)
def compare(request: HttpRequest, slug: str, new_slug: str = "") -> Status[StudyOut]:
    """Draft a blind study with people's word orders as a system. Only a `new_slug` makes a second."""
    blind, is_new = compare_people(_find(request, slug), request.user, slug=new_slug)
    return Status(201 if is_new else 200, _describe(request, blind))


def _add_action(name: str, description: str, change: Any, *arguments: str) -> None:
    def action(request: HttpRequest, slug: str) -> StudyOut:
        change(study := _find(request, slug), *arguments, request.user)
        return _describe(request, study)

    words = {"operation_id": name, "url_name": name, "summary": name.capitalize(), "description": description}
    router.post(f"/studies/{{slug:slug}}/{name}", response=_gives(StudyOut), **words)(action)  # type: ignore[arg-type]


_add_action("pause", "Hand out no more pairs for now.", set_state, Study.State.PAUSED)
_add_action("resume", "Hand out pairs again.", set_state, Study.State.RUNNING)
_add_action("close", "End the study for every judge.", set_state, Study.State.CLOSED)
_add_action("cancel", "Stop generation, keeping the outputs made so far.", cancel_generation)
_add_action("retry", "Go on with generation that failed or was cancelled.", retry_generation)


@router.get("/studies/{slug:slug}/progress", response=_gives(Overview), operation_id="progress")
def progress(request: HttpRequest, slug: str) -> Overview:
    """Say how far generation and judging have got. `judging` is null until launch."""
    return study_overview(_find(request, slug))


@router.get("/studies/{slug:slug}/results", response=_gives(dict[str, Any]), operation_id="results")
def results(request: HttpRequest, slug: str) -> dict[str, Any]:
    """Give the results document, as `regen study results --json` prints it."""
    from evaluation.reports.results import study_results  # SciPy is slow to import.

    return study_results(_find(request, slug))


@router.get(
    "/studies/{slug:slug}/export",
    operation_id="export",
    description=f"Formats: {', '.join(EXPORTS)}. `identities` and `secrets` are for admins, and are logged.",
)
def export(
    request: HttpRequest, slug: str, format: str = "csv", identities: bool = False, secrets: bool = False
) -> HttpResponseBase:
    study = _find(request, slug)
    if is_async(request):
        return accepted(
            asking.ask_to_export(study, format, request.user, identities=identities, secrets=secrets)
        )
    return as_download(
        export_study(study, format, identities=identities, secrets=secrets, actor=request.user)
    )


@router.get("/studies/{slug:slug}/bundle", operation_id="bundle")
def bundle(request: HttpRequest, slug: str, secrets: bool = False) -> StreamingHttpResponse:
    """Give a zip of study.toml and its files, which `import` takes. `secrets` adds gold and codes."""
    return as_download(export_bundle(_find(request, slug), secrets=secrets, actor=request.user))


def _find(request: HttpRequest, slug: str, *, whole: bool = True) -> Study:
    return find_study(slug, visible_studies(request.user), whole=whole)


def _create(
    request: HttpRequest, config: StudyConfig, files: Files, launch: bool
) -> Reply[Status[CheckedStudy]]:
    job = asking.ask_to_create(
        config, files, request.user, launch=launch, check=True, queue=is_async(request)
    )
    return answer(request, job, lambda done: Status(201, _checked(request, done)))


def _checked(request: HttpRequest, job: Job) -> CheckedStudy:
    return CheckedStudy(**dict(_changed(request, job)), warnings=job.outcome["warnings"])


def _changed(request: HttpRequest, job: Job) -> StudyOut:
    if not job.study:
        raise InputError("The study has been deleted.")
    return _describe(request, job.study)


def _describe(request: HttpRequest, study: Study) -> StudyOut:
    admin = request.user.is_staff
    return StudyOut(
        slug=study.slug,
        title=study.title,
        state=study.state,
        status=study_status(study),
        operation=study.operation,
        simulated=study.simulated,
        systems=[system["name"] for system in study.config["systems"]],
        created_at=study.created_at,
        launched_at=study.launched_at,
        judge_path=study.judge_path if admin else None,
        judge_url=recruiting_link(study, request) if admin else None,
        panel=panel_links(study) if admin else None,
    )
