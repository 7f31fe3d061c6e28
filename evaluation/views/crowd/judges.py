"""A study's judges: their standing and their invitations. Only admins see who a judge is."""

import csv

from django.contrib import messages
from django.core.paginator import Paginator
from django.db.models import QuerySet
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.template.defaultfilters import pluralize
from django.utils.http import content_disposition_header
from django.views.decorators.http import require_safe

from evaluation.judging.pay.ledger import entry_of, unpaid
from evaluation.judging.rules import Rules
from evaluation.judging.screening.flags import doubtful_gold, judge_rows
from evaluation.judging.screening.standing import erase_judge, exclude_judge, reinstate_judge
from evaluation.judging.session.entry import invite_judges
from evaluation.models import Judge, Study
from evaluation.reports.disclosure import gold_is_secret
from evaluation.site.access import manages_study, reads_study
from regen_core.errors import InputError
from regen_core.text.spreadsheet import escape_cell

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
    counting = [row for row in rows if not row.judge.excluded_reason]
    if wanted := request.GET.get("find", "").strip().casefold():
        rows = [row for row in rows if wanted in searchable(row.judge, request.user.is_staff)]
    is_admin = request.user.is_staff
    context = {
        "study": study,
        "tab": "judges",
        "rules": rules,
        "page": Paginator(rows, JUDGES_A_PAGE).get_page(request.GET.get("page")),
        "fast": sum(row.fast for row in counting),
        "one_button": sum(row.one_button for row in counting),
        "doubtful": doubtful_gold(study) if is_admin or not gold_is_secret(study) else [],
        "unpaid": len(unpaid(study)) if is_admin else 0,
        "invited": is_admin and invitees(study).exists(),
        "error": error,
    }
    return render(request, "crowd/judges.html", context, status=400 if error else 200)


def invitees(study: Study) -> QuerySet[Judge]:
    return study.judges.exclude(external_id="").exclude(entry__has_key="PROLIFIC_PID").order_by("id")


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
    context = {"study": study, "tab": "judges", "judge": judge, "entry": entry_of(judge), "error": error}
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
    if (entry := entry_of(judge)) and entry.is_unpaid and "unpaid" not in request.POST:
        mend = "Pay them first, or tick the box to keep their Prolific ID until you have."
        raise InputError(f"Nothing was erased: {judge} is not yet paid.", mend)
    erase_judge(judge, request.user)
    return f"{judge} and all their answers are erased."


@manages_study
def invitations(request: HttpRequest, study: Study) -> HttpResponse:
    """Make invitations, or download their links."""
    launched_rules(study)
    if request.method == "POST":
        try:
            invited = invite_judges(study, request.POST.get("labels", "").split("\n"), request.user)
        except InputError as error:
            return show_judges(request, study, error)
        made = f"Made {len(invited)} personal link{pluralize(invited)}."
        messages.success(request, f"{made} Download the links below, and send them out.")
        return redirect("judges", study.slug)
    disposition = content_disposition_header(True, f"{study.slug}-invitations.csv")
    headers = {"Content-Disposition": disposition, "Cache-Control": "no-store"}
    response = HttpResponse(content_type="text/csv; charset=utf-8", headers=headers)
    writer = csv.writer(response)
    writer.writerow(["label", "judge", "link"])
    for judge in invitees(study):
        writer.writerow(
            [escape_cell(judge.external_id), judge.pseudonym, request.build_absolute_uri(judge.path)]
        )
    return response
