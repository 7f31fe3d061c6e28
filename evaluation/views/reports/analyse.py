"""Analysing judgements that were collected elsewhere. A file belongs to the session that uploaded it."""

from pathlib import PurePath
from typing import Any

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.safestring import mark_safe
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_http_methods, require_POST, require_safe

from evaluation.reports import uploads
from evaluation.reports.exports import Export
from evaluation.views.reports.downloads import as_download
from regen_core import report
from regen_core.errors import InputError
from regen_core.text.files import Upload
from regen_core.text.limits import describe_size

SESSION_KEY = "analyses"


@require_http_methods(["GET", "HEAD", "POST"])
@login_required
def upload_page(request: HttpRequest) -> HttpResponse:
    files, error = _own_files(request), None
    if request.method == "POST":
        try:
            if "file" not in request.FILES:
                raise InputError("No file was sent.", "Choose one.")
            file = request.FILES.getlist("file")[0]
            token = uploads.keep_upload(file)
        except InputError as refusal:
            error = refusal
        else:
            request.session[SESSION_KEY] = files | {token: file.name}
            return redirect("analysis", token)
    context = {
        "files": list(files.items()),
        "error": error,
        "limit": describe_size(uploads.LIMITS.unpacked_bytes),
    }
    return render(request, "reports/upload.html", context, status=400 if error else 200)


@require_safe
@never_cache
@login_required
def analysis_page(request: HttpRequest, token: str) -> HttpResponse:
    from regen_core.report.methods import describe_analysis
    from regen_core.report.page import render_body

    name = _name_of(request, token)
    with uploads.open_upload(token, name) as source:
        context: dict[str, Any] = _analyse(request, source) | {"token": token, "name": name}
    if results := context.get("results"):
        context["body"] = mark_safe(render_body(results, methods=describe_analysis(results)))
    return render(request, "reports/analysis.html", context)


@require_safe
@login_required
def download(request: HttpRequest, token: str, format: str) -> HttpResponseBase:
    if format not in report.FORMATS:
        raise Http404
    name = _name_of(request, token)
    with uploads.open_upload(token, name) as source:
        results = _analyse(request, source).get("results")
    try:
        if not results:
            raise InputError("The file cannot be analysed with those settings.")
        content = report.render(results, format, title=name)
    except InputError as error:
        messages.error(request, str(error))
        return redirect(reverse("analysis", args=[token], query=request.GET))
    kind = report.FORMATS[format]
    filename = f"{PurePath(name).stem}{'-simulated' * results['simulated']}-{kind.suffix}"
    return as_download(Export(filename, kind.media_type, iter([content])))


@require_POST
@login_required
def remove(request: HttpRequest, token: str) -> HttpResponse:
    name = _name_of(request, token)
    uploads.remove_upload(token)
    messages.success(request, f"{name} was removed from the server.")
    return redirect("analyse")


def _own_files(request: HttpRequest) -> dict[str, str]:
    uploads.remove_expired_uploads()
    files = request.session.get(SESSION_KEY, {})
    return {token: name for token, name in files.items() if uploads.is_kept(token)}


def _name_of(request: HttpRequest, token: str) -> str:
    if (name := _own_files(request).get(token)) is None:
        raise Http404
    return name


def _analyse(request: HttpRequest, source: Upload) -> dict[str, Any]:
    """As far as the file can be taken: its preview and form, and then its results or an error."""
    from evaluation.views.reports.mapping import MappingForm
    from regen_core.stats.importing import analyse_file
    from regen_core.stats.importing.archive import is_archive
    from regen_core.stats.importing.options import NeedsMapping
    from regen_core.stats.importing.preview import preview_file

    found: dict[str, Any] = {}
    try:
        if is_archive(source):
            return {"results": analyse_file(source, limits=uploads.LIMITS)}
        sheet, choice = request.GET.get("sheet") or None, request.GET.get("choice", "")
        found["preview"] = preview_file(source, sheet=sheet, choice_column=choice, limits=uploads.LIMITS)
        form = found["form"] = MappingForm(request.GET, found["preview"])
        if form.is_valid():
            levels = {name: form.cleaned_data[name] for name in ("alpha", "expected_order")}
            found["results"] = analyse_file(source, form.options(), limits=uploads.LIMITS, **levels)
            found["command"] = form.command(source.name)
    except NeedsMapping as error:
        found["question"] = error.cause
    except InputError as error:
        found["error"] = error
    return found
