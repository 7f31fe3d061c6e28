"""Optional stopping, through the real assignment code."""

import io

import pytest

from evaluation.config.study import parse_config
from evaluation.judging.launch import open_seats
from evaluation.judging.screening.standing import exclude_judge, reinstate_judge
from evaluation.judging.simulation.scripted import run_judge
from evaluation.judging.tasks.layout import build_tasks
from evaluation.models import Output
from evaluation.reports.exports import export_study
from evaluation.reports.results import study_results
from regen_core.stats.importing import analyse_file
from regen_core.text.files import Upload
from tests.factories import UNSCREENED, Visitor, counted, make_study, walk_away

pytestmark = pytest.mark.django_db


def prefer_charlie(assignment):
    """Charlie always wins; alpha and bravo always tie."""
    if assignment.task.lineup.names[1] != "charlie":
        return {"choice": "tie"}
    return {"choice": "1" if assignment.order == "10" else "2"}


def settled(study):
    return [str(matchup) for matchup in study.lineups.exclude(settled_at=None)]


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
    assert not study.tasks.filter(active=False).exists()
    assert not any(pair["sequential"]["settled"] for pair in study_results(study)["pairs"])
    reinstate_judge(judge, "a test")
    run_judge(study, prefer_charlie)
    assert len(settled(study)) == 2
    assert study.events.filter(action="reopened a pair").count() == 2


def test_reinstating_a_judge_gives_back_their_answers_on_settled_pairs(study):
    # With weaker evidence now enough, the pairs stay settled without this judge.
    study.rules["stopping"]["alpha"] = 0.5
    study.save()
    judge, before = study.judges.first(), counted(study).count()
    exclude_judge(judge, "a slip of the mouse")
    assert len(settled(study)) == 2
    reinstate_judge(judge, "a slip of the mouse")
    assert counted(study).count() == before


def test_a_lapsed_pair_is_not_shown_again_once_it_is_settled():
    study = make_study(screening=UNSCREENED)
    visitor = Visitor(study)
    first = visitor.assignment
    walk_away(visitor)
    first.task.lineup.tasks.update(active=False)
    assert visitor.load().assignment.task.lineup != first.task.lineup


def test_a_pair_reopens_when_added_systems_raise_the_evidence_that_it_needs(study):
    added = [{"name": f"late {number}", "file": "late.txt"} for number in range(5)]
    for position, options in enumerate(added, 3):
        system = study.systems.create(name=options["name"], position=position)
        items = study.items.filter(sampled=True)
        Output.objects.bulk_create(Output(system=system, item=item, text=system.name) for item in items)
    config = parse_config(study.config | {"systems": study.config["systems"] + added})
    build_tasks(study, config)
    open_seats(study, config)
    assert not any(pair["sequential"]["settled"] for pair in study_results(study)["pairs"])
    assert settled(study) == []
