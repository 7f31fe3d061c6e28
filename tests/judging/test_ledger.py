import re
from collections import Counter
from datetime import timedelta
from decimal import Decimal
from random import Random

import pytest
from django.apps import apps
from django.core import serializers
from django.db.models import F

from evaluation.config.options import Recruiting
from evaluation.judging.launch import set_state
from evaluation.judging.pay import payments, prolific
from evaluation.judging.pay.ledger import digest_of, read_ledger, record_arrival, unpaid
from evaluation.judging.screening.standing import erase_judge, exclude_judge, reinstate_judge
from evaluation.models import Judge, PaymentBatch
from regen_core.errors import InputError
from tests.factories import UNSCREENED, Visitor, make_study

PAGE = "/studies/test/payments/"
# A screen earns 0.10 for its time, and a pair after the quiz 0.02 on top.
RECRUITING = {"mode": "prolific", "hourly_pay": 36, "seconds_per_pair": 10, "bonus_per_pair": 0.02}
ASKS = {
    "consent": "We store answers.",
    "intake": [{"name": "native", "text": "Native?", "options": ["Yes", "No"], "accept": ["Yes"]}],
}


def pid(number):
    return f"{0xABC << 84 | number:024x}"


def crowd_study(count=10, **config):
    return make_study(count, **{"recruiting": RECRUITING, "screening": UNSCREENED, **config})


def arrive(study, number, start=True):
    return Visitor(path=f"{study.judge_path}?PROLIFIC_PID={pid(number)}", start=start)


def let_pass(study, **time):
    study.judges.update(last_seen_at=F("last_seen_at") - timedelta(**time))


def waiting(study):
    """The lines that each kind of batch would hold, with each id shortened to its number."""
    study.refresh_from_db()
    entries, texts = read_ledger(study), {}
    for kind in PaymentBatch.Kind.values:
        texts[kind] = payments.as_text(
            payments.payment_for(each, kind) for each in payments.to_list(entries, kind)
        )
    return {kind: re.sub("abc0+", "", text).split() for kind, text in texts.items() if text}


def everything_stored():
    return "".join(serializers.serialize("json", model.objects.all()) for model in apps.get_models())


def test_each_ending_gets_its_code_and_its_pay(admin_client):
    study = crowd_study(20, pairs_per_judge=30, screening=ASKS)

    def admitted(number):
        return arrive(study, number).submit().submit(**{"intake-native": "Yes"})

    visitors = {
        "complete": admitted(1).work(),
        "failed_gold": admitted(2).work(5).work(honest=False),
        "failed_quiz": admitted(3).work(honest=False),
        "screened_out": arrive(study, 4).submit().submit(**{"intake-native": "No"}),
        "no_consent": arrive(study, 5).submit(decline="1"),
        "removed": admitted(6).work(7),
    }
    exclude_judge(visitors["removed"].judge, "a bot")
    codes, page = study.rules["recruiting"]["completion_codes"], admin_client.get(PAGE).text
    for ending, visitor in visitors.items():
        assert f"cc={codes[ending]}" in visitor.load().page
        assert f"{codes[ending]}</code></td><td>{prolific.ACTIONS[ending].value}" in page
    failed = visitors["failed_gold"].judge
    assert waiting(study) == {
        "approval": ["1", "2"],
        "screen_out": ["4"],
        "bonus": [
            "1,0.72",
            f"2,{0.02 * (failed.regular_answers + failed.gold_answers):.2f}",
            "3,0.20",
            "6,0.74",
        ],
    }
    assert [entry.endings_shown for entry in read_ledger(study)] == [[ending] for ending in visitors]


def test_someone_who_left_the_waiting_page_of_a_study_that_others_finished_is_approved():
    study = crowd_study(4, judgements_per_pair=1)
    slow, quick = arrive(study, 1), arrive(study, 2).work()
    assert quick.has("waiting") and not waiting(study)
    slow.work()
    assert waiting(study) == {"approval": ["1", "2"], "bonus": ["1,0.02", "2,0.22"]}


def test_someone_who_walked_away_is_paid_for_their_time_once_they_cannot_be_at_work():
    study = crowd_study()
    arrive(study, 1).answer()
    arrive(study, 2)
    set_state(study, "closed")
    assert not waiting(study) and len(unpaid(study)) == 1
    let_pass(study, minutes=61)
    assert waiting(study) == {"bonus": ["1,0.12"]}


def test_someone_paid_for_their_time_who_then_finishes_is_paid_the_rest_and_not_the_reward_too():
    study = crowd_study(pairs_per_judge=3)
    visitor = arrive(study, 1).answer()
    let_pass(study, days=2)
    payments.make_batch(study, "bonus")
    assert visitor.work().has("finished") and waiting(study) == {"bonus": ["1,0.24"]}


@pytest.mark.parametrize("state", ["paused", "closed"])
def test_someone_turned_away_at_the_door_has_a_code_and_is_approved(state):
    study = crowd_study()
    set_state(study, state)
    page = arrive(study, 1, start=False).page
    assert f"cc={study.rules['recruiting']['completion_codes']['closed']}" in page
    assert waiting(study) == {"approval": ["1"]}


def test_waiting_out_a_pause_cancels_the_code_from_the_door():
    study = crowd_study()
    set_state(study, "paused")
    arrive(study, 1, start=False)
    set_state(study, "running")
    assert arrive(study, 1).has("sentence-1") and not waiting(study)


def test_exclusion_and_reinstatement_neither_take_pay_away_nor_give_it():
    study = crowd_study(pairs_per_judge=2, screening=UNSCREENED | {"consent": "Agree?"})
    finished, declined = arrive(study, 1).submit().work(), arrive(study, 2).submit(decline="1")
    for visitor in (finished, declined):
        exclude_judge(visitor.judge, "why")
    reinstate_judge(declined.judge, "why not")
    assert waiting(study) == {"approval": ["1"], "bonus": ["1,0.04"]}


def test_erasing_someone_unpaid_asks_first_and_keeps_their_id_only_until_they_are_paid(admin_client):
    study = crowd_study(pairs_per_judge=2)
    judge = arrive(study, 1).work().judge
    address, erase = f"/studies/test/judges/{judge}/", {"action": "erase", "confirm": judge.pseudonym}
    assert "is not yet paid" in admin_client.post(address, erase).text and study.judges.exists()
    admin_client.post(address, erase | {"unpaid": "on"})
    assert not study.judges.exists() and waiting(study) == {"approval": ["1"], "bonus": ["1,0.04"]}
    for batch in [payments.make_batch(study, kind) for kind in ("approval", "bonus")]:
        assert pid(1) in everything_stored()
        payments.settle_batch(batch, "paid")
    assert not arrive(study, 1, start=False).has("sentence-1")
    assert pid(1) not in everything_stored() and not waiting(study) and not study.judges.exists()


def test_a_batch_holds_200_is_made_once_for_a_repeated_form_and_can_be_seen_again(admin_client):
    study = crowd_study(1)
    for number in range(201):
        record_arrival(study, pid(number), "closed")

    def make(number):
        return admin_client.post(PAGE, {"kind": "approval", "number": number}, follow=True).text

    first, again, second = (re.findall("abc[0-9a-f]{21}", make(number)) for number in (1, 1, 2))
    assert first == again and len(first) == 200 and second == [pid(200)]
    assert "Nobody is waiting for that list" in make(3) and study.payment_batches.count() == 2


def test_nothing_but_a_recorded_batch_gives_a_list_to_pay_from(admin_client):
    study = crowd_study(pairs_per_judge=2)
    arrive(study, 1).work()
    line = f"{pid(1)},0.04"
    for path in (PAGE, "/studies/test/judges/", "/studies/test/prolific/bonuses/"):
        assert line not in admin_client.get(path).text
    assert line in admin_client.post(PAGE, {"kind": "bonus"}, follow=True).text
    assert line not in admin_client.post(PAGE, {"kind": "bonus"}, follow=True).text


def test_a_refused_batch_is_withdrawn_and_its_mistyped_id_corrected(admin_client):
    study = crowd_study(pairs_per_judge=2)
    visitor = arrive(study, 1).work()
    arrive(study, 2).work()
    arrive(study, 3, start=False)
    batch = payments.make_batch(study, "bonus")

    def correct(typed):
        address = f"/studies/test/participants/{digest_of(pid(1))}/"
        return admin_client.post(address, {"prolific_id": typed}, follow=True).text

    assert "withdraw it first" in correct(pid(3))
    admin_client.post(f"{PAGE}1/", {"state": "withdrawn"})
    assert "24 characters" in correct("no") and "has its own line" in correct(pid(2))
    assert "The ledger is updated" in correct(pid(3))
    assert waiting(study)["bonus"] == ["3,0.04", "2,0.04"] and visitor.judge.external_id == pid(3)
    with pytest.raises(InputError, match="already marked as withdrawn"):
        payments.settle_batch(batch, "paid")


def test_judges_older_than_the_ledger_are_in_it_and_a_false_id_is_held_back(admin_client):
    study = crowd_study(pairs_per_judge=2)
    arrive(study, 1).work()
    Judge.objects.filter(pk=arrive(study, 2).work().judge.pk).update(external_id="no")
    study.participants.all().delete()
    page = admin_client.get(PAGE).text
    assert "came before Regen recorded payments" in page and "These are not Prolific IDs" in page
    assert payments.as_text(payments.make_batch(study, "approval").payments.all()) == f"{pid(1)}\n"
    payments.correct_id(study, digest_of("no"), pid(2))
    assert waiting(study)["approval"] == ["2"]


def test_an_admin_can_approve_or_pass_over_one_participant():
    study = crowd_study(pairs_per_judge=2)
    exclude_judge(arrive(study, 1).answer().judge, "a mistake in the study")
    arrive(study, 2).work()
    payments.decide_pay(study, digest_of(pid(1)), "approve")
    payments.decide_pay(study, digest_of(pid(2)), "nothing")
    assert waiting(study) == {"approval": ["1"], "bonus": ["1,0.02"]}


def test_pay_under_the_minimum_is_refused_or_warned_of():
    with pytest.raises(InputError, match=r"minimum is £6 or \$8"):
        prolific.check_pay(Recruiting(mode="prolific", hourly_pay=3))
    prolific.check_pay(Recruiting(hourly_pay=3))
    warned = [bool(prolific.pay_warning(Recruiting(mode="prolific", hourly_pay=pay))) for pay in (6, 7.9, 8)]
    assert warned == [True, True, False]


class History:
    """Random visits and admins' actions. It keeps its own account of work, codes and pasted lists."""

    def __init__(self, seed):
        self.random = Random(seed)
        screening = ASKS | {"quiz": 1, "quiz_pass": 1, "gold_misses": 0, "gold_rate": 0.5}
        self.study = crowd_study(4, judgements_per_pair=2, pairs_per_judge=4, screening=screening)
        self.endings = {
            code: name for name, code in self.study.rules["recruiting"]["completion_codes"].items()
        }
        self.visitors, self.given, self.work, self.pasted = {}, {}, {}, []

    def visit(self):
        number = self.random.randrange(1, 9)
        if number not in self.visitors or not self.visitors[number].path.startswith("/j/"):
            self.visitors[number] = arrive(self.study, number, start=False)
        visitor = self.visitors[number].load()
        for _ in range(self.random.randrange(12)):
            self.step(visitor)
        if code := re.search(r"cc=(\w+)", visitor.page):
            self.given.setdefault(number, set()).add((self.endings[code[1]], visitor.path))
        for judge in self.study.judges.filter(external_id=pid(number)):
            self.work[number] = judge.regular_answers + judge.gold_answers, judge.quiz_answers
            # A code from the door lapses when its holder goes in.
            self.given[number] = {each for each in self.given.get(number, ()) if each[1] == judge.path}

    def step(self, visitor):
        unwilling = self.random.random() < 0.12
        if visitor.has("sentence-1") and "turn" in visitor.form:
            visitor.answer(honest=self.random.random() < 0.75)
        elif visitor.form.get("step") == "consent" and unwilling:
            visitor.submit(decline="1")
        elif "step" in visitor.form:
            visitor.submit(**{"intake-native": "No" if unwilling else "Yes"})
        elif unwilling and visitor.path.startswith("/j/"):
            visitor.send({"step": "leave"})

    def change_standing(self):
        if judges := list(self.study.judges.all()):
            judge = self.random.choice(judges)
            if self.random.random() < 0.3:
                erase_judge(judge)
            else:
                (reinstate_judge if judge.excluded_reason else exclude_judge)(judge, "why")

    def change_state(self):
        set_state(self.study, self.random.choice(["running"] * 4 + ["paused", "closed"]))

    def wait(self):
        let_pass(self.study, minutes=self.random.choice([90, 3000]))

    def pay(self, kind=None, refusals=0.3):
        kind = kind or self.random.choice(PaymentBatch.Kind.values)
        if kind in waiting(self.study):
            batch = payments.make_batch(self.study, kind)
            lines = payments.as_text(batch.payments.all()).split()
            refused = self.random.random() < refusals
            payments.settle_batch(batch, "withdrawn" if refused else "paid")
            self.pasted += [] if refused else [(kind, *line.partition(",")[::2]) for line in lines]

    def run(self):
        actions = [self.visit] * 6 + [self.pay] * 3 + [self.change_standing, self.change_state, self.wait]
        for _ in range(45):
            self.random.choice(actions)()
        set_state(self.study, "closed")
        let_pass(self.study, days=2)
        for kind in PaymentBatch.Kind.values:
            self.pay(kind, refusals=0)


@pytest.mark.parametrize("seed", [0, *(pytest.param(seed, marks=pytest.mark.slow) for seed in range(1, 8))])
def test_in_any_history_everyone_who_worked_is_paid_and_nobody_twice(seed):
    history = History(seed)
    history.run()
    assert len(read_ledger(history.study)) == len(history.visitors) and not unpaid(history.study)
    assert not history.study.participants.exclude(erased_at=None).exclude(prolific_id="").exists()
    for number in history.visitors:
        lines = [(kind, money) for kind, who, money in history.pasted if who == pid(number)]
        listed = Counter(kind for kind, _ in lines if kind != "bonus")
        bonus = sum(Decimal(money) for _, money in lines if money)
        pairs, quiz = history.work.get(number, (0, 0))
        endings = {ending for ending, _ in history.given.get(number, ())}
        assert listed.total() <= 1
        for_time = 0 if listed else Decimal("0.10") * (pairs + quiz)
        assert bonus == Decimal("0.02") * pairs + for_time
        if endings & {"complete", "no_work", "closed", "failed_gold"}:
            assert listed or for_time
        if "screened_out" in endings:
            assert listed
