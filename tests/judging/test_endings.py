"""Endings follow the study's state; caps; and who is at the browser."""

from datetime import timedelta
from itertools import product
from random import Random

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from evaluation.judging.capacity import raise_cap, shortfall
from evaluation.judging.launch import set_state
from evaluation.judging.rules import Rules
from evaluation.judging.screening.standing import erase_judge, exclude_judge
from evaluation.judging.session.assignment import NoTask
from evaluation.judging.session.entry import invite_judges
from evaluation.judging.session.pages import page_for
from evaluation.models import Judge
from evaluation.studies.extending import add_judgements
from regen_core.errors import InputError
from tests.factories import UNSCREENED, Visitor, assert_exactly_full, counted, make_study, reasons, walk_away

PROLIFIC, INVITED = {"mode": "prolific"}, {"mode": "invitation"}
CONSENT = UNSCREENED | {"consent": "We store your answers."}


def small_study(count=2, quota=1, **config):
    config = {"screening": UNSCREENED, "judgements_per_pair": quota} | config
    return make_study(count, ("alpha", "bravo"), **config)


def participant(study, digit, **how):
    return Visitor(path=f"{study.judge_path}?PROLIFIC_PID={digit * 24}", **how)


def invited(study, people):
    return [Visitor(path=judge.path) for judge in invite_judges(study, map(str, range(people)))]


def test_a_judge_goes_on_when_the_study_is_extended():
    study = small_study()
    late = Visitor(study, start=False)
    Visitor(study).work()
    assert late.submit().judge.ending == "no_work"
    add_judgements(study, 2)
    assert late.load().has("sentence-1") and (late.judge.ending, late.judge.ended_at) == ("", None)
    assert late.work().judge.ending == "complete"
    assert_exactly_full(study, 2)


def test_a_judge_goes_on_when_places_come_free_and_an_excluded_one_never_does():
    study = small_study()
    first, second = Visitor(study), Visitor(study)
    assert first.answer().has("waiting") and second.answer().has("finished") and first.load().has("finished")
    exclude_judge(second.judge, "careless")
    assert second.load().has("finished") and first.load().has("sentence-1")


@pytest.mark.parametrize("agreed", [False, True])
def test_a_judge_goes_on_from_where_they_were_when_the_study_reopens(agreed):
    study = small_study(screening=CONSENT)
    visitor = Visitor(study)
    page = (visitor.submit() if agreed else visitor).page
    set_state(study, "closed")
    assert "This study has closed" in visitor.load().page
    set_state(study, "running")
    assert visitor.load().page == page and not visitor.judge.ending


def test_leaving_during_a_pause_does_not_say_that_the_study_has_closed():
    study = small_study()
    visitor = Visitor(study)
    set_state(study, "paused")
    assert "You have stopped here" in visitor.answer().send({"step": "leave"}).page
    set_state(study, "closed")
    assert "This study has closed" in visitor.load().page
    set_state(study, "running")
    assert "All done" in visitor.load().work().page and counted(study).count() == 2


def test_on_prolific_an_ending_stands():
    study = small_study(3, pairs_per_judge=1, recruiting=PROLIFIC)
    done, cut = participant(study, "a").work(), participant(study, "b")
    set_state(study, "closed")
    cut.load()
    set_state(study, "running")
    raise_cap(study, 3)
    assert [each.load().judge.ending for each in (done, cut)] == ["complete", "closed"]


@pytest.mark.parametrize("recruiting", [{}, PROLIFIC])
def test_the_last_pair_can_be_undone_for_a_while(recruiting):
    study = small_study(3, pairs_per_judge=1, recruiting=recruiting)
    visitor = participant(study, "a")
    texts = visitor.texts
    assert visitor.answer("1").has("finished") and visitor.undo().texts == visitor.load().texts == texts
    assert visitor.answer("2").has("finished") and visitor.judge.ending == "complete"
    Judge.objects.update(last_seen_at=timezone.now() - timedelta(minutes=11))
    assert "can no longer be undone" in visitor.undo().notice and 'name="undo"' not in visitor.page
    assert counted(study).get().values["choice"] == "2" and reasons(study) == {"": 1, "undone": 1}


def test_a_judge_who_comes_back_keeps_their_place_in_the_sequential_test():
    study = small_study(pairs_per_judge=1, stopping={"enabled": True})
    visitor = Visitor(study).work()
    finished = visitor.judge.ended_at
    raise_cap(study, 2)
    assert visitor.load().work().judge.ended_at == finished and counted(study).count() == 2


def test_a_full_study_says_so_before_asking_for_anything():
    study = small_study(screening=CONSENT)
    reading, consenting = Visitor(study, start=False), Visitor(study)
    Visitor(study).submit().work()
    for visitor in (Visitor(study, start=False), reading.submit(), consenting.load()):
        assert "nothing left to judge" in visitor.page and not visitor.form
    add_judgements(study, 2)
    assert consenting.load().form == {"step": "consent"}


@pytest.mark.parametrize("state", ["paused", "closed"])
def test_a_participant_who_is_turned_away_gets_a_code_once_their_id_is_known(state):
    study = small_study(recruiting=PROLIFIC)
    set_state(study, state)
    visitor = Visitor(study, start=False)
    assert not visitor.has("completion-code")
    assert 'value="no"' in visitor.submit(PROLIFIC_PID="no").page and not study.participants.exists()
    assert (
        study.rules["recruiting"]["completion_codes"]["closed"] in visitor.submit(PROLIFIC_PID="a" * 24).page
    )
    assert study.participants.get().door_ending == "closed"


def test_a_second_person_at_a_browser_sees_nothing_of_the_first_and_can_start():
    study = small_study(quota=2)
    visitor = Visitor(study).work()
    first = visitor.judge
    visitor.path = study.judge_path
    page = visitor.load().page
    assert first.pseudonym not in page and first.token not in page and 'name="undo"' not in page
    assert first.pseudonym in visitor.send({"same": "1"}).page
    visitor.path = f"{study.judge_path}?new"
    second = visitor.load().submit().judge
    visitor.path = study.judge_path
    assert visitor.load().judge == second != first and "Start as a new judge" in visitor.notice


def test_a_browser_does_not_open_the_last_page_of_one_whom_the_closing_cut_short():
    study = small_study()
    visitor = Visitor(study)
    first, visitor.path = visitor.judge, study.judge_path
    set_state(study, "closed")
    assert visitor.load().has("finished") and first.pseudonym not in visitor.page


def test_a_browser_gives_no_participant_anothers_code():
    study = small_study(quota=2, recruiting=PROLIFIC)
    visitor = participant(study, "a").work()
    visitor.path = study.judge_path
    assert "Your Prolific ID" in visitor.load().page and not visitor.has("completion-code")


@pytest.mark.parametrize("recruiting", [{}, PROLIFIC])
def test_an_erased_judge_is_told_so(recruiting):
    study = small_study(recruiting=recruiting)
    visitor = participant(study, "a")
    erase_judge(visitor.judge)
    assert visitor.submit(choice="1").has("gone") and visitor.response.status_code == 404
    assert participant(study, "a", start=False).has("gone") == bool(recruiting)


def test_three_invited_experts_finish_a_study_of_more_than_fifty_pairs():
    study = small_study(55, quota=3, recruiting=INVITED)
    experts = invited(study, 3)
    assert shortfall(study) is None
    for expert in experts:
        expert.work()
    assert_exactly_full(study, 3)


@pytest.mark.parametrize("seed", range(3))
def test_a_panel_finishes_however_often_its_members_take_a_break(seed):
    random, study = Random(seed), small_study(6, quota=3, recruiting=INVITED)
    working = invited(study, 3)
    while working := [each for each in working if not each.has("finished")]:
        walk_away(*working)
        random.choice(working).answer()
    assert_exactly_full(study, 3)


def test_an_invited_judge_takes_over_an_abandoned_pair_last():
    study = small_study(3, recruiting=INVITED)
    gone, keen = invited(study, 2)
    assert keen.work().has("waiting")
    walk_away(gone)
    assert keen.load().work().has("finished")
    assert_exactly_full(study, 1)


def test_a_cap_that_is_too_low_is_reported_and_can_be_raised_or_lifted():
    study = small_study(6, quota=2, pairs_per_judge=2, recruiting=INVITED)
    experts = [each.work() for each in invited(study, 2)]
    assert (shortfall(study).missing, shortfall(study).cap_helps) == (8, True)
    assert "raise that cap" in shortfall(study).message
    with pytest.raises(InputError, match="already answer 2 pairs"):
        raise_cap(study, 2)
    raise_cap(study, 4, "root")
    assert shortfall(study).missing == 4 and "Pair 3 of 4" in experts[0].load().page
    raise_cap(study, "all", "root")
    assert shortfall(study) is None and study.config["pairs_per_judge"] == "all"
    for expert in experts:
        expert.load().work()
    assert_exactly_full(study, 2)
    assert study.events.last().detail == "From 4 to all pairs a judge."


@pytest.mark.parametrize(("people", "cap"), list(product([1, 2, 4], [2, "all"])))
def test_the_shortfall_is_what_the_study_then_lacks(people, cap):
    study = small_study(4, quota=3, pairs_per_judge=cap, recruiting=INVITED)
    assert "Nobody" in shortfall(study).message
    experts = invited(study, people)
    before = shortfall(study)
    for expert in experts * 2:
        expert.load().work()
    assert shortfall(study) == before
    assert (before.missing if before else 0) == 12 - counted(study).count()


def test_gold_keeps_its_rate_when_the_cap_is_raised():
    study = make_study(10, pairs_per_judge=10)
    visitor = Visitor(study).work()
    raise_cap(study, 30)
    judge = visitor.load().work().judge
    assert (judge.regular_answers, judge.gold_answers) == (30, Rules.of(study).gold_planned)
    assert judge.gold_answers >= 6


def test_making_a_page_writes_nothing():
    study = make_study(screening={"consent": "Yes?"})
    visitor = Visitor(study).submit()
    assignment = visitor.assignment
    judge = visitor.answer(honest=False).answer(honest=False).judge
    judge.ending = "complete"
    with CaptureQueriesContext(connection) as queries:
        for screen in (assignment, *NoTask, *Judge.Stage):
            page_for(judge, Rules.of(study), screen)
    assert {query["sql"].split()[0] for query in queries} == {"SELECT"}
