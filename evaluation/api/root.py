"""The API as a whole: its description, and the one shape of its errors."""

from django.conf import settings
from django.core.exceptions import PermissionDenied, RequestDataTooBig
from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from ninja import NinjaAPI, Swagger
from ninja.errors import AuthenticationError, HttpError, ValidationError

from evaluation.api import jobs, model_judges
from evaluation.api.studies import router
from evaluation.api.tokens import TokenAuth
from regen_core import __version__
from regen_core.errors import InputError
from regen_core.text.limits import describe_size


class Docs(Swagger):
    template = "studies/api.html"


api = NinjaAPI(
    title="Regen",
    version=__version__,
    description="Make a token on the [API page](/tokens/), and send it as `Authorization: Bearer TOKEN`.",
    urls_namespace="api",
    auth=TokenAuth(),
    docs=Docs({"defaultModelsExpandDepth": 0, "validatorUrl": None}),
)
api.add_router("", router)
api.add_router("", model_judges.router)
api.add_router("", jobs.router)


@api.exception_handler(InputError)
def refuse(request: HttpRequest, error: InputError) -> HttpResponse:
    parts = {"cause": error.cause, "mend": error.mend, "file": error.file, "line": error.line}
    return JsonResponse({"detail": str(error), **parts}, status=400)


@api.exception_handler(ValidationError)
def refuse_request(request: HttpRequest, error: ValidationError) -> HttpResponse:
    first = error.errors[0]
    cause = f"{first['loc'][-1]}: {first['msg']}."
    return refuse(request, InputError(cause, "/api/docs gives the shape of each request."))


@api.exception_handler(HttpError)
def report(request: HttpRequest, error: HttpError) -> HttpResponse:
    detail, status = str(error), error.status_code
    if isinstance(error.__cause__, RequestDataTooBig):
        return too_much_json(request, error.__cause__)
    return JsonResponse({"detail": detail}, status=status)


@api.exception_handler(RequestDataTooBig)
def too_much_json(request: HttpRequest, error: RequestDataTooBig) -> HttpResponse:
    limit = describe_size(settings.DATA_UPLOAD_MAX_MEMORY_SIZE)
    detail = f"The JSON is larger than {limit}, the limit. Send the files to /api/studies/import."
    return JsonResponse({"detail": detail}, status=413)


@api.exception_handler(AuthenticationError)
def ask_for_token(request: HttpRequest, error: AuthenticationError) -> HttpResponse:
    detail = "Send a token from /tokens/ as `Authorization: Bearer TOKEN`."
    return JsonResponse({"detail": detail}, status=401, headers={"WWW-Authenticate": "Bearer"})


@api.exception_handler(PermissionDenied)
def forbid(request: HttpRequest, error: PermissionDenied) -> HttpResponse:
    return JsonResponse({"detail": "Only an admin may do this."}, status=403)


@api.exception_handler(Http404)
def not_found(request: HttpRequest, error: Http404) -> HttpResponse:
    return JsonResponse({"detail": "There is no such study, or it is not shared with you."}, status=404)
