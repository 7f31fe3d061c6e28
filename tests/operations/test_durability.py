"""What a power cut would find, read from the order of the system calls."""

import asyncio
import re
import shutil
import sqlite3
import subprocess
from collections import defaultdict
from contextlib import closing
from typing import NamedTuple

import pytest
from django.db.utils import ConnectionHandler

from benchmarks.clients import Judge, Tally
from benchmarks.servers import REGEN, Server, free_port
from evaluation.site import environment
from evaluation.site.backends.sqlite import base

CALL = re.compile(r"(\d+) +(?:<\.\.\. \w+ resumed>|(\w+)\(\d+<(.*?)>)")
WRITES, SYNCS = ("write", "pwrite64"), ("fsync", "fdatasync")


class Call(NamedTuple):
    thread: str
    name: str
    file: str
    text: str
    began: int
    ended: int


@pytest.fixture
def strace(tmp_path):
    if not shutil.which("strace"):
        pytest.skip("strace is not installed")
    calls = ",".join([*WRITES, *SYNCS, "sendto"])
    return ["strace", "-f", "--seccomp-bpf", "-y", "-e", f"trace={calls}", "-o", tmp_path / "trace"]


def read_calls(path):
    """A call that overlaps another takes two lines. Line numbers stand in for times."""
    calls, unfinished = [], {}
    for number, line in enumerate(path.read_text().splitlines()):
        if found := CALL.match(line):
            call = Call(*found.groups(), line, number, number) if found[2] else unfinished.pop(found[1])
            if line.endswith("<unfinished ...>"):
                unfinished[call.thread] = call
            else:
                calls.append(call._replace(ended=number))
    return sorted(calls, key=lambda call: call.began)


def is_synced(write, acknowledgement, syncs):
    return any(
        sync.file == write.file and write.ended < sync.began and sync.ended < acknowledgement.began
        for sync in syncs
    )


@pytest.mark.slow
def test_no_answer_is_acknowledged_before_it_is_synced(site, strace, tmp_path):
    entry, tally, port = site.launch(100, pairs_per_judge=300), Tally(), free_port()

    async def visit():
        await (judge := Judge(port, entry, tally)).enter()
        for _ in range(10):
            await judge.answer("1")

    async def crowd():
        await asyncio.wait_for(asyncio.gather(*(visit() for _ in range(12))), 240)

    slow_disk = ["-e", "inject=fdatasync:delay_enter=100ms"]
    with Server([*strace, *slow_disk, *REGEN, "serve", "--port", port, "--processes", 2], port, env=site.env):
        asyncio.run(crowd())
    calls = read_calls(tmp_path / "trace")
    syncs = [call for call in calls if call.name in SYNCS and call.file.endswith("-wal")]
    last_write, acknowledged = {}, defaultdict(int)
    for call in calls:
        if call.name in WRITES and call.file.endswith("-wal"):
            last_write[call.thread] = call
        elif '"HTTP/1.1 ' in call.text and call.thread in last_write:
            write = last_write.pop(call.thread)
            assert is_synced(write, call, syncs)
            acknowledged[
                any(s.thread == call.thread and write.ended < s.began < call.began for s in syncs)
            ] += 1
    assert sum(acknowledged.values()) >= len(tally.acknowledged) == 120
    assert acknowledged[False], "No answer shared another's sync."


@pytest.mark.slow
@pytest.mark.parametrize(
    ("command", "kept"),
    [(["study", "create", "fixtures/example/study.toml"], "/files/"), (["backup", "{}"], ".partial")],
)
def test_a_command_syncs_its_rows_and_files_before_it_reports(site, strace, tmp_path, command, kept):
    site.run("user", "add", "root")
    arguments = [*strace, *REGEN, *(part.format(site.folder) for part in command)]
    subprocess.run(arguments, env=site.env, check=True, capture_output=True)
    calls = read_calls(tmp_path / "trace")
    report = [call for call in calls if call.name == "write" and call.file.startswith("pipe")][-1]
    syncs = [call for call in calls if call.name in SYNCS]
    writes = [call for call in calls if call.name in WRITES and call.began < report.began]
    files = [call for call in writes if kept in call.file]
    assert files and all(is_synced(write, report, syncs) for write in files)
    assert all(
        is_synced(write._replace(file=write.file.rpartition("/")[0]), report, syncs) for write in files
    )
    assert all(is_synced(write, report, syncs) for write in writes if write.file.endswith("-wal"))


@pytest.fixture
def sqlite(tmp_path, monkeypatch, django_db_blocker):
    monkeypatch.setenv("DATABASE_URL", "")
    connection = ConnectionHandler({"default": environment.database(tmp_path)})["default"]
    with django_db_blocker.unblock(), closing(connection):
        yield connection


def test_the_log_is_checkpointed_only_while_no_other_connection_can_write(sqlite, monkeypatch):
    connect, refusals = sqlite3.connect, []

    def try_to_write(statement):
        if "wal_checkpoint" in statement:
            with closing(connect(sqlite.path, timeout=0)) as writer:
                try:
                    writer.execute("BEGIN IMMEDIATE")
                    refusals.append(None)
                except sqlite3.OperationalError as error:
                    refusals.append(error.sqlite_errorname)

    def watched(path):
        (other := connect(path)).set_trace_callback(try_to_write)
        return other

    cursor = sqlite.cursor()
    assert cursor.execute("PRAGMA wal_autocheckpoint").fetchone() == (0,)
    cursor.execute("CREATE TABLE filler (content)")
    monkeypatch.setattr(sqlite3, "connect", watched)
    for _ in range(20):
        sqlite.set_autocommit(False, force_begin_transaction_with_broken_autocommit=True)  # As `atomic` does.
        cursor.execute("INSERT INTO filler VALUES (zeroblob(2000000))")
        sqlite.commit()
        assert sqlite.log.stat().st_size < base.LOG_BYTES + 2_100_000
    assert refusals == ["SQLITE_BUSY"]
