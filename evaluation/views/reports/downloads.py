"""A study's files."""

from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase, StreamingHttpResponse
from django.shortcuts import redirect, render
from django.utils.http import content_disposition_header
from django.views.decorators.http import require_safe

from evaluation.models import Judgement, Study
from evaluation.reports.exports import EXPORTS, Export, export_study
from evaluation.site.access import reads_study
from regen_core.errors import InputError


@require_safe
@reads_study
def downloads_page(request: HttpRequest, study: Study) -> HttpResponse:
    context = {"study": study, "tab": "downloads", "judged": Judgement.objects.of(study).counted().exists()}
    return render(request, "reports/downloads.html", context)


@require_safe
@reads_study
def download(request: HttpRequest, study: Study, format: str) -> HttpResponseBase:
    if format not in EXPORTS:
        raise Http404
    identities = request.GET.get("identities") == "true"
    if identities and not request.user.is_staff:
        raise PermissionDenied
    try:
        export = export_study(study, format, identities=identities)
    except InputError as error:
        messages.error(request, str(error))
        return redirect("study-downloads", study.slug)
    if identities:
        study.log("exported identities", export.filename, request.user)
    return as_download(export)


def as_download(export: Export) -> StreamingHttpResponse:
    headers = {
        "Content-Disposition": content_disposition_header(True, export.filename),
        "Cache-Control": "private, no-store",
    }
    return StreamingHttpResponse(export.chunks, content_type=export.media_type, headers=headers)
