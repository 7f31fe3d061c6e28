import gzip
import json
from itertools import combinations, product
from random import Random

import numpy as np
import pytest

from regen_core.errors import InputError
from regen_core.report import render
from regen_core.stats import Criterion, Design, Judgement, Judgements, Score, ScoreTable, analyse
from regen_core.stats.common.clustered import clustered_mean
from regen_core.stats.models.assisted import Mean, assist

MODELS = ("model_judges", "assisted", "assisted_means")
OUTCOME = {"1": -1, "tie": 0, "2": 1}


def choice(seen):
    return "tie" if abs(seen) < 0.3 else "12"[seen > 0]


def choices(model=lambda quality: quality, items=300, by_people=60):
    """Three people on the first items, and the model "m" on all of them in both orders."""
    random, people, votes = Random(1), [], []
    for item in range(items):
        quality = random.gauss(0.4, 1)
        for judge in random.sample(range(8), 3) if item < by_people else ():
            people.append(Judgement(f"j{judge}", str(item), "a", "b", choice(quality + random.gauss(0, 0.5))))
        seen = [model(quality) + random.gauss(0, 0.3) for _ in range(2)]
        votes.append(Judgement("m", str(item), "a", "b", choice(seen[0]), "short", "a longer text"))
        votes.append(Judgement("m", str(item), "b", "a", choice(-seen[1]), "a longer text", "short"))
    return people, votes


def assess(people, votes, **design):
    table = (ScoreTable if isinstance(people[0], Score) else Judgements).from_rows([*people, *votes])
    return analyse(table, Design(model_judges=["m"], **design))


def outcome(row):
    return OUTCOME[row.choice] * (1 if row.system_1 == "a" else -1)


def test_models_change_none_of_the_peoples_figures():
    people, votes = choices()
    votes.append(Judgement("m", "0", "a", "c", "2"))
    alone, beside = analyse(Judgements.from_rows(people)), assess(people, votes)
    assert [alone.pop(key) for key in MODELS] == [[], [], []]
    assert {key: beside[key] for key in alone} == alone


def test_agreement_and_biases_match_a_count_of_every_pair():
    people, votes = choices()
    [model] = assess(people, votes)["model_judges"]

    def share(pairs):
        return pytest.approx(
            np.mean([outcome(one) == outcome(two) for one, two in pairs if one.item == two.item])
        )

    assert model["judgements"] == 600
    assert model["agreement"] == share(product(people, votes))
    assert model["people_agreement"] == share(combinations(people, 2))
    assert model["consistency"] == share(combinations(votes, 2))
    assert model["side_bias"]["first"] == sum(vote.choice == "1" for vote in votes)
    assert model["length_bias"]["longer"] == sum(outcome(vote) == 1 for vote in votes)

    def gap(item):
        theirs, its = (
            np.mean([outcome(row) for row in rows if row.item == item]) for rows in (people, votes)
        )
        return abs(theirs - its)

    gaps = [abs(row["people"] - row["model"]) for row in model["most_different"]]
    assert gaps == pytest.approx(sorted(map(gap, map(str, range(60))), reverse=True)[:10])


def test_a_biased_model_narrows_the_interval_without_moving_it_to_its_own_view():
    people, votes = choices(lambda quality: quality - 0.8)
    [pair] = assess(people, votes)["assisted"]
    alone = clustered_mean(
        [outcome(row) for row in people], None, np.array([int(row.item) for row in people])
    )
    assert pair["people_interval"] == pytest.approx(np.ravel(alone.interval()))
    assert np.mean([outcome(vote) for vote in votes]) < 0 < pair["interval"][0]
    assert pair["verdict"] == "b_better"
    narrowing = np.ptp(pair["people_interval"]) / np.ptp(pair["interval"])
    assert narrowing > 1.15
    assert pair["saved"] == round(180 * (narrowing**2 - 1))
    [turned] = assess(people, votes, systems=["b", "a"])["assisted"]
    assert (turned["margin"], turned["verdict"]) == (pytest.approx(-pair["margin"]), "a_better")


@pytest.mark.parametrize("given", [{"model": lambda quality: 9}, {"items": 60}, {"by_people": 10}])
def test_a_model_that_can_add_nothing_leaves_the_peoples_interval(given):
    [pair] = assess(*choices(**given))["assisted"]
    assert (pair["interval"], pair["weight"], pair["saved"]) == (pair["people_interval"], 0, 0)


def test_independent_rows_give_the_published_estimator():
    """PPI++ with n labelled and N other rows has the weight cov(y, f) / ((1 + n / N) var(f))."""
    random, n, item = np.random.default_rng(0), 2000, np.arange(10_000)
    predicted = random.normal(1, 1, len(item))
    values = 0.8 * predicted[:n] + random.normal(0, 0.6, n)
    found = assist(
        [(1, Mean(values, np.ones(n), item[:n], item[:n], predicted[:n], predicted, item))], step=0
    )
    weight = np.cov(values, predicted[:n])[0, 1] / ((1 + n / 8000) * predicted.var())
    rectified = values - weight * predicted[:n]
    variance = rectified.var() / n + weight**2 * predicted[n:].var() / 8000
    assert found.assisted.value == pytest.approx(rectified.mean() + weight * predicted[n:].mean(), abs=5e-4)
    assert found.assisted.variance == pytest.approx(variance, rel=0.02)


def test_a_part_that_was_not_drawn_at_random_is_pointed_out():
    people, votes = choices(by_people=300)
    favoured = {vote.item for vote in votes if outcome(vote) == 1}
    results = assess([row for row in people if row.item in favoured], votes)
    assert results["assisted"][0]["imbalanced"]
    assert "unlike the rest" in " ".join(render(results, "text").decode().split())
    assert not assess(*choices())["assisted"][0]["imbalanced"]


def test_a_metric_on_its_own_scale_assists_scores():
    random, people, metric = Random(2), [], []
    for item, (system, effect) in product(range(300), {"a": 0, "b": 0.5}.items()):
        quality = random.gauss(effect, 1)
        metric.append(Score("m", str(item), system, -100 * quality + random.gauss(0, 30)))
        people += [
            Score(j, str(item), system, round(quality + random.gauss(0, 0.4))) for j in "xy" * (item < 50)
        ]
    results = assess(people, metric, questions=[Criterion(key="score", lower_is_better=True)])
    [model], [pair], [question] = results["model_judges"], results["assisted"], results["questions"]
    assert model["agreement"] is None
    assert model["correlation"] < -0.8 < 0.7 < model["people_correlation"]
    assert pair["people_margin"] == pytest.approx(question["pairs"][0]["difference"])
    assert pair["interval"][0] < 0.5 < pair["interval"][1]
    assert np.ptp(pair["interval"]) < 0.75 * np.ptp(pair["people_interval"])
    assert pair["verdict"] == "a_better"
    means = {row["system"]: row["people_mean"] for row in results["assisted_means"]}
    assert means == pytest.approx({row["name"]: row["mean"] for row in question["systems"]})
    assert all(abs(row["model"]) < 5 for row in model["most_different"])


def test_ratings_that_follow_length_are_shown_beside_the_peoples():
    rated = [("1", 10, 3), ("2", 20, 1), ("3", 30, 3)]
    people = [Score("x", item, "a", score) for item, _, score in rated]
    votes = [Score("m", item, "a", length / 10, characters=length) for item, length, _ in rated]
    [model] = assess(people, votes)["model_judges"]
    assert (model["length_correlation"], model["people_length_correlation"]) == pytest.approx((1, 0))


def test_labels_agree_only_as_whole_sets_and_ranks_as_pairs():
    said = {"x": ["odd", "rude"], "y": ["odd"], "m": ["rude", "odd"]}
    rows = [Score(judge, "1", "a", label) for judge, labels in said.items() for label in labels]
    results = assess(rows, [])
    assert [results["model_judges"][0][key] for key in ("agreement", "people_agreement")] == [0.5, 0]
    assert not results["assisted"]
    ranks = {"x": [1, 2, 3], "m": [1, 3, 2]}
    rows = [Score(judge, "1", *each) for judge in ranks for each in zip("abc", ranks[judge], strict=True)]
    [model] = assess(rows, [], questions=[Criterion(key="rank", kind="ranking")])["model_judges"]
    assert model["agreement"] == pytest.approx(2 / 3)


def test_an_unknown_model_is_refused():
    with pytest.raises(InputError, match=r"no judge “m”.*j0"):
        assess(choices()[0], [])


def test_only_the_first_person_is_kept_even_if_a_model_came_first(regen, tmp_path):
    rows = ["judge,item,system_1,system_2,choice", "m,1,a,b,1", "x,1,a,b,2", "y,1,a,b,1"]
    (tmp_path / "j.csv").write_text("\n".join(rows))
    results = json.loads(
        regen("analyse", tmp_path / "j.csv", "--json", "--first-judge", "--model-judge", "m").stdout
    )
    assert (
        results["judgements"],
        results["pairs"][0]["b_wins"],
        results["model_judges"][0]["agreement"],
    ) == (1, 1, 0)


def test_mt_benchs_published_agreement(data, regen, tmp_path):
    files = (data / "judgements" / f"mtbench-{who}.jsonl.gz" for who in ("people", "gpt4"))
    lines = [line for file in files for line in gzip.decompress(file.read_bytes()).splitlines()]
    (tmp_path / "votes.jsonl").write_bytes(b"\n".join(line for line in lines if b"author_" not in line))
    done = regen(
        "analyse", tmp_path / "votes.jsonl", "--json", "--where", "turn=1", "--model-judge", "gpt4_pair"
    )
    assert done.returncode == 0, done.stderr
    [model] = json.loads(done.stdout)["model_judges"]
    keys = ("agreement", "decisive_agreement", "people_agreement", "people_decisive_agreement")
    assert [round(100 * model[key]) for key in keys] == [66, 85, 63, 81]
    assert (model["compared"], model["people_compared"]) == (1343, 721)
