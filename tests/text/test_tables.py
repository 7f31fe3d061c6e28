import csv
import datetime
import gzip
import io
import json
import tracemalloc
import zipfile
from dataclasses import replace

import openpyxl
import pyarrow.parquet
import pytest

from regen_core.errors import InputError
from regen_core.text.files import Upload
from regen_core.text.limits import IN_MEMORY
from regen_core.text.tables import is_table, read_table
from regen_core.text.tables.xlsx import Workbook

HEADER = ["id", "system_a", "system_b"]
ROWS = [["007", "NA", 'He said "no"; twice, even.'], ["8", "null", "Two\nlines, café"], ["9", "", "=1+1"]]
RECORDS = [dict(zip(HEADER, row, strict=True)) for row in ROWS]


def read(content, name="t.csv", **options):
    return read_table(
        Upload(name, io.BytesIO(content.encode() if isinstance(content, str) else content)), **options
    )


def delimited(rows, separator=",", **options):
    out = io.StringIO()
    csv.writer(out, delimiter=separator, **options).writerows(rows)
    return out.getvalue()


def workbook(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for number, row in enumerate(rows, 1):
            for column, value in enumerate(row, 1):
                cell = sheet.cell(number, column, value)
                if isinstance(value, str):
                    cell.data_type = "s"
    out = io.BytesIO()
    book.save(out)
    return out.getvalue()


def parquet(records):
    out = io.BytesIO()
    pyarrow.parquet.write_table(pyarrow.Table.from_pylist(records), out)
    return out.getvalue()


def with_rows(xml):
    """A workbook whose sheet holds this XML."""
    out, plain = io.BytesIO(), zipfile.ZipFile(io.BytesIO(workbook(Sheet=[["a"]])))
    with zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED) as archive:
        for name in plain.namelist():
            sheet = f"<worksheet><sheetData>{xml}</sheetData></worksheet>"
            archive.writestr(name, sheet if name.endswith("sheet1.xml") else plain.read(name))
    return out.getvalue()


CLEAN = [HEADER, *ROWS]
SAVED = {
    "clean.csv": delimited(CLEAN),
    "semicolons.csv": delimited(CLEAN, ";").encode("cp1252"),
    "declared.csv": "sep=;\n" + delimited(CLEAN, ";"),
    "quoted.csv": delimited(CLEAN, quoting=csv.QUOTE_ALL).encode("utf-8-sig"),
    "unicode-text.txt": delimited(CLEAN, "\t").encode("utf-16"),
    "packed.tsv.gz": gzip.compress(delimited(CLEAN, "\t").encode()),
    "title.csv": "Outputs, second run\n\n" + delimited(CLEAN),
    "padded-title.csv": delimited([["Outputs", "", ""], ["Made:", "today", ""], ["", "", ""], *CLEAN]),
    "blank-rows.csv": delimited([HEADER, [], ROWS[0], ["", " ", ""], *ROWS[1:], []]),
    "spelling.csv": delimited([[" ID", "System A ", "SYSTEM-B"], *[[f" {c} " for c in row] for row in ROWS]]),
    "joined.csv": delimited([HEADER, ROWS[0], HEADER, *ROWS[1:]]),
    "book.xlsx": workbook(Notes=[["Read me"]], Outputs=[["Outputs"], [], *CLEAN]),
    "list.json": json.dumps(RECORDS, indent=2),
    "wrapped.json": json.dumps({"version": 1, "data": RECORDS}),
    "columns.json": json.dumps({key: [record[key] for record in RECORDS] for key in HEADER}),
    "pandas.json": json.dumps({key: {i: record[key] for i, record in enumerate(RECORDS)} for key in HEADER}),
    "by-id.json": json.dumps({row[0]: dict(zip(HEADER[1:], row[1:], strict=True)) for row in ROWS}),
    "data.parquet": parquet(RECORDS),
    "lines.jsonl": "\n\n".join(map(json.dumps, RECORDS)),
}


@pytest.mark.parametrize("name", SAVED)
def test_every_way_of_saving_gives_the_same_table(name):
    table = read(SAVED[name], name)
    assert [list(row) for row in zip(*map(table.column, HEADER), strict=True)] == ROWS


@pytest.mark.parametrize(
    ("name", "lines"),
    [
        ("title.csv", [4, 5, 7]),
        ("book.xlsx", [4, 5, 6]),
        ("list.json", [2, 7, 12]),
        ("lines.jsonl", [1, 3, 5]),
    ],
)
def test_rows_know_their_lines(name, lines):
    assert [line for line, _ in read(SAVED[name], name).rows] == lines


def test_a_scripts_tsv_keeps_its_quotation_marks():
    table = read('a\tb\n"Yes," he said.\t"It begins\nand here\tit ends."\n', "t.tsv")
    assert table.rows == [(2, ['"Yes," he said.', '"It begins']), (3, ["and here", 'it ends."'])]


def test_commas_in_the_texts_do_not_outvote_the_separator():
    assert read("a;b\nOne, two, three;x\nFour, five, six;y\n").column("b") == ["x", "y"]


@pytest.mark.parametrize("sign", "|;")
def test_a_single_expected_column_is_not_split_at_a_sign_in_every_text(sign):
    texts = [f"It rains. {sign} Today it rains.", f"We left. {sign} Then we left."]
    assert read("\n".join(["Answer", *texts]), expect=["answer"]).column("answer") == texts
    assert read(f"Answer\nid{sign}answer\n1{sign}x", expect=["id", "answer"]).column("answer") == ["x"]


def test_an_unnamed_index_column_and_a_table_without_a_header():
    assert read(",a,b\n0,x,y\n1,z,w\n").header == ["column 1", "a", "b"]
    assert read("x,y\nz,w\n", header=False).column("column 2") == ["y", "w"]


def test_json_numbers_keep_their_spelling_and_nesting_is_flattened():
    table = read('{"id": 1.50, "out": {"a": null, "b": true}}\n{"ID": 2, "out": {"a": "x"}}', "t.jsonl")
    assert table.header == ["id", "out.a", "out.b"]
    assert [cells for _, cells in table.rows] == [["1.50", "", "true"], ["2", "x", ""]]


def test_a_sheet_is_chosen_by_name_or_by_its_columns():
    content = workbook(First=[["a", "b", "c"], [1, 2.0, 2.5]], Second=CLEAN)
    assert read(content, "t.xlsx").rows == [(2, ["1", "2", "2.5"])]
    assert read(content, "t.xlsx", sheet="second").header == HEADER
    assert "Second" in read(content, "t.xlsx", expect=["id"]).notes[0]


@pytest.mark.parametrize(
    ("name", "content", "cause", "line"),
    [
        ("t.csv", "", "empty", None),
        ("t.csv", "a,b\n1,2\n3,x, y\n4,5\n", "3 cells", 3),
        ("t.csv", 'a,b\n1,2\n3,"open\n4,5\n', "quotation mark", 3),
        ("t.jsonl", '{"a": 1}\n{"a": }\n', "not valid JSON", 2),
        ("t.jsonl", '{"a": 1}\n{"a": 2,\n\n', "ends in the middle", 2),
        ("t.jsonl", '{"a": "x"}\n{"a": "\\ud83d"}\n', "surrogate", 2),
        ("t.json", '{"a": [1, 2], "b": [1]}', "differ in length", None),
        ("t.json", "[" * 100_000, "nested too deeply", None),
        ("t.xlsx", SAVED["book.xlsx"][:900], "damaged", None),
        ("t.parquet", SAVED["data.parquet"][:-9], "damaged", None),
        ("t.xml", "<html><p>Hello</p></html>", "not a WMT test set", None),
        ("t.sgm", "<doc>\n<seg id=1>a\n<seg id=2>b</seg>", "not closed", 2),
        ("t.sgm", "<doc>\n<seg id=1>a</seg>\n<seg id=1>b</seg>", "given twice", 3),
        ("t.xls", b"\xd0\xcf\x11\xe0", "XLS", None),
    ],
    ids=range(14),
)
def test_bad_tables_are_refused_with_their_line(name, content, cause, line):
    with pytest.raises(InputError, match=cause) as caught:
        read(content, name)
    assert (caught.value.file, caught.value.line) == (name, line)


@pytest.mark.parametrize("name", ["clean.csv", "book.xlsx", "list.json", "lines.jsonl", "data.parquet"])
@pytest.mark.parametrize("limit", [{"rows": 2}, {"columns": 2}, {"unpacked_bytes": 50}])
def test_limits(name, limit):
    with pytest.raises(InputError, match="the limit"):
        read(SAVED[name], name, limits=replace(IN_MEMORY, **limit))


@pytest.mark.parametrize("cells", ["<c/>" * 500_000, '<c r="XFD1"><v>1</v></c>'], ids=["many", "far"])
def test_a_wide_row_is_refused_before_it_takes_memory(cells):
    content = with_rows(f"<row>{cells}</row>")
    read(SAVED["book.xlsx"], "imports.xlsx")
    tracemalloc.start()
    with pytest.raises(InputError, match="2,000 columns"):
        read(content, "t.xlsx")
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 3_000_000


def test_a_workbooks_cells_read_as_they_are_shown():
    book, out = openpyxl.Workbook(), io.BytesIO()
    book.active.append([7, True, datetime.date(2024, 2, 1), datetime.datetime(2024, 2, 1, 9), None, "#N/A"])
    book.active["A1"].number_format = "000"
    book.save(out)
    shown = ["007", "true", "2024-02-01", "2024-02-01T09:00:00", "", "#N/A"]
    assert read(out.getvalue(), "t.xlsx", header=False).rows == [(1, shown)]
    rich = "<is><r><t>東</t></r><r><t>京</t></r><rPh><t>とう</t></rPh></is>"
    cells = f'<row><c t="inlineStr">{rich}</c><c><f>1+1</f><v>2</v></c></row>'
    assert read(with_rows(cells), "t.xlsx", header=False).rows == [(1, ["東京", "2"])]


@pytest.mark.parametrize("quote", "\"'", ids=["plain", "through the parser"])
def test_plain_rows_read_as_any_others_do(quote):
    def text(place, value):
        return f'<c r="{place}" t="inlineStr"><is><t xml:space="preserve">{value}</t></is></c>'

    rows = [
        text("A1", "first"),
        text("A2", " a &lt; b &amp;amp; caf&#233; ") + '<c r="B2" s="0"/>' + text("D2", "x_x000A_y"),
        '<c r="A3" t="e"><v>#N/A</v></c><c r="B3" t="b"><v>0</v></c><c r="C3" t="n"><v>2.50</v></c>',
        text("B4", "東京") + text("A4", "one\rtwo"),
        text("A5", f'<![CDATA[</row><row r="9">{text("A9", "no")}</row>]]>'),
        text("A6", "long " * 40_000),
        text("A7", "last"),
    ]
    xml = "".join(f"<row r={quote}{at}{quote}>{cells}</row>" for at, cells in enumerate(rows, 1))
    hidden = f'<!-- </row><row r="8">{text("A8", "no")}</row> -->'
    assert list(Workbook(with_rows(xml + hidden), "t.xlsx", IN_MEMORY).rows("Sheet")) == [
        (1, ["first"]),
        (2, ["a < b &amp; café", "", "", "x\ny"]),
        (3, ["#N/A", "false", "2.5"]),
        (4, ["one\ntwo", "東京"]),
        (5, [f'</row><row r="9">{text("A9", "no")}</row>']),
        (6, [("long " * 40_000).strip()]),
        (7, ["last"]),
    ]
    for damage in ("a & b", "&#xD800;", "\x01"):
        with pytest.raises(InputError, match="damaged"):
            read(with_rows(xml.replace("last", damage)), "t.xlsx", header=False)


@pytest.mark.parametrize(
    ("name", "content", "row"),
    [
        ("t.jsonl", '{"id": 1, "vote": "a", "vote": "b"}', {"id": "1", "vote.1": "a", "vote.2": "b"}),
        ("t.jsonl", '{"id": 1, "t": [{"x": "a"}, {"x": "b"}]}', {"id": "1", "t.1.x": "a", "t.2.x": "b"}),
        ("t.json", '{"model": "m", "data": [{"id": 1}]}', {"id": "1", "model": "m"}),
        ("t.json", '[{"a.b": 1, "a": {"b": 2}}]', {"a.b": "1", "a.b.2": "2"}),
        ("t.json", json.dumps([{"tokens": ["x"] * 3000}]), {"tokens": json.dumps(["x"] * 3000)}),
        (
            "t.parquet",
            parquet([{"id": 1.0, "ok": True, "p": float("nan"), "t": [{"x": "a"}, {"x": "b"}]}]),
            {"id": "1", "ok": "true", "p": "", "t.1.x": "a", "t.2.x": "b"},
        ),
    ],
    ids=range(6),
)
def test_nothing_nested_or_repeated_is_dropped(name, content, row):
    table = read(content, name)
    assert [dict(zip(table.header, cells, strict=True)) for _, cells in table.rows] == [row]


def test_wmts_sgml_has_a_column_for_each_system():
    docs = [("north", "AT&T < B &amp; C"), ("south", "?a=1&copy=2")]
    body = "".join(
        f'<DOC sysid="{name}" docid=d1>\n<p><seg id="1"> {text}</seg></p></DOC>\n' for name, text in docs
    )
    table = read(f'<tstset setid="toy">\n{body}</tstset>', "outputs")
    assert table.header == ["id", "document", "north", "south"]
    assert table.rows == [(3, ["d1:1", "d1", "AT&T < B & C", "?a=1&copy=2"])]


def test_wmts_xml_has_sources_references_and_systems():
    table = read(
        """<?xml version='1.0' encoding='utf-8'?>
        <dataset id="toy"><collection id="general"><doc id="d1" domain="news">
        <src lang="de"><p><seg id="1">Grüße</seg><seg id="2">Zwei</seg></p></src>
        <ref lang="en" translator="A"><p><seg id="1">Regards</seg><seg id="2">Two</seg></p></ref>
        <ref lang="en" translator="B"><p><seg id="2">2</seg></p></ref>
        <hyp lang="en" system="north"><p><seg id="2">&lt;2&gt;</seg><seg id="1"/></p></hyp>
        </doc></collection></dataset>""",
        "t.xml",
    )
    assert table.header == ["id", "document", "domain", "source", "reference.A", "reference.B", "north"]
    assert [cells for _, cells in table.rows] == [
        ["d1:1", "d1", "news", "Grüße", "Regards", "", ""],
        ["d1:2", "d1", "news", "Zwei", "Two", "2", "<2>"],
    ]
    assert table.encoding == "UTF-8"


def test_missing_and_repeated_columns():
    table = read("text,text,source\n1,2,3\n")
    with pytest.raises(InputError, match="Did you mean “source”"):
        table.column("sorce")
    with pytest.raises(InputError, match="both called"):
        table.column("text")


def test_names_that_mark_a_table():
    assert is_table("A.CSV.gz")
    assert not is_table("hyp.Online-B.en")


def test_real_tables(data):
    assert len(read_table(data / "judgements/wmt16-tur-eng.csv").rows) == 9684
    assert len(read_table(data / "outputs/llm-answers.jsonl").column("result_x")) == 100
