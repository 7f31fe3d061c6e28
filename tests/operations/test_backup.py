import asyncio
import json
import shutil
import subprocess
import sys
import zipfile

import pytest
from django.db.migrations.loader import MigrationLoader

from benchmarks.clients import stored_answers
from benchmarks.sites import Site
from tests.operations.load import judge_through

pytestmark = pytest.mark.slow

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
        tally = asyncio.run(judge_through(server.port, entry, lambda: site.run("backup", backup)))
    assert not tally.failures and backup.stat().st_mode & 0o077 == 0
    (copy := Site(tmp_path / "copy")).run("restore", backup)
    answers = stored_answers(copy)
    assert set(answers) < set(tally.acknowledged) and len(answers) >= 50
    assert copy.query("SELECT sum(regular_answers) FROM evaluation_judge") == [(len(answers),)]
    assert copy.query("SELECT sum(filled) FROM evaluation_task") == [(copy.count("evaluation_assignment"),)]


def test_a_restore_never_overwrites(backed_up):
    source, backup = backed_up
    refused = source.attempt("restore", backup)
    assert refused.returncode == 2 and "never overwrites" in refused.stderr
    assert source.count("evaluation_study") == 2


def test_a_damaged_or_foreign_file_restores_nothing(backed_up, site, tmp_path):
    _, backup = backed_up
    with zipfile.ZipFile(backup) as whole:
        last_file = max(name for name in whole.namelist() if name.startswith("files/"))
    changes = {
        "is damaged": lambda name, data: data[: data.rindex(b"[")] if "_judgement." in name else data,
        "no item named": lambda name, data: None if name == last_file else data,
        "later version": lambda _, data: data.replace(b'"0001_initial"', b'"9999_future"'),
        "not a backup of a site": lambda name, data: None if name.endswith(".json") else data,
    }
    files = {message: rewritten(backup, tmp_path / message, change) for message, change in changes.items()}
    for message, path in (files | {"not a backup": "README.md", "cannot be read": "absent.zip"}).items():
        refused = site.attempt("restore", path)
        assert refused.returncode == 2 and message in refused.stderr
    assert not [path for path in (site.folder / "home").glob("files/**/*") if path.is_file()]
    assert "no site here" in site.attempt("backup", tmp_path).stderr
    site.run("restore", backup)
    assert site.count("evaluation_study") == 2


LATER_MIGRATIONS = {
    "9001_rename": """[
        migrations.RenameModel("StudyEvent", "Entry"),
        migrations.RenameField("Entry", "detail", "text"),
        migrations.CreateModel("Receipt", [
            ("code", models.UUIDField(primary_key=True)),
            ("amount", models.DecimalField(max_digits=6, decimal_places=2)),
            ("day", models.DateField()),
            ("scan", models.FileField()),
        ]),
    ]""",
    "9002_rewrite": """[
        migrations.RunSQL("UPDATE evaluation_entry SET text = 'was: ' || text"),
        migrations.RunPython(lambda apps, _: apps.get_model("evaluation", "Receipt").objects.create(
            code="0" * 32, amount="1.25", day="2020-02-29", scan=ContentFile(b"paid", "scan.txt")
        )),
    ]""",
}
LATER_REGEN = """
import sys, evaluation.cli.main, evaluation.site.settings
sys.path.append(sys.argv.pop(1))
evaluation.site.settings.MIGRATION_MODULES = {"evaluation": "later"}
evaluation.cli.main.main()
"""


@pytest.fixture
def later_regen(tmp_path):
    """Runs a version of Regen that has renamed a table, rewritten its rows and added one with a file."""
    folder = shutil.copytree("evaluation/migrations", tmp_path / "later")
    [(_, previous)] = MigrationLoader(None).graph.leaf_nodes("evaluation")
    for name, operations in LATER_MIGRATIONS.items():
        (folder / f"{name}.py").write_text(
            "from django.core.files.base import ContentFile\nfrom django.db import migrations, models\n"
            "class Migration(migrations.Migration):\n"
            f"    dependencies = [('evaluation', '{previous}')]\n    operations = {operations}"
        )
        previous = name

    def run(site, *arguments):
        command = [sys.executable, "-c", LATER_REGEN, tmp_path, *arguments]
        done = subprocess.run(command, env=site.env, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr

    return run


@pytest.mark.parametrize("kinds", [("site", "large_site"), ("large_site", "site")], ids="-".join)
def test_an_earlier_backup_goes_through_later_migrations_once(kinds, request, later_regen, tmp_path):
    first, second = map(request.getfixturevalue, kinds)
    released = "fixtures/releases/1.0.0/backup.zip"
    with zipfile.ZipFile(released) as backup:
        tables = json.loads(backup.read("regen-backup.json"))["tables"]
        events = list(map(json.loads, backup.open("tables/evaluation_studyevent.jsonl")))
    detail = tables["evaluation_studyevent"]["columns"].index("detail")
    later_regen(first, "restore", released)
    later_regen(first, "backup", tmp_path / "later.zip")
    later_regen(second, "restore", tmp_path / "later.zip")
    for site in (first, second):
        texts = site.query("SELECT text FROM evaluation_entry ORDER BY id")
        assert texts[: len(events)] == [(f"was: {event[detail]}",) for event in events] != []
        assert site.count("evaluation_judgement") == tables["evaluation_judgement"]["rows"]
        [(amount, day, scan)] = site.query("SELECT amount, day, scan FROM evaluation_receipt")
        assert (str(amount), str(day)) == ("1.25", "2020-02-29")
        assert (site.folder / "home" / "files" / scan).read_bytes() == b"paid"
