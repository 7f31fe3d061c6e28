import asyncio
import json
import zipfile

import pytest

from benchmarks.clients import STORED_ANSWERS
from benchmarks.kills import judge_through
from benchmarks.sites import Site

PILOT = "example-simulated-1"


@pytest.fixture(scope="module")
def backed_up(tmp_path_factory):
    """A site with a study, a pilot of it and an account, and its backup."""
    site = Site(tmp_path_factory.mktemp("source"))
    site.run("study", "create", "fixtures/example/study.toml", "--launch")
    site.run("simulate", "example")
    site.run("user", "add", "root", "--admin")
    return site, site.run("backup", site.folder).strip()


def exports(site):
    return [site.run("study", "export", PILOT, "--format", format) for format in ("csv", "json")]


def rewritten(backup, path, change):
    with zipfile.ZipFile(backup) as old, zipfile.ZipFile(path, "w") as new:
        for name in old.namelist():
            if (content := change(name, old.read(name))) is not None:
                new.writestr(name, content)
    return path


def test_a_site_moves_from_sqlite_to_postgresql_and_back_with_equal_exports(backed_up, large_site, site):
    source, backup = backed_up
    large_site.run("study", "list")  # An empty site that has been started once will do.
    large_site.run("restore", backup)
    site.run("restore", large_site.run("backup", large_site.folder).strip())
    assert exports(source) == exports(large_site) == exports(site)
    accounts = "SELECT username, password FROM auth_user"
    assert source.query(accounts) == large_site.query(accounts) != []
    # A pilot clones the study's files and adds rows to nearly every table.
    assert (
        json.loads(large_site.run("simulate", "example", "--judges", "perfect=1", "--json"))["counted"] == 20
    )


def test_a_backup_taken_under_load_is_one_consistent_moment(site, tmp_path):
    entry, backup = site.launch(3000, pairs_per_judge=9000), tmp_path / "live.zip"
    with site.server() as server:
        tally = asyncio.run(judge_through(server.port, entry, lambda: site.run("backup", backup), rounds=1))
    assert not tally.failures and backup.stat().st_mode & 0o077 == 0
    (copy := Site(tmp_path / "copy")).run("restore", backup)
    answers = copy.query(STORED_ANSWERS)
    assert set(answers) < set(tally.acknowledged) and len(answers) >= 50
    assert copy.query("SELECT sum(regular_answers) FROM evaluation_judge") == [(len(answers),)]
    assert copy.query("SELECT sum(filled) FROM evaluation_comparison") == [
        (copy.count("evaluation_assignment"),)
    ]


def test_a_restore_never_overwrites(backed_up):
    source, backup = backed_up
    refused = source.attempt("restore", backup)
    assert refused.returncode == 2 and "never overwrites" in refused.stderr
    assert source.count("evaluation_study") == 2


def test_a_damaged_or_foreign_file_restores_nothing(backed_up, site, tmp_path):
    _, backup = backed_up
    changes = {
        "is damaged": lambda name, data: data[: data.rindex(b"[")] if "_judgement." in name else data,
        "damaged": lambda name, data: None if name.startswith("files/") else data,
        "later version": lambda _, data: data.replace(b'"0001_initial"', b'"9999_future"'),
        "not a backup of a site": lambda name, data: None if name.endswith(".json") else data,
    }
    files = {message: rewritten(backup, tmp_path / message, change) for message, change in changes.items()}
    for message, path in (files | {"not a backup": "README.md", "cannot be read": "absent.zip"}).items():
        refused = site.attempt("restore", path)
        assert refused.returncode == 2 and message in refused.stderr
    assert "no site here" in site.attempt("backup", tmp_path).stderr
    site.run("restore", backup)
    assert site.count("evaluation_study") == 2
