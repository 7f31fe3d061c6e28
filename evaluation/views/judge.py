"""The judge's pages. A judge has no account: their link is their credential and their CSRF token."""

import secrets

from django.conf import settings
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseRedirect, QueryDict
from django.shortcuts import get_object_or_404
from django.template.loader import render_to_string
from django.urls import re_path
from django.views.decorators.csrf import csrf_exempt

from evaluation.judging.entry import admit_judge, prolific_entry
from evaluation.judging.locking import as_judge
from evaluation.judging.pages import WAIT_SECONDS, Page, current_page, ending_page, instructions_page
from evaluation.judging.rules import Rules
from evaluation.judging.steps import take_step
from evaluation.models import Judge, Study
from evaluation.site import throttle
from evaluation.views.pair import render_pair

COOKIE, COOKIE_SECONDS = "regen_judge", 180 * 86_400
# Sent by judge.js, which wants the next page in the same round trip.
IN_PLACE = "HTTP_X_REGEN_IN_PLACE"


def respond(page: Page, study: Study, status: int = 200) -> HttpResponse:
    # The study's title stays out: it often names the systems.
    context = page.context | {"simulated": study.simulated, "refresh": page.refresh}
    is_pair = page.template == "pair"
    html = render_pair(context) if is_pair else render_to_string(f"judge/{page.template}.html", context)
    response = HttpResponse(html, status=status)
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
    form = fields(request.POST)

    def step(visitor: Judge) -> tuple[Page | None, Study]:
        rules = Rules.of(visitor.study)
        if request.method == "POST":
            take_step(visitor, rules, form)
            if IN_PLACE not in request.META:
                return None, visitor.study
        return current_page(visitor, rules), visitor.study

    try:
        page, study = as_judge(token, step)
    except Judge.DoesNotExist:
        raise Http404 from None
    return respond(page, study) if page else see_other(request.path)


@csrf_exempt
def entry(request: HttpRequest, token: str) -> HttpResponse:
    """The study's own link. Only a sent form makes a judge, so link previews and crawlers take no place."""
    study = get_object_or_404(Study, token=token)
    if not study.launched_at:
        return respond(Page("not_open", refresh=3 * WAIT_SECONDS), study)
    rules = Rules.of(study)
    by_prolific = rules.recruiting.mode == "prolific"
    given = fields(request.GET) | fields(request.POST)
    prolific = prolific_entry(given) if by_prolific else None
    if known := returning_judge(request, study, prolific):
        return see_other(known.path)
    if study.state == Study.State.CLOSED:
        return respond(ending_page(rules, Judge.Ending.CLOSED), study)
    if rules.recruiting.mode == "invitation" or study.simulated:
        return respond(Page("invitation_only"), study, status=403)
    if study.state == Study.State.PAUSED:
        return respond(Page("not_open", {"paused": True}, refresh=3 * WAIT_SECONDS), study)
    page = instructions_page(rules)
    page.context |= {"visit": given.get("visit") or secrets.token_hex(16), "prolific": prolific}
    if by_prolific and not prolific:
        page.context |= {"asks_id": True, "bad_id": request.method == "POST"}
    elif request.method == "POST":
        if throttle.hit(f"entry:{throttle.client_address(request)}", 60) <= settings.REGEN_ENTRIES_PER_MINUTE:
            return welcome(request, admit_judge(study, given.get("visit", ""), prolific))
        page.context["busy"] = True
        return respond(page, study, status=429)
    return respond(page, study)


def returning_judge(request: HttpRequest, study: Study, prolific: dict[str, str] | None) -> Judge | None:
    if prolific:
        return study.judges.filter(
            external_id=prolific["PROLIFIC_PID"], entry__has_key="PROLIFIC_PID"
        ).first()
    token = request.COOKIES.get(COOKIE, "")
    return study.judges.filter(token=token).first() if token.isalnum() else None


def welcome(request: HttpRequest, admitted: Judge) -> HttpResponse:
    response = see_other(admitted.path)
    response.set_cookie(
        COOKIE,
        admitted.token,
        COOKIE_SECONDS,
        path=request.path,
        secure=request.is_secure(),
        httponly=True,
        samesite="Lax",
    )
    return response


urlpatterns = [
    re_path(r"^j/(?P<token>[0-9a-f]{32})/$", judge, name="judge"),
    re_path(r"^judge/(?P<token>[0-9a-f]{32})/$", entry, name="judge-entry"),
]
