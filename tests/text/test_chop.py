import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from regen_core.errors import InputError
from regen_core.text.chop import chop


def pieces(text, limit):
    return [" ".join(piece) for piece in chop(text.split(), limit)]


@settings(max_examples=200, derandomize=True, deadline=None)
@given(
    st.lists(st.sampled_from(["w", "the", ",", ".", "and", "(", ")", "'s"]), max_size=70), st.integers(1, 25)
)
def test_pieces_fit_the_limit_and_join_up_to_the_sentence(tokens, limit):
    found = chop(tokens, limit)
    assert [token for piece in found for token in piece] == tokens
    assert all(1 <= len(piece) <= limit for piece in found)


def test_a_sentence_of_twenty_words_is_left_whole():
    assert [len(piece) for piece in chop(["w", ","] * 10)] == [20]


def test_with_no_boundary_the_split_is_even():
    assert [len(piece) for piece in chop(["w"] * 42)] == [14, 14, 14]


@pytest.mark.parametrize(
    "expected",
    [
        ["w w w w w ;", "w , w w w w w"],
        ["w w w w w w w ,", "w w w w w"],
        ["w w w w w", "because w in w w w w w"],
        ["w w w w w w w w", "in w w w w"],
    ],
)
def test_the_cut_is_at_the_strongest_boundary(expected):
    assert pieces(" ".join(expected), 10) == expected


def test_a_comma_is_passed_over_rather_than_leave_a_piece_too_short_to_order():
    assert pieces("w w , w w w w w w w w w", 10) == ["w w , w w w", "w w w w w w"]


def test_no_cut_parts_a_word_from_its_clitic_or_article():
    assert pieces("w w w w w Ann 's the w w w w w", 10)[1].startswith(("Ann", "the"))


def test_the_limit_must_allow_a_word():
    with pytest.raises(InputError, match="limit of 1 or more"):
        chop(["w"], 0)
