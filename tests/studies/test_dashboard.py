import pytest
from django.contrib.auth.models import User

from evaluation.models import Study
from evaluation.studies.jobs.running import run_next_job
from evaluation.studies.launch import launch_study
from tests.factories import UNSCREENED, Visitor
from tests.studies.admin import Admin, attach
from tests.studies.making import CORPUS, make

pytestmark = pytest.mark.django_db

TEXTS = {"a.txt": "a one\na two\n", "b.txt": "b one\nb two\n", "r.txt": "the cat sat\nthe dog ran\n"}


@pytest.fixture
def admin():
    launch_study(make(TEXTS, title="<b>T</b>", sentences={"file": "r.txt"}, screening=UNSCREENED))
    return Admin().open("/studies/").follow("<b>T</b>")


def actions(study):
    return list(study.events.filter(actor="admin").values_list("action", flat=True))


def test_progress_follows_the_judges(admin):
    assert "0 of 10 judgements" in admin.text
    Visitor(admin.study).work()
    fragment = admin.client.get("/studies/s/progress/").content.decode()
    assert "2 of 10 judgements" in fragment
    assert "1 finished" in fragment
    assert "At 2 judgements a minute" in fragment


def test_pausing_resuming_and_closing_are_logged(admin):
    assert not Visitor(admin.press("Pause").study).has("sentence-1")
    assert Visitor(admin.press("Resume").study).has("sentence-1")
    assert admin.press("Close").study.state == "closed"
    assert actions(admin.study) == ["paused", "resumed", "closed"]


def test_adding_judgements_and_a_system(admin):
    assert "already gets 5" in admin.press("Add judgements", per_pair="4").text
    admin.press("Add judgements", per_pair="6").follow("Add a system")
    admin.press("Add the system", file_upload=attach({"a.txt": "short\n"}))
    assert (admin.status, admin.study.systems.count()) == (400, 2)
    admin.press("Add the system", file_upload=attach({"a.txt": "c one\nc two\n"}), name="c")
    admin.press("Send to judges")
    assert "0 of 36 judgements" in admin.text
    assert list(admin.study.systems.get(name="c").outputs.values_list("text", flat=True)) == [
        "c one",
        "c two",
    ]
    assert actions(admin.study) == ["judgements added", "system proposed", "system added"]


def test_a_failure_names_its_sentence_and_the_system_can_be_withdrawn():
    long = " ".join(["word"] * 500)
    launch_study(make(TEXTS | {"r.txt": f"the cat sat\n{long}\n"}, sentences={"file": "r.txt"}))
    admin = Admin().open("/studies/s/systems/new/ordering/")
    admin.press("Add the system", corpus_upload=attach({"c.txt": CORPUS}), order="2", solver="nearest")
    assert "No worker has been heard from" in admin.text
    while run_next_job():
        pass
    assert "2g: Sentence 2 (“word word" in admin.open("/studies/s/").text
    admin.press("Withdraw 2g")
    assert admin.study.systems.count() == 2
    assert "Generat" not in admin.text


def test_a_researcher_sees_a_shared_study_but_no_link_or_button(admin, client):
    client.force_login(User.objects.create_user("rita"))
    admin.open("/studies/s/").press("Share")
    page = client.get("/studies/s/").content.decode()
    assert "0 of 10 judgements" in page
    assert admin.study.token not in page
    assert "/actions/" not in page
    admin.press("Stop sharing")
    assert client.get("/studies/s/").status_code == 404
    assert "/studies/s/" not in client.get("/studies/").content.decode()


def test_a_clone_is_a_draft_with_the_same_files(admin):
    assert "cannot be a slug" in admin.press("Clone", slug="no good").text
    assert admin.value("slug") == "no good"
    admin.press("Clone", slug="again").press("Review and launch").press("Launch")
    assert Study.objects.get(slug="again").tasks.count() == 2


def test_deleting_judgements_takes_the_typed_slug(admin):
    Visitor(admin.study).work(1)
    assert "1 judgement, which would be lost" in admin.press("Delete the study").text
    assert admin.press("Delete the study", confirm="t").status == 400
    assert "No studies yet" in admin.press("Delete the study", confirm="s").text


@pytest.mark.parametrize(("seconds", "warned"), [(10, True), (60, False)])
def test_the_review_warns_when_long_texts_would_be_underpaid(seconds, warned):
    texts = {f"{name}.txt": f"{name * 600}\n" for name in "ab"}
    make(texts, recruiting={"seconds_per_pair": seconds})
    assert ("about 60 seconds to read" in Admin().open("/studies/s/setup/review/").text) == warned


def test_an_accounts_page_explains_the_roles(admin_client, admin_user):
    assert "makes it an admin" in admin_client.get(f"/admin/auth/user/{admin_user.pk}/change/").text
