from collections import Counter
from itertools import islice
from random import Random

import pytest

from evaluation.judging.crowd import doubtful_gold, judge_rows
from evaluation.judging.deck import deal, pool_of
from evaluation.judging.launch import open_study
from evaluation.judging.rules import Rules
from evaluation.judging.scripted import Script, run_judge
from evaluation.judging.standing import erase_judge, exclude_judge, reinstate_judge
from evaluation.models import Gold, Judgement
from evaluation.studies.config import parse_config
from regen_core.errors import InputError
from tests.factories import UNSCREENED, Visitor, assert_exactly_full, counted, make_study, reasons


def test_the_quiz_explains_a_miss_and_goes_on_by_its_first_form():
    visitor = Visitor(make_study())
    assert "Practice 1 of 5" in visitor.page
    reason = visitor.assignment.gold.reason
    assert "The right answer is" in visitor.answer(honest=False).page and reason in visitor.page
    assert "Practice 2 of 5" in visitor.submit().page and 'name="undo"' not in visitor.page


def test_failing_the_quiz_ends_the_visit_and_takes_no_pair():
    study = make_study()
    visitor = Visitor(study).work(honest=False)
    assert visitor.has("finished")
    assert (visitor.judge.ending, visitor.judge.quiz_answers) == ("failed_quiz", 3)
    assert not study.comparisons.exclude(filled=0).exists()


def test_failing_gold_flags_the_answers_and_reopens_their_pairs_at_once():
    study = make_study(20)
    visitor = Visitor(study).work(5).work(honest=False)
    assert (visitor.judge.ending, visitor.judge.gold_misses) == ("failed_gold", 4)
    assert reasons(study) == {"failed the gold checks": visitor.judge.regular_answers}
    assert not study.comparisons.exclude(filled=0).exists()


def test_gold_comes_at_the_set_rate_on_top_of_the_regular_pairs():
    judge = Visitor(make_study(20)).work().judge
    kinds = list(judge.assignments.order_by("number").values_list("kind", flat=True))
    assert kinds[:5] == ["quiz"] * 5
    assert Counter(kinds[5:]) == {"regular": 50, "gold": 10}
    assert judge.ending == "complete"


def test_the_right_button_is_balanced_for_each_judge():
    def button(card, swapped):
        return "tie" if card.answer == "tie" else "2" if swapped else "1"

    pool = pool_of(make_study(1).token)
    for seed in range(100):
        assert Counter(button(*dealt) for dealt in islice(deal(pool, seed), 15)) == {"1": 6, "2": 6, "tie": 3}


@pytest.mark.parametrize("ties", [True, False])
def test_perfect_judges_always_stay_and_same_button_clickers_never_do(ties):
    study = make_study(20, judgements_per_pair=20, simulated=True, question={"ties": ties})
    for seed in range(6):
        assert run_judge(study, Script("perfect", Random(seed), ties), seed).ending == "complete"
        assert run_judge(study, Script("same-button", Random(seed), ties), seed).excluded_reason


@pytest.mark.parametrize(("accuracy", "least", "most"), [(0.9, 0, 0.03), (1 / 3, 0.95, 1), (1, 0, 0)])
def test_the_default_rules_exclude_as_promised_by_the_binomial_law(accuracy, least, most):
    from scipy.stats import binom

    rules = Rules.of(make_study(20))
    passes_quiz = binom.sf(rules.quiz_pass - 1, rules.quiz, accuracy)
    passes_gold = binom.cdf(rules.misses_allowed(1), rules.gold_planned, 1 - accuracy)
    assert least <= 1 - passes_quiz * passes_gold <= most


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
    assert [(event.actor, event.action, event.detail) for event in study.events.all()] == [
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
    assert not Judgement.objects.exists() and not study.comparisons.exclude(filled=0).exists()
    assert set(study.events.values_list("detail", flat=True)) == {judge.pseudonym}
    assert visitor.load().response.status_code == 404


def test_very_fast_judges_are_flagged_but_still_count():
    study = make_study(screening=UNSCREENED)
    fast, steady = Visitor(study).work(6), Visitor(study).work(6)
    Judgement.objects.filter(assignment__judge=fast.judge).update(seconds=0.4)
    Judgement.objects.filter(assignment__judge=steady.judge).update(seconds=6)
    assert [(row.fast, row.counted) for row in judge_rows(study)] == [(True, 6), (False, 6)]


def test_gold_that_most_good_judges_miss_is_flagged(admin_client):
    study = make_study(pairs_per_judge=1, screening={"quiz": 40, "gold_rate": 0})
    unfair = study.gold.filter(answer=Gold.Answer.A).first()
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
