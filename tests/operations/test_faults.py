"""Real servers and workers, under load and through the failures of their machine."""

import asyncio
import csv
import io
import json
import logging
import socket
import subprocess
import threading
from collections import Counter, defaultdict
from concurrent.futures import ThreadPoolExecutor
from random import Random

import httpx
import kombu
import pytest
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db.utils import ConnectionHandler, OperationalError

from benchmarks.audit import audit, notices_planted_faults
from benchmarks.clients import Judge, Tally, stored_answers
from benchmarks.kills import work_through
from benchmarks.servers import wait_until
from benchmarks.sites import Site, made_up_sentences
from benchmarks.workload import SCREENS
from evaluation.site import environment
from tests.operations.load import judge_through

pytestmark = pytest.mark.slow


async def crowd_of_fifty(port, entry):
    """Every third judge walks away from a pair, and every fifth sends each answer twice at once."""
    tally, random = Tally(), Random(1)

    async def visit(number):
        judge = Judge(port, entry, tally)
        await judge.enter()
        twin = Judge(port, judge.path, Tally())
        for _ in range(random.randint(0, 4) if number % 3 == 0 else 10_000):
            if judge.finished:
                break
            if not judge.turn:
                await asyncio.sleep(0.3)
                await judge.send()
                continue
            again = [twin.send(turn=judge.turn, choice="1")] if number % 5 == 0 else []
            await asyncio.gather(judge.answer("1"), *again)

    await asyncio.wait_for(asyncio.gather(*map(visit, range(50))), 240)
    return tally


@pytest.mark.parametrize("kind", ["site", "large_site"])
def test_fifty_judges_at_once_fill_every_quota_exactly(kind, request):
    site = request.getfixturevalue(kind)
    entry = site.launch(30, judgements_per_pair=5, pairs_per_judge=90, recruiting={"lease_minutes": 0.03})
    with site.server("--processes", 2) as server:
        tally = asyncio.run(crowd_of_fifty(server.port, entry))
    assert not tally.failures
    assert sorted(stored_answers(site)) == sorted(tally.acknowledged)
    rows = list(csv.DictReader(io.StringIO(site.run("study", "export", "load"))))
    seen, first = Counter(), defaultdict(list)
    for row in rows:
        pair = (row["item"], *sorted([row["system_1"], row["system_2"]]))
        seen[pair, row["judge"]] += 1
        first[pair] += [row["system_1"]] * (row["counted"] == "true")
    assert set(seen.values()) == {1} and len(first) == 90
    assert {tuple(sorted(Counter(sides).values())) for sides in first.values()} == {(2, 3)}
    assert {row["excluded_reason"] for row in rows} <= {"", "surplus"}


def test_mixed_studies_outlast_kills_and_the_audit_would_have_noticed(tmp_path, monkeypatch):
    for screen in set(SCREENS) - {"ranking", "spans"}:
        monkeypatch.delitem(SCREENS, screen)
    site = Site(tmp_path, REGEN_ENTRIES_PER_MINUTE="10000")
    with site.server("--processes", 2) as web:
        work, _ = asyncio.run(work_through(site, {"web": web}, ["web"], seed=1, items=3))
    assert work.tally.failures and not audit(work)
    assert notices_planted_faults(work)


def test_while_postgresql_restarts_judges_see_a_retry_and_lose_nothing(large_site, postgresql):
    entry = large_site.launch(500, pairs_per_judge=1500)
    with large_site.server() as server:

        def restart():
            postgresql.kill()
            for _ in range(10):
                assert httpx.get(f"{server.url}/health", timeout=9, trust_env=False).status_code == 503
            postgresql.start()

        tally = asyncio.run(judge_through(server.port, entry, restart))
        assert httpx.get(f"{server.url}/health", trust_env=False).json()["database"]
        assert entry.split("/")[2] not in server.log and "Traceback" not in server.log
    pages = [failure for failure in tally.failures if failure]
    assert {page.status for page in pages} == {503}
    assert all("Send my answer again" in page.text and "Traceback" not in page.text for page in pages)
    assert sorted(stored_answers(large_site)) == sorted(tally.acknowledged)


def test_the_first_requests_after_a_quiet_restart_of_postgresql_succeed(large_site, postgresql):
    with large_site.server("--processes", 1) as server:
        for _ in range(2):
            checks = [httpx.get(f"{server.url}/health", timeout=60, trust_env=False) for _ in range(6)]
            assert {check.status_code for check in checks} == {200}
            postgresql.restart()


def test_only_one_request_waits_for_a_database_that_never_answers(monkeypatch, tmp_path, django_db_blocker):
    def connect(_):
        with pytest.raises(OperationalError) as failure:
            connections["default"].ensure_connection()
        return "timeout" in str(failure.value)

    monkeypatch.setattr("evaluation.site.backends.postgresql.base._unreachable", threading.Event())
    with socket.create_server(("127.0.0.1", 0)) as silent, django_db_blocker.unblock():
        url = f"postgresql://regen@127.0.0.1:{silent.getsockname()[1]}/regen?connect_timeout=2"
        monkeypatch.setenv("DATABASE_URL", url)
        connections = ConnectionHandler({"default": environment.database(tmp_path)})
        assert connect(None)
        with ThreadPoolExecutor(3) as threads:
            assert sorted(threads.map(connect, range(3))) == [False, False, True]


def test_requests_that_come_together_after_a_restart_all_connect(
    postgresql, monkeypatch, tmp_path, django_db_blocker
):
    def connect(_):
        together.wait()
        with connections["default"].temporary_connection():
            return connections["default"].is_usable()

    together = threading.Barrier(3)
    monkeypatch.setenv("DATABASE_URL", postgresql.new_database())
    connections = ConnectionHandler({"default": environment.database(tmp_path)})
    with django_db_blocker.unblock(), ThreadPoolExecutor(3) as threads:
        postgresql.kill()
        with pytest.raises(OperationalError):
            connections["default"].ensure_connection()
        postgresql.start()
        assert list(threads.map(connect, range(3))) == [True] * 3


def test_a_message_that_ends_while_redis_is_down_leaves_room_for_the_next(redis, monkeypatch, tmp_path):
    redis.ensure_running()
    monkeypatch.setenv("CELERY_BROKER_URL", redis.url)
    url, options = environment.broker(tmp_path)
    with kombu.Connection(url, transport_options=options) as broker:
        queue, limit = broker.SimpleQueue("test"), broker.default_channel.qos
        queue.put("wake")
        message, limit.prefetch_count = queue.get_nowait(), 1
        assert not limit.can_consume()
        redis.kill()
        message.ack_log_error(logging.getLogger(), Exception)
        redis.start()
        assert limit.can_consume()


def test_generation_outlasts_a_killed_worker_and_restarts_of_redis_and_postgresql(
    large_site, postgresql, redis
):
    site, sentences = large_site, made_up_sentences(600)
    systems = [{"name": f"{n}g", "corpus": "text.txt", "order": n, "solver": "nearest"} for n in (2, 3)]
    config = {"slug": "faults", "sentences": {"file": "text.txt"}, "systems": systems}
    site.create(config, {"text.txt": sentences}, launch=False)
    with site.worker() as first, site.worker():
        for number, fault in enumerate([first.restart, redis.restart, postgresql.restart], 1):
            wait_until(lambda: site.count("evaluation_output") > 60 * number)  # noqa: B023
            assert site.count("evaluation_output") < 1200
            fault()
        wait_until(lambda: not site.count("evaluation_job WHERE state IN ('waiting', 'running')"), every=0.5)
        findings = {each["part"]: each["status"] for each in json.loads(site.run("doctor", "--json"))}
    assert findings["database"] == findings["broker"] == findings["worker"] == findings["files"] == "ok"
    assert not site.count("evaluation_job WHERE state != 'done'")
    made = site.query(
        "SELECT i.text, o.text FROM evaluation_output o JOIN evaluation_item i ON i.id = item_id"
    )
    assert Counter(original for original, _ in made) == Counter(sentences * 2)
    assert all(sorted(a.lower().replace(" ", "")) == sorted(b.lower().replace(" ", "")) for a, b in made)


@pytest.fixture
def small_disk(tmp_path):
    (disk := tmp_path / "disk").mkdir()
    if subprocess.run(
        ["mount", "-t", "tmpfs", "-o", "size=16m", "tmpfs", disk], capture_output=True
    ).returncode:
        pytest.skip("mounting a small disk takes root on Linux")
    yield disk
    subprocess.run(["umount", "--lazy", disk], check=True)


def test_a_full_disk_is_named_and_corrupts_nothing(small_disk):
    site, tally, filler = Site(small_disk), Tally(), small_disk / "filler"
    entry = site.launch(200, pairs_per_judge=600)

    async def judge_until_full(port):
        judge = Judge(port, entry, tally)
        await judge.enter()
        with pytest.raises(OSError, match="No space"):
            filler.write_bytes(bytes(16 << 20))
        while not tally.failures:
            answering = asyncio.create_task(judge.answer("1"))
            await asyncio.wait([answering], timeout=1)
        for command in (
            ["backup", small_disk],
            ["study", "create", site.folder / "study.toml", "--slug", "b"],
        ):
            refused = site.attempt(*command)
            assert refused.returncode == 1 and "the disk is full" in refused.stderr
            assert "Traceback" not in refused.stderr
        health = httpx.get(f"{server.url}/health", trust_env=False)
        assert (health.status_code, health.json()["status"], health.json()["disk"]) == (503, "down", False)
        assert "No space left" in site.attempt("doctor").stdout
        filler.unlink()
        await answering
        assert httpx.get(f"{server.url}/health", trust_env=False).json()["status"] == "ok"

    with site.server() as server:
        asyncio.run(judge_until_full(server.port))
    assert tally.failures[0].status == 503 and "disk is full" in tally.failures[0].text
    assert site.query("PRAGMA integrity_check") == [("ok",)]
    assert sorted(stored_answers(site)) == sorted(tally.acknowledged)
    assert site.count("evaluation_study") == 1 and not list(small_disk.glob("*regen-*"))


def test_a_file_that_does_not_fit_leaves_nothing_and_gives_no_500(small_disk, settings, admin_client):
    settings.MEDIA_ROOT = settings.FILE_UPLOAD_TEMP_DIR = small_disk
    with pytest.raises(OSError, match="No space"):
        default_storage.save("large", ContentFile(bytes(20 << 20)))
    # The check for forgery reads the upload before any view does.
    admin_client.handler.enforce_csrf_checks, admin_client.raise_request_exception = True, False
    admin_client.get("/tokens/")
    refused = admin_client.post("/analyse/", {"file": SimpleUploadedFile("large.csv", bytes(20 << 20))})
    assert refused.status_code == 503 and "disk is full" in refused.text
    assert not list(small_disk.iterdir())
