"""Analysing judgements that were collected elsewhere. A file belongs to the session that uploaded it."""

from pathlib import PurePath
from typing import Any

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.contrib.auth.signals import user_logged_out
from django.dispatch import receiver
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.safestring import mark_safe
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_http_methods, require_POST, require_safe

from evaluation.reports import uploads
from evaluation.reports.download import Export
from evaluation.reports.exports import as_download, list_plots
from regen_core import report
from regen_core.errors import InputError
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
            token = uploads.keep_upload(file, next(iter(request.FILES.getlist("key")), None))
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
    from regen_core.report.prose.methods import describe_analysis
    from regen_core.report.writers.page import render_body

    name = _name_of(request, token)
    context: dict[str, Any] = _analyse(request, token, name) | {"token": token, "name": name}
    if results := context.get("results"):
        context["body"] = mark_safe(render_body(results, methods=describe_analysis(results)))
        kinds = [question["kind"] for question in results["questions"]]
        context["plots"] = list_plots(["word_order"] if results.get("word_order") else kinds)
    return render(request, "reports/analysis.html", context)


@require_safe
@login_required
def download(request: HttpRequest, token: str, format: str) -> HttpResponseBase:
    if format not in report.FORMATS:
        raise Http404
    name = _name_of(request, token)
    results = _analyse(request, token, name).get("results")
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


@receiver(user_logged_out)
def remove_own_files(request: HttpRequest, **_: Any) -> None:
    """Delete a session's files as it ends, since nobody could reach them again."""
    for token in _own_files(request):
        uploads.remove_upload(token)


def _analyse(request: HttpRequest, token: str, name: str) -> dict[str, Any]:
    """Take the file as far as it goes: how it is read, and then its results, a question or an error."""
    from evaluation.views.reports.mapping import MappingForm
    from regen_core.stats.importing import analyse_file
    from regen_core.stats.importing.account import Account
    from regen_core.stats.importing.archive import is_archive
    from regen_core.stats.importing.loading import load_frame
    from regen_core.stats.importing.options import NeedsMapping
    from regen_core.stats.importing.reading import analyse_imported, read_frame

    form, account = MappingForm(request.GET), Account()
    found: dict[str, Any] = {"account": account}
    try:
        with uploads.open_upload(token, name) as source:
            if is_archive(source):
                return {"results": analyse_file(source, limits=uploads.LIMITS)}
            found["form"], options = form, form.options()
            frame = None if options.sheet else uploads.parsed_upload(token, uploads.PARSED)
            frame = load_frame(source, options, limits=uploads.LIMITS) if frame is None else frame
        key = uploads.parsed_upload(token, uploads.KEY)
        imported = read_frame(frame, options, account, key)
        if form.is_valid():
            levels = (form.cleaned_data[level] for level in ("alpha", "expected_order"))
            found["results"] = analyse_imported(imported, *levels)
            found["command"] = form.command(name, key.name if key else None)
            found["unnamed"] = [] if options.independent else account.unnamed
    except NeedsMapping as error:
        found["question"] = error
        found["offers"] = [(offer.label, form.query_with(offer.options)) for offer in error.offers]
    except InputError as error:
        found["error"] = error
    form.show(account)
    return found
