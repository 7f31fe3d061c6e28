"""A site in mid-study, with every kind of question and of stored record. Scripts give all of its answers."""

import json
import tomllib
from random import Random

from django.contrib.auth.models import User
from django.test import Client

from benchmarks.sites import made_up_sentences
from evaluation.judging.pay.payments import Kind, State, make_batch, settle_batch
from evaluation.judging.rules import Rules
from evaluation.judging.screening.standing import exclude_judge
from evaluation.judging.session.answers import turn_of
from evaluation.judging.session.contents import contents_of
from evaluation.judging.session.entry import invite_judges
from evaluation.judging.simulation.pilot import assumed_strengths
from evaluation.judging.simulation.scripted import Script
from evaluation.models import Judge, Study
from evaluation.reports.exports import EXPORTS, WITH_ANSWERS, lacking_exports
from evaluation.site.tokens import create_token
from tests.examples import ROOT
from tests.model_judges.standin import KEY, StandIn
from tests.showing.making import image, recordings, zipped

NAMES = ("plain", "better", "best")
STUDIES = tomllib.loads((ROOT / "tests/releases/studies.toml").read_text())
STEPS = {"consent": {}, "intake": {"intake-english": "Fluent"}, "instructions": {}, "feedback": {}}


def texts(count=8):
    columns = [made_up_sentences(count, seed, words=7 + seed) for seed in range(5)]
    rows = zip(*columns, strict=True)
    lines = [
        f"{at},article{at // 2},{('news', 'chat')[at % 2]},{','.join(row)}" for at, row in enumerate(rows)
    ]
    return [f"id,doc_id,tag,source,original,{','.join(NAMES)}", *lines]


class Population:
    def __init__(self, site):
        self.site, self.random, self.left_open = site, Random(0), []
        site.run("user", "add", "admin", "--admin")
        site.run("user", "add", "researcher")
        self.token = create_token(User.objects.get(username="admin"), "fixture")
        self.client = Client(headers={"Host": "127.0.0.1", "Authorization": f"Bearer {self.token}"})
        (site.folder / "clips.zip").write_bytes(zipped(recordings()))
        (site.folder / "images.zip").write_bytes(zipped(recordings(make=image, ending="png")))

    def fill(self):
        self.fill_open()
        self.fill_paid()
        self.fill_panel()
        for slug, screens in {"ranked": 6, "aimed": 8, "heard": 4}.items():
            self.leave_open(slug, self.fill_invited(slug, screens))
        self.fill_invited("seen", 3)
        self.site.run("study", "close", "seen")
        self.fill_word_order()
        self.site.run("study", "clone", "open", "draft")
        self.site.run("study", "share", "experts", "researcher")
        Study.objects.exclude(launched_at=None).update(simulated=True)

    def create(self, slug):
        systems = [{"name": name, "file": "texts.csv", "column": name} for name in NAMES]
        corpus = (ROOT / "fixtures/corpus.txt").read_text().splitlines()
        self.site.create(
            {"slug": slug, "systems": systems} | STUDIES[slug], {"texts.csv": texts(), "corpus.txt": corpus}
        )
        return Study.objects.get(slug=slug)

    def fill_open(self):
        with StandIn() as server:
            self.site.env |= {"REGEN_ENDPOINT_LOCAL_URL": server.url, "REGEN_ENDPOINT_LOCAL_KEY": KEY}
            study = self.create("open")
            self.site.run("study", "models", "start", "open", "script")
        scores = [f"{at},{name},{self.random.random():.2f}" for at in range(8) for name in NAMES]
        (self.site.folder / "metric.csv").write_text("\n".join(["item,system,score", *scores]))
        self.site.run("study", "models", "upload", "open", "metric", self.site.folder / "metric.csv")
        for kind in ["perfect"] * 6 + ["same-button"]:
            self.work(self.enter(study), 99, kind)
        exclude_judge(study.judges.filter(qualified=True).first(), "To have one in the fixture")
        for name, screens in {"quiz": 2, "regular": 7, "undone": 8}.items():
            self.work(judge := self.enter(study), screens)
            if name == "undone":
                self.post(judge.path, undo=judge.assignments.filter(state="answered").latest("number").number)
            self.leave_open(name, judge)
        self.corrected = self.enter(study)
        while self.corrected.stage != Judge.Stage.FEEDBACK:
            self.post(self.corrected.path, **self.next_form(self.corrected, "random"))
            self.corrected.refresh_from_db()
        self.site.run("study", "extend", "open", "--system", "original", "--original")

    def fill_paid(self):
        study = self.create("paid")
        for number, (kind, screens) in enumerate(
            [("same-button", 99), *[("perfect", 99)] * 5, ("perfect", 6)]
        ):
            self.work(judge := self.enter(study, PROLIFIC_PID=f"{number:024x}"), screens, kind)
        self.leave_open("paid", judge)
        settle_batch(make_batch(study, Kind.APPROVAL), State.PAID)
        make_batch(study, Kind.BONUS)

    def fill_panel(self):
        for judge, screens in zip(self.create("experts").judges.order_by("id"), (99, 99, 10), strict=True):
            self.work(judge, screens, "careful")
        first = judge.assignments.earliest("number")
        self.post(judge.path, step="change", **self.form_for(first, "random"))
        self.leave_open("panel", judge)

    def fill_invited(self, slug, screens):
        for judge in invite_judges(self.create(slug), ["first", "second", "third", "fourth"]):
            self.work(judge, screens)
        return judge

    def fill_word_order(self):
        study = self.create("ordered")
        for screens in (99, 99, 99, 2):
            self.work(judge := self.enter(study), screens)
        self.leave_open("word order", judge)
        self.site.run("study", "compare", "ordered", "--launch")
        self.work(self.enter(Study.objects.get(slug="ordered-blind")), 8)

    def post(self, path, **form):
        response = self.client.post(path, form)
        assert response.status_code == 303 and "notice" not in response["Location"], (form, response.content)
        return response["Location"]

    def enter(self, study, **form):
        self.client.cookies.clear()
        path = self.post(study.judge_path, step="instructions", visit=str(self.random.random()), **form)
        return study.judges.get(token=path.split("/")[2])

    def work(self, judge, screens, kind="perfect"):
        while screens and (form := self.next_form(judge, kind)):
            self.post(judge.path, **form)
            screens -= "turn" in form

    def next_form(self, judge, kind="perfect"):
        self.client.get(judge.path)
        judge.refresh_from_db()
        if judge.stage in STEPS and not judge.ending:
            return {"step": judge.stage} | STEPS[judge.stage]
        assignment = judge.assignments.filter(state="open").first()
        return self.form_for(assignment, kind) if assignment and not judge.ending else None

    def form_for(self, assignment, kind):
        study = assignment.judge.study
        asked = Rules.of(study).questionnaire
        random = Random(0) if kind == "same-button" else self.random
        values = Script(kind, random, asked, assumed_strengths(study, 0.75))(assignment)
        form = asked.about(contents_of(assignment, study)[0]).fill(values)
        return form | {"turn": turn_of(assignment), "seconds": "4"}

    def leave_open(self, name, judge):
        page = {"name": name, "study": judge.study.slug, "path": judge.path, "form": self.next_form(judge)}
        assert "turn" in (page["form"] or {}), name
        self.left_open.append(page)

    def get(self, path):
        response = self.client.get(path)
        assert response.status_code == 200, (path, response.content)
        return response.getvalue().decode()

    def describe(self):
        """Return what the API says of each study, and its exports that hold single answers."""
        api, exports = {}, {}
        for study in Study.objects.exclude(launched_at=None):
            root = f"/api/studies/{study.slug}"
            api |= {root + part: json.loads(self.get(root + part)) for part in ("", "/progress", "/results")}
            for name, format in WITH_ANSWERS.items():
                if not format.binary and name not in lacking_exports(study):
                    exports[path] = self.get((path := f"{root}/export?format={name}") + "&secrets=true")
        formats = [name for name in EXPORTS if name not in lacking_exports(Study.objects.get(slug="experts"))]
        return {"token": self.token, "api": api, "exports": exports, "formats": formats} | {
            "feedback_page": self.corrected.path
        }

    def answer_open_pages(self):
        """Send the form of each open page, and return the pages with the rows that each added."""
        for page in self.left_open:
            export = f"/api/studies/{page['study']}/export?format=jsonl&secrets=true"
            before = {(r["judge"], r["answered_at"]) for r in map(json.loads, self.get(export).splitlines())}
            self.post(page["path"], **page["form"])
            rows = map(json.loads, self.get(export).splitlines())
            page["rows"] = [row for row in rows if (row["judge"], row.pop("answered_at")) not in before]
        return self.left_open
