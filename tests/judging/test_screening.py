from collections import Counter
from itertools import islice
from random import Random

import pytest

from benchmarks.screening import exactly_excluded
from evaluation.config.study import parse_config
from evaluation.judging.launch import open_study
from evaluation.judging.rules import Rules
from evaluation.judging.screening.deck import deal
from evaluation.judging.screening.flags import doubtful_gold, judge_rows
from evaluation.judging.screening.standing import erase_judge, exclude_judge, reinstate_judge
from evaluation.judging.simulation.scripted import Script, run_judge
from evaluation.models import Judgement
from regen_core.errors import InputError
from tests.factories import UNSCREENED, Visitor, assert_exactly_full, counted, make_study, reasons


def test_failing_the_quiz_ends_the_visit_and_takes_no_pair():
    study = make_study()
    visitor = Visitor(study).work(honest=False)
    assert visitor.has("finished")
    assert (visitor.judge.ending, visitor.judge.quiz_answers) == ("failed_quiz", 2)
    assert not study.tasks.exclude(filled=0).exists()


def test_failing_gold_flags_the_answers_and_reopens_their_pairs_at_once():
    study = make_study(20)
    visitor = Visitor(study).work(5).work(honest=False)
    assert visitor.judge.ending == "failed_gold" and visitor.judge.gold_answers <= 4
    assert reasons(study) == {"failed the gold checks": visitor.judge.regular_answers}
    assert not study.tasks.exclude(filled=0).exists()


def test_gold_comes_at_the_set_rate_on_top_of_the_regular_pairs():
    judge = Visitor(make_study(20)).work().judge
    kinds = list(judge.assignments.order_by("number").values_list("purpose", flat=True))
    assert kinds[:5] == ["quiz"] * 5
    assert Counter(kinds[5:]) == {"regular": 50, "gold": 10}
    assert judge.ending == "complete"


def test_the_right_button_is_balanced_for_each_judge():
    def button(gold, order):
        return order.index({"1": "0", "2": "1"}[gold.expected["choice"]]) + 1

    study = make_study(1)
    pool, asked = list(study.gold.all()), Rules.of(study).questionnaire
    for seed in range(100):
        assert Counter(button(*dealt) for dealt in islice(deal(pool, asked, seed), 16)) == {1: 8, 2: 8}


@pytest.mark.parametrize("ties", [True, False])
def test_perfect_judges_always_stay_and_same_button_clickers_never_do(ties):
    study = make_study(20, judgements_per_pair=20, simulated=True, question={"ties": ties})
    for seed in range(6):
        assert (
            run_judge(study, Script("perfect", Random(seed), Rules.of(study).questionnaire), seed).ending
            == "complete"
        )
        assert run_judge(
            study, Script("same-button", Random(seed), Rules.of(study).questionnaire), seed
        ).excluded_reason


@pytest.mark.parametrize(
    ("accuracy", "least", "most"), [(0.9, 0, 0.01), (1 / 3, 0.98, 1), (1 / 2, 0.98, 1), (1, 0, 0)]
)
def test_the_default_rules_exclude_as_promised(accuracy, least, most):
    assert least <= exactly_excluded(Rules.of(make_study(20)), accuracy) <= most


def test_a_judge_in_doubt_meets_more_gold_until_they_are_cleared():
    visitor = Visitor(make_study(20))
    for _ in range(2):
        visitor.work_until("gold").answer(honest=False)
    judge = visitor.work().judge
    # Two misses are outweighed by 13 hits, and the last answer decides nothing since it can be undone.
    assert (judge.ending, judge.gold_misses, judge.gold_answers) == ("complete", 2, 16)


def test_rules_from_release_1_keep_their_limit_and_add_no_gold():
    stored = make_study(20).rules
    del stored["gold_extra"], stored["quiz_tries"]
    rules = Rules.model_validate(stored)
    assert [rules.misses_allowed(answers) for answers in (3, 10, 20)] == [3, 3, 6]
    assert not rules.is_unclear(10, 3) and "more than 3 of them." in rules.describe()


def test_the_rules_are_told_in_words():
    assert (
        Rules.of(make_study(20))
        .describe()
        .endswith(
            "excluded on missing more than 3 of the first 5, 4 of 10 or 10 of 35. "
            "One whose misses leave doubt meets up to 25 more at the end."
        )
    )


@pytest.mark.parametrize(
    ("change", "told"),
    [
        ({"gold_planned": 2, "gold_extra": 5}, "is excluded on missing more than 3 of up to 7."),
        ({"gold_planned": 1, "gold_extra": 0}, "1 hidden gold question among 50 pairs, but no number of"),
    ],
)
def test_a_limit_is_never_told_as_more_misses_than_there_are_questions(change, told):
    assert told in Rules.of(make_study(20)).model_copy(update=change).describe()


def test_with_no_gold_to_spare_the_pass_mark_decides():
    rules = Rules.derive(parse_config(make_study(launch=False).config), tasks=100, gold=15)
    assert (rules.gold_planned, rules.gold_extra, rules.misses_allowed(10)) == (10, 0, 3)


def test_the_rules_freeze_at_launch():
    study = make_study()
    frozen = study.rules
    open_study(study, parse_config(study.config | {"screening": UNSCREENED}))
    assert study.rules == frozen and Rules.of(study).quiz == 5


def test_a_study_with_no_originals_and_no_gold_says_that_it_is_unscreened(admin_client):
    study = make_study(launch=False)
    study.items.update(text="")
    open_study(study, parse_config(study.config))
    assert "This study is unscreened" in admin_client.get("/studies/test/judges/").text
    assert counted(Visitor(study).answer().judge.study).count() == 1


def test_an_excluded_judges_pairs_reopen_and_reinstating_gives_back_only_free_seats():
    study = make_study(4, ("alpha", "bravo"), judgements_per_pair=1, screening=UNSCREENED)
    judge = Visitor(study).work().judge
    exclude_judge(judge, "too fast", "root")
    assert reasons(study) == {"excluded by an admin: too fast": 4}
    other = Visitor(study).work(1)
    reinstate_judge(judge, "a mistake", "root")
    other.work()
    assert reasons(study) == {"": 4, "surplus": 2}
    assert_exactly_full(study, 1)
    assert [
        (event.actor, event.action, event.detail) for event in study.events.exclude(action="launched")
    ] == [
        ("root", "excluded a judge", f"{judge}: too fast"),
        ("root", "reinstated a judge", f"{judge}: a mistake"),
    ]


def test_a_reinstated_judge_can_finish_and_gold_no_longer_excludes_them():
    visitor = Visitor(make_study(20)).work(5).work(honest=False)
    reinstate_judge(visitor.judge, "the gold was unfair")
    assert visitor.load().work(honest=False).judge.ending == "complete"
    assert reasons(visitor.judge.study) == {"": 50}


def test_a_change_of_standing_needs_a_reason():
    judge = Visitor(make_study()).judge
    with pytest.raises(InputError, match="reason is needed"):
        exclude_judge(judge, " ")
    with pytest.raises(InputError, match="is not excluded"):
        reinstate_judge(judge, "why not")


def test_erasing_a_judge_removes_all_of_their_data_and_reopens_their_pairs():
    study = make_study(screening=UNSCREENED)
    visitor = Visitor(study).work(4)
    judge = visitor.judge
    exclude_judge(judge, "something personal")
    erase_judge(judge)
    assert not Judgement.objects.exists() and not study.tasks.exclude(filled=0).exists()
    assert set(study.events.exclude(action="launched").values_list("detail", flat=True)) == {judge.pseudonym}
    assert visitor.load().response.status_code == 404


def test_very_fast_judges_are_flagged_but_still_count():
    study = make_study(screening=UNSCREENED)
    fast, steady = Visitor(study).work(6), Visitor(study).work(6)
    Judgement.objects.filter(assignment__judge=fast.judge).update(seconds=0.4)
    Judgement.objects.filter(assignment__judge=steady.judge).update(seconds=6)
    assert [(row.fast, row.counted) for row in judge_rows(study)] == [(True, 6), (False, 6)]


def test_a_judge_who_reads_only_the_gold_is_flagged_for_pressing_one_button(admin_client):
    study = make_study(20)
    Visitor(study).work(22, regular="2")
    varied = Visitor(study)
    for choice in "12" * 11:
        varied.answer(choice)
    Visitor(study).work(9)
    assert [row.one_button for row in judge_rows(study)] == [True, False, False]
    assert "1 judge presses one button" in admin_client.get("/studies/test/judges/").text


def test_gold_that_most_good_judges_miss_is_flagged(admin_client):
    study = make_study(pairs_per_judge=1, screening={"quiz": 40, "gold_rate": 0})
    unfair = study.gold.first()
    study.gold.exclude(
        pk__in=[unfair.pk, *study.gold.order_by("-pk")[:9].values_list("pk", flat=True)]
    ).delete()
    study.rules |= {"quiz": 10, "quiz_pass": 6}
    study.save()
    for _ in range(3):
        visitor = Visitor(study)
        while not visitor.judge.qualified:
            visitor.work(1, honest=visitor.assignment.gold != unfair)
            if visitor.form.get("step") == "feedback":
                visitor.submit()
    assert [(row.gold, row.missed, row.judges) for row in doubtful_gold(study)] == [(unfair, 3, 3)]
    assert "Gold that good judges miss" in admin_client.get("/studies/test/judges/").text
