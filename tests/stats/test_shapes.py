"""Scores, ranks and choices, long or wide, and the tools that write them."""

import pytest

from regen_core.errors import InputError
from tests.stats.files import answer, ask, counts, means, read, upload

LONG = "judge,item,system"


def test_scores_with_questions_and_documents():
    rows = [
        "j,1,x,2,fluency,d1",
        "k,1,x,4,fluency,d1",
        "j,1,x,5,fluency,d2",
        "j,1,y,1,fluency,d1",
        "j,1,y,3,style,d1",
    ]
    document = read(f"{LONG},score,question,document", *rows)
    assert means(document)["fluency"] == {"x": 4, "y": 1}
    assert means(document)["style"]["y"] == 3


@pytest.mark.parametrize(
    ("lines", "options"),
    [
        (["rater,sent_id,model,fluency,adequacy", "j,1,x,1,2", "j,1,y,3,4"], {}),
        (["rater,sent_id,sys1,sys2,fluency1,fluency2,adequacy1,adequacy2", "j,1,y,x,3,1,4,2"], {}),
        (["rater,sent_id,model_a,model_b,fluency_1,fluency_2,adequacy_1,adequacy_2", "j,1,y,x,3,1,4,2"], {}),
        (
            ["rater,sent_id,x_fluency,y_fluency,x_adequacy,y_adequacy", "j,1,1,3,2,4"],
            {"wide": ["{system}_{question}"]},
        ),
        (["rater,sent_id,aspect,x,y", "j,1,fluency,1,3", "j,1,adequacy,2,4"], {"wide": ["system=x..y"]}),
        (
            [
                "item,system,aspect,rater1,rater2",
                "1,x,fluency,1,",
                "1,y,fluency,2,4",
                "1,x,adequacy,2,2",
                "1,y,adequacy,,4",
            ],
            {},
        ),
        ([f"{LONG},fluency,adequacy", "j,1,x,1 - poor,2 (fair)", 'j,1,y,"3,0",4'], {}),
        (
            [
                {
                    "prompt": "p",
                    "outputs": [
                        {"model": "x", "marks": [{"rater": "j", "fluency": 1, "adequacy": 2}]},
                        {
                            "model": "y",
                            "marks": [
                                {"rater": "j", "fluency": 2, "adequacy": 4},
                                {"rater": "k", "fluency": 4},
                            ],
                        },
                    ],
                }
            ],
            {},
        ),
    ],
)
def test_every_shape_of_the_same_scores_gives_the_same_means(lines, options):
    assert means(read(*lines, **options)) == {"fluency": {"x": 1, "y": 3}, "adequacy": {"x": 2, "y": 4}}


def test_a_list_of_anonymous_ratings_is_asked_about():
    rows = [
        {"id": "d", "model_id": name, "experts": [{"coherence": n}, {"coherence": n + 1}]}
        for name, n in (("x", 1), ("y", 3))
    ]
    document = answer(*rows, offer="one judge")
    assert (means(document), document["judge_count"]) == ({"coherence": {"x": 1.5, "y": 3.5}}, 2)


def test_an_unknown_column_of_scores_is_asked_about():
    assert means(answer(f"{LONG},wit", "j,1,x,3", offer="in wit")) == {"wit": {"x": 3}}
    lines = [f"{LONG},fluency,wit", "j,1,x,1,2", "j,2,x,5,4", "j,1,y,1,4", "j,2,y,3,2"]
    assert list(means(answer(*lines, offer="question of its own"))) == ["fluency", "wit"]


def test_a_code_off_the_scale_is_asked_about():
    lines = [f"{LONG},score", "j,1,x,4", "j,2,x,-1", "j,3,x,NA", "j,4,x,2"]
    assert means(answer(*lines, offer="missing")) == {"score": {"x": 3}}
    assert means(answer(*lines, offer="real"))["score"]["x"] == pytest.approx(5 / 3)


def test_words_need_numbers_or_are_categories():
    lines = [f"{LONG},rating", "j,1,x,Good", "j,2,x,good", "j,3,x,Bad"]
    assert means(read(*lines, answers={"good": "3", "bad": "0"})) == {"rating": {"x": 2}}
    assert answer(*lines, offer="categories")["questions"][0]["kind"] == "label"


def test_penalties_can_be_declared():
    lines = [
        f"{LONG},score",
        *(f"j{n},{n},{name},{cost + n % 2}" for n in range(20) for name, cost in (("x", n % 3), ("y", 5))),
    ]
    verdicts = [
        read(*lines, lower_is_better=lower)["questions"][0]["pairs"][0]["verdict"] for lower in (False, True)
    ]
    assert verdicts == ["b_better", "a_better"]


@pytest.mark.parametrize(
    ("lines", "options"),
    [
        ([f"{LONG},rank", "j,1,x,2", "j,1,y,1", "j,1,z,2", "k,1,z,1", "k,1,x,2"], {}),
        (
            [
                "judge,item,system_1,system_2,system_3,rank_1,rank_2,rank_3",
                "j,1,x,y,z,2,1,2",
                "k,1,z,x,,1,2,",
            ],
            {},
        ),
        (["judge,item,ranking", "j,1,y > x = z", "k,1,z>x"], {}),
        (
            ["judge,item,x,y,z", "j,1,2,1,2", "k,1,2,,1"],
            {"wide": ["system=x,y,z"], "columns": {"rank": "(value)"}},
        ),
    ],
)
def test_ranks_give_their_implied_pairs(lines, options):
    assert counts(read(*lines, **options)) == [("x", "y", 0, 0, 1), ("x", "z", 0, 1, 1), ("y", "z", 1, 0, 0)]


def test_appraises_rankings():
    outputs = '<translation system="x z" rank="{}"/><translation system="y" rank="2"/>'
    item = '<ranking-item src-id="{}" user="j">' + outputs + "</ranking-item>"
    xml = [
        "<appraise-results>",
        *(item.format(*each) for each in enumerate((1, 3, 1))),
        "</appraise-results>",
    ]
    pairs = counts(read(*xml, name="ranks.xml"))
    assert (pairs[0], pairs[2]) == (("x", "y", 2, 0, 1), ("y", "z", 1, 0, 2))
    with pytest.raises(InputError, match="not valid XML"):
        read(*xml[:-1], name="ranks.xml")


def test_appraises_scores_have_no_header():
    assert means(read("j,x,1,TGT,eng,deu,80", "j,y,1,TGT,eng,deu,55", "j,x,2,TGT,eng,deu,70")) == {
        "score": {"x": 75, "y": 55}
    }
    document = read(
        "j,x,1,TGT,eng,deu,90,d#x,False,[],7,8",
        "j,x,1,TGT,eng,deu,10,d#x,False,[],5,6",
        "j,x,2,BAD,eng,deu,0,d#x#bad1,False,[],3,4",
        "j,x,3,TGT,eng,deu,20,d#x#duplicate1,False,[],3,4",
        "j,a-tutorial,1,TGT,eng,deu,0,a-tutorial,False,[],1,2",
    )
    assert means(document) == {"score": {"x": 90}}
    assert document["source"]["filtered"] == {"a filler": 1, "not the judge's last answer": 1}


def test_appraises_places_in_a_batch_become_places_in_a_document():
    places = [("x", "d", 1), ("x", "d", 2), ("y", "e", 1), ("y", "d", 9), ("y", "d", 10)]
    lines = [f"j{name},{name},{at},TGT,eng,deu,50,{doc}#{name},False,1,2" for name, doc, at in places]
    assert read(*lines)["item_count"] == 3


def test_mqm_errors_add_up_to_a_penalty_for_each_segment():
    errors = [
        ("x", 1, "Accuracy/Omission", "Major"),
        ("x", 1, "Fluency/Punctuation", "Minor"),
        ("x", 2, "No-error", "No-error"),
    ]
    errors += [("y", 1, "Non-translation!", "Major"), ("y", 2, "Style/Awkward", "minor")]
    lines = ["system\tdoc\tdoc_id\tseg_id\trater\ttarget\tcategory\tseverity"]
    lines += [
        f'{system}\td\t{n}\t{n}\tr\t"<v>Oh</v>\t{category}\t{severity}'
        for system, n, category, severity in errors
    ]
    assert means(read(*lines, name="mqm.tsv")) == {"penalty": {"x": 2.55, "y": 13}}
    assert "“Fatal”" in ask(*lines, "x\td\t3\t3\tr\tOh\tOther\tFatal", name="mqm.tsv").cause


def test_a_column_for_each_judge_and_a_pair_in_one_cell():
    rows = [{"idx": n, "cmp_key": "x-7b_y", "annotator1": 1, "annotator2": n} for n in range(3)]
    document = read(*rows)
    assert (counts(document), document["judge_count"], document["item_count"]) == (
        [("x-7b", "y", 4, 1, 1)],
        2,
        3,
    )


def test_columns_that_name_winners_are_a_question_each():
    plot, language = read("options,plot,language", '"x,y",x,y', '"y,x",x,same')["questions"]
    assert (counts(plot), counts(language)) == ([("x", "y", 2, 0, 0)], [("x", "y", 0, 1, 1)])
    assert "choice" in ask("options,loser", "x vs y,x", "y vs x,y").cause


def test_several_pairs_in_a_row():
    lines = [
        "prolific_pid,systema0,systemb0,meaning0,systema1,systemb1,meaning1",
        "j,x,y,False,y,z,True",
        "k,y,x,True,,,",
    ]
    assert counts(answer(*lines, offer="false is the first")) == [("x", "y", 2, 0, 0), ("y", "z", 0, 0, 1)]


QUALTRICS = [
    "Finished,ResponseId,Q1,Q2,Q3",
    "Finished,Response ID,How good?,How good?,Comments",
    ",".join(
        f'"{{""ImportId"":""{name}""}}"' for name in ("finished", "_recordId", "QID1", "QID2", "QID3_TEXT")
    ),
]


def test_a_qualtrics_export_has_a_column_for_each_item():
    document = answer(*QUALTRICS, "True,R1,A,B,hi", "True,R2,A,,", "False,R3,B,,", offer="A and B")
    assert (counts(document), document["source"]["rows"]) == ([("A", "B", 2, 0, 1)], 3)
    assert document["left_out"]["uncounted"] == {"unfinished": 1}


def test_a_key_table_joins_on_the_header_or_on_a_column():
    key = ["id,system", "Q1,x", "q2,y"]
    assert means(read(*QUALTRICS, "1,R1,1,5,", "1,R2,2,4,", key=upload(*key))) == {
        "score": {"x": 1.5, "y": 4.5}
    }
    lines = ["judge,item,id,score", "j,1,Q1,1", "j,1,Q2,5"]
    assert means(read(*lines, key=upload(*key))) == {"score": {"x": 1, "y": 5}}
    for rows, message in (
        (key[:2], "line 3: .*no row"),
        ([*key, "Q1,y"], "differ"),
        (["a,b", "c,d"], "nothing to join"),
    ):
        with pytest.raises(InputError, match=message):
            read(*lines, key=upload(*rows))


def test_two_orders_must_agree_for_a_win():
    row = {"model_1": "x", "model_2": "y", "judge": ["model", "pair-v2"], "turn": 1}
    orders = [("model_1", "model_1"), ("model_1", "model_2"), ("tie", "tie"), ("model_2", "error")]
    document = read(
        *(row | {"question_id": n, "g1_winner": a, "g2_winner": b} for n, (a, b) in enumerate(orders))
    )
    assert (counts(document), document["source"]["invalid"]) == ([("x", "y", 1, 2, 0)], 1)


def test_repeats_are_settled_by_time_or_by_order():
    lines = [
        "judge,item,model_a,model_b,winner,at",
        "k,1,x,y,a,2025-01-03",
        "j,1,y,x,a,2025-01-02",
        "j,1,x,y,tie,2025-01-01",
    ]
    assert counts(read(*lines, repeats="first")) == [("x", "y", 1, 0, 1)]
    assert counts(read(*lines, repeats="last", first_judge=True)) == [("x", "y", 1, 0, 0)]
    assert counts(read(*lines, repeats="last", first_judge=True, columns={"time": "at"})) == [
        ("x", "y", 0, 0, 1)
    ]


def test_a_comma_that_may_mark_thousands_is_refused():
    with pytest.raises(InputError, match=r"line 2: .*thousands"):
        read(f"{LONG},score", 'j,1,x,"1,500"', "j,2,x,2")
    assert means(read(f"{LONG},score", 'j,1,x,"1,500"', 'j,2,x,"2,5"')) == {"score": {"x": 2}}


def test_lists_inside_a_list_are_gathered_as_offered():
    record = {
        "prompt": "p",
        "responses": [{"model": "x", "overall": [1, 2]}, {"model": "y", "overall": [4, 5]}],
    }
    assert means(answer(record, record, offer="one judge")) == {"overall": {"x": 1.5, "y": 4.5}}


def test_a_winner_and_a_loser():
    document = answer("judge,item,winner,loser", "j,1,x,y", "j,1,y,z", offer="win of")
    assert [pair for pair in counts(document) if any(pair[2:])] == [("x", "y", 1, 0, 0), ("y", "z", 1, 0, 0)]


def test_wmts_direct_assessments_set_checks_aside():
    header = "HITId,WorkerId,Input.src,Input.trg,Input.item,sys_id,type,sid,score"
    document = read(
        header, "h,w,de,en,ad,x+y,SYSTEM,1,80", "h,w,de,en,ad,x,BAD_REF,2,0", "h,w,de,en,ad,y,SYSTEM,2,60"
    )
    assert means(document) == {"de / en": {"x": 80, "y": 70}}
