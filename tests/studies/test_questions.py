"""Building a questionnaire in the browser, without JavaScript."""

from typing import Literal

import pytest
from pydantic import BaseModel, Field

from evaluation.config.presets import PRESETS
from evaluation.config.study import parse_config
from evaluation.config.summary import describe_design
from evaluation.judging.progress import study_progress
from evaluation.models import Study
from evaluation.studies.examples.making import examples
from evaluation.studies.jobs.running import run_next_job
from evaluation.views.studies.forms.questions import KINDS
from evaluation.views.studies.forms.settings import settings_of
from tests.studies.admin import Admin, attach
from tests.studies.making import make

pytestmark = pytest.mark.django_db

# Those for clips and images refuse files of text; tests/showing has them.
TEXT_PRESETS = {name: each for name, each in PRESETS.items() if each.display.format in ("text", "markdown")}
FILES = {f"{name}.txt": f"{name} one\n{name} two\n" for name in ("a", "b", "c", "src")}
RATING = {"key": "good", "kind": "rating", "text": "How good?"}
WHY = {"key": "why", "kind": "text", "text": "Why?"}


@pytest.fixture
def admin(settings, tmp_path):
    settings.MEDIA_ROOT = tmp_path
    return Admin()


def asked(admin):
    return parse_config(admin.study.config).questionnaire


def texts(admin):
    return [question.text for question in asked(admin).questions]


def typed(admin, number, **values):
    """The fields of that question on the page, from 1."""
    id = admin.value("rows").split()[number - 1].partition(":")[2]
    return {f"q-{id}-{key}": value for key, value in values.items()}


def preview(admin):
    return admin.page.get_element_by_id("preview").text_content()


def in_sight(admin, name):
    return not admin.page.xpath("//*[@hidden]//*[@name=$name]", name=name)


@pytest.mark.parametrize("name", TEXT_PRESETS)
def test_each_goal_is_previewed_kept_by_the_editor_and_launched(admin, name):
    originals = {"ref.txt": "one a\ntwo a\n"} if name == "word_order" else {}
    before = admin.start(FILES | originals, goal=name).study.config
    assert asked(admin).questions == PRESETS[name].questions
    assert PRESETS[name].questions[0].text in preview(admin.step("comparison"))
    assert admin.value("preset") == name
    assert admin.press("Skip to review").study.config == before
    assert admin.press("Launch").study.state == "running"


def test_each_preset_can_replace_the_one_before_and_the_default_comes_back_whole(admin):
    first = admin.start(FILES).step("comparison").study.config
    for name, preset in [*TEXT_PRESETS.items(), ("fluency", PRESETS["fluency"])]:
        admin.press("Use it", preset=name)
        assert preset.questions[0].text in preview(admin)
    assert admin.press("Next").study.config == first
    admin.step("comparison").press("Next", preset="chatbots")
    assert (asked(admin).questions, asked(admin).display) == (
        PRESETS["chatbots"].questions,
        PRESETS["chatbots"].display,
    )


def test_questions_are_added_moved_and_removed_and_saved_only_at_the_end(admin):
    before = admin.start(FILES).step("comparison").study.config
    admin.press("Add", new_kind="rating")
    assert (admin.status, "Your question" in preview(admin)) == (200, True)
    admin.press("Add", new_kind="label", **typed(admin, 2, text="How <b>clear</b>?", scale="-2 to 2"))
    assert "Question 3, “Options”: Write at least 2" in admin.page.get_element_by_id("fault").text_content()
    admin.press("Move up question 3", **typed(admin, 3, text="Tone?", options="Warm\r\nCold", several="on"))
    admin.press("Remove question 1")
    assert all(text in preview(admin) for text in ("Tone?", "Cold", "How <b>clear</b>?", "a one"))
    assert admin.study.config == before
    label, rating = asked(admin.press("Next")).questions
    assert (label.key, label.options, label.several) == ("label", ["Warm", "Cold"], True)
    assert (rating.key, rating.scale) == ("rating", (-2, 2))


def test_a_preset_keeps_what_the_admin_worded(admin):
    admin.start(FILES).step("comparison")
    own = typed(admin, 1, text="Which is funnier?") | {"display-instructions": "Smile."}
    assert "are kept" in admin.press("Next", preset="chatbots", **own).text
    admin.press("Next")
    assert texts(admin) == [*(each.text for each in PRESETS["chatbots"].questions), "Which is funnier?"]
    assert asked(admin).display.instructions == "Smile."


def test_an_imported_questionnaire_survives_every_step(admin):
    questions = [
        {"key": "side", "kind": "preference", "preset": "adequacy", "first": "This\none", "grades": 7},
        RATING | {"text": "Two\nlines?", "scale": [0, 100], "labels": ["Bad,\nvery", "Good"]},
        {"key": "tone", "kind": "label", "text": "Tone?", "options": ["1", "b = c"], "several": True},
        {"key": "rank", "kind": "ranking", "text": "Order?", "ties": False},
        WHY | {"required": True},
    ]
    display = {"outputs": 2, "instructions": "  Read.\n", "item_noun": "{story}", "show_source": False}
    study = make(FILES, questions=questions, display=display, panel=["Ann", "Bo"], judgements_per_pair=3)
    admin.step("sentences")
    for _ in range(5):
        assert admin.press("Next", **{"title": ""} if "sentences" in admin.path else {}).status == 200
    assert admin.study.config == study.config
    admin.step("comparison").press("Next", **typed(admin, 5, text="Why so?"))
    assert admin.study.config["questions"][:4] == study.config["questions"][:4]
    assert admin.study.config["display"] == study.config["display"]


@pytest.mark.parametrize(
    ("key", "value"),
    [
        ("text", ""),
        ("scale", "many"),
        ("scale", "5 to 1"),
        ("labels", "a\nb\nc\nd"),
        ("key", "a b"),
        ("key", "why"),
    ],
)
def test_a_refusal_points_at_the_questions_field(admin, key, value):
    study = make(FILES, questions=[WHY | {"required": True}, RATING])
    admin.step("comparison").press("Next", **{f"q-good-{key}": value})
    assert admin.page.xpath("//*[@aria-invalid='true']/@name") == [f"q-good-{key}"]
    assert "question 2" not in admin.page.get_element_by_id(f"id_q-good-{key}_error").text_content()
    assert (admin.value(f"q-good-{key}").strip(), admin.study.config) == (value, study.config)


def test_two_tabs_keep_each_others_questions(admin):
    make(FILES, questions=[RATING, WHY])
    adding, editing, idle = (Admin().step("comparison") for _ in range(3))
    admin.step("comparison").press("Add", new_kind="text").press("Remove question 2")
    admin.press("Next", **typed(admin, 2, text="Theirs?"))
    adding.press("Add", new_kind="rating").press("Next", **typed(adding, 3, text="Mine?"))
    assert texts(admin) == ["How good?", "Theirs?", "Mine?"]
    editing.press("Next", **typed(editing, 2, text="Why not?"))
    idle.press("Next")
    assert texts(admin) == ["How good?", "Theirs?", "Mine?", "Why not?"]


def test_a_form_sent_twice_adds_its_question_once(admin):
    admin.start(FILES).step("comparison").press("Add", new_kind="text")
    page, fields = admin.page, typed(admin, 2, text="Why?")
    for _ in range(2):
        admin.page = page
        assert admin.press("Next", **fields).status == 200
    assert texts(admin)[1:] == ["Why?"]


def test_single_ratings_offer_and_keep_no_pairs_or_stopping(admin):
    admin.start(FILES).step("comparison").press("Next", design="baseline", baseline="a", enabled="on")
    names = ("design", "baseline", "enabled", "show_identical")
    assert all(in_sight(admin.step("comparison"), name) for name in names)
    admin.press("Use it", preset="slider")
    assert not any(in_sight(admin, name) for name in names)
    assert "Judgements a screen" in admin.text
    config = parse_config(admin.press("Skip to review").study.config)
    assert (config.baseline, config.stopping.enabled) == (None, False)
    assert "3 systems are judged on 2 items" in admin.text
    assert "Each output by itself" in admin.text
    assert config.recruiting.seconds_per_pair == config.questionnaire.usual_seconds != 10
    assert "pair" not in admin.press("Launch").text.lower()


def test_a_goal_that_needs_a_source_waits_for_it(admin):
    admin.start({name: FILES[name] for name in ("a.txt", "b.txt")}, goal="chatbots")
    assert "there is none yet" in admin.text
    assert "but there is none" in admin.press("Skip to review").text
    admin.press("Skip to review", source_upload=attach({"p.txt": "Hello?\nWhy?\n"}))
    assert "2 systems are judged on 2 prompts" in admin.text


def test_a_panel_is_named_given_links_and_can_be_given_up(admin):
    before = admin.start(FILES, goal="slider").study.config
    assert admin.step("recruiting").press("Next", mode="panel").status == 400
    admin.press("Next", panel="Ann\r\nBo")
    assert admin.step("recruiting").press("Next", mode="open").study.config == before
    study = admin.step("recruiting").press("Next", mode="panel", panel="Ann\nBo\nCy").press("Launch").study
    assert (study.config["judgements_per_pair"], study.rules["quiz"]) == (3, 0)
    links = admin.page.xpath("//input[@readonly]/@value")
    assert links == [f"http://testserver{judge.path}" for judge in study.judges.order_by("pk")]
    assert "Bo not started 0 of 6" in admin.text


def test_large_lineups_are_followed_system_by_system(admin):
    files = {f"{name}.txt": f"{name} one\n{name} two\n" for name in "abcdefgh"}
    admin.start(files, goal="best_worst").press("Skip to review").press("Launch")
    assert "4 of the 8 systems at a time, on 2 screens for each item" in admin.text
    rows = admin.page.xpath("//*[@aria-label='Progress by system']//tbody/tr")
    assert sorted((row[0].text_content(), row[2].text) for row in rows) == [
        (n, "0 of 10") for n in "abcdefgh"
    ]


def test_a_source_can_be_hidden_although_the_wording_implies_it(admin):
    admin.start(FILES, goal="adequacy").step("comparison").press("Add", new_kind="text")
    admin.press("Next", **typed(admin, 2, text="Why?"), **{"display-show_source": False})
    assert (len(texts(admin)), asked(admin).display.show_source) == (2, False)


def test_each_kind_and_size_is_described():
    ranking = {"key": "r", "kind": "ranking", "text": "Order?", "ties": False}
    systems = [{"name": name, "file": "f"} for name in "abc"]
    design = dict(
        describe_design(parse_config({"slug": "s", "systems": systems, "questions": [ranking, RATING]}))
    )
    assert (
        design["Questions"] == "r (primary): Order? Ranked, without ties.\ngood: How good? Rated from 1 to 5."
    )
    assert design["Screens"].startswith("All 3 outputs side by side, judged 5 times.")


def test_a_new_key_of_any_shape_gets_a_field_that_gives_its_value_back():
    class Part(BaseModel):
        name: str

    class Novel(BaseModel):
        mood: Literal["calm", "cross"] | None = Field(None, title="Its mood")
        maybe: bool | None = None
        share: float = 0.5
        weights: dict[str, float] = {}
        parts: list[Part] = []

    novel = Novel(mood="cross", maybe=False, share=-0.25, weights={"a = b": 0.1}, parts=[Part(name="é")])
    values, settings = novel.model_dump(), settings_of(Novel)
    read = {
        each.key: each.read(each.field(None).clean(str(each.show(values[each.key])))) for each in settings
    }
    assert (Novel(**read), settings[0].label) == (novel, "Its mood")


@pytest.mark.parametrize("kind", KINDS)
def test_every_kind_can_be_added(admin, kind):
    admin.start(FILES).step("comparison").press("Add", new_kind=kind)
    assert (admin.status, admin.value("rows").split()[1].partition(":")[0]) == (200, kind)


@pytest.mark.slow
@pytest.mark.parametrize("name", examples())
def test_one_press_makes_an_example_whose_results_are_marked(admin, name):
    for _ in range(2):
        admin.open("/studies/").press(examples()[name]["title"].removeprefix("Example: ").capitalize())
        run_next_job()
        admin.open(admin.path)
        assert (admin.status, "Simulated." in admin.text) == (200, True)
    study = Study.objects.get()
    assert study_progress(study).complete
    assert not study.judges.filter(started_at=None).exists()
