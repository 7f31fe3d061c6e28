"""Panellists look back over their answers, and change them."""

import re

import pytest

from evaluation.judging.capacity import panel_links
from evaluation.judging.launch import set_state
from evaluation.judging.screening.standing import exclude_judge
from evaluation.models import Judgement
from evaluation.studies.extending import add_system, withdraw_system
from evaluation.studies.launch import launch_study
from tests.factories import UNSCREENED, Visitor, counted, make_study, reasons, sentences, walk_away
from tests.judging.test_forms import LABEL, LIKERT, checked, faulted
from tests.judging.test_screens import from_files
from tests.studies.making import uploads


def panel(**config):
    study = make_study(4, ("alpha", "bravo"), panel=["Ada", "Bo"], **config)
    return study, *(Visitor(path=path) for path in panel_links(study).values())


def go(visitor, query):
    return visitor._take(visitor.client.get(visitor.path + query, follow=True))


def choices(study):
    return [each.values["choice"] for each in counted(study).order_by("assignment")]


def test_a_change_replaces_the_answer_once_and_keeps_the_old_one():
    study, ada, _ = panel()
    first = ada.texts
    assert "My answers" in ada.work().page and ada.has("finished")
    assert "4 of 4 answered" in go(ada, "?answers").page and first[0] in ada.page
    assert go(ada, "?change=1").texts == first and re.search(r'value="1"[^>]*aria-current', ada.page)
    assert choices(study) == ["1"] * 4
    form = ada.form
    for _ in range(2):
        assert ada.send(form | {"choice": "2"}).has("saved")
    assert "earlier answer stands" in ada.send(form | {"choice": "tie"}).notice
    assert choices(study) == ["2", "1", "1", "1"] and reasons(study) == {"": 4, "undone": 1}
    go(ada, "?change=1").submit(choice="2")
    assert Judgement.objects.count() == 5 and ada.load().has("finished")


def test_an_incomplete_change_leaves_the_answer_standing():
    study, ada, _ = panel(questions=[LIKERT, LABEL])
    ada.submit(fluency="4", faults="Grammar")
    assert checked(go(ada, "?change=1")) == [("fluency", "4"), ("faults", "Grammar")]
    assert faulted(ada.submit(fluency="2")) == ["faults"]
    assert counted(study).get().values["fluency"] == [4]
    ada.submit(fluency="2", faults="Grammar")
    assert counted(study).get().values["fluency"] == [2]


def test_a_panellists_progress_and_list_leave_out_a_withdrawn_system():
    launch_study(study := from_files("a", 3, questions=[LIKERT], panel=["Ada"]))
    ada, files = Visitor(path=panel_links(study)["Ada"]), {"new": "\n".join(sentences(3))}
    add_system(study, {"name": "late", "file": "new"}, uploads(files))
    for _ in range(6):
        ada.submit(fluency="4")
    add_system(study, {"name": "later", "file": "new"}, {})
    assert "Screen 7 of 9" in ada.load().page
    withdraw_system(study, "late", confirmed=True)
    assert "Screen 4 of 6" in ada.load().page and "3 of 6 answered" in go(ada, "?answers").page


def test_a_panellist_finishes_after_days_away():
    study, ada, bo = panel()
    walk_away(ada.work(2))
    bo.work()
    assert "Pair 3 of 4" in ada.load().page and ada.work().has("finished")
    assert reasons(study) == {"": 8}


@pytest.mark.parametrize("event", ["paused", "closed", "excluded"])
def test_nothing_changes_unless_the_study_runs_and_the_judge_is_in_it(event):
    study, ada, _ = panel()
    go(ada.answer(), "?change=1")
    exclude_judge(ada.judge, "Test") if event == "excluded" else set_state(study, event)
    assert "cannot be changed" in ada.submit(choice="2").notice
    assert Judgement.objects.count() == 1 and not go(ada, "?change=1").has("sentence-1")


def test_other_judges_cannot_go_back():
    visitor = Visitor(make_study(3, screening=UNSCREENED))
    form = visitor.form
    assert "My answers" not in visitor.answer().page and "Pair 2 of" in go(visitor, "?answers").page
    assert "cannot be changed" in visitor.send(form | {"step": "change", "choice": "2"}).notice


def test_gold_is_listed_like_any_screen_and_graded_on_the_answer_that_stands():
    _, ada, _ = panel(screening={"gold_rate": 0.5})
    number = ada.work_until("gold").assignment.number
    assert ada.answer(honest=False).judge.gold_misses == 1
    assert go(ada, "?answers").page.count("<li") - ada.page.count("<link") == number
    go(ada, f"?change={number}").answer()
    assert (ada.judge.gold_answers, ada.judge.gold_misses) == (1, 0)
