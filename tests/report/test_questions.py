"""Reports of panels, ratings, labels and several questions."""

import io
import re
from xml.etree import ElementTree

import numpy as np
import pytest
from openpyxl import load_workbook

from regen_core.report import render
from regen_core.report.prose.finding import describe_finding
from regen_core.report.prose.views import question_views
from regen_core.report.prose.wording import describe_sample
from regen_core.report.tables.building import build_tables
from regen_core.report.writers.charts import build_dots
from regen_core.report.writers.page import render_body
from regen_core.stats import Criterion, Design, Judgement, Judgements, Score, ScoreTable, analyse


def scores(key, a, b, judges=6):
    noise = np.random.default_rng(len(key)).permutation(np.tile([-1, 0, 0, 1], 20 * judges))
    rows = np.ndindex(judges, 40, 2)
    return [
        Score(f"j{j}", f"i{i}", "ab"[s], (a, b)[s] + int(e), key)
        for (j, i, s), e in zip(rows, noise, strict=True)
    ]


@pytest.fixture(scope="module")
def mixed():
    labels = [row._replace(score="<unsafe>" if row.score > 2 else "safe") for row in scores("safety", 3, 2)]
    choices = [
        Judgement(f"j{j}", f"i{i}", "a", "b", "12"[(i + j) % 5 > 0], grade=1 + i % 2)
        for j, i in np.ndindex(6, 40)
    ]
    questions = [Criterion(key="errors\n<b>", lower_is_better=True), Criterion(key="safety", kind="label")]
    tables = [ScoreTable.from_rows(scores("errors\n<b>", 4, 2) + labels), Judgements.from_rows(choices)]
    return analyse(tables, Design(questions=questions, item_noun="summary"))


def test_the_finding_gives_each_question_a_sentence(mixed):
    errors, safety, choice = describe_finding(mixed, between="|").split("|")
    assert errors.startswith("On errors <b>, judges rated b better than a: their means are 1.94 and 4.06")
    assert errors.endswith("(p < 0.001); lower is better.")
    assert safety == "On safety, judges chose “<unsafe>” more often for a than for b (p < 0.001)."
    assert choice.startswith("On choice, judges preferred b to a: it won 80.0%")


def test_every_question_has_its_own_tables(mixed):
    tables = {table.key: table for table in build_tables(mixed)}
    assert len(tables) == len(build_tables(mixed))
    assert [row[0] for row in tables["by-question"].rows] == ["b", "a"]
    assert tables["by-question"].rows[0][2] == "80.0 (1)"
    assert [tables[key].rows[0][-1] for key in ("verdicts", "verdicts-2", "verdicts-3")] == [
        "b is better",
        "more for a",
        "b is preferred",
    ]
    assert tables["grades-3"].rows[0][2:7] == ["24", "24", "0", "96", "96"]


@pytest.mark.parametrize("format", ["text", "markdown", "html", "latex"])
def test_reports_use_the_designs_noun_and_keep_keys_as_text(mixed, format):
    text = re.sub("(?m)^%.*", "", render(mixed, format).decode())
    assert "40 summaries" in text
    assert "sentence" not in text
    assert format == "text" or ("errors <b>" not in text and "<unsafe>" not in text)


@pytest.mark.parametrize(("picture", "label"), [("bars", "5"), ("ranking", "choice"), ("matrix", "80.0 (1)")])
def test_pictures_of_scores(mixed, picture, label):
    assert label in ElementTree.fromstring(render(mixed, f"{picture}-svg")).itertext()


def test_the_count_of_judgements_says_that_it_spans_the_questions(mixed):
    even = analyse(ScoreTable.from_rows(scores("one", 2, 3) + scores("other", 2, 3)))
    assert describe_sample(even).startswith("960 judgements (480 for each question) by 6 judges")
    assert describe_sample(mixed).startswith("1,200 judgements (over all questions) by 6 judges")


def test_the_axis_of_a_short_scale_stays_on_the_scale():
    design = Design(questions=[Criterion(key="good", scale=(1, 5))])
    rows = [row._replace(score=min(max(row.score, 1), 5)) for row in scores("good", 1, 5)]
    (view,) = question_views(analyse(ScoreTable.from_rows(rows), design))
    assert build_dots(view).ticks == [1, 2, 3, 4, 5]


def test_the_site_folds_the_diagnostics_of_several_questions_and_a_report_does_not(mixed):
    opened = 'id="judges" open'
    assert 'id="judges"' in render_body(mixed) and opened not in render_body(mixed)
    assert opened in render_body(mixed, most_rows=None)


def test_a_page_without_answers_has_no_empty_tables(results_of):
    assert "<table" not in render_body(results_of({("a", "b"): (0, 0, 0)}))


def test_a_panels_tables_lead_with_its_verdict_and_show_each_judge(results_of):
    tables = {table.key: table for table in build_tables(results_of({("a", "b"): (70, 20, 120)}, judges=2))}
    verdicts = dict(
        zip((c.heading for c in tables["verdicts"].columns), tables["verdicts"].rows[0], strict=True)
    )
    assert (verdicts["These judges"], verdicts["Judges in general"]) == (
        "b is preferred",
        "too few judges to tell",
    )
    assert [row[2] for row in tables["each-judge"].rows] == ["j0", "j1"]
    assert tables["two-by-two"].rows[0][:3] == ["j0", "j1", "42"]


def test_the_workbook_has_every_table_with_figures_as_numbers_and_names_as_text(results_of):
    results = results_of({("=1+1", "007"): (400, 100, 1200)})
    workbook = load_workbook(io.BytesIO(render(results, "workbook")))
    assert workbook.sheetnames == ["finding", *(table.key for table in build_tables(results))]
    assert workbook["finding"]["A1"].value == describe_finding(results)
    cells = [(cell.value, cell.data_type) for cell in workbook["counts"][4][:5]]
    assert cells == [("=1+1", "s"), ("007", "s"), (400, "n"), (100, "n"), (1200, "n")]
