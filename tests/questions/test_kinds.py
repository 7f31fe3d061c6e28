"""What every kind of question must do, and what is particular to each."""

import json
from random import Random

import pytest

from evaluation.config.study import parse_config
from regen_core.questions import Questionnaire, Unanswered
from regen_core.questions.kinds import KINDS
from regen_core.questions.observations import Preferred, Scored
from regen_core.questions.orders import arrange, screen_orders

OPTIONS = ["right", "wrong", "unclear"]
#: A question, the outputs on its screen, and cells of a gold file.
CASES = {
    "preference": ({"kind": "preference"}, 2, ["2"]),
    "graded": ({"kind": "preference", "grades": 7, "both_bad": True}, 2, ["Tie"]),
    "rating": ({"kind": "rating"}, 1, ["4-5"]),
    "two points": ({"kind": "rating", "scale": [0, 1]}, 1, ["1.0"]),
    "errors": ({"kind": "rating", "scale": [-3, 3], "lower_is_better": True}, 3, ["-3 to -2", "", "3"]),
    "sliders": ({"kind": "rating", "scale": [0, 100]}, 7, list("1234567")),
    "ranking": ({"kind": "ranking"}, 5, ["2", "", "1", "2", "5"]),
    "strict ranking": ({"kind": "ranking", "ties": False}, 7, list("7654321")),
    "best and worst": ({"kind": "ranking", "best_worst": True}, 4, ["3", "1"]),
    "label": ({"kind": "label", "options": OPTIONS}, 1, ["Wrong | unclear"]),
    "labels": ({"kind": "label", "options": OPTIONS, "several": True}, 2, ["-", "unclear; wrong"]),
    "spans": ({"kind": "spans"}, 1, ["sat ON"]),
    "categories": ({"kind": "spans", "categories": OPTIONS}, 2, ["-", "cat | mat"]),
    "reason": ({"kind": "text", "required": True}, 2, None),
    "post-edit": ({"kind": "text", "post_edit": True}, 2, None),
    "word order": ({"kind": "word_order"}, None, ["the cat sat on the mat . | On the mat the cat sat."]),
}
every_case = pytest.mark.parametrize("case", CASES)


def asking(case):
    question, size, _ = CASES[case]
    given = {"questions": [{"key": "q", "text": "Well?"} | question], "display": {"outputs": size}}
    texts = ["The cat sat on the mat."] * size if size else ["the cat sat on the mat ."]
    return parse_config({"slug": "s"} | given).questionnaire.about(texts)


def test_every_kind_has_a_case():
    assert {question["kind"] for question, _, _ in CASES.values()} == set(KINDS)


@every_case
def test_a_kind_keeps_the_contract(case):
    asked, random = asking(case), Random(0)
    question, size = asked.primary, asked.size
    assert Questionnaire.model_validate_json(asked.model_dump_json()).model_dump() == asked.model_dump()
    assert list(question.answer_schema(size)) == question.field_names(size)
    for _ in range(20):
        for values in (asked.guess(random), asked.simulate(range(size), random)):
            assert asked.parse(asked.fill(values)) == values == json.loads(json.dumps(values))
            assert asked.describe(values) and question.observe(values["q"])
    for sent in ([], [" "], *[["99999"], ["nonsense"]] * (question.kind != "text")):
        with pytest.raises(Unanswered) as refusal:
            asked.parse(dict.fromkeys(question.field_names(size), sent))
        assert list(refusal.value.problems) == question.field_names(size)
    if not (cells := CASES[case][2]):
        with pytest.raises(ValueError, match="no right answer"):
            question.read_expected([""], size)
        return
    with pytest.raises(ValueError, match="Write"):
        question.read_expected(["nonsense"] * len(cells), size)
    for expected in filter(None, ({"q": question.read_expected(cells, size)}, asked.expect(0, 1))):
        for order in screen_orders(size):
            shown = asked.reorder(expected, order)
            assert asked.describe(shown)
            for rightly in (True, False):
                values = asked.parse(asked.fill(asked.answer_gold(shown, random, rightly=rightly)))
                assert asked.is_right(values, shown) == rightly


@pytest.mark.parametrize("case", [case for case in CASES if asking(case).expect(0, 1)])
def test_automatic_gold_wants_the_sound_text_wherever_it_stands(case):
    asked, random = asking(case), Random(0)
    for order in screen_orders(asked.size):
        qualities = arrange([30, -30, 0, 0, 0, 0, 0], order)
        expected = asked.reorder(asked.expect(0, 1 if asked.size > 1 else None), order)
        right, wrong = (
            sum(asked.is_right(asked.simulate(each, random), expected) for _ in range(20))
            for each in (qualities, [-quality for quality in qualities])
        )
        assert right >= 9 and wrong == 0


@pytest.mark.parametrize(
    ("case", "sent", "observed"),
    [
        ("graded", {"q": "2:3"}, [Preferred(0, 1, "2", 3)]),
        ("graded", {"q": "both_bad"}, [Preferred(0, 1, "both_bad", 0)]),
        ("rating", {"q": "4"}, [Scored(0, 4)]),
        ("labels", {"q-1": "-", "q-2": "wrong"}, [Scored(0, ""), Scored(1, "wrong")]),
        (
            "ranking",
            {"q-1": "2", "q-2": "2", "q-3": "3", "q-4": "5", "q-5": "5"},
            [Scored(*each) for each in enumerate([1, 1, 3, 4, 4])],
        ),
        (
            "best and worst",
            {"q-best": "4", "q-worst": "2"},
            [Preferred(int(a), int(b), side) for a, b, side in ("011", "032", "122", "132", "232")],
        ),
    ],
)
def test_an_answer_is_observed_as_it_was_meant(case, sent, observed):
    asked = asking(case)
    assert asked.primary.observe(asked.parse({name: [sent[name]] for name in sent})["q"]) == observed


@pytest.mark.parametrize("case", ["strict ranking", "best and worst"])
def test_a_rank_cannot_be_shared_without_ties(case):
    asked = asking(case)
    with pytest.raises(Unanswered):
        asked.parse({name: ["1"] for name in asked.primary.field_names(asked.size)})
