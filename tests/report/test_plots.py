from xml.etree import ElementTree

import pytest

from regen_core.report import render

PICTURES = ["bars", "ranking", "matrix"]


def texts(svg):
    return [each.text for each in ElementTree.fromstring(svg).iter("{http://www.w3.org/2000/svg}text")]


def test_plots_show_the_papers_figures_and_carry_the_signature(results_of, table_5):
    results = results_of(table_5)
    assert {"234", "142", "124"} <= set(texts(render(results, "bars-svg")))
    assert {"65.4*", "72.9*", "69.2*", "34.6*"} <= set(texts(render(results, "matrix-svg")))
    ranking = render(results, "ranking-svg")
    assert [text for text in texts(ranking) if text.endswith("g")] == ["4g", "3g", "2g"]
    assert results["signature"].encode() in ranking


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("picture", PICTURES)
def test_names_stay_text_and_warnings_stay_on(results_of, picture):
    results = results_of({(r"$\bad_{$ <&>", "系统\x01"): (3, 0, 9)}, simulated=True)
    assert {r"$\bad_{$ <&>", "系统 ", "Simulated judgements"} <= set(texts(render(results, f"{picture}-svg")))
    pdf = render(results, f"{picture}-pdf")
    assert pdf.startswith(b"%PDF")
    assert b"/Type3" not in pdf
    assert pdf == render(results, f"{picture}-pdf")


def test_a_crowd_of_systems_is_cut_and_says_so(results_of):
    results = results_of({("base", f"s{n}"): (1, 0, 1) for n in range(120)})
    assert b"The pictures show the first 100 systems" in render(results, "html")
