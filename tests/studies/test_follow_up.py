"""The blind study of the sentences that people ordered."""

import pytest
from click.testing import CliRunner
from django.contrib.auth.models import User

from evaluation.cli.main import main
from evaluation.judging.session.entry import invite_judges
from evaluation.models import Study
from evaluation.site.tokens import create_token
from evaluation.studies.changes import clone_study
from evaluation.studies.deletion import delete_study
from evaluation.studies.follow_up import compare_people
from evaluation.studies.launch import launch_study
from regen_core.errors import InputError
from tests.factories import Visitor, sentences
from tests.questions.test_word_order import launched, rebuild, tiles
from tests.studies.admin import Admin
from tests.studies.making import make, outputs_of
from tests.test_api import bearing

PROLIFIC_ID = "5f0c1a2b3c4d5e6f7a8b9c0d"


def test_one_press_makes_one_blind_study_that_a_writers_browser_cannot_judge(db):
    admin = Admin().start({"news.txt": "\n".join(sentences(4))}, goal="word_order")
    assert admin.step("comparison").page.xpath("//*[@id='preview']//*[@class='word']")
    admin.step("review").press("Launch the study")
    with pytest.raises(InputError, match="counts yet"):
        compare_people(admin.study)
    writer = rebuild(Visitor(admin.study), 2)
    backwards = tiles(writer)
    writer.submit(order=" ".join(backwards))
    assert "Not rebuilt 1" in admin.open("/studies/s/results/").follow("Examples").text
    second_tab = Admin().open("/studies/s/results/")
    for tab in (admin.open("/studies/s/results/"), second_tab):
        assert (
            "So far, the judge scored" in tab.text
            and "/studies/s-blind/" in tab.press("Make the blind study").path
        )
    assert "done before" in CliRunner().invoke(main, ["study", "compare", "s", "--launch"]).stderr
    blind = Study.objects.exclude(slug="s").get()
    assert sorted(original == people for original, people in outputs_of(blind).values()) == [
        False,
        True,
        True,
    ]
    [invited] = invite_judges(blind, ["anyone"])
    for writer.path in (blind.judge_path, blind.judge_path + "?new", invited.path):
        assert (
            "earlier study" in writer.load().page
            and "earlier study" in writer.submit(step="instructions").page
        )
    assert blind.judges.count() == 1 and Visitor(blind).has("sentence-2")
    with pytest.raises(InputError, match="keep its writers out"):
        delete_study(admin.study, "s")


def test_a_writers_label_and_prolific_id_are_kept_out_of_the_blind_study_and_its_clones(db):
    api = bearing(create_token(User.objects.create_user("ada", is_staff=True), "tests"))
    study = launched(recruiting={"mode": "prolific"})
    rebuild(Visitor(path=f"{study.judge_path}?PROLIFIC_PID={PROLIFIC_ID}"))
    rebuild(Visitor(path=invite_judges(study, ["Seat one"])[0].path))
    first, _ = compare_people(study)
    for blind in (first, clone_study(first, "again")):
        launch_study(blind)
        writer = Visitor(path=f"{blind.judge_path}?PROLIFIC_PID={PROLIFIC_ID}", start=False)
        assert "earlier study" in writer.page and "earlier study" in writer.submit(step="instructions").page
        assert blind.rules["recruiting"]["completion_codes"]["screened_out"] in writer.page
        with pytest.raises(InputError, match="wrote sentences"):
            invite_judges(blind, ["seat  ONE"])
        assert not blind.judges.exists()
    assert Visitor(path=f"{first.judge_path}?PROLIFIC_PID={PROLIFIC_ID[::-1]}").has("sentence-2")
    replies = [api.post(f"/api/studies/s/compare{query}") for query in ("?new_slug=second", "")]
    assert [(each.status_code, each.json()["slug"]) for each in replies] == [
        (201, "second"),
        (200, "s-blind"),
    ]
    panel = make(
        {"a.txt": "x", "b.txt": "y"}, slug="p", panel=["seat one"], recruiting={"exclude_writers_of": ["s"]}
    )
    with pytest.raises(InputError, match="off the panel"):
        launch_study(panel)
