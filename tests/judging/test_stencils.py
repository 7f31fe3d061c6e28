"""A screen that is filled in from a stencil is the one that its templates would have drawn."""

import pytest

from evaluation.judging.session import rendering, stencils
from evaluation.judging.session.documents import Context
from evaluation.judging.session.pages import form_context, texts_context
from evaluation.judging.session.rendering import run_template
from regen_core.languages.loading import shipped
from regen_core.questions import Questionnaire
from regen_core.text.conversations import Turn, write_turns
from tests.factories import Visitor, make_study
from tests.questions.test_kinds import CASES, asking

TEXTS = [
    "Plain.",
    "Plain too.",
    "",
    '<b>&amp; {{ 1 }} {number} "q"</b>',
    "שלום עולם",
    "**Long** and\n\n- listed " * 40,
    write_turns([Turn("user", "<Hello>"), Turn("assistant", "*Hi*")]),
    write_turns([Turn("user", "Bye"), Turn("assistant", "")]),
    "⟦audio 9f2c41d07a00⟧ 017.wav",
    "⟦image 9f2c41d07a00⟧ 017.png",
]
DISPLAYS = [{}, {"show_source": True, "format": "markdown", "mark_differences": True}]


@pytest.mark.parametrize("display", DISPLAYS)
@pytest.mark.parametrize("case", [case for case in CASES if not asking(case).reads_texts])
def test_each_kind_of_question_and_text_fills_its_stencil_exactly(case, display):
    stored = asking(case).model_dump()
    asked = Questionnaire.model_validate(stored | {"display": stored["display"] | display})
    for number, text in enumerate(TEXTS * 2, 1):
        texts = [text, *(f"Output {place} of {number}" for place in range(1, asked.size))]
        around = [Context([f"<{number}>", "b"], ["&"])] * (asked.size + 1) * (number > len(TEXTS))
        context = texts_context(asked, texts, text, around, lambda at, _, of=number: f"media/{of}/{at}/")
        context |= form_context(asked) | {"rules": asked, "catalogue": shipped("en"), "total": 99}
        context |= {"number": number, "done": number - 1, "turn": f"{number}.0", "undo": number - 1}
        assert stencils.has_stencil(context)
        filled = stencils.fill_stencil(context, lambda blanked: run_template("screen", blanked))
        assert filled == run_template("screen", context)


@pytest.mark.django_db
def test_a_study_draws_few_screens_and_keeps_its_stencils_to_itself(monkeypatch):
    drawn = []
    monkeypatch.setattr(
        rendering, "run_template", lambda *given: drawn.append(given[0]) or run_template(*given)
    )
    for slug in ("one", "two"):
        visitor = Visitor(make_study(slug=slug, question={"text": f"Question {slug}?"}))
        assert f"Question {slug}?" in visitor.work(15).page
    # In each: the first screen and the others, of the quiz and then of the tasks, whether gold or not.
    assert drawn.count("screen") == 8
