"""Clips and images. A judge's address names only a screen and a place on it, and no header names a file."""

import re

from django.db.models import QuerySet
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from django.urls import path, re_path
from django.views.decorators.http import require_safe

from evaluation.judging.rules import Rules
from evaluation.judging.session.changes import may_change
from evaluation.judging.session.pages import contents_of
from evaluation.models import Assignment, Judge, Study, StudyFile
from evaluation.reports.bundle import withheld_file
from evaluation.reports.disclosure import PUBLIC
from evaluation.site.access import reads_study
from evaluation.storage.media import media_zips, read_file
from regen_core.text.media import content_type, media_kind

RANGE = re.compile(r"bytes=(\d{0,18})-(\d{0,18})")


@require_safe
def judge_media(request: HttpRequest, token: str, number: str, place: str) -> HttpResponse:
    """Serve the file at a place on a screen that the judge is on. Place 0 is the source."""
    found = Assignment.objects.select_related("judge__study")
    assignment = get_object_or_404(found, judge__token=token, number=number)
    study = assignment.judge.study
    rules = Rules.of(study)
    texts, source = contents_of(assignment, study)
    shown = [rules.questionnaire.display.shown_source(source), *texts]
    if int(place) >= len(shown) or not is_on_screen(assignment, rules):
        raise Http404
    return serve(request, media_zips(study), shown[int(place)])


def is_on_screen(assignment: Assignment, rules: Rules) -> bool:
    judge = assignment.judge
    if judge.study.state == Study.State.CLOSED:
        return False
    if assignment.state == Assignment.State.OPEN:
        return judge.ending in ("", Judge.Ending.COMPLETE)
    explained = judge.stage == Judge.Stage.FEEDBACK and assignment.number == judge.quiz_answers
    return explained or (assignment.state == Assignment.State.ANSWERED and may_change(judge, rules))


@reads_study
@require_safe
def study_media(request: HttpRequest, study: Study, text: str) -> HttpResponse:
    zips, withheld = media_zips(study), not request.user.is_staff and withheld_file(study, PUBLIC)
    return serve(request, zips.exclude(name=withheld or ""), text)


def serve(request: HttpRequest, zips: QuerySet[StudyFile], text: str) -> HttpResponse:
    """Send the file, or the one range of it that is asked for. Any other `Range` gets it all."""
    if not (media_kind(text) and (content := read_file(zips, text))):
        raise Http404
    headers, size, status = {"Accept-Ranges": "bytes", "Cache-Control": "no-store"}, len(content), 200
    if (asked := RANGE.fullmatch(request.headers.get("Range", ""))) and any(asked.groups()):
        first, last = asked.groups()
        start = int(first) if first else max(size - int(last), 0)
        content = content[start : int(last) + 1 if first and last else size]
        status, sent = (206, f"{start}-{start + len(content) - 1}") if content else (416, "*")
        headers["Content-Range"] = f"bytes {sent}/{size}"
    return HttpResponse(
        content, content_type(text), status, headers=headers | {"Content-Length": len(content)}
    )


urlpatterns = [
    re_path(r"^j/(?P<token>[0-9a-f]{32})/media/(?P<number>[0-9]{1,9})/(?P<place>[0-9])/$", judge_media),
    path("studies/<slug:slug>/media/<str:text>/", study_media, name="study-media"),
]
