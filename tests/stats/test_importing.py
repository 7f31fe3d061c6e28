import json

import pytest

from regen_core.errors import InputError
from regen_core.text.spreadsheet import escape_cell
from tests.stats.files import counts, read

OURS = "judge,item,system_1,system_2,choice"


def test_our_table_keeps_repeats_and_uses_only_regular_counted_rows():
    document = read(
        f"{OURS},kind,counted,excluded_reason",
        *["j1,s1,y,x,1,regular,true,"] * 2,
        "j2,s1,x,y,tie,regular,TRUE,",
        "j2,g1,original,original,tie,gold,false,",
        "j3,s1,x,y,1,regular,false,failed",
    )
    assert (document["source"]["format"], counts(document)) == ("regen", [("x", "y", 0, 1, 2)])
    assert document["left_out"] == {"gold": 1, "quiz": 0, "invalid": 0, "uncounted": {"failed": 1}}
    assert "repeat" in document["source"]["notes"][0]


def test_our_table_as_a_spreadsheet_saves_it():
    document = read(
        "\ufeffPilot;;;;", "", "Judge; Item;System 1;SYSTEM_2;Choice", "007;NA;x;y; Tie", "", "7;1;x;y;2.0"
    )
    assert (counts(document), document["judge_count"]) == ([("x", "y", 0, 1, 1)], 2)


@pytest.mark.parametrize("name", ["=1+1", "'=1+1", "-x", "@y", "'plain"])
def test_escaping_is_undone(name):
    assert read(OURS, f"j,s,{escape_cell(name)},z,1")["systems"][0]["name"] == name
    row = dict(zip(OURS.split(","), ["j", "s", name, "z", "1"], strict=True))
    assert read(json.dumps(row), name="votes.jsonl")["systems"][0]["name"] == name


def test_a_simulated_export_stays_marked():
    assert read(f"{OURS},simulated", "j,s,x,y,1,true")["simulated"]


def test_invalid_rows_are_counted_and_named():
    bad = [
        "j,s,x,y,maybe,",
        "j,s,x,y,,",
        "j,s,x,x,1,",
        "j,s,,y,1,",
        ",s,x,y,1,",
        "j,s,x,y,1,?",
        "j,s,x,y,n/a,",
    ]
    document = read(f"{OURS},counted", "j,s,x,y,1,", *bad)
    source = document["source"]
    assert (document["judgements"], source["rows"], source["invalid"]) == (1, 8, 7)
    assert [row["line"] for row in source["invalid_rows"]] == list(range(3, 10))
    assert "maybe" in source["invalid_rows"][0]["cause"]


def test_a_coding_that_we_do_not_know_is_refused_until_it_is_explained():
    lines = ["left,right,label", *["x,y,0", "x,y,1", "x,y,1"] * 20]
    with pytest.raises(InputError, match=r"line 2: 20 of 60 .*--answer"):
        read(*lines)
    assert counts(read(*lines, answers={"0": "1", "1": "2"})) == [("x", "y", 20, 0, 40)]
    assert read(*lines, answers={"0": "invalid"})["source"]["invalid"] == 20


def test_arena_files():
    votes = ["model_a", "model_b", "tie (bothbad)", "y", "Model B"]
    document = read("model_a,model_b,winner", *(f"x,y,{vote}" for vote in votes))
    assert (document["source"]["format"], counts(document)) == ("arena", [("x", "y", 1, 1, 3)])
    assert {"unknown_judges", "unknown_items"} <= {note["code"] for note in document["notes"]}
    assert (document["judge_count"], document["judges"]) == (None, [])
    flags = read(
        "model_a,model_b,winner_model_a,winner_model_b,winner_tie", "x,y,0,1,0", "x,y,0,0,1", "x,y,1,1,0"
    )
    assert (counts(flags), flags["source"]["invalid"]) == ([("x", "y", 0, 1, 1)], 1)


def test_systems_named_like_sides():
    assert counts(read("left,right,winner", "B,A,A")) == [("A", "B", 1, 0, 0)]
    assert counts(read(OURS, "j,s,2,1,1")) == [("1", "2", 0, 0, 1)]
    with pytest.raises(InputError, match="could be a side"):
        read("left,right,vote", "B,A,A")


def test_a_five_way_wmt_ranking_becomes_pairs():
    header = "srclang,trglang,srcIndex,judgeId," + ",".join(f"system{n}Id,system{n}rank" for n in range(1, 6))
    lines = [header, "de,en,1,j,a,2,b,1,c,2,d,-1,,-1", "fr,en,1,j,a,1,b,2,,,,,,", "de,en,2,j,a,x,b,1,,,,,,"]
    document = read(*lines)
    german, french = document["questions"]
    assert counts(german) == [("a", "b", 0, 0, 1), ("a", "c", 0, 1, 0), ("b", "c", 1, 0, 0)]
    assert (french["key"], counts(french)[0], document["source"]["invalid"]) == ("fr", ("a", "b", 1, 0, 0), 1)
    assert read(*lines, where=["srclang=fr"])["judgements"] == 1


def test_wmts_joined_systems_are_split_by_default():
    lines = ["srcIndex,judgeID,system1Id,system1rank,system2Id,system2rank", "1,j,a+b,1,c,3"]
    assert counts(read(*lines, split_systems=False)) == [("a+b", "c", 1, 0, 0)]
    assert counts(read(*lines)) == [("a", "c", 1, 0, 0), ("b", "c", 1, 0, 0)]


def test_an_mturk_batch_leaves_out_rejected_work():
    document = read(
        "HITId,WorkerId,AssignmentStatus,WorkTimeInSeconds,Input.system1,Input.system2,Answer.pick",
        "h1,w1,Approved,30,x,y,B",
        "h1,w2,Rejected,2,x,y,A",
    )
    assert (counts(document), document["left_out"]["uncounted"]) == ([("x", "y", 0, 0, 1)], {"rejected": 1})
    assert document["judges"][0]["median_seconds"] == 30


def test_a_crowdflower_report_leaves_out_gold_and_tainted_work():
    document = read(
        "_unit_id,_golden,_tainted,_worker_id,which,lm1,lm2",
        "1,false,false,w1,Sentence 2 is more fluent,2g,3g",
        "2,false,false,w1,no idea,2g,3g",
        "3,true,false,w1,Sentence 1 is more fluent,,",
        "1,false,true,w2,Sentence 1 is more fluent,2g,3g",
        columns={"choice": "which", "system_1": "lm1", "system_2": "lm2"},
        answers={"No idea": "tie"},
    )
    assert (document["source"]["format"], counts(document)) == ("crowdflower", [("2g", "3g", 0, 1, 1)])
    assert document["left_out"] == {"gold": 1, "quiz": 0, "invalid": 0, "uncounted": {"tainted": 1}}


def test_fixed_systems_and_filters():
    lines = ["rater,task,answer", "r1,fluency,A", "r1,style,B", "r1,sense,B", "r2,fluency,B", "r3,fluency,B"]
    where = ["task=Fluency", "task=style", "rater!=r3"]
    document = read(*lines, systems=["old", "new"], where=where, drop_judges=["r2"], columns={"question": ""})
    assert counts(document) == [("new", "old", 1, 0, 1)]
    assert document["source"]["filtered"] == {"task is not Fluency or style": 1, "rater is r3": 1}
    assert document["left_out"]["uncounted"] == {"excluded by name": 1}


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"columns": {"choice": "chioce"}}, "Did you mean “choice”"),
        ({"columns": {"choice": ""}}, "--column choice="),
        ({"columns": {"winner": "choice"}}, "no field “winner”"),
        ({"columns": {"system_1": "item", "system_2": "item"}}, "line 2: No row can be read"),
        ({"answers": {"x": "3"}}, "cannot mean"),
        ({"where": ["judge"]}, "not a filter"),
        ({"where": ["judge=nobody"]}, "leave none"),
        ({"drop_systems": ["bsae"]}, "Did you mean “base”"),
        ({"format": "xml"}, "no format"),
    ],
)
def test_mistaken_options_are_explained(options, message):
    with pytest.raises(InputError, match=message):
        read(OURS, "j,s,base,new,1", **options)


def test_a_header_alone_is_no_data():
    assert read(OURS)["judgements"] == 0


def test_an_unreadable_time_is_counted_and_its_answer_kept():
    document = read(f"{OURS},seconds", "j,s1,x,y,1,4", "j,s2,x,y,1,n/a", "j,s3,x,y,1,")
    assert (document["judgements"], document["judges"][0]["median_seconds"]) == (3, 4)
    assert document["source"]["notes"] == ["Times that are not a number of seconds are taken as unknown: 1."]
