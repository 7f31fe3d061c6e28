import csv
import gzip
import json
import random

import choix
import krippendorff
import numpy as np
import pytest
from scipy import stats
from statsmodels.api import OLS

from regen_core.errors import InputError
from regen_core.report import FORMATS, render
from regen_core.stats import Criterion, Design, Judgement, Judgements, Score, ScoreTable, analyse
from regen_core.stats.scores import model


def results(rows, **design):
    document = analyse(ScoreTable.from_rows(rows), Design(**design))
    assert json.loads(json.dumps(document, allow_nan=False)) == document
    return document


def question(rows, **design):
    return results(rows, **design)["questions"][0]


def ratings(means, *, seed=0, items=40, judges=8, each=3, key="", noise=1.0, together=False):
    rng, rows = np.random.default_rng(seed), []
    leniency, felt = (
        rng.normal(0, 1, judges),
        rng.normal(means, 1, (items, len(means))) + rng.normal(0, 1, (items, 1)),
    )
    rng = np.random.default_rng([seed, len(key)])
    for item, system in np.ndindex(felt.shape):
        for judge in range(each) if together else rng.permutation(judges)[:each]:
            score = round(felt[item, system] + leniency[judge] + rng.normal(0, noise))
            rows.append(Score(f"j{judge}", f"i{item}", f"s{system}", score, key))
    return rows


def test_a_mean_averages_each_output_first_and_a_constant_judge_has_z_zero():
    rows = [
        Score("x", "1", "a", 1),
        Score("x", "2", "a", 5),
        Score("y", "2", "a", 4),
        Score("y", "1", "b", 4),
    ]
    found = question(rows)
    assert [(s["name"], s["mean"], s["z"]) for s in found["systems"]] == [("a", 2.75, -0.25), ("b", 4, 0)]
    assert (found["key"], found["kind"], found["pairs"][0]["difference"]) == ("score", "rating", 1.25)
    assert (found["bins"][0], found["systems"][0]["distribution"]) == ([1, 1], [1, 0, 0, 1, 1])


def test_a_complete_design_gives_the_paired_t_tests():
    rows = ratings([0, 0.4, 0.2], together=True)
    scores = np.array([row.score for row in rows]).reshape(40, 3, 3)
    pair = question(rows)["pairs"][0]
    oracle = stats.ttest_rel(scores[:, 1].mean(axis=1), scores[:, 0].mean(axis=1))
    assert (pair["panel_p"], *pair["panel_interval"]) == pytest.approx(
        (oracle.pvalue, *oracle.confidence_interval())
    )
    assert (pair["adjusted_difference"], pair["df"]) == pytest.approx((pair["difference"], 2))


@pytest.mark.parametrize("most_to_factor", [2000, 0])
def test_an_incomplete_design_equals_a_regression_on_items_and_judges(monkeypatch, most_to_factor):
    monkeypatch.setattr(model, "MOST_JUDGES_TO_FACTOR", most_to_factor)
    rows = random.Random(0).sample(ratings([0, 0.4, 1], items=80), 500)
    codes = [np.unique(column, return_inverse=True)[1] for column in list(zip(*rows, strict=True))[:3]]
    judge, item, system = (np.eye(code.max() + 1)[code] for code in codes)
    fit = OLS([row.score for row in rows], np.hstack([system[:, 1:], judge[:, 1:], item])).fit()
    oracle = fit.get_robustcov_results("cluster", groups=codes[1], use_correction=False)
    for at, pair in enumerate(question(rows)["pairs"][:2]):
        assert pair["adjusted_difference"] == pytest.approx(fit.params[at], abs=1e-4)
        error = np.ptp(pair["panel_interval"]) / 2 / stats.t.ppf(0.975, 70)
        assert oracle.bse[at] <= error <= 1.06 * oracle.bse[at]


def test_lenient_judges_and_easy_items_do_not_make_a_system_better():
    rows = ratings([0, 0], items=60)
    lenient = [Score(f"kind{n % 4}", f"i{n % 60}", "s1", 5 + n % 2) for n in range(200)]
    easy = [Score(f"j{n % 8}", f"easy{n}", "s1", 5 + n % 2) for n in range(200)]
    for extra in (lenient, easy):
        (pair,) = question(rows + extra)["pairs"]
        assert pair["difference"] > 2 > 0.5 > abs(pair["adjusted_difference"])
        assert pair["verdict"] == pair["panel_verdict"] == "no_difference_shown"


def test_two_judges_with_a_system_each_give_no_verdict():
    document = results([Score(s, f"i{n}", s, n % 3 + 2 * (s == "b")) for s in "ab" for n in range(50)])
    (pair,) = document["questions"][0]["pairs"]
    assert (pair["panel_p"], pair["panel_verdict"]) == (None, "too_few_judges")
    assert "different_judges" in {note["code"] for note in document["notes"]}


@pytest.mark.parametrize(("gap", "p"), [(0, 1), (1, 2**-9)])
def test_a_constant_difference_is_tested_by_its_signs(gap, p):
    rows = [Score("j", f"i{n}", s, n % 4 + gap * (s == "b")) for s in "ab" for n in range(10)]
    assert question(rows)["pairs"][0]["panel_p"] == pytest.approx(p)


def test_lower_is_better_turns_verdicts_and_ranks_and_not_differences():
    rows = ratings([0, 0, 2])
    higher, lower = question(rows), question(rows, questions=[Criterion(key="errors", lower_is_better=True)])
    assert [system["rank_range"] for system in higher["systems"]] == [[2, 3], [2, 3], [1, 1]]
    assert [system["rank_range"] for system in lower["systems"]] == [[1, 2], [1, 2], [3, 3]]
    assert (lower["key"], lower["pairs"][1]["verdict"]) == ("errors", "a_better")
    assert lower["pairs"][1]["difference"] == higher["pairs"][1]["difference"] > 0


def test_alphas_equal_the_krippendorff_package_and_icc_an_analysis_of_variance():
    rows = ratings([0, 1])
    ratio = stats.f_oneway(*np.array([row.score for row in rows]).reshape(-1, 3)).statistic
    found = question(rows)["agreement"]
    assert (found["icc"], found["icc_k"]) == pytest.approx(((ratio - 1) / (ratio + 2), 1 - 1 / ratio))
    rows, matrix = random.Random(0).sample(rows, 170), np.full((8, 80), np.nan)
    for row in rows:
        matrix[int(row.judge[1:]), 2 * int(row.item[1:]) + int(row.system[1:])] = row.score
    for level in ("ordinal", "interval"):
        expected = krippendorff.alpha(matrix, level_of_measurement=level)
        assert question(rows)["agreement"][f"{level}_alpha"] == pytest.approx(expected)


def test_ranks_give_their_implied_pairs_and_choixs_strengths():
    rng, ranking = np.random.default_rng(0), [Criterion(key="rank", kind="ranking")]
    orders = [np.argsort(rng.gumbel([0, 0.5, 1, 2]))[::-1] for _ in range(60)]
    # Each judge ranks an item twice, and only the order of the rows tells the two apart.
    rows = [
        Score(f"j{n % 6}", f"i{n % 30}", f"s{s}", r)
        for n, order in enumerate(orders)
        for r, s in enumerate(order)
    ]
    document = results(rows, questions=ranking)
    wins = [(order[one], order[other]) for order in orders for other in range(4) for one in range(other)]
    strengths = {system["name"]: system["strength"] for system in document["ranking"]["systems"]}
    assert [strengths[f"s{n}"] for n in range(4)] == pytest.approx(choix.ilsr_pairwise(4, wins), abs=1e-6)
    assert (document["judgements"], document["side_bias"]["p"]) == (360, None)
    tied = results([Score("j", "i", s, r) for s, r in zip("abc", (1, 2, 2), strict=True)], questions=ranking)
    assert [(pair["a_wins"], pair["ties"]) for pair in tied["pairs"]] == [(1, 0), (1, 0), (0, 1)]


def test_labels_have_shares_verdicts_and_nominal_alpha():
    rows = [row._replace(score=["bad", "fair", "good"][np.sign(row.score) + 1]) for row in ratings([-1, 1])]
    found, matrix = question(rows), np.full((8, 80), np.nan)
    for row in rows:
        matrix[int(row.judge[1:]), 2 * int(row.item[1:]) + int(row.system[1:])] = ord(row.score[0])
    assert found["systems"][0]["labels"][0]["share"] == pytest.approx(
        np.mean([r.score == "bad" for r in rows if r.system == "s0"])
    )
    assert {pair["label"]: pair["verdict"] for pair in found["pairs"]} == {
        "bad": "a_more",
        "fair": "no_difference_shown",
        "good": "b_more",
    }
    assert found["agreement"]["nominal_alpha"] == pytest.approx(
        krippendorff.alpha(matrix, level_of_measurement="nominal")
    )


def test_several_labels_are_one_answer():
    found = question([Score("j", "1", "a", "x"), Score("j", "1", "a", "y"), Score("j", "2", "a", "")])
    assert (found["judgements"], [label["share"] for label in found["systems"][0]["labels"]]) == (
        2,
        [0.5, 0.5],
    )


def test_questions_that_measure_the_same_thing_are_named():
    twins = ratings([0, 1], key="a", items=80) + ratings([0, 1], key="bb", items=80)
    document = results(twins + ratings([0, 1], key="c", items=80, seed=1))
    assert [(row["a"], row["b"]) for row in document["correlations"] if row["alike"]] == [("a", "bb")]
    assert "same thing: a with bb." in document["notes"][-1]["text"]


def test_only_systems_that_met_are_paired_where_there_are_many():
    rows = [Score("j", f"i{n}", f"s{(n + k) % 100}", n * k % 5) for n in range(300) for k in (0, 1)]
    assert len(question(rows)["pairs"]) == 100


def test_row_order_and_uncounted_rows_leave_the_signature_and_one_score_changes_it():
    rows = ratings([0, 1])
    document = results(rows)
    shuffled = results(
        [*random.Random(0).sample(rows, len(rows)), Score("cheat", "i0", "s9", 9, counted=False)]
    )
    assert (shuffled["signature"], shuffled["judges"][0]["excluded"]) == (document["signature"], True)
    assert results([rows[0]._replace(score=99), *rows[1:]])["signature"] != document["signature"]


@pytest.mark.parametrize(
    ("scores", "criterion", "message"),
    [
        ([1, "good"], {}, "words among its answers"),
        ([1, 7], {"scale": (1, 5)}, "is 7, and its scale is from 1 to 5"),
        ([1, float("nan")], {}, "nan is not a score"),
        ([1, 2], {"kind": "label"}, "numbers among its answers"),
    ],
)
def test_answers_that_do_not_fit_their_question_are_refused(scores, criterion, message):
    with pytest.raises(InputError, match=message):
        results(
            [Score("j", "i", "a", score) for score in scores], questions=[Criterion(key="q", **criterion)]
        )


@pytest.mark.filterwarnings("error")
@pytest.mark.slow
def test_small_ragged_tables_of_every_kind_always_give_a_document_and_its_reports():
    rng = random.Random(2)
    for _ in range(40):
        judges, items = (rng.choice([[""], ["", "1"], ["1", "2", "3"]]) for _ in range(2))
        answers = {"rating": rng.choice([[3], [1, 2.5, 100]]), "ranking": [1, 2], "label": ["", "x", "y"]}
        scores = [
            Score(
                rng.choice(judges),
                rng.choice(items),
                rng.choice("abc"),
                rng.choice(answers[key]),
                key,
                counted=rng.random() < 0.9,
            )
            for key in rng.choices(list(answers), k=rng.randrange(25))
        ]
        choices = [
            Judgement(rng.choice(judges), rng.choice(items), "a", "d", rng.choice("12"), grade=1)
            for _ in range(rng.randrange(4))
        ]
        criteria = [Criterion(key=key, kind=key) for key in rng.sample(list(answers), 3)]
        design = Design(questions=criteria, independent=rng.random() < 0.5)
        document = analyse([Judgements.from_rows(choices), ScoreTable.from_rows(scores)], design)
        assert all(render(document, name) for name in FORMATS if "-" not in name)


def test_the_published_simplicity_figures(data):
    with gzip.open(data / "judgements/simplicity-da.csv.gz", "rt", encoding="utf-8") as file:
        rows = [
            Score(r["rater_id"], r["sent_id"], r["sys_name"], float(r["simplicity"]))
            for r in csv.DictReader(file)
        ]
    found = question(rows)
    figures = {s["name"]: (round(s["mean"], 3), round(s["z"], 3)) for s in found["systems"]}
    assert [figures[name] for name in ("Dress-Ls", "ACCESS", "Hybrid")] == [
        (62.855, 0.334),
        (60.25, 0.279),
        (35.696, -0.478),
    ]
    assert (round(found["agreement"]["z_icc"], 3), round(found["agreement"]["z_icc_k"], 3)) == (0.386, 0.904)
