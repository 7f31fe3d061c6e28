"""A study's files."""

from django.core.exceptions import PermissionDenied
from django.http import Http404, HttpRequest, HttpResponse, StreamingHttpResponse
from django.shortcuts import render
from django.utils.http import content_disposition_header
from django.views.decorators.http import require_safe

from evaluation.models import Study
from evaluation.reports.exports import EXPORTS, Export, export_study
from evaluation.site.access import reads_study


@require_safe
@reads_study
def downloads_page(request: HttpRequest, study: Study) -> HttpResponse:
    return render(request, "reports/downloads.html", {"study": study, "tab": "downloads"})


@require_safe
@reads_study
def download(request: HttpRequest, study: Study, format: str) -> StreamingHttpResponse:
    if format not in EXPORTS:
        raise Http404
    identities = request.GET.get("identities") == "true"
    if identities and not request.user.is_staff:
        raise PermissionDenied
    return as_download(export_study(study, format, identities=identities))


def as_download(export: Export) -> StreamingHttpResponse:
    headers = {
        "Content-Disposition": content_disposition_header(True, export.filename),
        "Cache-Control": "private, no-store",
    }
    return StreamingHttpResponse(export.chunks, content_type=export.media_type, headers=headers)
