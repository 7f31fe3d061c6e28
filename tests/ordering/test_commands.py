"""`regen order` and `regen tsp`, as a script would use them."""

import json
import shutil
import subprocess

import pytest

from tests.reference import every_order

BAGS = "mat the on sat cat The .\n\ncat\nriver the along walked children The .\n"
SENTENCES = ["The cat sat on the mat .", "", "cat", "The children walked along the river ."]


@pytest.fixture
def run(regen, toy_models, tmp_path):
    def run(*arguments, bags=BAGS, order=4, **options):
        (tmp_path / "bags.txt").write_text(bags, encoding="utf-8")
        return regen(*arguments, "--lm", toy_models[order].path, cwd=tmp_path, **options)

    return run


def records(done):
    assert done.returncode == 0, done.stderr
    return [json.loads(line) for line in done.stdout.splitlines()]


def test_prints_a_line_for_each_bag_and_needs_no_database(run, tmp_path):
    done = run("order", "-", input=BAGS)
    assert (done.returncode, done.stdout.splitlines()) == (0, SENTENCES)
    assert not list(tmp_path.glob("home/*.sqlite3"))


@pytest.mark.parametrize("solver", ["exact", "tsp"])
def test_json_keeps_the_contract_with_a_progress_bar_apart(run, toy_models, solver):
    done = run("order", "bags.txt", "--json", "--jobs", 2, "--solver", solver)
    assert "0/4" in done.stderr
    for record, text in zip(records(done), SENTENCES, strict=True):
        assert (record["text"], record["optimal"]) == (text, True)
        assert record["log10prob"] == pytest.approx(toy_models[4].kenlm.score(text.lower()), abs=1e-4)
        assert record["seconds"] >= 0
        assert "nbest" not in record


def test_nbest_with_constraints_and_reranking(run, toy_models):
    flags = ["--nbest", 30, "--phrase", "on the", "--last", "cat", "--rerank", toy_models[4].path]
    done = run("order", "bags.txt", "--json", *flags, bags="mat the on sat cat the\nold dog\n", order=2)
    first, second = records(done)
    allowed = lambda words: words[-1] == "cat" and "on the" in " ".join(words)  # noqa: E731
    expected = every_order(first["words"], toy_models[4], allowed)
    assert [entry["rerank_log10prob"] for entry in first["nbest"]] == pytest.approx(expected, abs=1e-4)
    assert (first["text"], first["log10prob"]) == (first["nbest"][0]["text"], first["nbest"][0]["log10prob"])
    assert {entry["text"] for entry in second["nbest"]} == {"old dog", "dog old"}
    assert "applies to 1 of 2 bags" in done.stderr


def test_tokenised_words_are_not_touched(run):
    words = ["Don't,", "a\u2028b", "\x1b[1m", "<s>", "10\xa0000"]
    (record,) = records(
        run("order", "bags.txt", "--json", "--tokenised", "--solver=nearest", bags=" ".join(words))
    )
    assert sorted(record["text"].split(" ")) == sorted(words)


def test_out_of_time_is_said_and_is_no_error(run):
    done = run("order", "bags.txt", "--json", "--time-limit", 0, "--solver=tsp", bags=SENTENCES[0])
    assert records(done)[0]["optimal"] is False
    assert "1 of 1 orders are not proved" in done.stderr


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["typo.txt"], "typo.txt: There is no such file"),
        (["bags.txt", "--solver", "tsp"], "bags.txt, line 2: The graph for 30 words"),
        (["bags.txt", "--solver", "concorde"], "Concorde is not installed"),
        (["bags.txt", "--first", "zebra"], "No bag has 'zebra'"),
        (["bags.txt", "--first", "cat", "--last", "cat"], "bags.txt, line 1: The same 'cat'"),
        (["bags.txt", "--rerank", "bags.txt"], "bags.txt: This is not an ARPA"),
    ],
)
def test_bad_input_exits_2_before_any_output(run, arguments, message):
    done = run("order", *arguments, bags="the cat\n" + "word " * 30, env={"PATH": "", "REGEN_CONCORDE": ""})
    assert (done.returncode, done.stdout) == (2, "")
    assert message in done.stderr
    assert "Traceback" not in done.stderr


def test_sizes_stand_beside_table_2(regen):
    rows = [line.split()[-1] for line in regen("tsp", "sizes", 20).stdout.splitlines() if "4-gram" in line]
    assert rows == ["42,592", "30,560", "15,280", "7,640"]


def test_export_and_read_keep_every_lines_place(run, tmp_path):
    done = run("tsp", "export", "bags.txt", "-o", "graphs", "--asymmetric", bags="cat\n\ncat The\n", order=2)
    assert done.stdout == "graphs/3.atsp\t4 nodes\n"
    (tmp_path / "graphs/3.tour").write_text("TOUR_SECTION\n1\n4\n3\n2\n-1\nEOF\n")
    done = run("tsp", "read", "bags.txt", "--tours", "graphs", bags="cat\n\ncat The\n", order=2)
    assert done.stdout == "cat\n\nThe cat\n"


@pytest.mark.concorde
@pytest.mark.parametrize("order", [2, 3, 4])
def test_the_papers_own_pipeline_on_the_real_concorde(run, toy_models, tmp_path, order):
    if not shutil.which("concorde"):
        pytest.skip("no concorde on PATH")
    options = {"bags": "on sat cat the .", "order": order}
    run("tsp", "export", "bags.txt", "-o", ".", **options)
    subprocess.run(["concorde", "-s", "1", "-o", "1.sol", "1.tsp"], cwd=tmp_path, timeout=120, check=True)
    (record,) = records(run("tsp", "read", "bags.txt", "--tours", ".", "--json", **options))
    assert record["log10prob"] == pytest.approx(
        every_order(record["text"].split(), toy_models[order])[0], abs=0.005
    )
