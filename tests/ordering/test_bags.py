"""The user's own words, constraints, reranking and parallel work."""

import multiprocessing
import os
import signal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from regen_core.errors import InputError
from regen_core.ordering import MAX_WORDS, Bag, Search, order_bag, order_bags, read_bags, rerank
from regen_core.ordering.parallel import map_in_order
from tests.reference import every_order

WORDS = ["the", "cat", "sat", "on", "the", "mat", "."]


def ordered(text, model):
    bag = Bag.from_text(text, model)
    return bag.show(Search().order(bag, model).words)


@pytest.mark.parametrize(
    ("text", "sentence"),
    [
        ("MAT the on sat Cat The .", "The Cat sat on the MAT ."),
        ("mat the on sat cat. The", "The cat sat on the mat."),
        ("don’t I think .", "I don’t think ."),
        ("", ""),
    ],
)
def test_words_come_back_in_the_users_case_and_style(toy_models, text, sentence):
    assert ordered(text, toy_models[4]) == sentence


@settings(max_examples=60, derandomize=True, deadline=None)
@given(
    st.lists(
        st.sampled_from([*WORDS, "The", "CAT", "<s>", "</s>", "<unk>"]) | st.text(max_size=3), max_size=6
    )
)
def test_any_words_come_back_unchanged(toy_models, words):
    found = order_bag(words, toy_models[3])
    assert sorted(found.words) == sorted(words)
    assert found.log10prob == pytest.approx(toy_models[3].score(found.words))


def test_tokenised_words_are_looked_up_as_they_are(toy_models):
    folded, literal = (order_bag(["The", "cat"], toy_models[2], tokenised=flag) for flag in (False, True))
    assert folded.log10prob == pytest.approx(every_order(["the", "cat"], toy_models[2])[0], abs=1e-4)
    assert literal.log10prob == pytest.approx(every_order(["zzz", "cat"], toy_models[2])[0], abs=1e-4)


def test_a_fixed_end_takes_the_very_word_named(toy_models):
    found = order_bag(["The", "the", "cat"], toy_models[2], last="The")
    assert found.words == ["the", "cat", "The"]


def test_a_word_at_the_edge_of_a_phrase_brings_the_phrase(toy_models):
    found = order_bag(WORDS, toy_models[3], phrases=[["mat", "sat"]], first="mat", nbest=500)
    assert {tuple(candidate.words[:2]) for candidate in found.nbest} == {("mat", "sat")}
    assert len(found.nbest) == 5 * 4 * 3


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"first": "dog"}, "not in the bag"),
        ({"first": "cat", "last": "cat"}, "both start and end"),
        ({"phrases": [["the", "cat"], ["cat", "sat"]]}, "need 2 of 'cat'"),
        ({"phrases": [["the", "cat", "sat"]], "last": "cat"}, "inside a phrase"),
        ({"time_limit": -1}, "time limit"),
        ({"time_limit": float("nan")}, "time limit"),
        ({"nbest": 0}, "N-best"),
        ({"nbest": 2, "solver": "tsp"}, "one order only"),
    ],
)
def test_impossible_requests_are_refused(toy_models, options, message):
    with pytest.raises(InputError, match=message):
        order_bag(WORDS, toy_models[2], **options)


def test_a_paragraph_or_a_string_is_not_a_bag(toy_models):
    with pytest.raises(InputError, match="Split it into sentences"):
        order_bag(["the"] * (MAX_WORDS + 1), toy_models[2])
    with pytest.raises(TypeError, match="list of words"):
        order_bag("the cat", toy_models[2])


def test_reranking_every_order_finds_the_second_models_best(toy_models):
    words = ["will", "the", "shop", "open", "on", "zzz"]
    listed = order_bag(words, toy_models[2], nbest=720)
    found = rerank(listed, toy_models[4])
    scores = [candidate.rerank_log10prob for candidate in found.nbest]
    assert scores == pytest.approx(every_order(words, toy_models[4]), abs=1e-4)
    assert found.words == found.nbest[0].words
    assert found.log10prob < listed.log10prob
    assert not found.optimal
    assert rerank(listed, toy_models[4], weight=0).words == listed.words


def test_json_lines_give_each_bag_its_own_constraints(toy_models, tmp_path):
    path = tmp_path / "bags.jsonl"
    path.write_text(
        '{"bag": "York to New don\'t we", "phrases": ["york new"], "first": "don\'t", "last": "to"}\n\n'
    )
    bag, blank = read_bags(path, toy_models[3])
    text = bag.show(Search().order(bag, toy_models[3]).words)
    assert text in ("don't we York New to", "don't York New we to")
    assert blank.words == ()


@pytest.mark.parametrize(
    "line", ["a b", "[]", '{"bag": 1}', '{"first": "a"}', '{"bag": "a", "frist": "a"}', '{"bag": "\\ud800"}']
)
def test_a_bad_json_line_is_named(toy_models, tmp_path, line):
    (tmp_path / "bags.jsonl").write_text(f'{{"bag": "a"}}\n{line}\n')
    with pytest.raises(InputError, match=r"bags\.jsonl, line 2"):
        read_bags(tmp_path / "bags.jsonl", toy_models[2])


def test_parallel_answers_are_the_serial_ones_in_turn(toy_models):
    bags = [Bag(tuple(WORDS[:size])) for size in (7, 0, 3, 6, 1, 5)]
    serial, parallel = ([o.words for o in order_bags(bags, toy_models[4], jobs=jobs)] for jobs in (1, 3))
    assert parallel == serial
    assert list(map(len, parallel)) == [7, 0, 3, 6, 1, 5]


def test_jobs_run_at_the_same_time():
    meeting = multiprocessing.get_context("fork").Barrier(3)
    assert sorted(map_in_order(lambda _: meeting.wait(30), range(3), 3)) == [0, 1, 2]


def test_a_killed_worker_is_reported_and_the_rest_end():
    before = set(multiprocessing.active_children())
    with pytest.raises(InputError, match="worker was killed"):
        list(map_in_order(lambda item: signal.pause() if item else os.kill(os.getpid(), 9), range(4), 2))
    assert set(multiprocessing.active_children()) == before
