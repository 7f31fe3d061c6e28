"""What the finding, captions, methods paragraph and datasheet say of a study in each of its states."""

import io
import re
from typing import NamedTuple

import pytest

from evaluation.judging.launch import set_state
from evaluation.judging.screening.standing import erase_judge, exclude_judge, reinstate_judge
from evaluation.judging.status import study_status
from evaluation.models import Judgement
from evaluation.reports.exports import export_study
from evaluation.reports.exports.datasheet import render_datasheet
from evaluation.reports.methods import describe_methods
from evaluation.reports.results import study_results
from evaluation.studies.extending import add_judgements
from evaluation.studies.launch import launch_study
from regen_core.report.prose.finding import describe_finding
from regen_core.report.prose.methods import describe_analysis
from regen_core.report.tables.building import build_tables
from regen_core.report.writers.text import render_text
from regen_core.stats import Design, Judgements, analyse
from regen_core.stats import Judgement as Row
from regen_core.stats.importing import analyse_file
from regen_core.text.files import Upload
from tests.factories import UNSCREENED, Visitor, make_study, sentences
from tests.reports.conftest import favour_later_systems
from tests.studies.making import make

pytestmark = pytest.mark.django_db

STEPS = {
    "launch": launch_study,
    "judge": lambda study: favour_later_systems(Visitor(study)),
    "pause": lambda study: set_state(study, "paused"),
    "resume": lambda study: set_state(study, "running"),
    "close": lambda study: set_state(study, "closed"),
    "extend": lambda study: add_judgements(study, 3),
    "exclude": lambda study: exclude_judge(study.judges.earliest("id"), "asleep"),
    "reinstate": lambda study: reinstate_judge(study.judges.earliest("id"), "awake"),
    "erase": lambda study: erase_judge(study.judges.earliest("id")),
}
#: For each claim, its mark in a caption and its words in the methods paragraph.
CLAIMS = {
    "draft": ("not launched", None),
    "running": ("still running", "was still running"),
    "paused": ("paused", "was paused"),
    "early": ("closed early", "closed early"),
    "extended": ("extended", "After launch we raised"),
    "cleaned": (None, "We removed judges afterwards"),
    "excluded": (None, "excluded by hand"),
    "reinstated": (None, "reversed by hand"),
    "erased": (None, "We erased"),
}
FULL = "launch judge judge"


class State(NamedTuple):
    history: str
    badge: str
    status: str
    judgements: int
    claims: str = ""


STATES = {
    "draft": State("", "draft", "draft", 0, "draft"),
    "launched": State("launch", "running", "running", 0, "running"),
    "running": State("launch judge", "running", "running", 6, "running"),
    "paused": State("launch judge pause", "paused", "paused", 6, "paused"),
    "complete": State(FULL, "complete", "finished", 12),
    "complete and paused": State(f"{FULL} pause", "complete", "finished", 12),
    "complete no more": State(f"{FULL} exclude", "running", "running", 6, "running excluded"),
    "closed": State(f"{FULL} close", "closed", "finished", 12),
    "closed early": State("launch judge close", "closed early", "closed_early", 6, "early"),
    "closed empty": State("launch close", "closed early", "closed_early", 0, "early"),
    "extended": State(f"{FULL} extend", "running", "running", 12, "running extended"),
    "extended and complete": State(f"{FULL} extend judge", "complete", "finished", 18, "extended"),
    "cleaned after closing": State(f"{FULL} close exclude", "closed", "finished", 6, "cleaned excluded"),
    "erased after closing": State(f"{FULL} close erase", "closed", "finished", 6, "cleaned erased"),
    "cleaning undone": State(f"{FULL} close exclude reinstate", "closed", "finished", 12, "reinstated"),
    "cleaned and reopened": State(
        f"{FULL} close exclude resume", "running", "running", 6, "running excluded"
    ),
    "cleaned, reopened and closed": State(
        f"{FULL} close exclude resume close", "closed early", "closed_early", 6, "early excluded"
    ),
    "cleaned after closing early": State(
        f"{FULL} extend close exclude", "closed early", "closed_early", 6, "early excluded extended"
    ),
}


def study_after(history):
    texts = {f"{name}.txt": "\n".join(f"{line} {name}" for line in sentences(6)) for name in "ab"}
    study = make(texts, judgements_per_pair=2, screening=UNSCREENED)
    for step in history.split():
        STEPS[step](study)
        study.refresh_from_db()
    return study


def claims_in(text, part):
    return {claim for claim, words in CLAIMS.items() if words[part] and words[part] in text}


def told(state, part):
    return {claim for claim in state.claims.split() if CLAIMS[claim][part]}


@pytest.mark.parametrize("state", STATES.values(), ids=STATES)
def test_every_statement_fits_the_state(state, admin_client):
    study = study_after(state.history)
    results = study_results(study)
    assert (results["status"], results["judgements"]) == (state.status, state.judgements)
    assert study_status(study).label == state.badge
    assert f">{state.badge}</span></h1>" in admin_client.get("/studies/s/results/").text
    provisional = state.status in ("draft", "running", "paused")
    assert bool(re.search(r"^So far| yet\b", describe_finding(results))) == provisional
    assert ("still running" in render_text(results)) == (state.status == "running")
    for table in build_tables(results):
        assert claims_in(table.caption, 0) == told(state, 0), table.key
    methods = describe_methods(study, results)
    assert claims_in(methods, 1) == told(state, 1)
    assert ("Judges saw" in methods) == ("We tested" in methods) == bool(state.judgements)
    if study.launched_at:
        assert_figures_are_the_records(study, methods, render_datasheet(study, results))
        archive = b"".join(export_study(study, "archive").chunks)
        assert analyse_file(Upload("s.zip", io.BytesIO(archive))) == results


def assert_figures_are_the_records(study, methods, datasheet):
    counted = Judgement.objects.of(study).counted()
    judges = counted.values("assignment__judge").distinct().count()
    planned = 6 * study.config["judgements_per_pair"]
    if counted:
        assert f"rests on {counted.count()} judgements by {judges} judge" in methods
        assert f"Of {study.judges.count()} judge" in methods
        assert f"judged by {planned // 6} different judges" in methods
    for text in (methods, datasheet):
        shortfall = re.findall(r"(?:with|left) (\d+) of (?:its )?(\d+)", text)
        assert shortfall == [(str(counted.count()), str(planned))] * (counted.count() < planned)
    assert f"whose answers count.** {judges}\n" in datasheet
    assert ("holds no answers" in datasheet) == (not counted)


def test_an_upload_claims_nothing_that_its_file_cannot_show():
    table = b"".join(export_study(study_after(FULL)).chunks)
    results = analyse_file(Upload("votes.csv", io.BytesIO(table)))
    methods = describe_analysis(results)
    assert claims_in(methods, 1) == claims_in(render_text(results), 0) == set()
    assert "declared" not in methods
    assert "no direction is on record" in methods


def test_holm_spans_the_pairs_that_were_tested():
    rows = [Row(f"j{n % 7}", f"s{n // 7}", "a", b, "12"[n % 3 > 0]) for b in "bc" for n in range(70)]
    results = analyse(Judgements.from_rows(rows), Design(systems=list("abcd")))
    assert len(results["pairs"]) == 6
    assert "Holm's correction across the 2 tests" in describe_analysis(results)


def test_a_panel_is_named_and_agreement_is_given_both_ways():
    study = study_after(FULL)
    results = study_results(study)
    for text in (describe_methods(study, results), render_datasheet(study, results)):
        assert "these 2 judges on new sentences, not for judges in general" in text
        assert "by side of the screen" in text
        assert "by winning system" in text


def test_a_judge_still_at_work_is_not_called_excluded():
    study = make_study(screening={"quiz": 0})
    Visitor(study).work()
    assert not Visitor(study).work(3).judge.qualified
    results = study_results(study)
    methods = describe_methods(study, results)
    assert "Of 2 judges who started, none was excluded and 1 had not completed screening." in methods
    assert "set aside" not in methods
    assert [judge["excluded"] for judge in results["judges"]] == [False, False]


def test_sentences_without_a_judgement_are_accounted_for():
    first = sentences(20)[0]
    study = make_study(
        systems=("a", "b"), text=lambda index, original: original + "!" * index * (original != first)
    )
    Visitor(study).work()
    results = study_results(study)
    for text in (describe_methods(study, results), " ".join(render_text(results).split())):
        assert re.search("9 of the 10 sentences.* same text", text)


@pytest.mark.parametrize(("sample", "drawn"), [(4, True), (6, False), (100, False)])
def test_a_sample_is_called_random_only_if_it_was_drawn(sample, drawn):
    texts = {f"{name}.txt": "\n".join(f"{line} {name}" for line in sentences(6)) for name in "ab"}
    launch_study(study := make(texts, sentences={"sample": sample}))
    Visitor(study).work()
    assert ("at random" in describe_methods(study, study_results(study))) == drawn


def test_the_dates_are_those_of_the_first_and_last_answers():
    study = study_after(FULL)
    for answer, day in (
        (Judgement.objects.earliest("id"), "2001-02-03"),
        (Judgement.objects.latest("id"), "2101-04-05"),
    ):
        Judgement.objects.filter(pk=answer.pk).update(answered_at=f"{day}T12:00Z")
    assert "from 3 February 2001 to 5 April 2101" in describe_methods(study, study_results(study))


def test_the_text_download_has_the_methods():
    assert b"We compared 2 systems" in b"".join(export_study(study_after(FULL), "text").chunks)
