import re

import pytest
from django.test import Client

from evaluation.reports.exports import EXPORTS
from tests.factories import UNSCREENED, Visitor, make_study

pytestmark = pytest.mark.django_db

DOWNLOADS = "/studies/test/downloads/"
STUDY_PAGES = ["results/", "sentences/", "downloads/", "downloads/csv/", "downloads/archive/"]


@pytest.mark.parametrize("page", STUDY_PAGES)
def test_only_those_it_is_shared_with_see_a_study(page, admin_client, django_user_model):
    study = make_study()
    path = f"/studies/test/{page}"
    user, client = django_user_model.objects.create(username="other"), Client()
    assert client.get(path).status_code == Visitor(study).client.get(path).status_code == 302
    client.force_login(user)
    assert client.get(path).status_code == 404
    study.researchers.add(user)
    assert client.get(path).status_code == admin_client.get(path).status_code == 200


def test_the_page_goes_from_the_finding_to_the_pictures_to_the_tables(researcher):
    page = researcher.get("/studies/test/results/").text
    parts = [
        "finding",
        "bars",
        "ranking-plot",
        "matrix",
        "counts",
        "preference",
        "sign-tests",
        "bleu",
        "judges",
    ]
    places = [page.index(f'id="{part}"') for part in parts]
    assert places == sorted(places)
    assert "style=" not in page


def test_an_empty_study_says_what_to_do(admin_client):
    make_study()
    page = admin_client.get("/studies/test/results/").text
    assert "No judgements count yet." in page
    assert page.index("Get the link for judges") < page.index('id="finding"')


def test_a_researcher_is_not_sent_for_a_link_that_only_admins_see(client, django_user_model):
    reader = django_user_model.objects.create_user("reader")
    make_study().researchers.add(reader)
    client.force_login(reader)
    page = client.get("/studies/test/results/").text
    assert "Results appear here as judges answer" in page
    assert "link for judges" not in page


def test_a_draft_has_empty_results(admin_client):
    make_study(launch=False)
    assert "not taking judges" in admin_client.get("/studies/test/results/").text


def test_names_stay_text(admin_client):
    study = make_study(systems=("<script>x</script>", 'b" onclick="x'), screening=UNSCREENED)
    Visitor(study).work()
    page = admin_client.get("/studies/test/results/").text
    assert "&lt;script&gt;x" in page
    assert "<script>x" not in page
    assert '" onclick="' not in page


def test_the_example_is_public_and_labelled_as_the_papers(client):
    page = client.get("/example/").text
    assert all(figure in page for figure in ("65.4", "72.9", "69.2", "1.3 × 10<sup>−19</sup>"))
    assert "not judgements collected here" in page
    assert "Clustered p" not in page
    assert client.get("/results.css")["Content-Type"].startswith("text/css")


@pytest.mark.slow
def test_every_link_on_the_downloads_page_gives_a_file(researcher):
    links = set(re.findall(r'href="(/studies/test/downloads/[^"]+)"', researcher.get(DOWNLOADS).text))
    assert links == {
        f"{DOWNLOADS}{format}/"
        for format in EXPORTS.keys() - {"scores", "comments", "spans", "model-answers"}
    }
    for link in links:
        response = researcher.get(link)
        assert response["Content-Disposition"].startswith('attachment; filename="test-')
        assert len(response.getvalue()) > 500


def test_only_admins_get_identities_and_the_log_says_so(study, researcher, admin_client):
    assert researcher.get(f"{DOWNLOADS}csv/?identities=true").status_code == 403
    assert b",external_id" in admin_client.get(f"{DOWNLOADS}csv/?identities=true").getvalue()
    assert study.events.get(action="exported identities").actor == "admin"


def test_a_download_that_cannot_be_made_says_why(admin_client):
    make_study()
    assert "nothing to plot" in admin_client.get(f"{DOWNLOADS}bars-pdf/", follow=True).text
