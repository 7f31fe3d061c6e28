import pytest
from scipy.stats import kendalltau

from regen_core.stats import Design, Judgement, Judgements, analyse


def results(rows, **design):
    return analyse(Judgements.from_rows(rows), Design(**design))


def test_a_habit_of_pressing_one_button_is_side_bias_and_not_length_bias():
    sides = [("a", "b", "1", "short", "much longer"), ("b", "a", "1", "much longer", "short")]
    document = results([Judgement(f"j{n % 9}", f"s{n // 2}", *sides[n % 2]) for n in range(180)])
    assert (document["side_bias"]["first"], document["side_bias"]["second"]) == (180, 0)
    assert (document["length_bias"]["longer"], document["length_bias"]["p"]) == (90, 1)
    assert [note["code"] for note in document["notes"]] == ["verdict", "side_bias"]


def test_length_bias_counts_characters_and_passes_over_equal_lengths():
    rows = [
        Judgement(f"j{n}", f"s{n}", "a", "b", "2", "你好", "你好世界" if n < 20 else "世界")
        for n in range(30)
    ]
    bias = results(rows)["length_bias"]
    assert (bias["longer"], bias["shorter"]) == (20, 0)
    assert bias["p"] < 0.01


def test_a_row_for_each_judge():
    rows = [
        Judgement("ann", "s1", "a", "b", "1", seconds=2),
        Judgement("ann", "s2", "a", "b", "tie", seconds=5),
        Judgement("ann", "s2", "a", "b", "2", seconds=99, counted=False, excluded_reason="undone"),
        Judgement("bob", "s1", "b", "a", "2", seconds=1),
        Judgement("bob", "s2", "a", "b", "2"),
        Judgement("cat", "s1", "a", "b", "2", counted=False, excluded_reason="failed gold"),
        Judgement("dan", "g", "x", "y", "2", kind="quiz", counted=False, excluded_reason="failed quiz"),
        Judgement("eve", "s1", "a", "b", "1", counted=False, excluded_reason="surplus"),
    ]
    ann, bob, cat, dan, eve = results(rows, gold={"ann": (4, 5)})["judges"]
    assert ann == {
        **{"name": "ann", "answers": 2, "counted": 2, "excluded": False, "reason": None, "first_rate": 1},
        **{"tie_rate": 0.5, "agreement": 0.5, "median_seconds": 3.5, "gold_correct": 4, "gold_asked": 5},
    }
    assert (bob["first_rate"], bob["median_seconds"], bob["gold_asked"]) == (0, 1, None)
    assert (cat["excluded"], cat["reason"], cat["agreement"]) == (True, "failed gold", 0)
    assert (dan["excluded"], dan["reason"], dan["answers"]) == (True, "failed quiz", 0)
    assert (eve["excluded"], eve["agreement"]) == (False, 1)


def test_results_with_the_excluded_judges(counted_rows):
    rows = counted_rows(("a", "b", 20, 0, 80))
    assert results(rows)["with_excluded"] is None
    rows += [
        row._replace(judge=f"x{row.judge}", counted=False, excluded_reason="failed")
        for row in counted_rows(("a", "b", 60, 0, 0))
    ]
    rows.append(Judgement("j0", "s0", "a", "b", "1", counted=False, excluded_reason="surplus"))
    document = results(rows)
    restored = document["with_excluded"]
    assert (restored["judges"], restored["judgements"], restored["changed"]) == (20, 160, [["a", "b"]])
    assert restored["pairs"][0]["a_wins"] == 80
    assert "exclusions_matter" in {note["code"] for note in document["notes"]}


def parts(breakdown):
    return [(part["label"], part["items"], part["pairs"][0]["b_wins"]) for part in breakdown]


def test_results_by_length_and_tag():
    rows = [
        Judgement("j", f"s{n}", "a", "b", "12"[n > 6], "w " * n, "v " * n, tag="odd" * (n % 2))
        for n in range(1, 10)
    ]
    document = results(rows)
    assert parts(document["by_length"]) == [("1–3 words", 3, 0), ("4–6 words", 3, 0), ("7–9 words", 3, 3)]
    assert parts(document["by_tag"]) == [("(no tag)", 4, 1), ("odd", 5, 2)]
    document = results(rows, item_lengths={"s1": 30, "s9": 30}, item_tags={"s8": "news"})
    assert parts(document["by_length"]) == [("30 words", 2, 1)]
    assert parts(document["by_tag"]) == [("(no tag)", 8, 2), ("news", 1, 1)]


def test_tags_beyond_the_limit_are_reported():
    document = results([Judgement("j", f"s{n}", "a", "b", "1", tag=f"t{n}") for n in range(60)])
    assert len(document["by_tag"]) == 50
    assert "10 are not" in document["notes"][-1]["text"]


def test_bleu_agreement_over_systems_is_kendalls_tau(random_rows):
    strengths, bleu = [0, 1, 2, 3], [10, 30, 20, 40]
    figures = results(random_rows(strengths), bleu={f"sys{n}": each for n, each in enumerate(bleu)})["bleu"]
    assert (figures["pairs_agreeing"], figures["pairs_compared"]) == (5, 6)
    assert figures["system_tau"] == pytest.approx(kendalltau(strengths, bleu).statistic)


def test_bleu_agreement_over_answers():
    shown = [("s1", "a", "b", "2"), ("s1", "b", "a", "1"), ("s1", "a", "b", "1"), ("s1", "a", "b", "tie")]
    rows = [Judgement("j", *each) for each in [*shown, ("s2", "a", "b", "1"), ("s3", "a", "b", "1")]]
    figures = results(rows, sentence_bleu={"a": {"s1": 10, "s2": 5}, "b": {"s1": 20, "s2": 5}})["bleu"]
    assert (figures["concordant"], figures["discordant"], figures["metric_ties"]) == (2, 1, 1)
    assert (figures["sentence_agreement"], figures["sentence_tau"]) == (0.625, 0.25)
