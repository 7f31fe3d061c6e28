"""What an admin typed or uploaded is kept, and used where they meant it."""

import errno

import pytest
from django.core.files.storage import default_storage
from django.db import connection
from django.test.utils import CaptureQueriesContext

from evaluation.models import Study
from tests.studies.admin import Admin, attach
from tests.studies.making import CORPUS, outputs_of

pytestmark = pytest.mark.django_db

FILES = {f"{name}.txt": f"{name} one\n{name} two\n" for name in "abcd"}


@pytest.fixture
def admin(settings, tmp_path):
    settings.MEDIA_ROOT = tmp_path
    return Admin().start(FILES)


def questions(admin):
    return [each["text"] for each in admin.study.config["screening"]["intake"]]


def names(admin):
    return [each["name"] for each in admin.study.config["systems"]]


def faulty(admin):
    """The fields that the refusal marks, checked to be the ones that it links to."""
    marked = set(admin.page.xpath("//*[@aria-invalid='true']/@name"))
    assert set(admin.page.xpath("//*[@id='refusal']/a[starts-with(@href, '#')]/@href")) == {
        f"#id_{name}_error" for name in marked
    }
    return marked


def test_a_stale_tab_keeps_the_other_tabs_changes_and_its_own(admin):
    stale = Admin().step("comparison")
    admin.step("comparison").press(
        "Next", **{"q-choice-ties": False}, judgements_per_pair="7", design="baseline", baseline="b"
    )
    stale.press("Next", **{"display-instructions": "Read\r\nwell."})
    config = admin.study.config
    assert (config["judgements_per_pair"], config["baseline"], config["question"]["ties"]) == (7, "b", False)
    assert config["question"]["instructions"] == "Read\nwell."


def test_a_field_that_both_tabs_changed_is_asked_about_once(admin):
    stale = Admin().step("screening")
    admin.step("screening").press("Next", consent="Theirs.")
    stale.press("Next", consent="Mine.")
    assert "Another tab has changed this to “Theirs.”" in stale.text
    assert (faulty(stale), stale.study.config["screening"]["consent"]) == ({"consent"}, "Theirs.")
    assert stale.press("Next").study.config["screening"]["consent"] == "Mine."


def test_intake_questions_from_two_tabs_are_all_kept(admin):
    untouched, adding = Admin().step("screening"), Admin().step("screening")
    admin.step("screening").press("Save and add", text_0="Age?").press("Save and add", text_1="Home?")
    editing = Admin().step("screening")
    untouched.press("Next", quiz="3")
    assert questions(admin) == ["Age?", "Home?"]
    assert adding.press("Next", text_0="Job?", quiz_pass="9").status == 400
    adding.press("Next", quiz_pass="")
    assert questions(admin) == ["Age?", "Home?", "Job?"]
    admin.step("screening").press("Next", text_0="")
    editing.press("Next", text_1="Town?")
    assert (questions(admin), admin.study.config["screening"]["quiz"]) == (["Town?", "Job?"], 3)


def test_a_stale_tab_renames_removes_and_changes_the_systems_that_it_showed(admin):
    listing, changing, late = (
        Admin().step("systems"),
        *(Admin().step("systems").follow("Change d") for _ in "12"),
    )
    admin.step("systems").press("Remove a")
    listing.press("Remove b", name_2="third")
    assert names(admin) == ["third", "d"]
    changing.press("Save", name="fourth")
    assert names(admin) == ["third", "fourth"]
    assert "renamed or removed “d”" in late.press("Save", name="last").text
    late.press("Add the system")
    assert names(admin) == ["third", "fourth", "last"]


@pytest.mark.parametrize(
    ("step", "typed", "field"),
    [
        ("sentences", {"slug": "no good"}, "slug"),
        ("sentences", {"tag_upload": {"t.txt": "only one\n"}}, "tag_upload"),
        ("systems", {"name_2": "A"}, "name_2"),
        ("comparison", {"q-choice-text": "", "q-choice-first": "This one"}, "q-choice-text"),
        ("comparison", {"design": "baseline"}, "baseline"),
        ("comparison", {"display-language": "plain English"}, "display-language"),
        ("comparison", {"rank_0": "a", "rank_1": "a"}, "rank_0"),
        ("screening", {"quiz_pass": "9"}, "quiz_pass"),
        ("screening", {"text_0": "Age?", "name_0": "1st"}, "name_0"),
        ("screening", {"text_0": "Age?", "options_0": "old", "accept_0": "young"}, "accept_0"),
        ("screening", {"options_0": "old\nyoung"}, "text_0"),
        ("screening", {"gold_upload": {"g.csv": "a,b\n1,2\n"}}, "gold_upload"),
        ("recruiting", {"pairs_per_judge": "many"}, "pairs_per_judge"),
        ("recruiting", {"lease_minutes": "0"}, "lease_minutes"),
        ("recruiting", {"complete": "no good"}, "complete"),
    ],
)
def test_a_refusal_points_at_its_field_and_keeps_what_was_typed(admin, step, typed, field):
    sent = {name: attach(value) if isinstance(value, dict) else value for name, value in typed.items()}
    assert faulty(admin.step(step).press("Next", **sent)) == {field}
    shown = dict(admin.page.get_element_by_id("step").form_values())
    assert all(shown[name].strip() == value for name, value in typed.items() if isinstance(value, str))


def test_a_full_disk_keeps_the_form_and_the_draft(admin, monkeypatch):
    def save(*arguments):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(default_storage, "save", save)
    admin.step("systems").press("Next", name_0="mine", uploads=attach({"e.txt": "e one\ne two\n"}))
    assert (admin.status, admin.value("name_0"), names(admin)) == (503, "mine", list("abcd"))
    assert "disk is full" in admin.text


def test_a_mended_file_dropped_again_adds_no_system(admin):
    admin.step("systems").press("Add these", uploads=attach({"B.txt": "new one\nnew two\n"}))
    assert "b.txt has replaced the earlier file" in admin.text
    assert outputs_of(admin.study)["1"] == ["a one", "new one", "c one", "d one"]


def test_a_mended_table_takes_the_place_of_the_broken_one(admin):
    broken = "id,x,y\n1,x one,y one\n1,x two,y two\n"
    admin.start({"t.csv": broken}, title="T").press("Use these columns")
    assert admin.status == 400
    admin.open("/studies/t/setup/systems/")
    admin.press("Add these", uploads=attach({"t.csv": broken.replace("1,x two", "2,x two")}))
    admin.press("Use these columns")
    study = Study.objects.get(slug="t")
    assert ([each.name for each in study.files.all()], len(outputs_of(study))) == (["t.csv"], 2)


def test_a_mended_corpus_reaches_all_of_its_models(admin):
    admin.start({"ref.txt": "the cat sat\n", "corpus.txt": "wrong\n"}, title="T")
    admin.open("/studies/t/setup/systems/").follow("Change 3g")
    admin.press("Save", corpus_upload=attach({"corpus.txt": CORPUS}))
    study = Study.objects.get(slug="t")
    assert [each["corpus"] for each in study.config["systems"]] == [["corpus.txt"]] * 3
    assert study.files.get(kind="corpus").size == len(CORPUS.encode())


def test_another_systems_file_of_the_same_name_is_kept_and_each_is_mended_alone(admin):
    admin.open("/studies/s/systems/new/uploaded/")
    admin.press("Add the system", name="e", file_upload=attach({"a.txt": "e one\ne two\n"}))
    admin.follow("Change e").press("Save", file_upload=attach({"a.txt": "e uno\ne dos\n"}))
    assert outputs_of(admin.study)["1"] == ["a one", "b one", "c one", "d one", "e uno"]
    assert admin.study.files.count() == 5


@pytest.mark.parametrize(
    "design", [{"design": "baseline", "baseline": "a"}, {"design": "chosen", "pairs": "a\tb"}]
)
def test_removing_a_system_never_widens_the_design_unasked(admin, design):
    before = admin.step("comparison").press("Next", **design).study.config
    assert "every pair of systems would be compared" in admin.step("systems").press("Remove a").text
    assert admin.study.config == before


def test_the_bonus_may_be_left_empty(admin):
    assert not admin.step("recruiting").page.xpath("//*[@name='bonus_per_pair']/@required")
    assert admin.press("Next", bonus_per_pair="").study.config["recruiting"]["bonus_per_pair"] == 0


def test_looking_at_a_draft_imports_nothing(admin):
    admin.open("/studies/s/").press("Clone", slug="copy")
    with CaptureQueriesContext(connection) as queries:
        admin.open("/studies/copy/setup/review/")
    assert [each["sql"] for each in queries if not each["sql"].startswith("SELECT")] == []
    assert "Ready to launch?" in admin.press("Import and review").text


def test_clones_have_titles_of_their_own(admin):
    for _ in range(2):
        admin.open("/studies/s/").press("Clone")
    admin.press("Clone", title="Mine")
    assert [each.title for each in Study.objects.order_by("pk")] == ["S", "S (copy)", "S (copy 2)", "Mine"]
