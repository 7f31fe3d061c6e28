"""The two promises, held against what each release left in fixtures/releases/."""

import asyncio
import json
import shutil
import zipfile
from pathlib import Path

import pytest

from benchmarks.clients import Judge, Tally
from tests.promises import promised

RELEASES = sorted((Path(__file__).parent.parent / "fixtures" / "releases").iterdir())
pytestmark = pytest.mark.parametrize("release", RELEASES, ids=lambda release: release.name)


def test_programs_written_against_a_release_keep_working(release):
    then, now = set((release / "interface.txt").read_text().splitlines()), promised()
    assert not [line for line in then - now if not line.endswith(" required")]
    assert not [
        line for line in now - then if line.endswith(" required") and line.split("(")[0].strip() in then
    ]


def assert_whole(site, release):
    for export in release.glob("*.csv"):
        assert site.run("study", "export", export.stem) == export.read_text(encoding="utf-8")
    assert {each["part"]: each["status"] for each in json.loads(site.attempt("doctor", "--json").stdout)}[
        "files"
    ] == "ok"


def test_a_releases_database_opens_whole_and_its_judges_carry_on(release, site):
    shutil.unpack_archive(release / "home.zip", site.env["REGEN_HOME"])
    assert_whole(site, release)
    [(token,)] = site.query("SELECT token FROM evaluation_judge WHERE external_id = 'halfway'")
    stored = site.count("evaluation_judgement")

    async def carry_on(port):
        judge = Judge(port, f"/j/{token}/", Tally())
        await judge.send()
        await judge.answer("1")

    with site.server() as server:
        asyncio.run(asyncio.wait_for(carry_on(server.port), 60))
    assert site.count("evaluation_judgement") == stored + 1


def test_a_releases_backup_restores_whole_on_postgresql(release, large_site):
    large_site.run("restore", release / "backup.zip")
    assert_whole(large_site, release)


def test_a_releases_archive_gives_its_counts_again(release, site):
    def counts(results):
        return [[pair[key] for key in ("a", "b", "a_wins", "ties", "b_wins")] for pair in results["pairs"]]

    with zipfile.ZipFile(release / "archive.zip") as archive:
        [name] = [name for name in archive.namelist() if name.endswith("results.json")]
        then = json.loads(archive.read(name))
    assert counts(json.loads(site.run("analyse", release / "archive.zip", "--json"))) == counts(then) != []


def test_a_releases_study_and_models_load(release, site):
    from regen_core.lm import load_model
    from regen_core.trees import load_realiser, read_treebank

    assert json.loads(site.run("study", "create", release / "study.zip", "--launch", "--json"))["judge_path"]
    assert load_model(release / "model.arpa.gz").tokenise("The cat.") == ["The", "cat", "."]
    tree = read_treebank("fixtures/trees/test.conllu")[0]
    assert sorted(load_realiser(release / "trees.realiser").realise(tree).order) == list(
        range(len(tree.words))
    )
