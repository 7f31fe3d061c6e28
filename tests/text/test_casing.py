import pytest

from regen_core.text.casing import Casing

SENTENCES = [
    "The train to Paris left on Monday.",
    "We saw farmers in New York.",
    "She bought a new hat for Bill, and paid the bill.",
    "He thanked Bill.",
]
CASING = Casing.learn(SENTENCES)


@pytest.mark.parametrize(
    ("text", "first"),
    [
        ("The train left.", "the"),
        ("Farmers left.", "farmers"),
        ("Trains left.", "trains"),
        ("Unfortunately it left.", "unfortunately"),
        ("New hats sold well.", "new"),
        ("New York slept.", "New"),
        ("Paris slept.", "Paris"),
        ("Bill slept.", "Bill"),
        ("Zhang slept.", "Zhang"),
        ("I slept.", "I"),
        ("NATO met.", "NATO"),
        ("McDonald slept.", "McDonald"),
        ("İzmir slept.", "İzmir"),
    ],
)
def test_only_a_capital_that_marks_the_start_is_taken_away(text, first):
    assert CASING.bag(text)[0] == first


def test_the_first_word_may_follow_a_quotation_mark():
    assert CASING.bag('"The Paris train."') == ['"', "the", "Paris", "train", ".", '"']
    assert CASING.show(['"', "train", "the", ".", '"']) == '"Train the."'


def test_an_unchanged_order_looks_like_the_original():
    assert [CASING.show(CASING.bag(sentence)) for sentence in SENTENCES] == SENTENCES


def test_a_new_order_has_its_capital_at_the_start_only():
    assert CASING.show(CASING.bag("The train left Paris")[::-1]) == "Paris left train the"
    assert CASING.show(CASING.bag("The train left")[::-1]) == "Left train the"


def test_a_word_with_its_own_case_keeps_it_at_the_start():
    assert CASING.show(["iPhone", "sales"]) == "iPhone sales"


def test_sentences_without_capitals_get_none():
    casing = Casing.learn(sentence.lower() for sentence in SENTENCES)
    assert casing.show(casing.bag("the train left .", tokenised=True)) == "the train left."


@pytest.mark.parametrize("text", ["", "...", "我们走吧。"])
def test_text_without_a_cased_word_is_unchanged(text):
    assert CASING.show(CASING.bag(text)) == text
