import fcntl
import hashlib
import os
import shutil
import sqlite3
import subprocess
from contextlib import chdir, closing
from pathlib import Path

import django
import pytest
from click.testing import CliRunner
from django.conf import settings
from django.db import connection

from benchmarks.servers import PostgreSQL, Redis, find_program
from benchmarks.sites import Site
from evaluation.cli.main import LIBRARY_COMMANDS, main

SLOW_FIXTURES = {"browser", "data", "postgresql", "redis"}


def pytest_make_parametrize_id(val, argname):
    """Keep bytes out of tests' names. Archives hold the time, and parallel workers must agree on names."""
    return argname if isinstance(val, bytes) else None


def pytest_addoption(parser):
    parser.addoption("--site-only", action="store_true", help="Only the tests that use the test database.")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(config, items):
    def uses_database(item):
        return item.get_closest_marker("django_db") or {"db", "transactional_db"} & set(item.fixturenames)

    for item in items:
        if SLOW_FIXTURES & set(item.fixturenames):
            item.add_marker(pytest.mark.slow)
    if config.getoption("--site-only"):
        items[:] = filter(uses_database, items)


@pytest.fixture(scope="session")
def data():
    """The folder of reference data, which belongs to other people and is not in the repository."""
    folder = os.environ.get("REGEN_TEST_DATA")
    if not folder:
        pytest.skip("set REGEN_TEST_DATA to the folder of reference data")
    return Path(folder).resolve()


@pytest.fixture(scope="session")
def migrated_home(pytestconfig):
    """An empty site's folder, kept between runs until a migration changes. Copying it beats migrating."""
    root = pytestconfig.rootpath
    sources = [path.read_bytes() for path in sorted(root.glob("evaluation/migrations/*.py"))]
    digest = hashlib.sha256(b"".join([django.__version__.encode(), *sources])).hexdigest()
    empty = Site(root / ".pytest_cache" / f"site-{digest[:16]}")
    with (empty.folder / "made").open("a") as made:
        fcntl.flock(made, fcntl.LOCK_EX)
        if not made.seek(0, os.SEEK_END):
            empty.run("study", "list")
            made.write("yes")
    return Path(empty.env["REGEN_HOME"])


@pytest.fixture(scope="session")
def django_db_keepdb(request, django_db_modify_db_settings):
    """Starts SQLite's test database as a copy of the migrated one."""
    if name := settings.DATABASES["default"]["TEST"].get("NAME") if connection.vendor == "sqlite" else None:
        copy_database(request.getfixturevalue("migrated_home"), Path(name))
    return bool(name)


@pytest.fixture(scope="session")
def compiled_solver(pytestconfig):
    """Compiles the exact solver in one process, so that the others find it in numba's cache."""
    from regen_core.ordering.exact import warm_up

    (folder := pytestconfig.rootpath / ".pytest_cache").mkdir(exist_ok=True)
    with (folder / "compiling").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        warm_up()


@pytest.fixture
def regen(tmp_path, request):
    """Runs a command and returns the finished process. One that needs a site gets a home of its own."""

    def run(*args, **options):
        args = [str(each) for each in args]
        if args and args[0] in LIBRARY_COMMANDS and set(options) <= {"cwd", "input"}:
            with chdir(options.get("cwd", ".")):
                done = CliRunner().invoke(main, args, options.get("input"), catch_exceptions=False)
            return subprocess.CompletedProcess(args, done.exit_code, done.stdout, done.stderr)
        site = Site(tmp_path, **options.pop("env", {}))
        if not (tmp_path / "home").exists():
            copy_database(request.getfixturevalue("migrated_home"), tmp_path / "home/regen.sqlite3")
        return site.attempt(*args, **options)

    return run


def copy_database(home, to):
    to.parent.mkdir(mode=0o700, exist_ok=True)
    with closing(sqlite3.connect(home / "regen.sqlite3")) as source, closing(sqlite3.connect(to)) as copy:
        source.backup(copy)


@pytest.fixture
def site(tmp_path):
    """A site of its own on the embedded defaults, for tests that run real servers."""
    return Site(tmp_path / "site")


@pytest.fixture(scope="module")
def postgresql():
    if not find_program("initdb"):
        pytest.skip("PostgreSQL's server is not installed")
    with PostgreSQL() as server:
        yield server


@pytest.fixture(scope="module")
def redis():
    if not find_program("redis-server"):
        pytest.skip("Redis is not installed")
    with Redis() as server:
        yield server


@pytest.fixture
def large_site(tmp_path, postgresql, redis):
    """A site of its own on PostgreSQL and Redis."""
    redis.ensure_running()
    return Site(tmp_path / "large", DATABASE_URL=postgresql.new_database(), CELERY_BROKER_URL=redis.url)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    """CI has everything but Concorde, so any other skip there means that a check went missing."""
    report = yield
    if report.skipped and os.environ.get("REGEN_NO_SKIPS") and not item.get_closest_marker("concorde"):
        report.outcome = "failed"
        report.longrepr = f"Skipped although REGEN_NO_SKIPS is set: {report.longrepr}"
    return report


@pytest.fixture
def browser(monkeypatch):
    """The system's Chromium, headless."""
    program = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    if not program:
        pytest.skip("no Chromium on PATH")
    from playwright.sync_api import sync_playwright

    # Playwright runs an event loop, inside which Django would otherwise refuse every query.
    monkeypatch.setenv("DJANGO_ALLOW_ASYNC_UNSAFE", "true")
    with sync_playwright() as playwright:
        chromium = playwright.chromium.launch(executable_path=program)
        yield chromium
        chromium.close()
