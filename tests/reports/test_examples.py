import html
import re

import pytest

from evaluation.judging.rules import asked_in
from evaluation.judging.screening.standing import exclude_judge
from evaluation.reports.examples import find_examples
from tests.factories import UNSCREENED, Visitor, make_study

pytestmark = pytest.mark.django_db

# For each sentence, what three judges choose.
VOTES = {"1": "bbb", "2": "bba", "3": "aa=", "4": "===", "5": "ab="}


@pytest.fixture
def voted():
    study = make_study(5, systems=("a", "b"), judgements_per_pair=3, screening=UNSCREENED)
    for turn in range(3):
        visitor = Visitor(study)
        while visitor.has("sentence-1"):
            shown = visitor.assignment
            sides = "ba" if (shown.order == "10") else "ab"
            visitor.answer(regular={sides[0]: "1", sides[1]: "2", "=": "tie"}[VOTES[shown.item.key][turn]])
    return study


def listed(client, **query):
    page = client.get("/studies/test/sentences/", query).text
    return "".join(re.findall(r"Sentence <bdi>(\d+)", page))


def test_each_outcome_lists_its_sentences_clearest_first(voted, admin_client):
    found = {
        show: listed(admin_client, system="b", show=show) for show in ("won", "lost", "split", "level", "all")
    }
    assert found == {"won": "12", "lost": "3", "split": "25", "level": "45", "all": "12453"}
    assert listed(admin_client, system="a", against="b", show="lost") == "12"


def test_each_text_stands_by_its_own_votes(voted, admin_client):
    page = admin_client.get("/studies/test/sentences/", {"system": "b", "find": "2"}).text
    rows = re.findall(r"<dt><bdi>(\w)</bdi>.*?>(\d) vote.*?<dd.*?>(.*?)</dd>", page, re.DOTALL)
    assert [(name, votes, text.count("again")) for name, votes, text in rows] == [
        ("b", "2", 2),
        ("a", "1", 1),
    ]


def test_only_counted_answers_and_matching_sentences_show(voted, admin_client):
    assert listed(admin_client, show="all", find=voted.items.get(key="3").text.upper()) == "3"
    assert listed(admin_client, show="all", find="%\0") == ""
    exclude_judge(voted.judges.order_by("id").last(), "asleep")
    assert listed(admin_client, show="split") == "5"


def test_the_results_page_leads_here(study, researcher):
    links = re.findall(r'href="([^"]*/sentences/\?[^"]*)"', researcher.get("/studies/test/results/").text)
    page = researcher.get(html.unescape(links[0]))
    assert (page.context["system"].name, page.context["opponent"].name) == ("bravo", "alpha")
    assert [each.marks for each in page.context["page"]] == [[1, 1]] * 4


def test_pages_take_few_queries_and_texts_stay_text(admin_client, django_assert_max_num_queries):
    study = make_study(15, text=lambda index, original: f"<i>{index} {original}", screening=UNSCREENED)
    Visitor(study).work()
    with django_assert_max_num_queries(14):
        page = admin_client.get("/studies/test/sentences/", {"show": "all", "page": 2}).text
    assert page.count("<article") == 10
    assert "<i>" not in page


@pytest.mark.parametrize("query", ["system=nobody", "against=nobody", "show=best"])
def test_an_unknown_choice_is_not_found(researcher, query):
    assert researcher.get(f"/studies/test/sentences/?{query}").status_code == 404


@pytest.mark.parametrize(
    ("text", "search"), [("für", "FÜR"), ("Straße", "STRASSE"), ("İzmir", "izmir"), ("fu\u0308r", "für")]
)
def test_search_ignores_case_in_any_script(study, text, search):
    study.items.filter(key="2").update(source=f"one {text} two")
    found = find_examples(study, asked_in(study).primary, study.systems.first(), None, search)
    assert {example.item.key for example in found} == {"2"}
