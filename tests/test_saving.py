import os
import stat
import subprocess
import sys

import pytest

from regen_core.errors import InputError
from regen_core.saving import check_output, replacing, streaming


@pytest.mark.parametrize("writer", [replacing, streaming])
def test_a_failure_leaves_the_earlier_file_and_nothing_else(tmp_path, writer):
    (path := tmp_path / "out").write_bytes(b"old")
    with pytest.raises(KeyboardInterrupt), writer(path) as file:
        file.write(b"half")
        raise KeyboardInterrupt
    assert [(each, each.read_bytes()) for each in tmp_path.iterdir()] == [(path, b"old")]


def test_two_writers_of_one_path_do_not_mix(tmp_path):
    with streaming(path := tmp_path / ("n" * 250)) as slow:
        slow.write(b"slow")
        with streaming(path) as quick:
            quick.write(b"much quicker")
    assert path.read_bytes() == b"slow"


def test_a_link_stays_a_link_and_a_private_file_is_its_owners_alone(tmp_path):
    (link := tmp_path / "latest").symlink_to(real := tmp_path / "real")
    with replacing(link, private=True) as file:
        file.write(b"new")
    assert (link.is_symlink(), real.read_bytes(), stat.S_IMODE(real.stat().st_mode)) == (True, b"new", 0o600)


def test_a_pipe_is_written_to_or_refused_but_never_replaced(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    with os.fdopen(os.open(pipe, os.O_RDONLY | os.O_NONBLOCK), "rb") as reader:
        with streaming(pipe) as file:
            file.write(b"through")
        assert reader.read() == b"through"
    with pytest.raises(InputError, match="not an ordinary file"), replacing(pipe):
        pass
    assert pipe.is_fifo()


def test_a_missing_folder_is_refused_unless_it_is_to_be_made(tmp_path):
    path = tmp_path / "new" / "out"
    with pytest.raises(InputError, match="cannot be written"), streaming(path):
        pass
    check_output(path)
    assert list(path.parent.iterdir()) == []


WRITER = """
import pathlib, sys
from regen_core.saving import replacing
with replacing(pathlib.Path(sys.argv[1])) as file:
    file.write(b"whole")
    print(flush=True)
    sys.stdin.read()
"""


def test_the_next_writer_removes_what_a_killed_one_left_and_nothing_else(tmp_path):
    def start(name):
        command = [sys.executable, "-c", WRITER, tmp_path / name]
        writer = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        writer.stdout.readline()
        return writer

    (tmp_path / ".notes.partial").touch()
    with start("live"), start("killed") as killed:
        killed.kill()
        killed.wait()
        assert list(tmp_path.glob(".killed.*"))
        check_output(tmp_path / "next")
    assert sorted(each.name for each in tmp_path.iterdir()) == [".notes.partial", "live"]
    assert (tmp_path / "live").read_bytes() == b"whole"
