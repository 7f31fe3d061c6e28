"""Whatever in a file could change the result is used, or the user is asked."""

import csv
import io
import json

import pytest

from tests.stats.files import answer, ask, counts, means, read

PAIR = "judge,item,model_a,model_b"


def votes(*codes):
    return [f"{PAIR},label", *(f"j{at % 3},{at},x,y,{code}" for at, code in enumerate(codes))]


def meanings(document):
    return {row["answer"]: row["meaning"] for row in document["source"]["answers"]}


@pytest.mark.parametrize(
    ("codes", "given", "asked"),
    [
        ("0111", {"0": "1"}, "“1”"),
        ("0" + "1" * 200, {}, "“0”"),
        (["-1", "0", "1"], {"-1": "1", "0": "tie"}, "“1”"),
        ("12222345", {}, "“3”, “4” and “5”"),
        ("12222345", {"3": "tie", "4": "2", "5": "2"}, "“2” and “1”"),
        ("abbb", {"b": "1"}, "“a”"),
        (["a", "b", "a", "B wins by a nose"], {}, "nose"),
        (["a", "b", "a", "b", "a", "skip", "skip"], {}, "“skip”"),
    ],
)
def test_a_code_that_cannot_be_trusted_is_asked_about(codes, given, asked):
    assert asked in ask(*votes(*codes), answers=given).cause


def test_no_meaning_is_suggested_for_unknown_words():
    question = ask(*votes("A by a mile", "meh"))
    assert "=tie" not in str(question)
    assert not question.offers


def test_a_numbered_scale_is_offered_both_ways_and_keeps_its_grades():
    lines = votes(*"12222345")
    document = answer(*lines, offer="1 is the first")
    assert counts(document) == [("x", "y", 5, 1, 2)]
    assert document["pairs"][0]["grades"]["counts"] == [[-2, 1], [-1, 4], [0, 1], [1, 1], [2, 1]]
    assert counts(answer(*lines, offer="5 is the first")) == [("x", "y", 2, 1, 5)]


def test_the_preview_does_not_pass_off_part_of_a_scale_as_known(regen):
    assert regen("analyse", "-", "--preview", input="\n".join(votes(*"12345"))).stdout.count("NOT KNOWN") == 5


def test_a_tie_code_leaves_the_usual_sides():
    assert counts(read(*votes("0", "1.0", "2", "2"), answers={"0": "tie"})) == [("x", "y", 1, 1, 2)]


def test_graded_words_and_kinds_of_tie_are_known():
    codes = [
        "A much better",
        "a-is-slightly-better",
        "Response B is better",
        "tie (inconsistent)",
        "Both bad",
    ]
    document = read(*votes(*codes))
    assert (counts(document), document["pairs"][0]["both_bad"]) == ([("x", "y", 2, 2, 1)], 1)
    assert [meanings(document)[code] for code in codes] == [
        *("the first won, by 3", "the first won, by 1", "the second won, by 2"),
        *("a tie", "a tie, both bad"),
    ]


def test_every_annotation_of_a_label_studio_task_is_read():
    def annotation(judge, side):
        results = [
            {"from_name": "why", "value": {"text": ["Hm."]}},
            {"from_name": "best", "value": {"selected": side}},
        ]
        return {"id": judge * 10, "completed_by": judge, "result": results, "was_cancelled": judge == 4}

    tasks = [
        {"id": 1, "data": {"model_a": "x", "model_b": "y"}, "annotations": [annotation(1, "left")]},
        {
            "id": 2,
            "data": {"model_a": "y", "model_b": "x"},
            "annotations": [annotation(n, "left") for n in (2, 3, 4)],
        },
    ]
    document = read(*tasks)
    assert (counts(document), document["judge_count"], document["item_count"]) == (
        [("x", "y", 1, 0, 2)],
        3,
        2,
    )


def test_any_list_of_annotations_that_names_its_judges_is_read():
    record = {"prompt": "p", "model_a": "x", "model_b": "y"}
    document = read(
        *[record | {"votes": [{"rater": "r1", "winner": "a"}, {"rater": "r2", "winner": "b"}]}] * 2
    )
    assert (counts(document), document["judge_count"]) == ([("x", "y", 2, 0, 2)], 2)


def test_turns_are_items_that_cluster_under_their_question():
    rows = [
        {
            "question_id": q,
            "turn": turn,
            "judge": judge,
            "model_a": "x",
            "model_b": "y",
            "winner": "ab"[(q + turn) % 2],
        }
        for q in (1, 2, 3)
        for turn in (1, 2)
        for judge in "jk"
    ]
    document = read(*rows)
    assert (document["agreement"]["units"], document["agreement"]["krippendorff_alpha"]) == (6, 1)
    assert document["pairs"][0]["items"] == 3


def test_each_criterion_gets_its_own_result():
    lines = [
        f"j{n},{asked},{asked[0]}{n},{winner}"
        for asked, winner in (("fluency", "y"), ("adequacy", "x"))
        for n in range(4)
    ]
    document = answer("participant_id,condition,exp_item_number,rating", *lines, offer="x and y")
    assert {each["key"]: counts(each) for each in document["questions"]} == {
        "fluency": [("x", "y", 0, 0, 4)],
        "adequacy": [("x", "y", 4, 0, 0)],
    }


def test_the_text_of_a_prompt_is_no_criterion():
    lines = ["judge,question_id,question,model_a,model_b,winner", "j,1,Why?,x,y,a", "j,2,How?,x,y,a"]
    assert counts(read(*lines)) == [("x", "y", 2, 0, 0)]


def test_an_unknown_column_that_tells_repeats_apart_is_asked_about():
    lines = [
        f"{PAIR},winner,facet",
        *(f"j,{n},x,y,{side},{facet}" for n in range(3) for side, facet in ("aP", "bQ")),
    ]
    assert [counts(each) for each in answer(*lines, offer="question asked")["questions"]] == [
        [("x", "y", 3, 0, 0)],
        [("x", "y", 0, 0, 3)],
    ]
    assert answer(*lines, offer="one item from another")["item_count"] == 6
    assert counts(answer(*lines, offer="keep them all")) == [("x", "y", 3, 0, 3)]


@pytest.mark.parametrize("second", ["winner", "winner_2", "winner.1", "other_opinion"])
def test_a_further_column_of_answers_is_asked_about(second):
    lines = [f"item,model_a,model_b,winner,{second}", "1,x,y,a,b", "2,x,y,a,a", "3,x,y,b,b"]
    assert counts(answer(*lines, offer="judge")) == [("x", "y", 3, 0, 3)]
    assert counts(answer(*lines, offer="Leave out")) == [("x", "y", 2, 0, 1)]


def test_a_column_that_restates_the_answer_is_not_asked_about():
    assert read(f"{PAIR},choice,winner", "j,1,x,y,1,x", "j,2,y,x,1,y", "j,3,x,y,tie,tie")["judgements"] == 3


def test_a_choice_among_three_gives_the_pairs_that_it_settles():
    header = "judge,item,system_1,system_2,system_3"
    document = read(f"{header},choice", "j,1,x,y,z,3", "j,2,z,y,x,y", "j,3,x,y,,A")
    assert counts(document) == [("x", "y", 1, 0, 1), ("x", "z", 0, 0, 1), ("y", "z", 1, 0, 1)]
    document = read(f"{header},best,worst", "j,1,x,y,z,2,1")
    assert counts(document) == [("x", "y", 0, 0, 1), ("x", "z", 0, 0, 1), ("y", "z", 1, 0, 0)]
    assert "system_3" in ask(f"{header},choice", "j,1,x,y,z,0", "j,2,x,y,z,1").cause


def test_spellings_of_a_name_are_one_unless_they_meet():
    lines = [
        f"{PAIR},winner",
        "j1,1,north,révisé,b",
        "j1,2,North,re\u0301vise\u0301,b",
        "J1,3,north,révisé,NORTH",
    ]
    document = read(*lines)
    assert (counts(document), document["judge_count"]) == ([("north", "révisé", 1, 0, 2)], 1)
    meeting = [*lines, "j1,4,north,North,a"]
    assert ask(*meeting).line == 5
    assert len(answer(*meeting, offer="different")["systems"]) == 4
    assert answer(*meeting, offer="one system")["source"]["invalid"] == 1


def test_arena_battles_that_were_not_blind_do_not_count():
    battle = {"judge": "j", "question_id": 1, "model_a": "x", "model_b": "y", "winner": "model_a"}
    document = read(battle | {"anony": True}, battle | {"anony": False})
    assert (document["judgements"], document["left_out"]["uncounted"]) == (1, {"not blind": 1})


@pytest.mark.parametrize(
    "form",
    [
        lambda side: {"pick": side},
        lambda side: {"pick": {each: each == side for each in ("a", "b")}},
        lambda side: {each: {"on": each == side} for each in ("a", "b")},
    ],
)
def test_mturks_task_answers_are_read(form):
    text = io.StringIO()
    rows = [["h", f"w{at}", "x", "y", json.dumps([form(side)])] for at, side in enumerate("abb")]
    csv.writer(text).writerows(
        [["HITId", "WorkerId", "Input.model_a", "Input.model_b", "Answer.taskAnswers"], *rows]
    )
    assert counts(read(text.getvalue())) == [("x", "y", 1, 0, 2)]


@pytest.mark.parametrize(
    "header", ["judge,model_a,model_b,winner", "item,model_a,model_b,winner", "id,left,right,winner"]
)
def test_there_is_no_verdict_until_judges_and_items_are_named_or_independent(header):
    lines = [header, *(f"{n},x,y,b" for n in range(30))]
    assert read(*lines)["pairs"][0]["verdict"] == "unidentified"
    assert read(*lines, independent=True)["pairs"][0]["verdict"] == "b_better"


def test_alpacaeval_has_zero_for_a_tie_and_weighted_preferences():
    def annotations(*preferences):
        row = {"generator_1": "x", "generator_2": "y", "annotator": "model"}
        return read(
            *(row | {"instruction": f"Say {n}.", "preference": each} for n, each in enumerate(preferences))
        )

    document = annotations(0.0, *[2.0] * 11)
    assert (counts(document), document["pairs"][0]["panel_verdict"]) == ([("x", "y", 0, 1, 11)], "b_better")
    assert annotations(1.02, 1.97, 1.5, 1.11)["pairs"][0]["grades"]["b_win_rate"] == pytest.approx(0.4)


def test_numbered_judges_and_their_choices_are_not_taken_for_scores_of_the_two_systems():
    document = read(
        "item,system_1,system_2,worker_1,label_1,worker_2,label_2", "1,x,y,u,1,v,2", "2,x,y,u,1,w,1"
    )
    assert (counts(document), document["judge_count"]) == ([("x", "y", 3, 0, 1)], 3)


def test_a_list_of_outputs_with_one_choice_is_a_pair():
    outputs = [{"model": "x", "text": "A."}, {"model": "y", "text": "B."}]
    assert counts(read({"outputs": outputs, "label": 2}, {"outputs": outputs, "label": 2})) == [
        ("x", "y", 0, 0, 2)
    ]


def test_no_number_is_guessed_where_systems_are_numbered_from_zero():
    assert "“1”" in ask("model_0,model_1,choice", "x,y,1").cause
    assert counts(read("model_0,model_1,choice", "x,y,model_1")) == [("x", "y", 0, 0, 1)]


def test_a_column_of_any_name_that_lists_criteria_splits_the_results():
    document = read(f"{PAIR},winner,task", "j,1,x,y,a,fluency", "k,1,x,y,b,adequacy")
    assert [each["key"] for each in document["questions"]] == ["fluency", "adequacy"]


def test_criteria_beside_the_choice_are_asked_about():
    assert len(answer(f"{PAIR},winner,fluency", "j,1,x,y,a,b", offer="question of its own")["questions"]) == 2
    scored = answer(f"{PAIR},winner,fluency_a,fluency_b", "j,1,x,y,a,1,5", offer="those scores")
    assert means(scored) == {"fluency": {"x": 1, "y": 5}}


@pytest.mark.parametrize(
    ("column", "usual", "check"), [("item_type", "real", "attention check"), ("is_gold", "0", "1")]
)
def test_rows_marked_as_checks_are_asked_about(column, usual, check):
    lines = [f"{PAIR},winner,{column}", f"j,1,x,y,a,{usual}", f"j,2,x,y,b,{check}"]
    assert [answer(*lines, offer=offer)["judgements"] for offer in ("Leave", "Count")] == [1, 2]
