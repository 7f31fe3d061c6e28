"""The quiz's two tries, and gold under undo."""

import shutil
import sqlite3
from contextlib import closing

import pytest

from evaluation.judging.launch import set_state
from evaluation.models import Judgement
from tests.factories import Visitor, counted, make_study

NO_SLIPS = {"quiz": 0, "gold_to_count": 0, "gold_misses": 0}


def gold_counts(visitor):
    return visitor.judge.gold_answers, visitor.judge.gold_misses


def test_a_first_miss_in_the_quiz_gives_a_second_try_and_no_answer():
    visitor = Visitor(make_study())
    texts, reason = visitor.texts, visitor.assignment.gold.reason
    assert visitor.answer(honest=False).has("retry") and visitor.texts == texts
    assert "Quiz 1 of" in visitor.page and reason not in visitor.page
    assert "Quiz 2 of" in visitor.answer().page and not visitor.has("retry")
    assert (visitor.judge.quiz_answers, visitor.judge.quiz_misses) == (1, 0)
    assert 'name="undo"' not in visitor.page


def test_a_miss_sent_twice_uses_one_try_and_a_second_miss_is_explained():
    visitor = Visitor(make_study())
    form = visitor.form
    visitor.answer(honest=False)
    assert (
        visitor.send(form | {"choice": Judgement.objects.get().values["choice"]}).has("retry")
        and not visitor.notice
    )
    assert "The right answer is" in visitor.answer(honest=False).page
    assert (visitor.judge.quiz_answers, visitor.judge.quiz_misses) == (1, 1)


def test_a_study_launched_with_one_try_keeps_it():
    study = make_study()
    del study.rules["quiz_tries"]
    study.save()
    assert "The right answer is" in Visitor(study).answer(honest=False).page


@pytest.mark.parametrize(("needed", "practice"), [(3, False), (0, True)])
def test_only_a_quiz_that_nobody_can_fail_is_called_practice(needed, practice):
    visitor = Visitor(make_study(screening={"quiz": 5, "quiz_pass": needed}), start=False)
    assert ("practice" in visitor.page.lower()) == practice
    assert ("practice" in visitor.submit().page.lower()) == practice


@pytest.mark.parametrize("right", [True, False])
def test_the_answer_that_stands_after_an_undo_is_the_one_graded(right):
    visitor = Visitor(make_study(screening=NO_SLIPS)).work_until("gold")
    visitor.answer(honest=not right).undo()
    assert gold_counts(visitor) == (0, 0)
    visitor.answer(honest=right)
    assert gold_counts(visitor) == (1, int(not right))
    assert visitor.work().judge.ending == ("complete" if right else "failed_gold")


@pytest.mark.parametrize(
    "config",
    [
        {"pairs_per_judge": 10, "screening": NO_SLIPS},
        {"pairs_per_judge": 1, "screening": {"quiz": 0, "gold_to_count": 5, "gold_misses": 0}},
    ],
)
def test_no_page_shows_whether_gold_was_right_while_it_can_be_undone(config):
    visitor, probed = Visitor(make_study(**config)), 0
    while visitor.has("sentence-1"):
        if visitor.assignment.gold:
            number = visitor.assignment.number
            after_a_miss = visitor.answer(honest=False).page
            handed = visitor.judge.handed
            assert visitor.undo().assignment.number == number
            assert visitor.answer().page == after_a_miss and visitor.judge.handed == handed
            probed += 1
        else:
            visitor.answer()
    assert probed >= 2 and visitor.judge.ending == "complete" and visitor.judge.qualified


def test_a_miss_excludes_with_the_next_answer_and_then_nothing_can_be_undone():
    visitor = Visitor(make_study(screening=NO_SLIPS)).work_until("gold")
    number = visitor.assignment.number
    assert visitor.answer(honest=False).has("sentence-1")
    assert visitor.answer().judge.ending == "failed_gold" and 'name="undo"' not in visitor.page
    for late in (number, number + 1):
        assert "can no longer be undone" in visitor.send({"undo": late}).notice
    assert not counted(visitor.judge.study).exists()


def test_closing_makes_the_last_answer_of_a_judge_who_walked_away_final():
    study = make_study(screening=NO_SLIPS)
    visitor = Visitor(study).work_until("gold").answer(honest=False)
    set_state(study, "closed")
    assert visitor.judge.ending == "failed_gold"


def test_the_last_gold_in_the_deck_is_graded_when_the_judge_needs_it():
    study = make_study(pairs_per_judge=1, screening={"quiz": 0, "gold_to_count": 3})
    study.gold.exclude(pk__in=list(study.gold.values_list("pk", flat=True)[:3])).delete()
    visitor = Visitor(study).work()
    assert gold_counts(visitor) == (3, 0) and counted(study).count() == 1


@pytest.mark.slow
def test_gold_that_release_1_left_undone_is_taken_out_of_the_counts(site):
    shutil.unpack_archive("fixtures/releases/1.0.0/mid-study/home.zip", site.env["REGEN_HOME"])
    [(judge,)] = site.query(
        "SELECT judge_id FROM evaluation_assignment WHERE kind = 'gold' AND state = 'open' LIMIT 1"
    )
    counts = f"SELECT gold_answers, gold_misses FROM evaluation_judge WHERE id = {judge}"
    before = site.query(counts)
    with closing(sqlite3.connect(f"{site.env['REGEN_HOME']}/regen.sqlite3")) as database:
        database.executescript(
            "UPDATE evaluation_assignment SET correct = 0, revision = 1 "
            f"WHERE judge_id = {judge} AND state = 'open';"
            "UPDATE evaluation_judge SET gold_answers = gold_answers + 1, gold_misses = gold_misses + 1 "
            f"WHERE id = {judge};"
        )
    site.run("study", "list")
    assert site.query(counts) == before
