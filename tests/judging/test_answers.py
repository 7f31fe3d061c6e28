import re

import pytest
from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext

from evaluation.judging.launch import set_state
from evaluation.judging.screening.standing import exclude_judge
from evaluation.judging.session.entry import invite_judges
from evaluation.models import Judgement
from tests.factories import UNSCREENED, Visitor, counted, make_study, reasons

NO_QUIZ = {"quiz": 0, "gold_to_count": 0}


@pytest.fixture
def visitor():
    return Visitor(make_study(screening=UNSCREENED))


def test_the_default_wording_is_the_papers(visitor):
    assert "Please read both sentences and compare the fluency of sentence 1 and sentence 2." in visitor.page
    assert re.findall(r'name="choice" value="(\w+)"[^>]*>([^<]+)<', visitor.page) == [
        ("1", "Sentence 1 is more fluent"),
        ("2", "Sentence 2 is more fluent"),
        ("tie", "Sentence 1 and Sentence 2 are indistinguishable in fluency"),
    ]


def test_a_form_sent_twice_or_from_an_old_page_stores_one_answer(visitor):
    old = visitor.form
    next_pair = visitor.send(old | {"choice": "1"}).texts
    assert visitor.send(old | {"choice": "1"}).texts == next_pair and not visitor.notice
    assert visitor.send(old | {"choice": "2"}).texts == next_pair
    assert "Your earlier answer stands" in visitor.notice and not visitor.load().notice
    assert [each.values["choice"] for each in Judgement.objects.all()] == ["1"]


def test_a_reload_a_second_tab_and_the_studys_link_all_show_the_same_pair(visitor):
    texts = visitor.answer().texts
    assert visitor.load().texts == Visitor(path=visitor.path, start=False).texts == texts
    visitor.path = visitor.judge.study.judge_path
    assert visitor.load().texts == texts


@pytest.mark.parametrize(
    "sent",
    [
        {"choice": "3"},
        {"choice": ""},
        {"choice": "1", "turn": "99.0"},
        {"choice": "1", "turn": "9" * 30},
        {"choice": "1", "turn": "9999999999.0"},
        {"choice": "1", "turn": "²\0"},
        {},
    ],
)
def test_a_senseless_form_changes_nothing_and_the_judge_is_told(visitor, sent):
    texts = visitor.texts
    assert visitor.submit(**sent).texts == texts and "recorded" in visitor.notice
    assert not Judgement.objects.exists()


def test_a_tie_is_neither_offered_nor_taken_where_ties_are_off():
    visitor = Visitor(make_study(screening=UNSCREENED, question={"ties": False}))
    assert 'value="tie"' not in visitor.page
    visitor.submit(choice="tie")
    assert not Judgement.objects.exists()


@pytest.mark.parametrize("claimed", ["1e9", "-4", "nan", "soon"])
def test_an_impossible_time_gives_way_to_the_servers_own(visitor, claimed):
    visitor.submit(choice="1", seconds=claimed)
    assert 0 <= Judgement.objects.get().seconds < 60


def test_undo_brings_the_pair_back_and_keeps_the_history(visitor):
    first, stale = visitor.texts, visitor.form
    second = visitor.answer("1").texts
    assert visitor.undo().texts == first and 'name="undo"' not in visitor.page
    assert visitor.send(stale | {"choice": "1"}).texts == first and "out of date" in visitor.notice
    assert visitor.answer("2").texts == second
    study = visitor.judge.study
    assert counted(study).get().values["choice"] == "2"
    assert reasons(study) == {"": 1, "undone": 1}
    assert visitor.judge.regular_answers == 1


def test_an_undo_sent_twice_is_one_undo_and_one_during_a_pause_is_refused_aloud(visitor):
    visitor.answer().undo()
    assert not visitor.send({"undo": "1"}).notice
    visitor.answer()
    set_state(visitor.judge.study, "paused")
    assert "while the study is paused" in visitor.undo().notice
    assert reasons(visitor.judge.study) == {"": 1, "undone": 1}


def test_a_judge_is_told_of_an_answer_sent_after_their_visit_ended(visitor):
    exclude_judge(visitor.judge, "careless")
    assert "Your visit had ended" in visitor.answer().notice and not Judgement.objects.exists()


def test_a_judge_is_told_when_a_second_tab_differs_on_consent_or_intake():
    screening = {"consent": "Yes?", "intake": [{"name": "age", "text": "Age"}]}
    visitor = Visitor(make_study(screening=screening)).submit()
    assert not visitor.send({"step": "consent"}).notice
    assert "earlier answer stands" in visitor.send({"step": "consent", "decline": "1"}).notice
    for _ in range(2):
        assert not visitor.send({"step": "intake", "intake-age": "30"}).notice
    assert "earlier answer stands" in visitor.send({"step": "intake", "intake-age": "31"}).notice


@pytest.mark.parametrize(
    ("text", "language", "expected"),
    [
        ("Apple Maps מנצח.", "he", "rtl"),
        ("Apple Maps.", "ar-EG", "rtl"),
        ("Apple Maps ۱", "pa-Arab-PK", "rtl"),
        ("Salom", "fa-Latn", "ltr"),
        ("He said שלום עולם.", "en", "ltr"),
        ("שלום עולם.", "en", "rtl"),
        ("BBC: שלום", "", "rtl"),
    ],
)
def test_direction_follows_the_studys_language(text, language, expected):
    study = make_study(
        1, text=lambda at, _: f"{text}{at}", screening=UNSCREENED, question={"language": language}
    )
    assert re.findall(r'id="sentence-\d"[^>]* dir="(\w+)"', Visitor(study).page) == [expected] * 2


def test_gold_and_regular_pairs_look_alike_before_and_after_undo_and_name_no_system():
    def outline(visitor):
        page = visitor.page.replace(' class="chosen" aria-current="true"', "")
        for text in visitor.texts:
            page = page.replace(text, "TEXT")
        headers = sorted(name for name, _ in visitor.response.items())
        return re.sub(r"\d+", "N", page), tuple(headers)

    visitor = Visitor(make_study(pairs_per_judge=20, screening=NO_QUIZ)).answer()
    shown, undone, kinds, numbers = set(), set(), set(), []
    for _ in range(15):
        kinds.add(visitor.assignment.purpose)
        shown.add(outline(visitor))
        numbers.append(place := re.search(r"Pair (\d+) of \d+<", visitor.page)[1])
        undone.add(outline(visitor.answer().undo()))
        assert f"Pair {place} of" in visitor.page
        assert not re.search("alpha|bravo|charlie|gold|scrambled|original", visitor.page, re.IGNORECASE)
        visitor.answer()
    assert kinds == {"regular", "gold"}
    assert len(shown) == len(undone) == 1
    assert numbers == [str(number) for number in range(2, 17)]


def test_an_unknown_link_is_not_found():
    for path in ("/j/" + "0" * 32 + "/", "/judge/" + "0" * 32 + "/"):
        assert Client().get(path).status_code == 404


@pytest.mark.parametrize("mode", ["open", "invitation"])
def test_an_answer_and_the_next_pair_cost_one_round_trip_and_a_fixed_number_of_queries(mode):
    study = make_study(screening=UNSCREENED, recruiting={"mode": mode})
    visitor = Visitor(path=invite_judges(study, ["seat 1"])[0].path)
    fields = visitor.answer().form | {"choice": "1"}
    with CaptureQueriesContext(connection) as queries:
        response = visitor.client.post(visitor.path, fields, headers={"X-Regen-In-Place": "1"})
    assert response.status_code == 200 and b'name="turn" value="3.0"' in response.content
    statements = [query for query in queries if "SAVEPOINT" not in str(query["sql"])]
    assert (
        len(statements) == (11 if connection.vendor == "postgresql" else 10)
        and len(response.content) < 20_000
    )


def test_markup_in_wording_outputs_and_sources_stays_text():
    question = {"text": "Is <this> {{ ok }}?", "first": "<u>", "show_source": True, "instructions": "<hr>"}
    texts = ["שלום <b>עולם</b>", "{first} & 'second'"]
    study = make_study(1, "ab", text=lambda index, _: texts[index], question=question, screening=UNSCREENED)
    study.items.update(source="<i>source</i>")
    visitor = Visitor(study)
    assert sorted(visitor.texts) == sorted(texts) and "Is &lt;this&gt; {{ ok }}?" in visitor.page
    assert not re.search("<(this|u|hr|b|i)>", visitor.page)
