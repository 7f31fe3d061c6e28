"""Solvers that run as programs. Short scripts stand in for a Concorde that misbehaves."""

import signal
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import pytest

from regen_core.errors import InputError
from regen_core.ordering import check_solver, order_bag

WORDS = ["the", "cat", "sat", "on", "a", "mat"]
# Like Concorde, it litters. It also starts a child, and records both process ids.
OPENING = '#!/bin/sh\ntouch Op.mas\nsleep 600 &\necho $$ $! > "$0.new"\nmv "$0.new" "$0.pids"\n'


@pytest.fixture
def scratch(tmp_path, monkeypatch):
    """The temporary folder and the working folder, which must be empty afterwards."""
    folder = tmp_path / "scratch"
    folder.mkdir()
    monkeypatch.setattr("tempfile.tempdir", str(folder))
    monkeypatch.setenv("TMPDIR", str(folder))
    monkeypatch.chdir(folder)
    return folder


@pytest.fixture
def concorde(tmp_path, monkeypatch):
    def install(body):
        program = tmp_path / "concorde"
        program.write_text(OPENING + body)
        program.chmod(0o755)
        monkeypatch.setenv("REGEN_CONCORDE", str(program))
        return tmp_path / "concorde.pids"

    return install


def eventually(condition):
    deadline = time.monotonic() + 30
    while not condition() and time.monotonic() < deadline:
        time.sleep(0.02)
    return condition()


def hear_interrupts():
    """A shell's background jobs, which the tests may be one of, pass on that Ctrl-C is ignored."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)


def is_running(pid):
    with suppress(FileNotFoundError, ProcessLookupError):
        return Path(f"/proc/{pid}/stat").read_text().rsplit(") ", 1)[1][0] != "Z"
    return False


def nothing_is_left(pids, scratch):
    return eventually(
        lambda: not any(map(is_running, pids.read_text().split())) and not list(scratch.iterdir())
    )


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("echo 'FATAL ERROR - received signal SIGSEGV (11/11)'; sleep 3600", "without a tour.*SIGSEGV"),
        ("echo 'out of memory' >&2; exit 1", "without a tour.*out of memory"),
        ("(echo 16; seq 0 15) > p.sol; kill -9 $$", "without a tour"),
        ("(echo 16; seq 0 7) > p.sol", "without a tour"),
        ("(echo 16; seq 0 15) > p.sol", "cannot be the shortest"),
    ],
    ids=["sleeps after a crash", "fails", "is killed", "writes half a tour", "writes a wrong tour"],
)
def test_a_failure_is_an_error_and_leaves_nothing(toy_models, concorde, scratch, body, message):
    pids = concorde(body)
    with pytest.raises(InputError, match=message):
        order_bag(WORDS, toy_models[2], "concorde", time_limit=600)
    assert nothing_is_left(pids, scratch)


@pytest.mark.slow
def test_a_time_out_is_not_a_proof_and_leaves_nothing(toy_models, concorde, scratch):
    pids = concorde("wait")
    found = order_bag(WORDS, toy_models[2], "concorde", time_limit=3)
    assert (sorted(found.words), found.optimal) == (sorted(WORDS), False)
    assert "no tour by the time limit" in found.note
    assert nothing_is_left(pids, scratch)


@pytest.mark.parametrize(
    ("number", "jobs"), [(signal.SIGINT, 1), (signal.SIGKILL, 1), (signal.SIGTERM, 2), (signal.SIGKILL, 2)]
)
def test_killing_the_command_leaves_nothing(toy_models, concorde, scratch, tmp_path, number, jobs):
    pids, bags = concorde("wait"), tmp_path / "bags.txt"
    bags.write_text(f"{' '.join(WORDS)}\ncat\n")
    command = [Path(sys.executable).with_name("regen"), "order", bags, "--lm", toy_models[2].path]
    with subprocess.Popen(
        [*command, "--solver=concorde", f"--jobs={jobs}", "--tokenised"],
        stderr=subprocess.PIPE,
        preexec_fn=hear_interrupts,
    ) as process:
        assert eventually(pids.exists)
        process.send_signal(number)
        assert b"Traceback" not in process.communicate(timeout=30)[1]
    assert nothing_is_left(pids, scratch)


def test_status_255_with_a_tour_is_success(toy_models, concorde, scratch):
    # Nodes 0 to 3 are cat, the, <s> and </s>, and 4 to 7 their twins.
    concorde('[ "$*" = "-s 1 -o p.sol p.tsp" ] && printf "8\\n0 4 3 7 2 6 1 5 \\n" > p.sol; exit 255')
    found = order_bag(["cat", "the"], toy_models[2], "concorde")
    assert (found.words, found.optimal) == (["the", "cat"], True)


def test_pyconcorde_is_used_when_there_is_no_program(toy_models, tmp_path, monkeypatch):
    (tmp_path / "concorde").mkdir()
    (tmp_path / "concorde/__init__.py").touch()
    monkeypatch.delenv("REGEN_CONCORDE", raising=False)
    monkeypatch.setenv("PATH", "")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    monkeypatch.syspath_prepend(tmp_path)
    with pytest.raises(InputError, match=r"not installed.*math\.uwaterloo\.ca"):
        check_solver("concorde")  # PyPI's package of that name is something else.
    (tmp_path / "concorde/tsp.py").write_text(
        "from types import SimpleNamespace as Record\n"
        "found = Record(tour=[0, 4, 3, 7, 2, 6, 1, 5], success=True, found_tour=True)\n"
        "TSPSolver = Record(from_tspfile=lambda name: Record(solve=lambda verbose, random_seed: found))\n"
    )
    assert order_bag(["cat", "the"], toy_models[2], "concorde").words == ["the", "cat"]


def test_a_missing_solver_is_an_error_even_for_a_trivial_bag(toy_models, monkeypatch):
    monkeypatch.setenv("REGEN_CONCORDE", "/no/such/program")
    monkeypatch.setitem(sys.modules, "elkai", None)
    for solver, message in [
        ("concorde", "not a program"),
        ("lkh", "pip install elkai"),
        ("best", "Choose one"),
    ]:
        with pytest.raises(InputError, match=message):
            order_bag(["cat"], toy_models[2], solver)


def test_lkh_stopped_early_gives_an_order_and_leaves_nothing(toy_models, scratch):
    pytest.importorskip("elkai")
    words = ["the", "old", "cat", "sat", "on", "a", "mat", "by", "the", "river"]
    found = order_bag(words, toy_models[4], "lkh", time_limit=1)
    assert (sorted(found.words), found.optimal) == (sorted(words), False)
    assert not list(scratch.iterdir())
