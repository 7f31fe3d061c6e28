"""Real Celery workers on the embedded broker, and a site of their own."""

import os
import signal
import sqlite3
import subprocess
import sys
import time
from contextlib import closing, contextmanager

import pytest

from benchmarks.servers import wait_until
from tests.studies.making import CORPUS

TOML = """slug = "s"
[sentences]
file = "sentences.txt"
[[systems]]
name = "lm"
corpus = "sentences.txt"
solver = "nearest"
[[systems]]
name = "same"
file = "sentences.txt"
"""
# Stands in for a solver that crashes, or is killed for its memory, on one bag, and takes hours on another.
WORKER = """
import os, time, django
from evaluation.site.celery import app
django.setup()
from evaluation.generation import generators, outputs
def load(system):
    make = generators.load_generator(system).make
    def risky(item):
        time.sleep(3600 * ("endless" in item.text))
        return os.kill(os.getpid(), 9) if "poison" in item.text else make(item)
    return generators.Generator(risky)
outputs.load_generator = load
app.conf.worker_lost_wait = 0.2
app.worker_main(["worker", "--concurrency=2", "--without-gossip", "--without-mingle", "--without-heartbeat"])
"""


@contextmanager
def worker(home):
    env = {**os.environ, "REGEN_HOME": str(home), "DATABASE_URL": "", "CELERY_BROKER_URL": ""}
    env["DJANGO_SETTINGS_MODULE"] = "evaluation.site.settings"
    process = subprocess.Popen([sys.executable, "-c", WORKER], env=env, start_new_session=True)
    try:
        yield
    finally:
        os.killpg(process.pid, signal.SIGKILL)
        process.wait()


def query(home, sql):
    with closing(sqlite3.connect(home / "regen.sqlite3")) as database:
        return database.execute(sql).fetchall()


@pytest.mark.slow
def test_a_sentence_that_kills_its_worker_fails_alone_though_every_message_was_lost(regen, tmp_path):
    lines = CORPUS.splitlines()[:60]
    lines[30] = "This is poison."
    (tmp_path / "sentences.txt").write_text("\n".join(lines))
    (tmp_path / "study.toml").write_text(TOML)
    assert regen("study", "create", tmp_path / "study.toml").returncode == 0
    home = tmp_path / "home"
    for message in (home / "broker" / "queue").iterdir():
        message.unlink()

    with worker(home):
        deadline = time.monotonic() + 180
        while query(home, "SELECT 1 FROM evaluation_job WHERE state IN ('waiting', 'running')"):
            assert time.monotonic() < deadline
            time.sleep(0.2)

    [(attempts, error)] = query(home, "SELECT attempts, error FROM evaluation_job WHERE state != 'done'")
    assert attempts == 3
    assert "sentence 31 (“This is poison.”)" in error
    assert query(home, "SELECT count(*) FROM evaluation_output") == [(59 + 60,)]
    assert query(home, "SELECT count(*) FROM evaluation_workerheartbeat") == [(1,)]


@pytest.mark.slow
def test_a_short_job_does_not_wait_for_endless_generation(regen, tmp_path):
    (tmp_path / "sentences.txt").write_text("\n".join(f"{line} endless" for line in CORPUS.splitlines()[:60]))
    (tmp_path / "study.toml").write_text(TOML)
    assert regen("study", "create", tmp_path / "study.toml").returncode == 0
    home = tmp_path / "home"

    def jobs(kind, state):
        return query(home, f"SELECT 1 FROM evaluation_job WHERE kind = '{kind}' AND state = '{state}'")

    with worker(home):
        wait_until(lambda: jobs("generate", "running"))
        time.sleep(2.5)  # The idle process is woken meanwhile, and must leave the other sentences alone.
        with closing(sqlite3.connect(home / "regen.sqlite3")) as database, database:
            database.execute(
                """UPDATE evaluation_job SET kind = 'review', key = 'r', system_id = NULL,
                payload = '{"added": false}' WHERE id = (SELECT max(id) FROM evaluation_job)"""
            )
        wait_until(lambda: jobs("review", "done"))
        assert (len(jobs("generate", "running")), len(jobs("generate", "waiting"))) == (1, 1)
