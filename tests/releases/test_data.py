"""The second promise: what a release stored opens whole, and gives the figures that it gave then."""

import csv
import gzip
import io
import json
import re
import shutil
import zipfile
from operator import itemgetter

import httpx
import pytest

from benchmarks.sites import Site
from tests.releases.conftest import RELEASES

# Results that follow from the answers alone, by methods that no later release has changed.
SAME_RESULTS = ["judgements", "judge_count", "item_count", "systems"]
SAME_IN_PAIRS = "a b a_wins ties b_wins identical b_preference sign_p_a_better sign_p_b_better planned_p"
SAME_IN_TESTS = ["clustered_p", "holm_p", "verdict"]
SAME_SINCE_2 = """questions key kind systems name mean z pairs a b difference clustered_p
    panel_p panel_verdict model_judges people_agreement assisted margin word_order people bleu exact"""


def holds(now, then):
    """Say whether `now` has all of `then`. A later release may add keys."""
    if isinstance(then, dict):
        return all(key in now and holds(now[key], value) for key, value in then.items())
    if isinstance(then, list):
        return len(now) == len(then) and all(map(holds, now, then))
    return now == (pytest.approx(then, rel=1e-6) if isinstance(then, float) else then)


def only(document, keys):
    if isinstance(document, dict):
        return {key: only(value, keys) for key, value in document.items() if key in keys.split()}
    return [only(each, keys) for each in document] if isinstance(document, list) else document


def lost_keys(now, then, path=""):
    if isinstance(then, dict) and isinstance(now, dict) and not path.endswith("uncounted"):
        for key, value in then.items():
            yield from lost_keys(now[key], value, f"{path}.{key}") if key in now else [f"{path}.{key}"]
    elif isinstance(then, list) and then and now:
        yield from lost_keys(now[0], then[0], path)


def answers_in(export):
    lines = io.StringIO(export.removeprefix("\ufeff"))
    return list(map(json.loads, lines) if export.startswith("{") else csv.DictReader(lines))


def assert_same_answers(now, then):
    now, then = answers_in(now), answers_in(then)
    assert [{key: row[key] for key in then[0]} for row in now] == then
    assert list(now[0])[: len(then[0])] == list(then[0])


@pytest.fixture(scope="module")
def seen(release):
    """What the release's API said of the site in mid-study/, and the pages that its judges had open."""
    return json.loads(gzip.decompress((release / "mid-study/seen.json.gz").read_bytes()))


@pytest.fixture(
    scope="module",
    params=[
        "home",
        pytest.param("backup", marks=pytest.mark.slow),
        pytest.param("backup on PostgreSQL", marks=pytest.mark.slow),
    ],
)
def upgraded(request, release, seen, tmp_path_factory):
    """A client of the site that the release left in mid-study, with that release's API token."""
    on_postgresql = "PostgreSQL" in request.param
    database = {"DATABASE_URL": request.getfixturevalue("postgresql").new_database()} if on_postgresql else {}
    site = Site(tmp_path_factory.mktemp("upgraded"), **database)
    if request.param == "home":
        shutil.unpack_archive(release / "mid-study/home.zip", site.env["REGEN_HOME"])
    else:
        site.run("restore", release / "mid-study/backup.zip")
    options = {"headers": {"Authorization": f"Bearer {seen['token']}"}, "timeout": 120, "trust_env": False}
    with site.server() as server, httpx.Client(base_url=server.url, **options) as client:
        client.site = site
        client.before = {path: client.get(path) for path in seen["api"]}
        client.before |= {path: client.get(f"{path}&secrets=true") for path in seen["exports"]}
        yield client


def test_the_api_keeps_its_keys(upgraded, seen):
    for path, then in seen["api"].items():
        assert list(lost_keys(upgraded.before[path].json(), then)) == [], path


def test_results_keep_their_counts_p_values_and_data_hash(upgraded, seen):
    for path in [path for path in seen["api"] if path.endswith("/results")]:
        now, then = upgraded.before[path].json(), seen["api"][path]
        assert holds(now, {key: then[key] for key in SAME_RESULTS}), path
        keys = SAME_IN_PAIRS.split() + SAME_IN_TESTS
        for pair, pair_then in zip(now["pairs"], then["pairs"], strict=True):
            assert {key: pair[key] for key in keys} == pytest.approx({key: pair_then[key] for key in keys})
        assert holds(now, only(then, SAME_SINCE_2)), path
        assert re.search(r"data:\w+", then["signature"])[0] in now["signature"]


def test_exports_keep_their_rows(upgraded, seen):
    for path, then in seen["exports"].items():
        assert_same_answers(upgraded.before[path].text, then)


def assert_files_are_whole(site):
    checks = json.loads(site.attempt("doctor", "--json").stdout)
    assert {each["part"]: each["status"] for each in checks}["files"] == "ok"


@pytest.mark.slow
def test_stored_files_are_whole(upgraded):
    assert_files_are_whole(upgraded.site)


@pytest.mark.slow
def test_every_format_still_downloads(upgraded, seen):
    for name in seen["formats"]:
        assert upgraded.get(f"/api/studies/experts/export?format={name}").raise_for_status().content


def test_a_page_that_was_open_takes_its_answer_and_the_judge_goes_on(upgraded, seen):
    who_and_when = itemgetter("judge", "answered_at")
    for page in seen["open_pages"]:
        export = f"/api/studies/{page['study']}/export?format=jsonl&secrets=true"
        before = set(map(who_and_when, answers_in(upgraded.get(export).text)))
        after = upgraded.post(page["path"], data={"choice": "2"} | page["form"], follow_redirects=True)
        added = [row for row in answers_in(upgraded.get(export).text) if who_and_when(row) not in before]
        # Release 1's pages were all pairs, and it left their texts in place of the rows.
        rows = page.get("rows") or [{"text_1": page["texts"][0], "text_2": page["texts"][1], "choice": "2"}]
        assert holds(added, rows), page["name"]
        assert "rows" in page or 'class="text' in after.text, page["name"]
        assert re.search('name="turn"|value="feedback"', after.text), page["name"]
        assert f'name="turn" value="{page["form"]["turn"]}"' not in after.text
    assert 'class="text' in upgraded.get(seen["feedback_page"]).text


@pytest.mark.slow
@pytest.mark.parametrize("source", ["home", "backup"])
@pytest.mark.parametrize(
    "release", [each for each in RELEASES if (each / "home.zip").exists()], ids=lambda each: each.name
)
def test_generated_and_simulated_studies_open_whole(release, source, site):
    if source == "home":
        shutil.unpack_archive(release / "home.zip", site.env["REGEN_HOME"])
    else:
        site.run("restore", release / "backup.zip")
    for export in release.glob("*.csv"):
        assert_same_answers(
            site.run("study", "export", export.stem, "--secrets"), export.read_text(encoding="utf-8")
        )
    assert_files_are_whole(site)


def test_an_archive_gives_its_counts_again(release, regen):
    def counts(results):
        return [[pair[key] for key in ("a", "b", "a_wins", "ties", "b_wins")] for pair in results["pairs"]]

    with zipfile.ZipFile(release / "archive.zip") as archive:
        [name] = [name for name in archive.namelist() if name.endswith("results.json")]
        then = json.loads(archive.read(name))
    assert (
        counts(json.loads(regen("analyse", release / "archive.zip", "--json").stdout)) == counts(then) != []
    )


def test_a_study_and_trained_models_load(release, regen):
    from regen_core.lm import load_model
    from regen_core.trees import load_realiser, read_treebank

    assert json.loads(regen("study", "create", release / "study.zip", "--launch", "--json").stdout)[
        "judge_path"
    ]
    assert load_model(release / "model.arpa.gz").tokenise("The cat.") == ["The", "cat", "."]
    tree = read_treebank("fixtures/trees/test.conllu")[0]
    order = load_realiser(release / "trees.realiser").realise(tree).order
    assert sorted(order) == list(range(len(tree.words)))
