"""The ranking that controls for length and formatting."""

import numpy as np
import pytest
from scipy.special import softmax

from regen_core.report.tables.building import build_tables
from regen_core.stats import Judgement, Judgements, analyse

STRENGTHS, WORDS = {"terse": 0.4, "usual": 0.0, "wordy": -0.4}, {"terse": 10, "usual": 25, "wordy": 60}


def simulate(ties, count=1500):
    """Judges who like length and bold. Return their answers, and each one's regressors."""
    random, rows, regressors = np.random.default_rng(0), [], []
    for at in range(count):
        names = random.permutation(list(STRENGTHS))[:2].tolist()
        bold = random.integers(0, 4, 2)
        texts = [
            "**so** " * b + "word " * random.integers(1, 2 * WORDS[n]) + "."
            for n, b in zip(names, bold, strict=True)
        ]
        gaps = [(two - one) / (one + two or 1) for one, two in (map(len, texts), bold)]
        half = (STRENGTHS[names[1]] - STRENGTHS[names[0]] + 3 * gaps[0] + 0.5 * gaps[1]) / 2
        choice = random.choice(["1", "tie", "2"], p=softmax([-half, 0 if ties else -np.inf, half]))
        rows.append(Judgement(f"j{at % 50}", f"i{at}", *names, str(choice), *texts))
        regressors.append([(names[1] == n) - (names[0] == n) for n in ("usual", "wordy")] + gaps)
    return rows, np.array(regressors)


def estimates(style):
    strengths = {row["name"]: row["strength"] for row in style["systems"]}
    gaps = [strengths[name] - strengths["terse"] for name in ("usual", "wordy")]
    return gaps + [row["effect"] for row in style["effects"]]


@pytest.mark.slow
def test_without_ties_it_is_statsmodels_logistic_regression():
    from statsmodels.api import Logit

    rows, regressors = simulate(ties=False)
    style, model = (
        analyse(Judgements.from_rows(rows))["style"],
        Logit([r.choice == "2" for r in rows], regressors),
    )
    assert estimates(style) == pytest.approx(model.fit(disp=0).params, abs=1e-4)
    by_judge = {"cov_type": "cluster", "cov_kwds": {"groups": np.arange(len(rows)) % 50}}
    errors = np.max([model.fit(disp=0, **how).bse for how in ({}, {"cov_type": "HC0"}, by_judge)], axis=0)
    assert [np.diff(row["interval"])[0] / 2 / 2.0096 for row in style["effects"]] == pytest.approx(
        errors[2:], rel=0.01
    )


@pytest.mark.slow
def test_with_ties_it_is_statsmodels_conditional_logit():
    from statsmodels.discrete.conditional_models import ConditionalLogit

    rows, regressors = simulate(ties=True, count=300)
    options = [[*(side * row / 2), side == 0] for row in regressors for side in (-1, 0, 1)]
    chosen = [int(row.choice == each) for row in rows for each in ("1", "tie", "2")]
    fit = ConditionalLogit(np.array(chosen), np.array(options), groups=np.arange(900) // 3).fit(
        method="newton", disp=0
    )
    assert estimates(analyse(Judgements.from_rows(rows))["style"]) == pytest.approx(fit.params[:4], abs=1e-3)


def test_a_system_that_wins_by_length_falls_and_the_report_says_so():
    results = analyse(Judgements.from_rows(simulate(ties=True)[0]))
    assert [row["name"] for row in results["ranking"]["systems"]] == ["wordy", "usual", "terse"]
    assert [row["name"] for row in results["style"]["systems"]] == ["terse", "usual", "wordy"]
    assert {"style_matters", "formatting_bias"} <= {note["code"] for note in results["notes"]}
    keys = [table.key for table in build_tables(results)]
    assert keys[keys.index("ranking") + 1] == "styled-ranking" and "style-effects" in keys


def test_no_ranking_is_given_where_style_cannot_be_told_from_the_system():
    def style(first, second):
        rows = [Judgement(f"j{at % 9}", f"i{at}", "a", "b", "122"[at % 3], first, second) for at in range(60)]
        return analyse(Judgements.from_rows(rows))["style"]

    assert style("One two.", "Two one.") is None
    assert style("Short.", "Always longer.") == {"effects": [], "systems": []}
