"""The judge's pages. A judge has no account: their link is their credential and their CSRF token."""

import secrets
from urllib.parse import urlencode

from django.conf import settings
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect, QueryDict
from django.shortcuts import get_object_or_404
from django.urls import re_path
from django.views.decorators.csrf import csrf_exempt

from evaluation.judging.locking import as_judge
from evaluation.judging.pay import ledger
from evaluation.judging.pay.prolific import ID_FORMAT, read_entry
from evaluation.judging.rules import Rules
from evaluation.judging.session.assignment import NoTask, is_full
from evaluation.judging.session.entry import admit_judge
from evaluation.judging.session.history import form_page, history_page, saved_query
from evaluation.judging.session.notices import Notice
from evaluation.judging.session.pages import (
    WAIT_SECONDS,
    Page,
    code_context,
    instructions_page,
    page_for,
    turned_away_page,
)
from evaluation.judging.session.rendering import render_page
from evaluation.judging.session.steps import Changed, Incomplete, next_screen, take_step
from evaluation.judging.wording import catalogue_of
from evaluation.judging.writers import has_writers_cookie, is_writer, writers_cookie
from evaluation.models import Judge, Study
from evaluation.site import throttle
from evaluation.storage.batches import group_commit
from regen_core.languages.loading import for_browser
from regen_core.questions import Form

COOKIE, COOKIE_SECONDS = "regen_judge", 180 * 86_400
# Sent by judge.js, which wants the next page in the same round trip.
IN_PLACE = "HTTP_X_REGEN_IN_PLACE"
NOTICES = dict(Notice.choices)


def respond(page: Page, study: Study, status: int = 200) -> HttpResponse:
    # The study's title stays out: it often names the systems.
    response = HttpResponse(render_page(page, catalogue_of(study), simulated=study.simulated), status=status)
    response["Cache-Control"] = "no-store"
    if page.refresh:
        response["Refresh"] = str(page.refresh)
    return response


def fields(sent: QueryDict) -> dict[str, str]:
    return {name: str(value) for name, value in sent.items()}


def see_other(path: str) -> HttpResponse:
    return HttpResponseRedirect(path, status=303)


@csrf_exempt
def judge(request: HttpRequest, token: str) -> HttpResponse:
    # Read before the lock is taken, so that a slow sender holds up nobody.
    form = dict(request.POST.lists())

    def step(visitor: Judge) -> tuple[Page | str, Study]:
        rules = Rules.of(visitor.study)
        if not visitor.handed and has_writers_cookie(rules.recruiting, request.COOKIES):
            return turned_away_page(visitor.study, Judge.Ending.SCREENED_OUT), visitor.study
        if request.method == "POST":
            return after_form(request, visitor, rules, form), visitor.study
        page = history_page(visitor, rules, fields(request.GET))
        page = page or next_page(visitor, rules, request.GET.get("notice"))
        if "resumed" in request.GET and rules.recruiting.mode == "open":
            page.context["restart"] = visitor.study.judge_path
        return page, visitor.study

    try:
        page, study = as_judge(token, step)
    except Judge.DoesNotExist:
        html = render_page(Page("gone"), for_browser(request.headers.get("Accept-Language", "")))
        return HttpResponse(html, status=404, headers={"Cache-Control": "no-store"})
    if isinstance(page, str):
        return see_other(page)
    page.context["in_place"] = IN_PLACE in request.META
    response = respond(page, study)
    if "turn" in page.context and page.context["rules"].questionnaire.orders_words:
        remember(response, request, writers_cookie(study.slug), "1", "/")
    return response


def after_form(request: HttpRequest, visitor: Judge, rules: Rules, form: Form) -> Page | str:
    """Act on the form, and return the page that follows it, or that page's address."""
    outcome = take_step(visitor, rules, form)
    if isinstance(outcome, Incomplete):
        return form_page(visitor, rules, *outcome)
    if isinstance(outcome, Changed):
        return request.path + saved_query(visitor, outcome.assignment)
    if IN_PLACE in request.META:
        return next_page(visitor, rules, outcome)
    return request.path + (f"?notice={outcome}" if outcome else "")


def next_page(visitor: Judge, rules: Rules, notice: str | None) -> Page:
    screen = next_screen(visitor, rules)
    if screen == NoTask.ENDED:
        ledger.record_code(visitor, visitor.ending)
    page = page_for(visitor, rules, screen)
    page.context["notice"] = NOTICES.get(notice or "")
    return page


@csrf_exempt
def entry(request: HttpRequest, token: str) -> HttpResponse:
    """Serve the study's own link. Only a sent form makes a judge, so previews and crawlers take no place."""
    study = get_object_or_404(Study, token=token)
    if not study.launched_at:
        return respond(Page("not_open", refresh=3 * WAIT_SECONDS), study)
    rules, given = Rules.of(study), fields(request.GET) | fields(request.POST)
    if study.simulated or rules.recruiting.mode == "invitation":
        if study.state == Study.State.CLOSED:
            return respond(turned_away_page(study, Judge.Ending.CLOSED), study)
        return respond(Page("invitation_only"), study, status=403)
    enter = enter_from_prolific if rules.recruiting.mode == "prolific" else enter_openly
    return enter(request, study, rules, given)


def enter_openly(request: HttpRequest, study: Study, rules: Rules, given: dict[str, str]) -> HttpResponse:
    token = request.COOKIES.get(COOKIE, "")
    if token.isalnum() and "new" not in given and (known := study.judges.filter(token=token).first()):
        if "same" in given:
            return see_other(known.path)
        # A cookie names a browser, not a person, so it never opens a last page unasked.
        if as_judge(token, lambda each: next_screen(each, rules)) == NoTask.ENDED:
            return respond(Page("taken_part"), study)
        return see_other(f"{known.path}?resumed")
    if ending := ending_at_entry(request, study, rules):
        return respond(turned_away_page(study, ending), study)
    if request.method == "POST" and is_flood(request):
        return ask_to_wait(study, start_page(rules, given))
    return start(request, study, rules, given)


def enter_from_prolific(
    request: HttpRequest, study: Study, rules: Rules, given: dict[str, str]
) -> HttpResponse:
    """Serve the link to a participant, who is known by their id alone. A code is given only to an id."""
    participant = read_entry(given)
    ending = ending_at_entry(request, study, rules, participant["PROLIFIC_PID"] if participant else "")
    if not participant:
        page = turned_away_page(study, ending) if ending else start_page(rules, given)
        page.context |= {
            "asks_id": True,
            "typed_id": request.POST.get("PROLIFIC_PID"),
            "id_format": ID_FORMAT,
        }
        page.refresh = None  # It would wipe what they are typing.
        return respond(page, study)
    known = study.judges.filter(external_id=participant["PROLIFIC_PID"]).first()
    if known and ledger.is_participant(known):
        return see_other(known.path)
    if ending and request.method == "POST":
        return see_other(f"{request.path}?{urlencode(participant)}")
    if is_flood(request):
        return ask_to_wait(study, start_page(rules, given, participant))
    if ledger.record_arrival(study, participant["PROLIFIC_PID"], ending).erased_at:
        return respond(Page("gone"), study, status=404)
    if ending:
        page = turned_away_page(study, ending)
        page.context |= code_context(rules, ending)
        return respond(page, study)
    return start(request, study, rules, given, participant)


def ending_at_entry(request: HttpRequest, study: Study, rules: Rules, prolific_id: str = "") -> str:
    """Return why a newcomer cannot start, or "". One who has pressed Start is told on a page of their own."""
    if study.state != Study.State.RUNNING:
        return Judge.Ending.CLOSED
    if has_writers_cookie(rules.recruiting, request.COOKIES) or is_writer(rules.recruiting, prolific_id):
        return Judge.Ending.SCREENED_OUT
    return Judge.Ending.NO_WORK if request.method != "POST" and is_full(study) else ""


def start_page(rules: Rules, given: dict[str, str], participant: dict[str, str] | None = None) -> Page:
    page = instructions_page(rules)
    page.context |= {"visit": given.get("visit") or secrets.token_hex(16), "prolific": participant}
    return page


def start(
    request: HttpRequest,
    study: Study,
    rules: Rules,
    given: dict[str, str],
    participant: dict[str, str] | None = None,
) -> HttpResponse:
    """Show the instructions, or admit the person who has pressed Start under them."""
    if request.method != "POST":
        return respond(start_page(rules, given, participant), study)
    admitted = admit_judge(study, given.get("visit", ""), participant)
    return see_other(admitted.path) if participant else welcome(request, admitted)


def is_flood(request: HttpRequest) -> bool:
    """Count a request that would store a newcomer, and return whether its address has sent too many."""
    with group_commit():
        hits = throttle.hit(f"entry:{request.method}:{throttle.client_address(request)}", 60)
    return hits > settings.REGEN_ENTRIES_PER_MINUTE


def ask_to_wait(study: Study, page: Page) -> HttpResponse:
    page.context["busy"] = True
    return respond(page, study, status=429)


def welcome(request: HttpRequest, admitted: Judge) -> HttpResponse:
    response = see_other(admitted.path)
    remember(response, request, COOKIE, admitted.token, request.path)
    return response


def remember(response: HttpResponse, request: HttpRequest, name: str, value: str, path: str) -> None:
    response.set_cookie(
        name, value, COOKIE_SECONDS, path=path, secure=request.is_secure(), httponly=True, samesite="Lax"
    )


urlpatterns = [
    re_path(r"^j/(?P<token>[0-9a-f]{32})/$", judge, name="judge"),
    re_path(r"^judge/(?P<token>[0-9a-f]{32})/$", entry, name="judge-entry"),
]
