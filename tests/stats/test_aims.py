"""Aims: the choice of pairs against brute force, and studies with one through the real assignment code."""

import io
from itertools import combinations, permutations, product

import numpy as np
import pytest

from evaluation.config.study import parse_config
from evaluation.judging.launch import close_seats, open_seats
from evaluation.judging.progress import study_progress
from evaluation.judging.screening.standing import exclude_judge
from evaluation.judging.session.assignment import is_full
from evaluation.judging.simulation.scripted import add_scripted_judge, answer_one, run_judge
from evaluation.judging.status import study_status
from evaluation.judging.tasks.layout import build_tasks
from evaluation.models import Output, System
from evaluation.reports.exports import export_study
from evaluation.reports.results import study_results
from regen_core.errors import InputError
from regen_core.report.planning import describe_plan
from regen_core.report.prose.finding import describe_finding
from regen_core.report.prose.methods import describe_analysis
from regen_core.stats import Design, Judgement, Judgements, Stopping, analyse
from regen_core.stats.aims.choosing import Aim, Evidence, choose_pairs
from regen_core.stats.importing import analyse_file
from regen_core.stats.planning import PlanRequest, plan_study
from regen_core.text.files import Upload
from tests.factories import UNSCREENED, make_study


def answers_to(top, size):
    """Each possible answer, as the wins that it claims."""
    if top is None:
        return [list(combinations(order, 2)) for order in permutations(range(size))]
    return [list(product(best, set(range(size)) - set(best))) for best in combinations(range(size), top)]


@pytest.mark.parametrize("top", [1, 2, 3, None])
def test_pairs_are_handed_out_while_an_answer_can_still_be_shown(top):
    rng, aim, seen = np.random.default_rng(1), Aim(top, 0.05), set()
    for _ in range(400):
        state = np.triu(rng.choice([1, 2, 3, 4], (5, 5), p=[0.65, 0.1, 0.2, 0.05]), 1)
        shown, room = (state == 1) | (state == 2).T, (state == 3) | (state == 3).T
        chosen = choose_pairs(aim, Evidence(20.0 * shown, rng.integers(9, size=(5, 5)) * 1.0), room)
        settled = any(all(shown[win] for win in wins) for wins in answers_to(top, 5))
        possible = any(all((shown | room)[win] for win in wins) for wins in answers_to(top, 5))
        assert (aim.answer(shown) is not None) == settled
        assert not (chosen & ~room).any() and (chosen == chosen.T).all()
        if possible or top == 1:
            assert chosen.any() == (possible and not settled)
        seen.add((settled, possible))
    assert len(seen) == 3


def analyse_wins(wins, aim, top, judges=16):
    """Each judge gives each of these wins three times, on items of their own."""
    names = [f"j{number}" for number in range(judges)]
    rows = [Judgement(j, f"{j}.{n}", *win, "1") for j in names for win in wins for n in range(3)]
    return analyse(Judgements.from_rows(rows), Design(stopping=Stopping(judges=names, aim=aim, top=top)))


@pytest.mark.parametrize(
    ("wins", "aim", "top", "finding"),
    [
        ("ba bc bd", "best", 1, "Judges preferred b to each of the other 3 systems (p"),
        ("ca cb da db", "top", 2, "Judges preferred c and d to each of the other 2 systems (p"),
        ("cb ca ba", "order", None, "Judges preferred each system to every later one in the order c, b, a"),
        ("ab bc ca", "best", 1, "The judges did not settle the best of the 3 systems"),
        ("ab bc ca", "order", None, "The judges did not settle the whole order of the 3 systems"),
    ],
)
def test_the_finding_answers_the_aim(wins, aim, top, finding):
    results = analyse_wins(wins.split(), aim, top)
    assert describe_finding(results).startswith(finding)
    assert ("aim_open" in [note["code"] for note in results["notes"]]) != results["aim"]["settled"]


def test_the_winner_head_to_head_ranks_first_whatever_the_strengths():
    judges = [f"j{number}" for number in range(40)]
    wins = ["ab"] * 4 + ["ba"] * 2 + ["ac"] * 4 + ["ca"] * 2 + ["bc"] * 40
    rows = [Judgement(j, f"{j}.{n}", *win, "1") for j in judges for n, win in enumerate(wins)]
    table = Judgements.from_rows(rows)
    assert analyse(table)["ranking"]["systems"][0]["name"] == "b"
    results = analyse(table, Design(stopping=Stopping(judges=judges, aim="best", top=1)))
    first = results["ranking"]["systems"][0]
    assert (first["name"], first["rank"], first["rank_range"], results["contenders"]) == (
        "a",
        1,
        [1, 1],
        ["a"],
    )


def scripted(*wins, key="choice", **others):
    """A judge who gives these wins, and otherwise a tie."""

    def choose(assignment):
        a, b = assignment.task.lineup.names[:: -1 if assignment.order == "10" else 1]
        return {key: "1" if a + b in wins else "2" if b + a in wins else "tie"} | {
            other: judge(assignment)["choice"] for other, judge in others.items()
        }

    return choose


def aimed(count=60, systems="abcd", **config):
    config = {"stopping": {"aim": "best", "alpha": 0.5}, "pairs_per_judge": 6} | config
    return make_study(count, systems, simulated=True, screening=UNSCREENED, **config)


def judge_all(study, choose):
    while not is_full(study):
        assert run_judge(study, choose).regular_answers
    assert study_progress(study).complete and study_status(study) == "complete"
    return study_results(study)


C_WINS = scripted("ca", "cb", "cd", "ec")


@pytest.mark.slow
@pytest.mark.django_db
def test_a_study_judges_only_the_leaders_pairs_and_stops_when_it_has_won_them():
    study = aimed()
    results = judge_all(study, C_WINS)
    assert (results["aim"]["tiers"], study_progress(study).aim) == ([["c"], ["a", "b", "d"]], "settled")
    assert [pair["ties"] for pair in results["pairs"] if "c" not in (pair["a"], pair["b"])] == [1, 1, 1]
    assert sum(pair["verdict"].endswith("_better") for pair in results["pairs"]) == 3
    assert "The aim was settled" in describe_analysis(results) and "|aim:top-1|" in results["signature"]
    archive = io.BytesIO(b"".join(export_study(study, "archive").chunks))
    assert analyse_file(Upload("study.zip", archive)) == results

    for judge in study.judges.all()[:3]:
        exclude_judge(judge, "a test")
    assert (study_progress(study).aim, study_status(study)) == ("open", "running")
    assert not study_results(study)["aim"]["settled"]
    assert judge_all(study, C_WINS)["contenders"] == ["c"]


@pytest.mark.slow
@pytest.mark.django_db
def test_an_added_system_reopens_the_aim_and_withdrawing_it_settles_it_again():
    study = aimed()
    judge_all(study, C_WINS)
    before, system = parse_config(study.config), study.systems.create(name="e", position=4)
    Output.objects.bulk_create(
        Output(system=system, item=i, text="e") for i in study.items.filter(sampled=True)
    )
    config = parse_config(study.config | {"systems": [*study.config["systems"], {"name": "e", "file": "e"}]})
    build_tasks(study, config)
    open_seats(study, config)
    assert study_progress(study).aim == "open"
    assert judge_all(study, scripted("ca", "cb", "cd", "ea", "eb", "ec", "ed"))["contenders"] == ["e"]
    study.systems.filter(name="e").update(status=System.Status.WITHDRAWN)
    close_seats(study, before, study.tasks.filter(lineup__members__system=system))
    assert (study_progress(study).aim, study_results(study)["contenders"]) == ("settled", ["c"])


@pytest.mark.django_db
def test_equal_leaders_end_the_study_at_their_quota():
    study = aimed(24, "abc")
    results = judge_all(study, scripted("ac", "bc"))
    assert (study_progress(study).aim, results["pairs"][0]["ties"]) == ("unsettled", 24)
    assert describe_finding(results).endswith("a and b are in the running.")


@pytest.mark.django_db
def test_a_study_goes_on_when_a_judge_who_never_finishes_fills_the_chosen_pairs():
    study = aimed(3, pairs_per_judge=50)
    # Such a judge may leave the chosen pairs full, with no review since.
    study.tasks.exclude(lineup=study.lineups.first()).update(active=False)
    leaver = add_scripted_judge(study, "quitter", 0)
    assert all(answer_one(leaver, C_WINS) for _ in range(3))
    assert study_status(study) == "running" and not study_progress(study).complete and not is_full(study)
    assert run_judge(study, C_WINS).regular_answers


@pytest.mark.django_db
def test_only_the_primary_question_settles_anything():
    questions = [{"key": key, "kind": "preference", "text": f"Which is {key}?"} for key in ("best", "apt")]
    for slug, stopping in enumerate([{"enabled": True, "alpha": 0.5}, {"aim": "best", "alpha": 0.5}]):
        study = aimed(
            30, "ab", slug=f"s{slug}", questions=questions, stopping=stopping, judgements_per_pair=1
        )
        results = judge_all(study, scripted(key="best", apt=scripted("ab")))
        assert results["questions"][1]["pairs"][0]["verdict"] == "a_better"
        assert results["judgements"] == 30 and not study.lineups.exclude(settled_at=None)


def configure(**config):
    systems = [{"name": name, "file": name} for name in "abc"]
    return parse_config({"slug": "s", "systems": systems, **config})


def test_an_aim_brings_its_own_defaults():
    config = configure(stopping={"top": 2}, recruiting={"mode": "invitation"})
    assert (config.stopping.has_aim, config.pairs_per_judge, config.judgements_per_pair) == (True, 12, 1)
    assert parse_config(config.to_dict()) == config
    assert configure(stopping={"aim": "best", "enabled": False}).judgements_per_pair == 5


@pytest.mark.parametrize(
    ("config", "message"),
    [
        ({"stopping": {"aim": "top"}}, "needs a number of systems"),
        ({"stopping": {"aim": "best", "top": 2}}, "Only the aim “top”"),
        ({"stopping": {"top": 3}}, "only 3 systems"),
        ({"stopping": {"aim": "best"}, "baseline": "a"}, "among all pairs"),
        ({"stopping": {"aim": "best"}, "panel": ["x"]}, "panel"),
    ],
)
def test_an_aim_that_cannot_work_is_refused(config, message):
    with pytest.raises(InputError, match=message):
        configure(**config).require_complete()


@pytest.mark.slow
def test_the_planner_allows_for_the_choosing(monkeypatch):
    monkeypatch.setattr("regen_core.stats.planning.aims.AIM_JUDGES_IN_ALL", 500)
    plan = plan_study(PlanRequest(systems=8, preference=0.7, aim="best"))
    assert plan["power"] >= 0.8 and plan["aim"]["median_judgements"] <= plan["judgements"]
    assert plan["judgements"] < plan_study(PlanRequest(systems=8, preference=0.7))["judgements"] / 4
    assert describe_plan(plan)[0].startswith("To find the best of 8 systems")
    assert plan_study(PlanRequest(systems=8, aim="best", sentences=10))["power"] == 0
    with pytest.raises(InputError, match="from 4 to 40 systems"):
        PlanRequest(systems=3, top=3)
