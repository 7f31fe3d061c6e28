"""Whole visits in other languages."""

import html
import json
import re

import pytest
from django.db import OperationalError, connection
from django.test import Client
from django.test.utils import CaptureQueriesContext

from evaluation.config.presets import PRESETS
from evaluation.config.study import parse_config
from evaluation.judging import wording
from evaluation.judging.launch import set_state
from evaluation.models import FrozenWording, Judgement
from evaluation.reports.disclosure import PUBLIC
from evaluation.reports.exports.archive import archive_files
from evaluation.studies.checks.concerns import check_language
from regen_core.languages.loading import shipped
from tests.factories import UNSCREENED, Visitor, make_study, sentences
from tests.studies.admin import Admin

pytestmark = pytest.mark.django_db

RUSSIAN = {"judge_language": "ru"}
NOT_WORDING = {"Prolific", "ID", "Enter", "Regen", "again", *re.findall(r"\w+", " ".join(sentences(1080)))}
SPOKEN = (
    r'(?:aria-label|title|alt|data-(?:soon|slow|silent|dropped|foreign|error|kept|wait|again|empty))="(.*?)"'
)


def english_in(page):
    """Return the words in Latin letters that a judge meets, besides the study's own texts and codes."""
    page = re.sub(r'<code>.*?</code>|id="completion-code">\w+', " ", page)
    text = " ".join([re.sub(r"<[^>]*>", " ", page), *re.findall(SPOKEN, page)])
    own = {word.lower() for word in NOT_WORDING}
    return [word for word in re.findall("[A-Za-z]{2,}", html.unescape(text)) if word.lower() not in own]


class Reader(Visitor):
    """Fails on any English that it is shown."""

    def _take(self, response):
        super()._take(response)
        assert english_in(self.page) == [] and '<html lang="ru">' in self.page
        return self


def test_a_whole_visit_has_no_english():
    intake = [{"name": "age", "text": "Возраст?"}, {"name": "town", "text": "Город?", "required": False}]
    screening = {"consent": "Согласие.", "intake": intake}
    study = make_study(4, spare=30, display=RUSSIAN, screening=screening, recruiting={"mode": "prolific"})
    reader = Reader(study, start=False).submit(PROLIFIC_PID="x").submit(PROLIFIC_PID="a" * 24)
    reader.submit().submit().submit(**{"intake-age": "30"})
    reader.answer(honest=False).answer(honest=False)
    assert "часть слов перемешана" in reader.page
    reader.work(6).undo()
    assert reader.submit(choice="3").notice
    set_state(study, "paused")
    assert reader.load().has("paused")
    set_state(study, "running")
    assert reader.load().work().has("completion-code")


def test_a_panellists_forms_and_history_have_no_english_and_store_english():
    questions = [
        each.model_dump()
        for name in ("chatbots", "ratings", "labels", "ranking")
        for each in PRESETS[name].questions
    ]
    study = make_study(2, ("a", "b"), display=RUSSIAN, questions=questions, panel=["one"])
    reader = Reader(path=study.judges.get().path).submit()
    assert reader.has("problems") and "Ответьте на этот вопрос." in reader.page
    numbers = {f"{key}-{at}": at for key in ("fluency", "adequacy", "rank") for at in (1, 2)}
    reader.submit(choice="1:2", **numbers, **{"problems-1": ["Bad grammar", "Repetition"], "problems-2": "-"})
    assert Judgement.objects.get().values["problems"] == [["Bad grammar", "Repetition"], []]
    path = reader.path
    Reader(path=f"{path}?change=1", start=False)
    listed = Reader(path=f"{path}?answers", start=False).page
    assert (
        "Грамматические ошибки, Повторы" in listed
        and "(с большим отрывом)" in listed
        and "1 (Нечитаемо)" in listed
    )


def test_pages_without_a_study_follow_the_browser(monkeypatch):
    client, path = Client(headers={"Accept-Language": "ru-RU,en;q=0.5"}), f"/j/{'0' * 32}/"
    responses = [client.get(path), client.get("/j/cut"), client.get(f"/judge/{'0' * 32}/")]

    def lose_the_database(*_):
        raise OperationalError

    monkeypatch.setattr("evaluation.views.judge.as_judge", lose_the_database)
    responses += [client.get(path), client.post(path, {"turn": "1.0"})]
    assert [each.status_code for each in responses] == [404, 404, 404, 503, 503]
    assert [english_in(each.content.decode()) for each in responses] == [[]] * 5
    assert "Nothing here" in client.get("/nowhere/").content.decode()


def test_a_crowded_start_has_no_english(settings):
    settings.REGEN_ENTRIES_PER_MINUTE = 0
    assert Reader(make_study(display=RUSSIAN)).response.status_code == 429


def test_arabic_mirrors_the_page_and_not_the_texts():
    page = Visitor(make_study(display={"judge_language": "ar"}, screening=UNSCREENED)).page
    assert '<html lang="ar" dir="rtl">' in page and 'id="sentence-1" lang="" dir="ltr"' in page


def test_replacements_stay_text():
    replaced = {
        "Pair {number} of {total}": "<i>{total} {a.b} {{ 1 }} %s {number}",
        "The server is slow.": '"><i>',
        "You chose “{given}”. The right answer is “{right}”.": "<i>{right} & {given}",
    }
    visitor = Visitor(make_study(spare=30, wording=replaced))
    visitor.answer(honest=False).answer(honest=False)
    assert "&lt;i&gt;<strong><bdi>Sentence" in visitor.page and "<i>" not in visitor.page
    assert "{a.b} {{ 1 }} %s 1<" in visitor.work(4).page and "<i>" not in visitor.page


def test_a_later_release_cannot_reword_a_running_study(monkeypatch):
    study = make_study(display={"judge_language": "es"}, screening=UNSCREENED)
    stored = FrozenWording.objects.get()
    del stored.catalogue["strings"]["Answer with keys"]  # As if the release had added it.
    stored.save()
    monkeypatch.setitem(shipped("es").strings, "Sentence 1 is more fluent", "Otra cosa")
    page = Visitor(study).page
    assert "La oración 1 es más fluida" in page and "Responder con el teclado" in page


def test_an_answer_does_not_read_the_wording():
    study = make_study(display=RUSSIAN, wording={"Start": "Поехали"}, screening=UNSCREENED)
    visitor = Visitor(study)
    with CaptureQueriesContext(connection) as queries:
        visitor.answer()
    assert not any("wording" in each["sql"] for each in queries)
    assert "Поехали" not in json.dumps(study.rules, ensure_ascii=False)
    assert wording.catalogue_of(study).gettext("Start") == "Поехали"


@pytest.mark.slow
def test_the_archive_has_the_exact_wording_and_says_that_a_model_translated_it():
    study = make_study(3, display={"judge_language": "es"}, wording={"Start": "Vamos"}, screening=UNSCREENED)
    Visitor(study).work()
    files = {name: b"".join(blocks).decode() for name, blocks in archive_files(study, PUBLIC)}
    assert json.loads(files["wording.json"])["strings"] == shipped("es").strings | {"Start": "Vamos"}
    for name in ("methods.md", "datasheet.md"):
        assert "in Spanish, and their standard wording was model-translated" in files[name].replace("\\", "")
        assert "La oración 1 es más fluida" in files[name] and "is more fluent" not in files[name]


@pytest.mark.parametrize(("language", "told"), [("", ""), ("ja", "model-translated"), ("nl", "in English")])
def test_an_admin_is_told_what_judges_will_read(language, told):
    config = parse_config({"slug": "s", "display": {"judge_language": language}, "wording": {"Start": "Go"}})
    assert [told in each.message for each in check_language(config)] == [True] * bool(told)


def test_error_spans_have_no_english_and_store_english():
    questions = [each.model_dump() for each in PRESETS["mqm"].questions]
    study = make_study(2, display=RUSSIAN, questions=questions, panel=["one"])
    reader = Reader(path=study.judges.get().path).submit()
    assert '<option value="Fluency/Grammar">Язык/Грамматика<' in reader.page
    reader.submit(**{questions[0]["key"]: ["1", "again", "major", "Style", "", "", "minor", "Other"]})
    assert "again (серьёзная) | […] (мелкая)" in Reader(path=f"{reader.path}?answers", start=False).page


def test_an_admin_chooses_the_language_in_the_browser(settings, tmp_path):
    settings.MEDIA_ROOT = tmp_path
    admin = Admin().start({f"{name}.txt": f"{name} one\n{name} two\n" for name in "ab"}).step("comparison")
    assert "Spanish (model-translated)" in admin.text
    admin.press("Next", **{"display-judge_language": "es"})
    assert "La oración 1 es más fluida" in admin.step("comparison").text
    assert "The Spanish of judges' pages is model-translated" in admin.step("review").text
