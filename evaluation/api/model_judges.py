"""The API's routes for model judges."""

from django.http import HttpRequest
from ninja import File, Form, Router, Status, UploadedFile

from evaluation.api.schemas import ErrorOut
from evaluation.config.model_judges import ModelJudgeConfig
from evaluation.generation.model_judges.status import ModelStatus, model_status
from evaluation.models import ModelJudge, Study
from evaluation.site.access import visible_studies
from evaluation.storage.lookup import find_study
from evaluation.studies import model_judges
from evaluation.studies.inputs.uploads import as_upload

router = Router(tags=["model judges"])

PATH = "/studies/{slug:slug}/models"
PROBLEMS = {frozenset({400, 401, 403, 404}): ErrorOut}


@router.get(PATH, response={200: list[ModelStatus], **PROBLEMS}, operation_id="list_models")
def list_models(request: HttpRequest, slug: str) -> list[ModelStatus]:
    """Give each model judge's progress, and the tokens that it has used and has yet to."""
    return [model_status(judge) for judge in _study(request, slug).model_judges.all()]


@router.post(PATH, response={201: ModelStatus, **PROBLEMS}, operation_id="add_model")
def add_model(request: HttpRequest, slug: str, settings: ModelJudgeConfig) -> Status[ModelStatus]:
    """Add a model to a launched study. Nothing is sent to it until `start`."""
    judge = model_judges.add_model_judge(_study(request, slug), settings.model_dump(), request.user)
    return Status(201, model_status(judge))


@router.post(f"{PATH}/upload", response={201: ModelStatus, **PROBLEMS}, operation_id="upload_model")
def upload_model(
    request: HttpRequest,
    slug: str,
    name: Form[str],
    file: File[UploadedFile],
    lower_is_better: Form[bool] = False,
) -> Status[ModelStatus]:
    """Add votes that a model gave elsewhere, or a metric's scores."""
    judge, _ = model_judges.upload_model_judge(
        _study(request, slug), name, as_upload(file), request.user, lower_is_better=lower_is_better
    )
    return Status(201, model_status(judge))


@router.post(f"{PATH}/start", response={200: ModelStatus, **PROBLEMS}, operation_id="start_model")
def start_model(request: HttpRequest, slug: str, name: str, token_cap: int | None = None) -> ModelStatus:
    """Queue the calls that a model has yet to answer."""
    model_judges.start_model_judge(judge := _judge(request, slug, name), request.user, token_cap)
    return model_status(judge)


@router.post(f"{PATH}/stop", response={200: ModelStatus, **PROBLEMS}, operation_id="stop_model")
def stop_model(request: HttpRequest, slug: str, name: str) -> ModelStatus:
    """Make no more calls, and keep the answers so far."""
    model_judges.stop_model_judge(judge := _judge(request, slug, name), request.user)
    return model_status(judge)


@router.post(f"{PATH}/remove", response={204: None, **PROBLEMS}, operation_id="remove_model")
def remove_model(request: HttpRequest, slug: str, name: str, confirm: bool = False) -> Status[None]:
    """Delete a model judge. One that has answers needs `confirm`."""
    model_judges.remove_model_judge(_judge(request, slug, name), request.user, confirmed=confirm)
    return Status(204, None)


def _study(request: HttpRequest, slug: str) -> Study:
    return find_study(slug, visible_studies(request.user))


def _judge(request: HttpRequest, slug: str, name: str) -> ModelJudge:
    return model_judges.find_model_judge(_study(request, slug), name)
