import pytest

from regen_core.report.example import published_results
from regen_core.report.prose.wording import p_value
from regen_core.report.tables.building import build_tables
from regen_core.report.writers.text import lay_out, render_text


def tables_of(results):
    return {table.key: table for table in build_tables(results)}


def test_table_5_gives_table_4_and_the_sign_tests(results_of, table_5):
    tables = tables_of(results_of(table_5, identical=[("3g", "4g", 7)], bleu={"2g": 44.44, "4g": 59.06}))
    assert tables["counts"].rows == [
        ["2g", "3g", "124", "142", "234", "500", "0"],
        ["2g", "4g", "102", "124", "274", "500", "0"],
        ["3g", "4g", "92", "201", "207", "500", "7"],
    ]
    assert tables["preference"].rows == [
        ["2g", "–", "–", "–"],
        ["3g", "65.4", "–", "–"],
        ["4g", "72.9", "69.2", "–"],
    ]
    assert [row[3] for row in tables["sign-tests"].rows] == ["3.2e-9", "1.3e-19", "1.2e-11"]
    assert tables["bleu"].rows == [["2g", "44.4"], ["4g", "59.1"]]


def test_only_declared_directions_are_marked_as_planned(results_of, table_5):
    assert "Planned" not in [
        column.heading for column in tables_of(results_of(table_5))["sign-tests"].columns
    ]
    planned = tables_of(results_of(table_5, expected_order=["3g", "2g"]))["sign-tests"]
    assert [row[4] for row in planned.rows] == ["A better", "neither", "neither"]


@pytest.mark.parametrize(
    ("design", "mark"),
    [
        ({"simulated": True}, "Simulated"),
        ({"status": "running"}, "still running"),
        ({"status": "closed_early"}, "closed early"),
        ({"extended": True}, "extended"),
    ],
)
def test_every_caption_carries_the_warnings(results_of, table_5, design, mark):
    assert all(mark in table.caption for table in build_tables(results_of(table_5, **design)))
    assert not any(mark in table.caption for table in build_tables(results_of(table_5)))


def test_the_example_claims_nothing_that_totals_cannot_give():
    results = published_results()
    assert [round(100 * pair["b_preference"], 1) for pair in results["pairs"]] == [65.4, 72.9, 69.2]
    assert {pair[key] for pair in results["pairs"] for key in ("clustered_p", "b_preference_interval")} == {
        None
    }
    assert results["judges"] == []
    assert list(tables_of(results)) == ["counts", "preference", "sign-tests", "ranking"]
    assert all("Horvat and Byrne" in table.caption for table in build_tables(results))


@pytest.mark.parametrize(
    ("p", "text"),
    [
        (None, "–"),
        (0.0, "<1e-300"),
        (9.96e-5, "1.0e-4"),
        (0.0123, "0.012"),
        (0.05004, "0.05004"),
        (1, "1.000"),
    ],
)
def test_p_values(p, text):
    assert p_value(p) == text


def test_the_terminal_gets_no_control_codes_and_straight_columns(results_of):
    results = results_of({("\x1b[2Jold", "新系统"): (3, 1, 30), ("\x1b[2Jold", "plain"): (3, 1, 30)})
    assert "\x1b" not in render_text(results)
    wide, narrow = lay_out(tables_of(results)["counts"]).splitlines()[-2:]
    assert len(wide) + len("新系统") == len(narrow)
