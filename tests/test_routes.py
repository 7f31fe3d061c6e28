"""Every route, as each kind of visitor. A new route fails here until ROUTES says who may use it."""

import copy
import re

import pytest
from django.contrib.auth.models import User
from django.db import connection, transaction
from django.test import Client
from django.test.utils import CaptureQueriesContext
from django.urls import get_resolver

from evaluation.judging.pay.ledger import record_arrival
from evaluation.judging.pay.payments import make_batch
from evaluation.models import ApiToken
from evaluation.site.tokens import create_token
from evaluation.studies.jobs.asking import ask_to_export
from evaluation.studies.jobs.running import run_next_job
from evaluation.studies.launch import launch_study
from evaluation.views.studies.actions import ACTIONS
from evaluation.views.studies.forms.systems import KINDS
from evaluation.views.studies.steps import FORMS
from tests.factories import UNSCREENED, Visitor
from tests.studies.admin import attach
from tests.studies.making import make

pytestmark = pytest.mark.django_db

# The study is shared with the researcher, and not with the outsider, who is a researcher too.
ADMINS = {"admin"}
READERS = ADMINS | {"researcher"}
ACCOUNTS = READERS | {"outsider"}
ANYONE = ACCOUNTS | {"judge", "stranger"}
# These things belong to the researcher, so not even an admin reaches them.
OWNER = {"researcher"}

ROUTES = {
    "": {"GET": ANYONE},
    "^j/(?P<token>[0-9a-f]{32})/$": {"GET POST": ANYONE},
    "^judge/(?P<token>[0-9a-f]{32})/$": {"GET POST": ANYONE},
    # These have no file to serve here. tests/showing/test_media.py has those who get one.
    "^j/(?P<token>[0-9a-f]{32})/media/(?P<number>[0-9]{1,9})/(?P<place>[0-9])/$": {},
    "studies/<slug:slug>/media/<str:text>/": {},
    "^health/?$": {"GET": ANYONE},
    "login/": {"GET POST": ANYONE},
    "logout/": {"POST": ANYONE},
    "password/": {"GET POST": ACCOUNTS},
    "example/": {"GET": ANYONE},
    "results.css": {"GET": ANYONE},
    "plan/": {"GET": ACCOUNTS},
    "try/": {"GET POST": ACCOUNTS},
    "jobs/<int:number>/": {"GET": OWNER},
    "jobs/<int:number>/file/": {"GET": OWNER},
    "jobs/<int:number>/cancel/": {"POST": OWNER},
    "analyse/": {"GET POST": ACCOUNTS},
    "analyse/<slug:token>/": {"GET": OWNER},
    "analyse/<slug:token>/downloads/<slug:format>/": {"GET": OWNER},
    "analyse/<slug:token>/remove/": {"POST": OWNER},
    "tokens/": {"GET POST": ACCOUNTS},
    "tokens/<int:token>/revoke/": {"POST": OWNER | ADMINS},
    "studies/": {"GET": ACCOUNTS},
    "studies/new/": {"GET POST": ADMINS},
    "studies/<slug:slug>/": {"GET": READERS},
    "studies/<slug:slug>/progress/": {"GET": READERS},
    "studies/<slug:slug>/added/": {"GET": ADMINS},
    "studies/<slug:slug>/study.toml": {"GET": READERS},
    "studies/<slug:slug>/study.zip": {"GET": READERS},
    "studies/<slug:slug>/actions/<slug:action>/": {"POST": ADMINS},
    "studies/<slug:slug>/setup/<slug:step>/": {"GET POST": ADMINS},
    "studies/<slug:slug>/setup/review/": {"GET POST": ADMINS},
    "studies/<slug:slug>/tables/<int:file>/": {"GET POST": ADMINS},
    "studies/<slug:slug>/systems/<int:position>/": {"GET POST": ADMINS},
    "studies/<slug:slug>/systems/new/<slug:kind>/": {"GET POST": ADMINS},
    "studies/<slug:slug>/results/": {"GET": READERS},
    "studies/<slug:slug>/sentences/": {"GET": READERS},
    "studies/<slug:slug>/downloads/": {"GET": READERS},
    "studies/<slug:slug>/downloads/<slug:format>/": {"GET": READERS},
    "studies/<slug:slug>/judges/": {"GET": READERS},
    "studies/<slug:slug>/judges/<slug:pseudonym>/": {"GET POST": ADMINS},
    "studies/<slug:slug>/invitations/": {"GET POST": ADMINS},
    "studies/<slug:slug>/payments/": {"GET POST": ADMINS},
    "studies/<slug:slug>/payments/<int:number>/": {"GET POST": ADMINS},
    "studies/<slug:slug>/participants/<slug:digest>/": {"GET POST": ADMINS},
    "studies/<slug:slug>/models/": {"GET": READERS, "POST": ADMINS},
    "studies/<slug:slug>/models/progress/": {"GET": READERS},
    "api/studies/<slug:slug>/models": {"GET": READERS, "POST": ADMINS},
    "api/studies/<slug:slug>/models/upload": {"POST": ADMINS},
    "api/studies/<slug:slug>/models/start": {"POST": ADMINS},
    "api/studies/<slug:slug>/models/stop": {"POST": ADMINS},
    "api/studies/<slug:slug>/models/remove": {"POST": ADMINS},
    "api/": {"GET": ANYONE},
    "api/docs": {"GET": ANYONE},
    "api/openapi.json": {"GET": ANYONE},
    "api/jobs/<int:id>": {"GET": OWNER},
    "api/jobs/<int:id>/file": {"GET": OWNER},
    "api/studies": {"GET": ACCOUNTS, "POST": ADMINS},
    "api/studies/import": {"POST": ADMINS},
    "api/studies/<slug:slug>": {"GET": READERS, "DELETE": ADMINS},
    "api/studies/<slug:slug>/review": {"POST": ADMINS},
    "api/studies/<slug:slug>/launch": {"POST": ADMINS},
    "api/studies/<slug:slug>/pause": {"POST": ADMINS},
    "api/studies/<slug:slug>/resume": {"POST": ADMINS},
    "api/studies/<slug:slug>/close": {"POST": ADMINS},
    "api/studies/<slug:slug>/cancel": {"POST": ADMINS},
    "api/studies/<slug:slug>/retry": {"POST": ADMINS},
    "api/studies/<slug:slug>/systems": {"POST": ADMINS},
    "api/studies/<slug:slug>/withdraw": {"POST": ADMINS},
    "api/studies/<slug:slug>/extend": {"POST": ADMINS},
    "api/studies/<slug:slug>/compare": {"POST": ADMINS},
    "api/studies/<slug:slug>/finish": {"POST": ADMINS},
    "api/studies/<slug:slug>/progress": {"GET": READERS},
    "api/studies/<slug:slug>/results": {"GET": READERS},
    "api/studies/<slug:slug>/export": {"GET": READERS},
    "api/studies/<slug:slug>/bundle": {"GET": READERS},
}
WRITES = re.compile(r"(INSERT INTO|UPDATE|DELETE FROM) \W?(?!evaluation_apitoken)evaluation_")


def every_route(patterns=None, prefix=""):
    for each in get_resolver().url_patterns if patterns is None else patterns:
        if hasattr(each, "url_patterns"):
            yield from every_route(each.url_patterns, prefix + str(each.pattern))
        else:
            yield prefix + str(each.pattern)


def test_every_route_is_listed():
    assert {route for route in every_route() if not route.startswith("admin/")} == set(ROUTES)


class Site:
    """A launched study and a draft, each visitor's client, and a real value for each part of a path."""

    def __init__(self):
        users = {name: User.objects.create_user(name, is_staff=name == "admin") for name in ACCOUNTS}
        files = {"t.csv": "a,b\nsecret one,secret two\n"}
        options = {"systems": [{"name": name, "file": "t.csv"} for name in "ab"], "screening": UNSCREENED}
        self.study, self.draft = make(files, **options), make(files, slug="draft", **options)
        launch_study(self.study)
        crowd = make(files, slug="crowd", recruiting={"mode": "prolific"}, **options)
        launch_study(crowd)
        self.participant = record_arrival(crowd, "a" * 24, "closed")
        make_batch(crowd, "approval")
        users["researcher"].shared_studies.add(self.study, self.draft, crowd)
        visitor = Visitor(self.study).work()
        self.judge = visitor.judge
        self.export = ask_to_export(self.study, "csv", users["researcher"], identities=False, secrets=False)
        run_next_job()
        self.clients = {"stranger": Client(), "judge": visitor.client}
        visitor.client.defaults["HTTP_AUTHORIZATION"] = f"Bearer {self.judge.token}"
        for name, user in users.items():
            self.clients[name] = Client(headers={"Authorization": f"Bearer {create_token(user, name)}"})
            self.clients[name].force_login(user)

    def paths(self, route):
        if "/media/" in route:
            return [f"{self.judge.path}media/1/1/" if route.startswith("^") else "/studies/s/media/t.csv/"]
        if route.startswith("^"):
            return [{"^j/": self.judge.path, "^ju": self.study.judge_path, "^he": "/health"}[route[:3]]]
        values = {
            "slug": ["draft" if re.search("/(setup|tables|systems)/", route) else "s"],
            "action": ACTIONS,
            "step": FORMS,
            "kind": KINDS,
            "format": ["json"] if route.startswith("analyse") else ["csv", "archive", "latex"],
            "pseudonym": [self.judge.pseudonym],
            "file": [self.draft.files.get().pk],
            "position": [0],
            "number": [self.export.pk if route.startswith("jobs") else 1],
            "id": [self.export.pk],
            "digest": [self.participant.digest],
            "token": [ApiToken.objects.get(name="researcher").pk],
        }
        if re.search("/(payments|participants)/", route):
            values["slug"] = ["crowd"]
        if route.startswith("analyse/<"):
            table = attach({"j.csv": "judge,item,system_1,system_2,choice\nj,1,secret,b,1\n"})
            values["token"] = [
                self.clients["researcher"].post("/analyse/", {"file": table}).url.split("/")[2]
            ]
        paths = [f"/{route}"]
        for whole, name in re.findall(r"(<\w+:(\w+)>)", route):
            paths = [path.replace(whole, str(value)) for path in paths for value in values[name]]
        return paths

    def visit(self, role, method, path):
        """The response, its body and the study data that it wrote, all of which is then undone."""
        cookies = copy.deepcopy(self.clients[role].cookies)
        with transaction.atomic(), CaptureQueriesContext(connection) as queries:
            response = self.clients[role].generic(method, path)
            body = b"".join(response.streaming_content) if response.streaming else response.content
            transaction.set_rollback(True)
        self.clients[role].cookies = cookies
        return response, body, [query["sql"] for query in queries if WRITES.match(query["sql"])]


def is_refusal(response):
    to_login = response.status_code == 302 and "login/" in response.url
    return to_login or response.status_code in (401, 403, 404, 405)


def check(site, path, allowed):
    # The owner goes last, since their visit may remove the thing that the others are trying for.
    for role in sorted(ANYONE, key=lambda role: role in OWNER):
        for method in ("GET", "POST", "DELETE"):
            if method not in allowed and any(role in roles for roles in allowed.values()):
                continue
            response, body, writes = site.visit(role, method, path)
            visit = f"{method} {path} as {role} gave {response.status_code}"
            if role in allowed.get(method, ()):
                assert not is_refusal(response), visit
                assert response.status_code <= (303 if method == "GET" else 400), visit
            else:
                assert is_refusal(response), visit
                assert (writes, b"secret" in body) == ([], False), visit


def test_each_route_lets_in_only_those_listed():
    site = Site()
    for route, listed in ROUTES.items():
        for path in site.paths(route):
            check(
                site, path, {method: roles for methods, roles in listed.items() for method in methods.split()}
            )


def test_djangos_admin_turns_away_all_but_admins():
    site = Site()
    for route in every_route():
        if route.startswith("admin/") and route != "admin/login/":
            path = "/" + re.sub(r"\^?\(\?P<\w+>.*\)|<[\w:]+>", "evaluation" if "^" in route else "1", route)
            for role in ANYONE - ADMINS:
                response = site.visit(role, "GET", path.rstrip("$"))[0]
                assert is_refusal(response) or route == "admin/logout/", f"{path} as {role}"
    assert site.visit("admin", "GET", "/admin/evaluation/study/")[0].status_code == 200
    assert site.visit("admin", "GET", "/admin/auth/user/")[0].status_code == 403


def test_forms_refuse_a_post_from_another_site():
    site = Site()
    site.clients["admin"].handler.enforce_csrf_checks = True
    for route, allowed in ROUTES.items():
        if "POST" in " ".join(allowed) and not route.startswith(("^j", "api/")):
            response = site.visit("admin", "POST", site.paths(route)[0])[0]
            assert response.status_code == 403, route


def test_a_session_is_no_key_to_the_api(client):
    client.force_login(User.objects.create_user("admin", is_staff=True))
    assert client.get("/api/studies").status_code == 401
