"""A study's judges: their standing, invitations, and Prolific's lists. Only admins see who a judge is."""

import csv

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path
from django.utils.http import content_disposition_header
from django.views.decorators.http import require_safe

from evaluation.judging import prolific
from evaluation.judging.crowd import doubtful_gold, judge_rows
from evaluation.judging.entry import invite_judges
from evaluation.judging.payments import unlisted_text
from evaluation.judging.rules import Rules
from evaluation.judging.standing import erase_judge, exclude_judge, reinstate_judge
from evaluation.models import Judge, Study
from evaluation.site.access import manages_study, reads_study
from regen_core.errors import InputError
from regen_core.report.spreadsheet import escape_cell

JUDGES_A_PAGE = 100


def launched_rules(study: Study) -> Rules:
    if not study.launched_at:
        raise Http404
    return Rules.of(study)


@require_safe
@reads_study
def judges_page(request: HttpRequest, study: Study) -> HttpResponse:
    return show_judges(request, study)


def show_judges(request: HttpRequest, study: Study, error: InputError | None = None) -> HttpResponse:
    rules = launched_rules(study)
    rows = judge_rows(study)
    fast = [row for row in rows if row.fast and not row.judge.excluded_reason]
    if wanted := request.GET.get("find", "").strip().casefold():
        rows = [row for row in rows if wanted in searchable(row.judge, request.user.is_staff)]
    codes = rules.recruiting.completion_codes.items()
    context = {
        "study": study,
        "tab": "judges",
        "rules": rules,
        "page": Paginator(rows, JUDGES_A_PAGE).get_page(request.GET.get("page")),
        "fast": fast,
        "doubtful": doubtful_gold(study),
        "codes": [(Judge.Ending(ending).label, code) for ending, code in codes],
        "prolific_link": request.build_absolute_uri(study.judge_path) + prolific.ENTRY_QUERY,
        "error": error,
    }
    return render(request, "crowd/judges.html", context, status=400 if error else 200)


def searchable(judge: Judge, with_identity: bool) -> str:
    return f"{judge.pseudonym} {judge.external_id if with_identity else ''}".casefold()


@manages_study
def judge_page(request: HttpRequest, study: Study, pseudonym: str) -> HttpResponse:
    judge = get_object_or_404(study.judges, pseudonym=pseudonym)
    error = None
    if request.method == "POST":
        try:
            messages.success(request, change_standing(request, judge))
            return redirect("judges", study.slug)
        except InputError as refusal:
            error = refusal
    context = {"study": study, "tab": "judges", "judge": judge, "error": error}
    context["link"] = request.build_absolute_uri(judge.path)
    context["events"] = study.events.filter(detail__startswith=f"{judge.pseudonym}: ")
    return render(request, "crowd/judge.html", context, status=400 if error else 200)


def change_standing(request: HttpRequest, judge: Judge) -> str:
    action, reason = request.POST.get("action"), request.POST.get("reason", "")
    if action == "exclude":
        exclude_judge(judge, reason, request.user)
        return f"{judge} is excluded, and their pairs are open again."
    if action == "reinstate":
        reinstate_judge(judge, reason, request.user)
        return f"{judge} is reinstated. Their answers count again, except where others have filled the quota."
    if action != "erase" or request.POST.get("confirm", "").strip() != judge.pseudonym:
        raise InputError("Nothing was erased.", f"To erase this judge, type {judge.pseudonym}.")
    erase_judge(judge, request.user)
    return f"{judge} and all their answers are erased."


@manages_study
def invitations(request: HttpRequest, study: Study) -> HttpResponse:
    """Makes invitations, or downloads their links."""
    launched_rules(study)
    if request.method == "POST":
        try:
            invited = invite_judges(study, request.POST.get("labels", "").split("\n"), request.user)
        except InputError as error:
            return show_judges(request, study, error)
        messages.success(
            request, f"Made {len(invited)} personal links. Download them below, and send them out."
        )
        return redirect("judges", study.slug)
    response = attachment("", f"{study.slug}-invitations.csv", "text/csv")
    writer = csv.writer(response)
    writer.writerow(["label", "judge", "link"])
    for judge in study.judges.exclude(external_id="").exclude(entry__has_key="PROLIFIC_PID").order_by("id"):
        writer.writerow(
            [escape_cell(judge.external_id), judge.pseudonym, request.build_absolute_uri(judge.path)]
        )
    return response


@require_safe
@manages_study
def approvals(request: HttpRequest, study: Study) -> HttpResponse:
    launched_rules(study)
    return attachment(unlisted_text(study, "approval"), f"{study.slug}-approvals.txt", "text/plain")


@require_safe
@manages_study
def bonuses(request: HttpRequest, study: Study) -> HttpResponse:
    launched_rules(study)
    return attachment(unlisted_text(study, "bonus"), f"{study.slug}-bonuses.txt", "text/plain")


def attachment(text: str, filename: str, media_type: str) -> HttpResponse:
    headers = {"Content-Disposition": content_disposition_header(True, filename), "Cache-Control": "no-store"}
    return HttpResponse(text, content_type=f"{media_type}; charset=utf-8", headers=headers)


urlpatterns = [
    path("studies/<slug:slug>/judges/", judges_page, name="judges"),
    path("studies/<slug:slug>/judges/<slug:pseudonym>/", judge_page, name="judge-standing"),
    path("studies/<slug:slug>/invitations/", invitations, name="invitations"),
    path("studies/<slug:slug>/prolific/approvals/", approvals, name="prolific-approvals"),
    path("studies/<slug:slug>/prolific/bonuses/", bonuses, name="prolific-bonuses"),
]
