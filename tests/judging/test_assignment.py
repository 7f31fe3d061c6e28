from collections import Counter
from random import Random

import pytest
from django.db import IntegrityError, transaction

from evaluation.judging.launch import set_state
from evaluation.judging.progress import study_progress
from evaluation.judging.simulation.pilot import simulate_crowd
from evaluation.models import Assignment, Task
from tests.factories import (
    UNSCREENED,
    Visitor,
    assert_exactly_full,
    counted,
    make_study,
    outputs_of,
    reasons,
    walk_away,
)


def one_pair(quota=1, **config):
    return make_study(1, ("alpha", "bravo"), judgements_per_pair=quota, **{"screening": UNSCREENED} | config)


@pytest.mark.parametrize("quota", [1, 2, 5])
def test_every_pair_gets_exactly_its_quota(quota):
    study = make_study(4, judgements_per_pair=quota, pairs_per_judge=7, screening=UNSCREENED)
    while Visitor(study).work().judge.regular_answers:
        pass
    assert_exactly_full(study, quota)
    assert study_progress(study).complete


@pytest.mark.parametrize("seed", range(3))
def test_a_mixed_crowd_that_takes_turns_ends_with_exactly_the_quota(seed):
    study = make_study(8, judgements_per_pair=3, pairs_per_judge=10, simulated=True)
    simulate_crowd(study, {"careful": 20, "quitter": 15, "random": 10, "same-button": 5}, seed=seed)
    simulate_crowd(study, {"perfect": 3})  # Someone excluded late leaves seats empty, so recruit again.
    assert_exactly_full(study, 3)
    assert not study.judges.filter(pseudonym__contains="same-button", excluded_reason="").exclude(
        quiz_answers=0
    )


def test_coverage_is_even_at_every_moment():
    study = make_study(12, judgements_per_pair=3, pairs_per_judge=12, screening=UNSCREENED)
    for _ in range(5):
        visitor = Visitor(study)
        for _ in range(4):
            visitor.work(3)
            seats = Assignment.objects.filter(judge__study=study)
            by_sentence = Counter(dict.fromkeys(study.tasks.values_list("item", flat=True), 0))
            by_sentence.update(seats.values_list("item", flat=True))
            by_systems = Counter(seats.values_list("task__lineup", flat=True))
            assert max(by_sentence.values()) - min(by_sentence.values()) <= 1
            assert max(by_systems.values()) - min(by_systems.values()) <= 2
            filled = study.tasks.values_list("filled", flat=True)
            assert max(filled) - min(filled) <= 1


def test_a_judge_meets_a_sentence_again_only_when_nothing_else_is_left():
    judge = Visitor(make_study(6, screening=UNSCREENED)).work().judge
    met = list(judge.assignments.order_by("number").values_list("item", "task"))
    assert len({item for item, _ in met[:6]}) == 6
    assert len(met) == len(set(met)) == 18


def test_judges_meet_the_pairs_in_different_orders_and_each_system_is_first_equally_often():
    study = make_study(20, ("alpha", "bravo"), judgements_per_pair=3, screening=UNSCREENED)
    judges = [Visitor(study).work().judge for _ in range(3)]
    orders = {tuple(each.assignments.order_by("number").values_list("item")) for each in judges}
    assert len(orders) == 3
    assert counted(study).filter(assignment__order="10").count() == 30


def test_the_texts_on_screen_are_in_the_stored_order():
    study = one_pair(2)
    shown = {visitor.assignment.order == "10": visitor.texts for visitor in (Visitor(study), Visitor(study))}
    task = study.tasks.get()
    assert shown[False] == outputs_of(task) == shown[True][::-1]


def test_a_leased_pair_makes_others_wait_and_then_comes_free():
    study = one_pair()
    slow, keen = Visitor(study), Visitor(study)
    assert keen.has("waiting") and not keen.has("finished")
    assert keen.response["Refresh"] == "5"
    walk_away(slow)
    assert keen.load().answer().has("finished")
    assert slow.load().has("finished")
    assert_exactly_full(study, 1)


def test_a_judge_need_not_wait_but_cannot_leave_work_undone():
    study = one_pair()
    working, waiting = Visitor(study), Visitor(study)
    assert working.send({"step": "leave"}).has("sentence-1") and "has not ended" in working.notice
    assert waiting.send({"step": "leave"}).judge.ending == "no_work"


def test_a_late_answer_counts_if_its_seat_is_free_and_is_surplus_if_not():
    study = one_pair(2)
    lucky, late = Visitor(study), Visitor(study)
    walk_away(late)
    Visitor(study).answer()
    walk_away(lucky)
    assert lucky.answer().has("finished") and late.answer().has("finished")
    assert reasons(study) == {"": 2, "surplus": 1}
    assert_exactly_full(study, 2)


def test_a_late_answer_takes_over_when_the_seat_is_given_up_again():
    study = one_pair()
    late = Visitor(study)
    walk_away(late)
    second = Visitor(study)
    late.answer()
    assert reasons(study) == {"surplus": 1}
    walk_away(second)
    assert Visitor(study).has("finished")
    assert reasons(study) == {"": 1}


def test_answers_count_only_once_their_judge_has_passed_enough_gold():
    study = make_study(10, judgements_per_pair=1, screening={"quiz": 0, "gold_to_count": 2})
    visitor = Visitor(study)
    while not visitor.judge.qualified:
        assert not counted(study).exists()
        visitor.answer()
    assert visitor.judge.gold_answers == 2
    assert counted(study).count() == visitor.judge.regular_answers > 0


def test_the_pairs_of_a_judge_who_left_unqualified_reopen():
    study = make_study(10, judgements_per_pair=1, screening={"quiz": 0})
    left = Visitor(study).work(3)
    walk_away(left)
    Visitor(study).work()
    assert_exactly_full(study, 1)
    assert reasons(study)["unqualified"] == left.judge.regular_answers > 0


def test_the_database_itself_refuses_a_shared_seat_a_second_sight_and_an_overfull_pair():
    study = one_pair(2)
    first, second = Visitor(study).assignment, Visitor(study).assignment
    rows = Assignment.objects.filter(pk=second.pk)
    for change in (
        lambda: rows.update(seat=first.seat),
        lambda: rows.update(judge=first.judge, number=9),
        lambda: Task.objects.update(filled=3),
    ):
        with pytest.raises(IntegrityError), transaction.atomic():
            change()


def test_a_pause_keeps_the_answer_on_screen_and_lets_judges_go_on_afterwards():
    study = make_study(screening=UNSCREENED)
    visitor = Visitor(study)
    set_state(study, "paused")
    assert visitor.answer().has("paused") and "Refresh" in visitor.response
    assert Visitor(study, start=False).has("paused")
    assert counted(study).count() == 1
    set_state(study, "running")
    assert visitor.load().has("sentence-1")


def test_closing_keeps_the_answer_on_screen_and_ends_every_visit():
    study = make_study(screening=UNSCREENED)
    visitor = Visitor(study)
    set_state(study, "closed")
    assert visitor.answer().has("finished") and visitor.judge.ending == "closed"
    assert Visitor(study, start=False).has("finished")
    assert counted(study).count() == study.judges.count() == 1


def test_identical_outputs_are_counted_and_not_shown_unless_asked():
    def text(index, original):
        return original if index < 2 else original.upper()

    skipping = make_study(4, text=text)
    assert [each.identical for each in skipping.lineups.all()] == [4, 0, 0]
    assert skipping.tasks.count() == 8
    assert make_study(4, text=text, slug="shown", identical="show").tasks.count() == 12


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.slow
def test_any_mix_of_undoing_leaving_and_late_answers_ends_with_exactly_the_quota(seed):
    random = Random(seed)
    study = make_study(3, judgements_per_pair=3, pairs_per_judge=6, screening={"quiz": seed % 2})
    visitors = [Visitor(study) for _ in range(8)]
    for _ in range(120):
        visitor, act = random.choice(visitors), random.random()
        if act < 0.15:
            walk_away(visitor)
        elif act < 0.3 and 'name="undo"' in visitor.page:
            visitor.undo()
        elif act < 0.4 or not visitor.has("sentence-1"):
            visitor.load()
        else:
            visitor.work(1, honest=random.random() < 0.8)
        assert visitor.response.status_code == 200
    walk_away(*visitors)
    while Visitor(study).work().judge.regular_answers:
        pass
    assert_exactly_full(study, 3)
