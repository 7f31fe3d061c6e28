"""Optional stopping, through the real assignment code."""

import io

import pytest

from evaluation.judging.scripted import run_judge
from evaluation.judging.standing import exclude_judge, reinstate_judge
from evaluation.reports.exports import export_study
from evaluation.reports.results import study_results
from regen_core.stats.importing import analyse_file
from regen_core.text.files import Upload
from tests.factories import UNSCREENED, counted, make_study

pytestmark = pytest.mark.django_db


def prefer_charlie(assignment):
    """Charlie always wins; alpha and bravo always tie."""
    if assignment.comparison.matchup.b.name != "charlie":
        return "tie"
    return "1" if assignment.swapped else "2"


def settled(study):
    return [str(matchup) for matchup in study.matchups.exclude(settled_at=None)]


@pytest.fixture
def study():
    """Judged until charlie's two pairs are settled."""
    study = make_study(
        80, simulated=True, judgements_per_pair=1, screening=UNSCREENED, stopping={"enabled": True}
    )
    while len(settled(study)) < 2:
        assert run_judge(study, prefer_charlie).regular_answers == 18
    return study


def test_settled_pairs_take_no_more_judges_and_the_open_one_gets_its_quota(study):
    before = [pair["b_wins"] for pair in study_results(study)["pairs"]]
    while run_judge(study, prefer_charlie).regular_answers:
        pass
    results = study_results(study)
    assert [pair["b_wins"] for pair in results["pairs"]] == before
    assert (results["status"], results["pairs"][0]["ties"]) == ("finished", 80)
    assert counted(study).count() < 240
    assert [(pair["verdict"], pair["test"], pair["sequential"]["settled"]) for pair in results["pairs"]] == [
        ("all_ties", "sequential", False),
        *[("b_better", "sequential", True)] * 2,
    ]
    table = analyse_file(Upload("study.csv", io.BytesIO(b"".join(export_study(study).chunks))))
    assert table["notes"][0]["code"] == "stopping_ignored"
    archive = io.BytesIO(b"".join(export_study(study, "archive").chunks))
    assert analyse_file(Upload("study.zip", archive)) == results


def test_a_pair_reopens_when_its_evidence_is_excluded(study):
    judge = study.judges.first()
    exclude_judge(judge, "a test")
    assert settled(study) == []
    assert not study.comparisons.filter(active=False).exists()
    assert not any(pair["sequential"]["settled"] for pair in study_results(study)["pairs"])
    reinstate_judge(judge, "a test")
    run_judge(study, prefer_charlie)
    assert len(settled(study)) == 2
    assert study.events.filter(action="reopened a pair").count() == 2
