"""Items of documents: their order, their context and their clusters."""

import io
import re
from itertools import groupby

from evaluation.judging.tabulation import tabulate
from evaluation.reports.disclosure import PUBLIC
from evaluation.reports.exports.archive import archive_files
from evaluation.reports.results import study_results
from regen_core.report.writers.archive import write_archive
from regen_core.stats import analyse
from regen_core.stats.importing.archive import read_archive
from regen_core.text.files import Upload
from tests.factories import Visitor
from tests.showing.making import SYSTEMS, articles, jsonl, launched

SHOWN = {"display": {"show_source": True}}


def study_of(count=3, length=4, systems=SYSTEMS, screening=None, **sentences):
    rows = [row | {"charlie": f"And {row['reference']}"} for row in articles(count, length)]
    options = {"file": "t.jsonl", "source_column": "source", "column": "reference"} | sentences
    screened = {} if screening is None else {"screening": screening}
    return launched({"t.jsonl": jsonl(rows)}, "t.jsonl", systems, sentences=options, **SHOWN, **screened)


def places(html):
    return [(int(document), int(at)) for document, at in re.findall(r"\((\d+)\.(\d+)\)", html)]


def screens(judge):
    """Yield each screen's purpose, its place, and the places in each of its cards."""
    while judge.has("sentence-1"):
        [own] = places(re.search(r'id="source".*?</p>', judge.page)[0])
        yield judge.assignment.purpose, own, [places(card) for card in judge.page.split("<section")[1:]]
        judge.answer()


def test_documents_are_met_whole_and_in_order_on_every_reading():
    met = [own for _, own, _ in screens(Visitor(study_of(systems=(*SYSTEMS, "charlie"))))]
    readings = [met[start : start + 4] for start in range(0, 36, 4)]
    assert all(each == [(each[0][0], at) for at in range(4)] for each in readings)
    assert sorted(each[0][0] for each in readings[:3]) == [0, 1, 2]


def test_context_is_each_systems_own_and_comes_from_outside_the_sample_too():
    judge = Visitor(study_of(length=6, sample=5))
    for _, (document, at), cards in screens(judge):
        assert cards == [[(document, each) for each in range(max(at - 2, 0), min(at + 3, 6))]] * 3
        outputs = judge.page.split("<section")[2:]
        assert sorted(len({*re.findall(r"So|Then", card.split("</section")[0])}) for card in outputs) == [
            1,
            1,
        ]
        assert "article" not in judge.page
    assert judge.judge.regular_answers == 5


def test_gold_has_its_context_and_is_not_the_only_change_of_document():
    seen = list(screens(Visitor(study_of(8, 10, screening={"quiz": 0}, sample=45))))
    gold = [(own, cards) for purpose, own, cards in seen if purpose == "gold"]
    assert len(gold) >= 4
    for (document, at), cards in gold:
        around = {(document, each) for each in range(max(at - 2, 0), min(at + 3, 10))}
        assert [set(card) for card in cards] == [around] * 3
    regular = [own for purpose, own, _ in seen if purpose == "regular"]
    assert sorted(regular, key=lambda own: own[0]) == sorted(regular)
    runs = [list(run) for _, run in groupby(seen, lambda screen: screen[1][0])]
    assert sum(len(run) == 1 and run[0][0] == "regular" for run in runs) >= 2


def test_uploaded_gold_is_shown_in_context():
    gold = (
        "text_1,text_2,answer,source\nGood one.,One good.,1,Quelle (1.2)\nFine too.,Too fine.,1,Neu (9.9)\n"
    )
    files = {"t.jsonl": jsonl(articles(3, 4)), "g.csv": gold}
    options = {"sentences": {"source_file": "t.jsonl"}, "screening": {"gold_file": "g.csv", "quiz": 0}}
    seen = screens(Visitor(launched(files, "t.jsonl", **options, **SHOWN)))
    cards = {own: cards for purpose, own, cards in seen if purpose == "gold"}
    assert cards[1, 2][1] == [(1, 0), (1, 1), (1, 3)] and len(cards[9, 9][1]) >= 2


def test_documents_reach_the_statistics_and_the_archive_unless_turned_off():
    study = study_of()
    Visitor(study).work()
    assert tabulate(study)[0].used("document") == {"article0", "article1", "article2"}
    results = study_results(study)
    archive = Upload("a.zip", io.BytesIO(b"".join(write_archive(archive_files(study, PUBLIC)))))
    assert analyse(*read_archive(archive))["pairs"] == results["pairs"] and results["document_count"] == 3
    study.slug = "first"
    study.save()
    assert 'class="context"' not in Visitor(study_of(document_column="")).page


def test_a_file_of_ids_and_a_wmt_test_set_give_documents():
    files = {"alpha.txt": "a\nb\nc", "bravo.txt": "d\ne\nf", "docs.txt": "x\nx\ny"}
    study = launched(files, "{}.txt", sentences={"document_file": "docs.txt"})
    assert list(study.items.order_by("position").values_list("document", flat=True)) == ["x", "x", "y"]
    documents = "".join(
        f'<doc docid="{name}"><seg id="1">One</seg><seg id="2">Two</seg></doc>' for name in "pq"
    )
    files = {"alpha.txt": "a\nb\nc\nd", "bravo.txt": "e\nf\ng\nh", "s.sgm": f"<srcset>{documents}</srcset>"}
    study = launched(files, "{}.txt", slug="wmt", sentences={"source_file": "s.sgm"})
    assert "".join(study.items.order_by("position").values_list("document", flat=True)) == "ppqq"
